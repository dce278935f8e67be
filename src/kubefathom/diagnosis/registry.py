"""The one list of detectors and rules. It feeds the index, `explain` and the reference page."""

import functools
import importlib
import inspect
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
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

RULES = "kubefathom.diagnosis.rules"
FIRST, EARLY, USUAL, LATE, LAST = 10, 30, 50, 70, 90
"""Rules for a sign are tried in this order, then by module and line. The first to give a cause wins."""

P = ParamSpec("P")
D = TypeVar("D", bound=Callable[[Cluster, Any], Iterable[Symptom]])
Explainer = Callable[["Inquiry", Any], Cause | None]
Survey = Callable[["Inquiry"], Iterable[Cause]]


Occasion = type[Object] | Callable[["Inquiry"], bool]
"""An object of this kind is there, or this function of `occasions.py` holds."""
Detectors = dict[type[Object], list[Callable[[Cluster, Any], Iterable[Symptom]]]]


class Entry(Struct, frozen=True):
    function: Callable[..., object]
    signs: tuple[Sign, ...] = ()
    order: int = USUAL
    when: Sequence[Occasion] = ()


class Registry(Struct):
    explanations: dict[str, Explanation] = field(default_factory=dict)
    explainers: list[Entry] = field(default_factory=list)
    surveys: list[Entry] = field(default_factory=list)


_registry = Registry()
_detectors: Detectors = defaultdict(list)
_documented: list[tuple[str, Callable[..., object]]] = []


@functools.cache
def registry() -> Registry:
    """Loads every rule. A diagnosis does not: it goes by `index.py`, which is generated from this."""
    _load_all(RULES)
    for code, function in sorted(_documented, key=lambda entry: position(entry[1])):
        if code in _registry.explanations:
            raise ValueError(f"two rules claim the code {code}")
        _registry.explanations[code] = _explanation(code, function)
    _registry.explainers.sort(key=lambda entry: (entry.order, position(entry.function)))
    _registry.surveys.sort(key=lambda entry: position(entry.function))
    return _registry


@functools.cache
def detectors() -> Detectors:
    _load_all("kubefathom.diagnosis.symptoms")
    # By position, because what was imported earlier must not change the order of symptoms.
    ranked = {kind: sorted(found, key=position) for kind, found in _detectors.items()}
    return dict(sorted(ranked.items(), key=lambda entry: (position(entry[1][0]), entry[0].__name__)))


def position(function: Callable[..., object]) -> tuple[str, int]:
    return function.__module__, inspect.unwrap(function).__code__.co_firstlineno


def _load_all(package: str) -> None:
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        importlib.import_module(module.name)


def detector(*kinds: type[Object]) -> Callable[[D], D]:
    """Register `detect(cluster, obj)`, which yields the symptoms of each object of these kinds."""

    def register(detect: D) -> D:
        for kind in kinds:
            _detectors[kind].append(detect)
        return detect

    return register


def rule(
    code: str, *signs: Sign, order: int = USUAL, when: Sequence[Occasion] = ()
) -> Callable[[Callable[P, Cause | None]], Callable[P, Cause | None]]:
    """Register `explain(inquiry, symptom)` under a finding code. Its docstring is the text of `explain CODE`.

    With no signs the runner never calls it: it takes any arguments, and other rules and surveys call it.
    A cause that already has a code, because another rule made it, keeps that code.
    With `when`, it is loaded and tried only if one of those occasions holds.
    """

    def register(explain: Callable[P, Cause | None]) -> Callable[P, Cause | None]:
        @functools.wraps(explain)
        def coded(*args: P.args, **kwargs: P.kwargs) -> Cause | None:
            cause = explain(*args, **kwargs)
            return cause and _with_code(cause, code)

        _documented.append((code, explain))
        return link(*signs, order=order, when=when)(coded)

    return register


def link(
    *signs: Sign, order: int = USUAL, when: Sequence[Occasion] = ()
) -> Callable[[Callable[P, Cause | None]], Callable[P, Cause | None]]:
    """Register `follow(inquiry, symptom)`, which has no code of its own and returns another rule's cause."""

    def register(follow: Callable[P, Cause | None]) -> Callable[P, Cause | None]:
        _registry.explainers.append(Entry(follow, signs, order, when))
        return follow

    return register


def survey(code: str = "", *, when: Sequence[Occasion] = ()) -> Callable[[Survey], Survey]:
    """Register `look(inquiry)`, which yields causes that show no symptom. Without a code it relays other rules'."""

    def register(look: Survey) -> Survey:
        @functools.wraps(look)
        def coded(inquiry: "Inquiry") -> Iterator[Cause]:
            return (_with_code(cause, code) for cause in look(inquiry))

        if code:
            _documented.append((code, look))
        _registry.surveys.append(Entry(coded, when=when))
        return coded

    return register


def _with_code(cause: Cause, code: str) -> Cause:
    return cause if cause.code else replace(cause, code=code)


def _explanation(code: str, function: Callable[..., object]) -> Explanation:
    subject = function.__module__.partition(".rules.")[2].partition(".")[0]
    text = inspect.cleandoc(function.__doc__ or "")
    return Explanation(code, subject, " ".join(text.partition("\n\n")[0].split()), text)
