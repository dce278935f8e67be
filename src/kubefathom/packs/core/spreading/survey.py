"""Looks for uneven placement, and reports each imbalance under one cause only."""

from collections.abc import Iterator

from kubefathom.cluster.model import Node, Pod, Ref
from kubefathom.cluster.owners import siblings_of
from kubefathom.diagnosis.cause import Basis, Cause
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.registry import survey
from kubefathom.packs.core.spreading.empty_nodes import imbalances, node_stays_empty, node_turns_pods_away
from kubefathom.packs.core.spreading.layout import PlacedReplicas
from kubefathom.packs.core.spreading.movable_pods import LONG_RUNNING, workload_pods
from kubefathom.wording import format_list

_MOST_CLOSED_NODES = 3


@survey(Basis.OBJECTS, reads=[Node, Pod])
def uneven_placement(context: RuleContext) -> Iterator[Cause]:
    cluster, focus = context.cluster, context.focus
    if len(cluster.all(Node)) < 2:
        return
    colocated = list(filter(None, map(context.explain, _placed_replicas(context))))
    # An empty node is the root of piled replicas, unless a faulty spread rule is the root of both.
    faulty = {cause.subject for cause in colocated if cause.code == "spread-rule-ineffective"}
    empty = filter(None, (node_stays_empty(context, imbalance) for imbalance in imbalances(cluster)))
    roots = [cause for cause in empty if not _is_mostly_due_to(cause, faulty)]
    explained = {ref for cause in roots for ref in cause.affected} - faulty
    yield from (cause for cause in colocated if cause.subject not in explained)
    yield from roots
    if focus.is_narrow:
        idle = [node for node in focus.all(Node) if node.ref not in explained and not workload_pods(cluster, node)]
        yield from filter(None, (node_turns_pods_away(context, node) for node in idle[:_MOST_CLOSED_NODES]))
        if rest := idle[_MOST_CLOSED_NODES:]:
            names = format_list(node.name for node in rest)
            context.not_checked(f"why no workload runs on {names}", "name one node to have it judged")


def _placed_replicas(context: RuleContext) -> Iterator[PlacedReplicas]:
    for workload in (each for each in context.focus.workloads if isinstance(each, LONG_RUNNING)):
        pods, node_names = list[Pod](), list[str]()
        for siblings in siblings_of(context.cluster, workload):
            if siblings.node_names[0] and siblings.active:
                pods += siblings.pods
                node_names += siblings.node_names
        if len(pods) > 1:
            yield PlacedReplicas(workload, pods, node_names)


def _is_mostly_due_to(empty: Cause, faulty: set[Ref]) -> bool:
    workloads = {ref for ref in empty.affected if ref.kind != "Node"}
    return len(workloads & faulty) * 2 >= len(workloads)
