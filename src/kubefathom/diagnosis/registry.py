"""The one list of detectors and rules. It feeds the runner, `explain` and the reference page."""

import functools
import importlib
import inspect
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Object
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.symptom import Sign, Symptom
from kubefathom.results.explanations import Explanation

if TYPE_CHECKING:
    from kubefathom.diagnosis.inquiry import Inquiry

FIRST, EARLY, USUAL, LATE, LAST = 10, 30, 50, 70, 90
"""Rules for a sign are tried in this order, then by module and line. The first to give a cause wins."""

P = ParamSpec("P")
D = TypeVar("D", bound=Callable[[Cluster, Any], Iterable[Symptom]])
Explainer = Callable[["Inquiry", Any], Cause | None]
Survey = Callable[["Inquiry"], Iterable[Cause]]


class Registry(Struct):
    explanations: dict[str, Explanation] = field(default_factory=dict)
    detectors: dict[type[Object], list[Callable[[Cluster, Any], Iterable[Symptom]]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    explainers: dict[Sign, list[tuple[tuple[int, str, int], Explainer]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    surveys: list[Survey] = field(default_factory=list)


_registry = Registry()


@functools.cache
def registry() -> Registry:
    for name in ("kubefathom.diagnosis.symptoms", "kubefathom.diagnosis.rules"):
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
    for explainers in _registry.explainers.values():
        explainers.sort(key=lambda entry: entry[0])
    return _registry


def detector(*kinds: type[Object]) -> Callable[[D], D]:
    """Register `detect(cluster, obj)`, which yields the symptoms of each object of these kinds."""

    def register(detect: D) -> D:
        for kind in kinds:
            _registry.detectors[kind].append(detect)
        return detect

    return register


def rule(
    code: str, *signs: Sign, order: int = USUAL
) -> Callable[[Callable[P, Cause | None]], Callable[P, Cause | None]]:
    """Register `explain(inquiry, symptom)` under a finding code. Its docstring is the text of `explain CODE`.

    With no signs the runner never calls it: it takes any arguments, and other rules and surveys call it.
    A cause that already has a code, because another rule made it, keeps that code.
    """

    def register(explain: Callable[P, Cause | None]) -> Callable[P, Cause | None]:
        @functools.wraps(explain)
        def coded(*args: P.args, **kwargs: P.kwargs) -> Cause | None:
            cause = explain(*args, **kwargs)
            return cause and _with_code(cause, code)

        _document(code, explain)
        return link(*signs, order=order)(coded)

    return register


def link(*signs: Sign, order: int = USUAL) -> Callable[[Callable[P, Cause | None]], Callable[P, Cause | None]]:
    """Register `follow(inquiry, symptom)`, which has no code of its own and returns another rule's cause."""

    def register(follow: Callable[P, Cause | None]) -> Callable[P, Cause | None]:
        position = (order, follow.__module__, inspect.unwrap(follow).__code__.co_firstlineno)
        explainer: Any = follow
        for sign in signs:
            _registry.explainers[sign].append((position, explainer))
        return follow

    return register


def survey(code: str = "") -> Callable[[Survey], Survey]:
    """Register `look(inquiry)`, which yields causes that show no symptom. Without a code it relays other rules'."""

    def register(look: Survey) -> Survey:
        @functools.wraps(look)
        def coded(inquiry: "Inquiry") -> Iterator[Cause]:
            return (_with_code(cause, code) for cause in look(inquiry))

        if code:
            _document(code, look)
        _registry.surveys.append(coded)
        return coded

    return register


def _with_code(cause: Cause, code: str) -> Cause:
    return cause if cause.code else replace(cause, code=code)


def _document(code: str, function: Callable[..., object]) -> None:
    if code in _registry.explanations:
        raise ValueError(f"two rules claim the code {code}")
    subject = function.__module__.partition(".rules.")[2].partition(".")[0]
    text = inspect.cleandoc(function.__doc__ or "")
    _registry.explanations[code] = Explanation(code, subject, " ".join(text.partition("\n\n")[0].split()), text)
