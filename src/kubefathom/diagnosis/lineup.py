"""Hands out the rules in their order, and loads each only when its turn comes and its occasion holds.

Loading them all would take longer than the rest of a small run.
"""

import functools
import importlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from kubefathom.cluster.kinds import BY_KIND
from kubefathom.cluster.model import Object, Other
from kubefathom.diagnosis import index, occasions
from kubefathom.diagnosis.registry import RULES, Explainer, Survey
from kubefathom.diagnosis.symptom import Sign

if TYPE_CHECKING:
    from kubefathom.diagnosis.inquiry import Inquiry

_KINDS: dict[str, type[Object]] = {**BY_KIND, Other.__name__: Other}


class Lineup:
    def __init__(self, inquiry: "Inquiry") -> None:
        self._inquiry = inquiry
        self._holds = functools.cache(self._is_present)

    def explainers(self, sign: Sign) -> Iterator[Explainer]:
        return self._due(index.EXPLAINERS.get(sign.name, ()))

    def surveys(self) -> Iterator[Survey]:
        return self._due(index.SURVEYS)

    def _due(self, entries: Iterable[str]) -> Iterator[Any]:
        for entry in entries:
            name, _, when = entry.partition(" when ")
            if not when or any(map(self._holds, when.split(" or "))):
                yield loaded(name)

    def _is_present(self, occasion: str) -> bool:
        if occasion in _KINDS:
            return bool(self._inquiry.cluster.all(_KINDS[occasion]))
        # Where the occasion itself fails, the rule gets its turn.
        return self._inquiry.contained(getattr(occasions, occasion), lambda holds: holds(self._inquiry)) is not False


@functools.cache
def loaded(name: str) -> Any:
    module, _, function = name.rpartition(".")
    return getattr(importlib.import_module(f"{RULES}.{module}"), function)
