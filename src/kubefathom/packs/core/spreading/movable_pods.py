"""Which pods could move, where to, and the fixes that move them."""

import itertools
from collections import Counter
from collections.abc import Sequence

from kubefathom.cluster.cluster import Cluster, grouped, per_cluster
from kubefathom.cluster.model import Deployment, Node, Pod, ReplicaSet, ReplicationController, StatefulSet, Workload
from kubefathom.cluster.owners import pods_of, workload_of
from kubefathom.diagnosis.cause import Basis
from kubefathom.diagnosis.fixes import manual
from kubefathom.diagnosis.node_states import takes_new_pods
from kubefathom.diagnosis.simulation import placement_for
from kubefathom.patterns import regex
from kubefathom.results.commands import shell
from kubefathom.results.findings import Fix, Risk

NEVER_MOVES = "The scheduler places a pod once, when it is created, and never moves running pods."
REQUESTS_DO_NOT_MOVE = "Setting requests alone: they affect only new pods, and move nothing that is running."
LONG_RUNNING = (Deployment, StatefulSet, ReplicaSet, ReplicationController)
_GENERATED_SUFFIX = regex(r"-[a-z0-9]{5}$")


def workload_pods(cluster: Cluster, node: Node) -> list[Pod]:
    """The node's pods, but for those that every node has."""
    return [*itertools.filterfalse(_per_node_pods(cluster).__contains__, cluster.pods_on(node.name))]


def workload_pod_counts(cluster: Cluster, namespace: str | None = None) -> Counter[str]:
    """How many `workload_pods` each node has, everywhere or in one namespace."""
    per_node = _per_node_pods(cluster)
    here = cluster.pod_summary.siblings_in(namespace)
    counted = (each.node_names for each in here if each.hold_nodes and each.pods[0] not in per_node)
    return Counter(itertools.chain.from_iterable(counted))


@per_cluster
def _per_node_pods(cluster: Cluster) -> set[Pod]:
    found, pasted = set[Pod](), list[Pod]()
    for siblings in cluster.pod_summary.siblings:
        first = siblings.pods[0]
        if first.is_daemon or first.is_static:
            found.update(siblings.pods)
        if first.origin.form == "text" and not first.controller:
            pasted += siblings.pods
    return found | _pasted_daemons(cluster, pasted)


def _pasted_daemons(cluster: Cluster, pasted: list[Pod]) -> set[Pod]:
    """A pasted table shows no owners. A per-node pod is named after its node, or has one namesake on each node."""
    found = {pod for pod in pasted if pod.spec.node_name and pod.name.endswith(f"-{pod.spec.node_name}")}
    for namesakes in grouped(pasted, lambda pod: (pod.namespace, _GENERATED_SUFFIX.sub("", pod.name))).values():
        if len({pod.spec.node_name for pod in namesakes}) == len(namesakes) >= max(2, len(cluster.all(Node)) - 1):
            found.update(namesakes)
    return found


def is_replaceable(cluster: Cluster, pod: Pod) -> bool:
    """Whether a controller would make another if it were evicted, as far as the input tells."""
    return pod.active and (
        isinstance(workload_of(cluster, pod), LONG_RUNNING) or (pod.origin.form == "text" and pod.controller is None)
    )


def destinations(cluster: Cluster, pod: Pod) -> set[str]:
    """The other open nodes against which nothing is known."""
    verdict = placement_for(cluster).judge(pod)
    names = {*verdict.feasible, *verdict.uncertain} - {pod.spec.node_name}
    nodes = filter(None, map(cluster.node, names))
    return {node.name for node in nodes if takes_new_pods(cluster, node) and not _may_be_tainted(node)}


def basis_of_moving(cluster: Cluster, pod: Pod) -> Basis:
    """That a pod could run elsewhere is not proved where its affinity or a node's taints are hidden."""
    return Basis.INFERENCE if placement_for(cluster).judge(pod).uncertain else Basis.OBJECTS


def _may_be_tainted(node: Node) -> bool:
    return node.is_control_plane and not node.knows("spec.taints")


def is_single(cluster: Cluster, workload: Workload | Pod) -> bool:
    return sum(pod.active for pod in pods_of(cluster, workload)) < 2


def rebalance(namespaces: Sequence[str], *, single_replicas: bool = False) -> Fix:
    scope = ("-n", namespaces[0]) if len(namespaces) == 1 else ("-A",)
    words = ("kubefathom", "rebalance", *scope, *(["--move-single-replicas"] if single_replicas else []))
    note = " Most of these workloads have one replica, which moves only with that flag." if single_replicas else ""
    steps = (
        manual(f"See which pods would move, and where.{note}", shell(*words)),
        manual("Move them, within their PodDisruptionBudgets.", shell(*words, "--apply")),
    )
    return Fix("Move some pods with kubefathom rebalance.", steps, Risk.DISRUPTIVE)
