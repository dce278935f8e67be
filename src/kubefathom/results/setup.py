"""What `autoscaler` and `logging` return: objects to apply, and what must be done around them."""

from kubefathom.cluster.model import Document
from kubefathom.results.findings import Result


class NotConverted(Result, frozen=True):
    what: str
    why: str


class Setup(Result, frozen=True):
    manifests: tuple[Document, ...] = ()
    iam_policy: Document | None = None
    steps: tuple[str, ...] = ()
    """In order. The first line of each is prose; any further lines are commands or text to copy."""
    not_converted: tuple[NotConverted, ...] = ()
