"""A node that stays empty beside busy ones."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster, grouped
from kubefathom.cluster.model import HOSTNAME_LABEL, Node, Pod, Workload
from kubefathom.cluster.owners import workload_of
from kubefathom.cluster.quantity import amount
from kubefathom.cluster.requests import pod_requests
from kubefathom.cluster.times import parse_time
from kubefathom.diagnosis.cause import Basis, Cause, join_within_limit
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.fixes import manual
from kubefathom.diagnosis.hooks import is_serverless_node
from kubefathom.diagnosis.new_nodes import has_node_autoscaler
from kubefathom.diagnosis.node_states import comparison_key, platform_of, takes_new_pods
from kubefathom.diagnosis.registry import describes
from kubefathom.diagnosis.simulation import placement_for
from kubefathom.diagnosis.symptoms.nodes import bad_conditions, is_newcomer
from kubefathom.packs.core.scheduling.obstacles import with_verb
from kubefathom.packs.core.spreading.movable_pods import (
    NEVER_MOVES,
    REQUESTS_DO_NOT_MOVE,
    basis_of_moving,
    is_replaceable,
    is_single,
    rebalance,
    workload_pod_counts,
    workload_pods,
)
from kubefathom.placement.blockers import Blocker, LabelBlocker, TaintBlocker
from kubefathom.results.commands import kubectl, kubectl_on
from kubefathom.results.findings import Evidence, Fix, Risk, Severity
from kubefathom.wording import format_count, format_duration, format_list

_BUSY_PODS = 4
"""With fewer pods than this on an average node, an empty one is no imbalance, unless requests say otherwise."""
_BUSY_SHARE = 0.5
_NEARLY_EMPTY = 0.125
_FEWEST_MOVABLE = 3
_MOST_JUDGED = 60
_SYSTEM = "kube-system"
PodsByOwner = dict[Workload | Pod, list[Pod]]


class Imbalance(Struct, frozen=True):
    empty: Sequence[Node]
    busy: Sequence[Node]
    pods: Sequence[Pod]
    """Those on the busy nodes that a controller would replace."""


def imbalances(cluster: Cluster) -> Iterator[Imbalance]:
    """Among open nodes of one platform with the same taints. It needs no placement, so it is cheap."""
    workers = [node for node in cluster.all(Node) if takes_new_pods(cluster, node) and not node.is_control_plane]
    counts, system = workload_pod_counts(cluster), workload_pod_counts(cluster, _SYSTEM)
    for peers in grouped(workers, comparison_key).values():
        little = sorted(counts[node.name] for node in peers)[-1 - (len(peers) - 1) // 4] * _NEARLY_EMPTY
        # A DNS or metrics replica that landed on a node does not make it busy.
        is_busy = {node: counts[node.name] - system[node.name] / 2 > little for node in peers}
        busy = [node for node in peers if is_busy[node]]
        empty = [node for node in peers if not is_busy[node] and _has_room(cluster, node)]
        if not empty:
            continue
        pods = [pod for node in busy for pod in workload_pods(cluster, node) if is_replaceable(cluster, pod)]
        each = len(pods) / max(len(busy), 1)
        if each >= _BUSY_PODS or (each >= 2 and _requested_share(cluster, busy) >= _BUSY_SHARE):
            yield Imbalance(empty, busy, pods)


def _has_room(cluster: Cluster, node: Node) -> bool:
    return not workload_pods(cluster, node) or _requested_share(cluster, [node]) < _BUSY_SHARE / 2


@describes("node-stays-empty", Basis.OBJECTS)
def node_stays_empty(context: RuleContext, imbalance: Imbalance) -> Cause | None:
    """A node stays empty while others like it are busy.

    The scheduler places a pod once and never revisits the choice. A node that was added, uncordoned or repaired
    gets its DaemonSet pods, and others only as they are created. Requests and spread constraints affect only new pods.

    `kubefathom rebalance` evicts just the pods that would land somewhere better. If the node is not needed, remove
    it instead.
    """
    cluster = context.cluster
    node = next((each for each in imbalance.empty if context.focus.names(each.ref)), imbalance.empty[0])
    came_later = sum(_predates(pod, node) for pod in imbalance.pods) * 2 > len(imbalance.pods)
    if not came_later and (workload_pods(cluster, node) or not _is_stark(cluster, imbalance)):
        return None
    # Pods that were not read may be what fills the node, unless it came after those that were.
    if not context.require_listing(Pod) and not came_later and not _seems_whole(cluster, node):
        return None
    if not (movable := _movable_to(context, node, imbalance)):
        return None
    basis = basis_of_moving(cluster, next(iter(movable.values()))[0]) if cluster.lists(Pod) else Basis.INFERENCE
    why = "It joined or came back after they were placed." if came_later else "Nothing keeps them off it now."
    return _stays_empty(context, node, imbalance, movable, why).at_most(basis if came_later else Basis.GUESS)


def _movable_to(context: RuleContext, node: Node, imbalance: Imbalance) -> PodsByOwner:
    """Empty where most pods keep to the other nodes, so that it belongs to another pool."""
    by_owner = grouped(imbalance.pods, lambda pod: workload_of(context.cluster, pod))
    judged = sorted(by_owner, key=lambda owner: not context.focus.covers(owner.ref))[:_MOST_JUDGED]
    judge = placement_for(context.cluster).judge
    movable = {owner: by_owner[owner] for owner in judged if judge(by_owner[owner][0]).fits(node.name) is not False}
    fitting, tried = (sum(len(by_owner[owner]) for owner in owners) for owners in (movable, judged))
    return movable if fitting >= _FEWEST_MOVABLE and (fitting * 2 >= tried or context.focus.is_narrow) else {}


def _stays_empty(context: RuleContext, node: Node, imbalance: Imbalance, movable: PodsByOwner, why: str) -> Cause:
    cluster, empty, busy = context.cluster, imbalance.empty, imbalance.busy
    replicated = sum(len(pods) // 2 for owner, pods in movable.items() if not is_single(cluster, owner))
    needs_singles = replicated * 2 < len(imbalance.pods) / (len(busy) + len(empty))
    loads = {each: format_count(len(workload_pods(cluster, each)), "workload pod") for each in (node, *busy[:3])}
    idle = "only DaemonSet pods" if cluster.pods_on(node.name) else "no pods"
    holds = f"only {loads[node]}" if workload_pods(cluster, node) else idle
    peers = with_verb(format_count(len(busy), "comparable node"), len(busy), "runs")
    age = cluster.age(node.metadata.creation_timestamp)
    is_open = "is Ready and open to these pods" + (f", and is {format_duration(age)} old" if age else "")
    return Cause(
        subject=node.ref,
        symptom="stays empty" if len(empty) == 1 else f"stays empty, like {format_count(len(empty) - 1, 'other node')}",
        summary=join_within_limit(
            f"Node {node.name} runs {holds}, while {peers} {len(imbalance.pods):,} workload pods. {why} {NEVER_MOVES}",
            _named_workload_on_one_node(context, movable),
            "Only new pods will land there.",
        ),
        severity=Severity.INFO if _is_harmless(context, node, imbalance) else Severity.WARNING,
        affected=[each.ref for each in (*empty, *movable)],
        evidence=[Evidence(node.ref, is_open), *(Evidence(each.ref, f"runs {loads[each]}") for each in busy[:3])],
        fixes=[
            rebalance(sorted({owner.namespace for owner in movable}), single_replicas=needs_singles),
            _spread_from_now_on(list(movable), needs_singles),
        ],
        ruled_out=[REQUESTS_DO_NOT_MOVE],
    )


@describes("node-turns-pods-away", Basis.OBJECTS)
def node_turns_pods_away(context: RuleContext, node: Node) -> Cause | None:
    """A node stays empty because it differs from the busy nodes.

    It is cordoned, has a taint that they do not have, or lacks a label that the workloads select. Evicting pods
    would not fill it. This is reported as a warning only for a node that you name, since it is often deliberate.
    """
    cluster, named = context.cluster, context.focus.names(node.ref)
    if node.is_control_plane or is_serverless_node(node) or node.ready is False or bad_conditions(node):
        return None  # an unhealthy node has a finding of its own
    samples = _sample_pods(cluster, node, named)
    verdicts = (placement_for(cluster).judge(pod).blockers(node.name) for pod in samples)
    refusals = [first for found in verdicts if (first := next((each for each in found if each.certain), None))]
    if not samples or len(refusals) * 4 < len(samples) * 3:
        return None
    reason, alike = max(grouped(refusals, lambda first: first.detail).items(), key=lambda pair: len(pair[1]))
    return Cause(
        subject=node.ref,
        symptom="stays empty",
        summary=f"Node {node.name} runs no workload pods because it refuses {len(alike)} of "
        f"{format_count(len(samples), 'workload')} on the other nodes: {reason}.",
        severity=Severity.WARNING if named else Severity.INFO,
        basis=Basis.OBJECTS if cluster.lists(Pod) else Basis.INFERENCE,
        affected=[node.ref, *(workload_of(cluster, pod).ref for pod in samples)],
        evidence=[Evidence(node.ref, reason)],
        fixes=[_open_node(node, alike[0]), rebalance(sorted({pod.namespace for pod in samples}))],
    )


def _sample_pods(cluster: Cluster, node: Node, named: bool) -> list[Pod]:
    """One pod of each workload on the nodes like it; none if those are nearly empty too."""
    peers = [other for other in cluster.all(Node) if named or platform_of(other) == platform_of(node)]
    pods = [pod for other in peers[:50] for pod in workload_pods(cluster, other) if is_replaceable(cluster, pod)]
    samples = list({workload_of(cluster, pod): pod for pod in pods}.values())[:_MOST_JUDGED]
    return samples if named or len(pods) >= 2 * _BUSY_PODS else []


def _is_harmless(context: RuleContext, node: Node, imbalance: Imbalance) -> bool:
    """Only system pods are uneven, or an autoscaler has just added the node and will remove it if it stays idle."""
    cluster = context.cluster
    few = sum(pod.namespace != _SYSTEM for pod in imbalance.pods) < _FEWEST_MOVABLE
    fresh = is_newcomer(cluster, node) and has_node_autoscaler(cluster)
    return (few or fresh) and not context.focus.is_narrow


def _named_workload_on_one_node(context: RuleContext, by_owner: PodsByOwner) -> str:
    """Someone who asks about a workload wants to hear of that workload."""
    for owner, pods in by_owner.items():
        whole = len(pods) >= max(2, owner.desired if isinstance(owner, Workload) else 0)
        if whole and context.focus.names(owner.ref) and len({pod.spec.node_name for pod in pods}) == 1:
            return f"All {len(pods):,} replicas of {owner.ref} run on {pods[0].spec.node_name}."
    return ""


def _open_node(node: Node, blocker: Blocker) -> Fix:
    command = kubectl_on(node.ref, "describe")
    summary = "If that is not deliberate, make the node like its peers."
    if isinstance(blocker, TaintBlocker) and node.spec.unschedulable:
        summary, command = "Uncordon it, if its maintenance is over.", kubectl(None, "uncordon", node.name)
    elif isinstance(blocker, TaintBlocker):
        summary = f"Remove the taint {blocker.taint}, if it is not deliberate."
        command = kubectl_on(node.ref, "taint", f"{blocker.taint}-")
    elif isinstance(blocker, LabelBlocker) and blocker.requirement.operator == "In" and blocker.requirement.values:
        label = f"{blocker.requirement.key}={blocker.requirement.values[0]}"
        summary, command = f"Label it {label}.", kubectl_on(node.ref, "label", "--overwrite", label)
    return Fix(summary, (manual("Make the same change in its node group.", command, about=node.ref),))


def _requested_share(cluster: Cluster, nodes: Sequence[Node]) -> float:
    requests = [pod_requests(pod.spec) for node in nodes for pod in cluster.pods_on(node.name)]
    return max(
        sum(each.get(resource, 0) for each in requests) / total if total else 0.0
        for resource in ("cpu", "memory")
        for total in [sum(amount(resource, node.status.allocatable.get(resource)) for node in nodes)]
    )


def _is_stark(cluster: Cluster, imbalance: Imbalance) -> bool:
    crowded = len(imbalance.pods) >= 1.5 * _BUSY_PODS * len(imbalance.busy)
    return crowded or _requested_share(cluster, imbalance.busy) >= _BUSY_SHARE


def _predates(pod: Pod, node: Node) -> bool:
    ready = node.status.condition("Ready")
    moments = map(parse_time, (node.metadata.creation_timestamp, ready.last_transition_time if ready else None))
    born, opened = parse_time(pod.metadata.creation_timestamp), max(filter(None, moments), default=None)
    return born is not None and opened is not None and born < opened


def _seems_whole(cluster: Cluster, node: Node) -> bool:
    """A listing that shows the node's own system pods was hardly cut down to a few namespaces."""
    return any(pod.namespace == _SYSTEM for pod in cluster.pods_on(node.name))


def _spread_from_now_on(owners: Sequence[Workload | Pod], singles: bool) -> Fix:
    labels = {"spread-group": "apps"} if singles else {"app": "NAME"}
    constraint = {
        "maxSkew": 1,
        "topologyKey": HOSTNAME_LABEL,
        "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": labels},
    }
    how = (
        "A constraint counts pods by label, so single-replica workloads each need it, and a shared label."
        if singles
        else "Select each workload's own pods."
    )
    shared = {"metadata": {"labels": labels}} if singles else {}
    body = {**shared, "spec": {"topologySpreadConstraints": [constraint]}}
    step = manual(f"{how} Add this to the pod templates of {format_list(owner.ref for owner in owners)}.", body=body)
    return Fix("Spread future pods with a topology spread constraint.", (step,), Risk.DISRUPTIVE)
