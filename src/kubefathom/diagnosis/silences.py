"""Known findings that the user does not want to hear about again."""

from collections.abc import Sequence

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Namespace, Ref
from kubefathom.cluster.silence import Silence
from kubefathom.results.findings import Finding

ANNOTATION = "kubefathom.io/silence"


def is_silenced(cluster: Cluster, finding: Finding, silences: Sequence[Silence]) -> bool:
    """Silenced on its subject, or on every workload that suffers: one team cannot hide another's outage."""

    def on(ref: Ref) -> bool:
        return any(silence.covers(finding.code, ref) for silence in (*silences, *_annotated(cluster, ref)))

    return on(finding.subject) or (bool(finding.affected) and all(map(on, finding.affected)))


def _annotated(cluster: Cluster, ref: Ref) -> list[Silence]:
    holders = filter(None, (cluster.find(ref), cluster.get(Namespace, None, ref.namespace or "")))
    return [Silence(code.strip()) for holder in holders for code in holder.annotations.get(ANNOTATION, "").split(",")]
