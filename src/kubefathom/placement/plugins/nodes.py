"""NodeUnschedulable, NodeName, TaintToleration and NodeAffinity: what depends on the node alone."""

from collections.abc import Iterator

import numpy as np

from kubefathom.cluster.model import Node
from kubefathom.placement.blockers import Blocker, Plugin, TaintBlocker, not_shown
from kubefathom.placement.columns import Mask, Numbers
from kubefathom.placement.node_rules import (
    BARRING_EFFECTS,
    CORDON,
    hidden_node_selection,
    hides_taints,
    hides_tolerations,
    label_blockers,
    taint_blockers,
    tolerates_everything,
    untolerated,
)
from kubefathom.placement.plugins.base import Filter, Fixed, Points, Scorer, Situation, Trait, share_of_highest
from kubefathom.placement.profile import MAX_SCORE


def cordon_filters(situation: Situation) -> Iterator[Filter]:
    table, pod = situation.table, situation.pod
    if not untolerated([CORDON], pod.spec.tolerations):
        return
    cordoned, hidden, certain = table.flags(_is_cordoned), table.flags(_hides_cordon), not hides_tolerations(pod)

    def explain(slot: int) -> list[Blocker]:
        if hidden[slot]:
            return [not_shown(Plugin.NODE_UNSCHEDULABLE, "whether the node is cordoned")]
        return [TaintBlocker(Plugin.NODE_UNSCHEDULABLE, "the node is cordoned", certain, taint=CORDON)]

    yield Fixed(Plugin.NODE_UNSCHEDULABLE, cordoned & certain, hidden if certain else hidden | cordoned, explain)


def _is_cordoned(node: Node) -> bool:
    return node.spec.unschedulable


def _hides_cordon(node: Node) -> bool:
    return not node.spec.unschedulable and not node.knows("spec.unschedulable")


def name_filters(situation: Situation) -> Iterator[Filter]:
    name, table = situation.pod.spec.node_name, situation.table
    others = table.everywhere()
    if name in table.slots:
        others[table.slots[name]] = False
    yield Fixed(Plugin.NODE_NAME, others, None, lambda _: [Blocker(Plugin.NODE_NAME, f"nodeName is {name}")])


def taint_filters(situation: Situation, effects: tuple[str, ...] = BARRING_EFFECTS) -> Iterator[Filter]:
    table, pod = situation.table, situation.pod
    if tolerates_everything(pod):
        return
    barred = situation.taints.where(lambda taints: taints and untolerated(taints, pod.spec.tolerations, effects))
    hidden, certain = table.flags(hides_taints), not hides_tolerations(pod)
    yield Fixed(
        Plugin.TAINT_TOLERATION,
        barred & certain,
        hidden if certain else hidden | barred,
        lambda slot: taint_blockers(pod, table.nodes[slot], effects),
    )


def label_filters(situation: Situation) -> Iterator[Filter]:
    table, pod = situation.table, situation.pod
    hidden = hidden_node_selection(pod)
    if hidden or pod.spec.node_selector or pod.spec.affinity.node_affinity.required is not None:
        surely, maybe = situation.selected
        unsure = maybe if hidden else maybe & ~surely
        yield Fixed(Plugin.NODE_AFFINITY, ~maybe, unsure, lambda slot: label_blockers(pod, table.nodes[slot]))


class TaintScorer(Scorer):
    """The fewer PreferNoSchedule taints the pod does not tolerate, the better."""

    plugin = Plugin.TAINT_TOLERATION

    def __init__(self, situation: Situation) -> None:
        tolerations = situation.pod.spec.tolerations
        counts = situation.taints.measured(
            lambda taints: len(untolerated(taints or (), tolerations, ["PreferNoSchedule"]))
        )
        self._counts = counts.astype(float) if counts.any() else None

    def traits(self) -> list[Trait]:
        return [] if self._counts is None else [self._counts]

    def points(self, slots: Numbers, feasible: Mask) -> Points | float:
        return MAX_SCORE - (0.0 if self._counts is None else share_of_highest(self._counts[slots]))


class PreferenceScorer(Scorer):
    plugin = Plugin.NODE_AFFINITY

    def __init__(self, situation: Situation) -> None:
        self._weights = np.zeros(len(situation.table))
        for preferred in situation.pod.spec.affinity.node_affinity.preferred:
            self._weights += preferred.weight * situation.table.selected([preferred.preference])[0]

    def traits(self) -> list[Trait]:
        return [self._weights]

    def points(self, slots: Numbers, feasible: Mask) -> Points | float:
        return share_of_highest(self._weights[slots])


def node_scorers(situation: Situation) -> Iterator[Scorer]:
    yield TaintScorer(situation)
    if situation.pod.spec.affinity.node_affinity.preferred:
        yield PreferenceScorer(situation)
