"""A pattern for findings that the user knows about."""

from fnmatch import fnmatchcase

from msgspec import Struct

from kubefathom.cluster.kinds import kind_spelled
from kubefathom.cluster.model import Ref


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
