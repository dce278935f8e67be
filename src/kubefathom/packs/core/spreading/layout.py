"""How a workload's pods are spread over nodes or zones."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster, per_cluster
from kubefathom.cluster.model import HOSTNAME_LABEL, Deployment, Document, Node, Pod, Workload
from kubefathom.packs.core.scheduling.conflicting_pods import domain_noun
from kubefathom.packs.core.scheduling.topology_spread import LABEL_KEYS_SINCE
from kubefathom.packs.core.spreading.movable_pods import destinations
from kubefathom.results.findings import Evidence
from kubefathom.wording import format_list


class PlacedReplicas(Struct, frozen=True):
    """The question: are these running replicas spread too little, and why?"""

    workload: Workload
    pods: Sequence[Pod]
    node_names: Sequence[str]


class Layout(Struct, frozen=True):
    """How many of a workload's pods each value of one node label has."""

    key: str
    counts: Counter[str]

    @classmethod
    def of(cls, cluster: Cluster, replicas: PlacedReplicas, key: str) -> "Layout":
        nodes = replicas.node_names
        domains = nodes if key == HOSTNAME_LABEL else map(_domains(cluster, key).get, nodes)
        return cls(key, Counter(filter(None, domains)))

    @property
    def most(self) -> int:
        return max(self.counts.values(), default=0)

    def emptier(self, cluster: Cluster, pods: Sequence[Pod], by: int) -> list[str]:
        """The domains that have at least this many pods fewer than the fullest, and a node for one of its pods."""
        if self.most < by:
            return []
        fullest = self.counts.most_common(1)[0][0]
        pod = next(pod for pod in pods if _domain(cluster, pod.spec.node_name, self.key) == fullest)
        reachable = {_domain(cluster, name, self.key) for name in destinations(cluster, pod)} - {""}
        return sorted(domain for domain in reachable if self.counts[domain] <= self.most - by)

    def __str__(self) -> str:
        fullest, total = self.counts.most_common(1)[0][0], self.counts.total()
        share = f"all {total:,}" if self.most == total else f"{self.most:,} of {total:,}"
        return f"{share} replicas run {'on' if self.key == HOSTNAME_LABEL else 'in'} {domain_noun(self.key)} {fullest}"

    def evidence(self, workload: Workload) -> Evidence:
        counts = format_list((f"{count} in {domain}" for domain, count in self.counts.most_common()), 5)
        return Evidence(workload.ref, f"pods by {self.key}: {counts}")


def per_revision(cluster: Cluster, workload: Workload) -> Document:
    """Without it the old pods count during a rollout, and the new ones all avoid the place that those are leaving."""
    supported = (cluster.version or LABEL_KEYS_SINCE) >= LABEL_KEYS_SINCE
    return {"matchLabelKeys": [workload.HASH_LABEL]} if supported and isinstance(workload, Deployment) else {}


def _domain(cluster: Cluster, node_name: str, key: str) -> str:
    return node_name if key == HOSTNAME_LABEL else _domains(cluster, key).get(node_name, "")


@per_cluster
def _domains(cluster: Cluster, key: str) -> dict[str, str]:
    return {node.name: node.labels.get(key, "") for node in cluster.all(Node)}
