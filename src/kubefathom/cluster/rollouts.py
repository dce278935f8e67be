"""The arithmetic of a Deployment's rolling update."""

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Pod, Workload
from kubefathom.cluster.owners import pods_of
from kubefathom.cluster.quantity import share_of

DEFAULT_ROLLING_SHARE = "25%"


def max_unavailable(deployment: Workload) -> int:
    """How many replicas a rollout may take down."""
    strategy, replicas = deployment.spec.strategy, deployment.desired
    if strategy.type == "Recreate":
        return replicas
    rolling = strategy.rolling_update
    written = [DEFAULT_ROLLING_SHARE if each is None else each for each in (rolling.max_surge, rolling.max_unavailable)]
    surge, unavailable = share_of(written[0], replicas, round_up=True), share_of(written[1], replicas, round_up=False)
    return unavailable or int(not surge)


def old_pods(cluster: Cluster, deployment: Workload, newcomer: Pod) -> list[Pod]:
    """The placed pods of other revisions than the newcomer's."""
    revision = newcomer.controller and newcomer.controller.name
    placed = (pod for pod in pods_of(cluster, deployment) if pod.active and pod.spec.node_name)
    return [pod for pod in placed if pod.controller and pod.controller.name != revision]


def available(cluster: Cluster, deployment: Workload) -> int:
    return sum(pod.active and pod.ready for pod in pods_of(cluster, deployment))
