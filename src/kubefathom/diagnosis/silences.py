"""Known findings that the user does not want to hear about again."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.kinds import kind_spelled
from kubefathom.cluster.model import Namespace, Ref
from kubefathom.results.findings import Finding

ANNOTATION = "kubefathom.io/silence"


class Silence(Struct, frozen=True, forbid_unknown_fields=True):
    """Each field takes shell-style wildcards."""

    code: str
    object: str = "*"
    """`deploy/web`, spelled as for kubectl."""
    namespace: str = "*"
    reason: str = ""

    def covers(self, code: str, ref: Ref) -> bool:
        kind, _, name = self.object.rpartition("/")
        model = kind_spelled(kind)
        return (
            fnmatchcase(code, self.code)
            and fnmatchcase(ref.namespace or "", self.namespace)
            and fnmatchcase(ref.name, name)
            and fnmatchcase(ref.kind.lower(), (model.__name__ if model else kind or "*").lower())
        )


def is_silenced(cluster: Cluster, finding: Finding, silences: Sequence[Silence]) -> bool:
    """Silenced on its subject, or on every workload that suffers: one team cannot hide another's outage."""

    def on(ref: Ref) -> bool:
        return any(silence.covers(finding.code, ref) for silence in (*silences, *_annotated(cluster, ref)))

    return on(finding.subject) or (bool(finding.affected) and all(map(on, finding.affected)))


def _annotated(cluster: Cluster, ref: Ref) -> list[Silence]:
    holders = filter(None, (cluster.find(ref), cluster.get(Namespace, None, ref.namespace or "")))
    return [Silence(code.strip()) for holder in holders for code in holder.annotations.get(ANNOTATION, "").split(",")]
