"""Which nodes are Fargate's, and which pods run there or would."""

from kubefathom.cluster.cluster import Cluster, per_cluster
from kubefathom.cluster.model import DaemonSet, Node, Pod
from kubefathom.packs.aws.fargate.profiles import profile_selectors

COMPUTE_TYPE = "eks.amazonaws.com/compute-type"
"""A node's label and taint. As a pod's annotation, the value `ec2` keeps the pod off Fargate."""
PROFILE_LABEL = "eks.amazonaws.com/fargate-profile"
SCHEDULER = "fargate-scheduler"
SYSTEM_DAEMON_SETS = ("aws-node", "kube-proxy")
"""EKS installs them in every cluster, and they want one pod for each EC2 node."""


def is_fargate_node(node: Node) -> bool:
    """By its label or taint, or by its name where a pasted table shows nothing else."""
    metadata, taints = node.metadata, node.spec.taints
    if COMPUTE_TYPE in metadata.labels:
        return metadata.labels[COMPUTE_TYPE] == "fargate"
    is_tainted = bool(taints) and any((taint.key, taint.value) == (COMPUTE_TYPE, "fargate") for taint in taints)
    return is_tainted or is_fargate_node_name(metadata.name)


def is_fargate_node_name(name: str) -> bool:
    rest = name.removeprefix("fargate-")
    return rest != name and (rest.startswith("ip-") or rest[:1].isdigit())


def is_fargate_pod(pod: Pod) -> bool:
    """Whether a profile claimed it when it was created. It need not have been scheduled."""
    if pod.spec.scheduler_name == SCHEDULER or is_fargate_node_name(pod.spec.node_name):
        return True
    # A template may carry the label to choose among profiles; only the webhook sets the scheduler.
    return PROFILE_LABEL in pod.labels and (not pod.knows("spec.schedulerName") or pod.origin.form == "text")


@per_cluster
def has_fargate_pods(cluster: Cluster) -> bool:
    machines = {node.name for node in cluster.all(Node) if not is_fargate_node(node)}
    suspects = (each.pods for each in cluster.pod_summary.siblings if not machines.issuperset(each.node_names))
    return any(is_fargate_pod(pod) for pods in suspects for pod in pods if pod.spec.node_name not in machines)


@per_cluster
def fargate_nodes(cluster: Cluster) -> list[Node]:
    return [node for node in cluster.all(Node) if is_fargate_node(node)]


def is_fargate_only(cluster: Cluster) -> bool:
    """Whether nodes were read and every one of them is Fargate."""
    return 0 < len(fargate_nodes(cluster)) == len(cluster.all(Node))


def is_system_daemon_set(daemon_set: DaemonSet) -> bool:
    return daemon_set.name in SYSTEM_DAEMON_SETS


@per_cluster
def fargate_pods(cluster: Cluster, namespace: str) -> list[Pod]:
    return [*filter(is_fargate_pod, cluster.all(Pod, namespace))] if has_fargate_pods(cluster) else []


def would_run_on_fargate(cluster: Cluster, pod: Pod) -> bool:
    """Whether a profile has claimed the pod or, for one that is yet to be created, probably would.

    Without the profiles, the best sign is a namespace that has pods on Fargate and none elsewhere.
    """
    if is_fargate_pod(pod):
        return True
    if not pod.is_manifest or pod.is_daemon or is_opted_out(pod):
        return False
    if selectors := profile_selectors(cluster):
        return any(selector.selects(pod) for selector in selectors)
    return _is_all_on_fargate(cluster, pod.namespace)


@per_cluster
def _is_all_on_fargate(cluster: Cluster, namespace: str) -> bool:
    placed = [pod for pod in cluster.all(Pod, namespace) if pod.spec.node_name and not pod.is_daemon]
    return bool(placed) and all(map(is_fargate_pod, placed))


def is_opted_out(pod: Pod) -> bool:
    return pod.annotations.get(COMPUTE_TYPE) == "ec2"


def idle_system_daemon_sets(cluster: Cluster) -> list[DaemonSet]:
    """Empty unless both aws-node and kube-proxy want no pod, which means that there is no EC2 node."""
    system = [found for found in cluster.all(DaemonSet) if is_system_daemon_set(found) and not found.is_manifest]
    if {found.name for found in system} != set(SYSTEM_DAEMON_SETS) or any(found.desired for found in system):
        return []
    return [] if any(pod.spec.node_name and not is_fargate_pod(pod) for pod in cluster.all(Pod)) else system


def seems_fargate_only(cluster: Cluster) -> bool:
    return is_fargate_only(cluster) if cluster.all(Node) else bool(idle_system_daemon_sets(cluster))
