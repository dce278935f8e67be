"""What `snapshot` returns."""

from kubefathom.results.findings import NotChecked, Result


class SavedSnapshot(Result, frozen=True):
    file: str
    format_version: int
    namespace: str | None
    """None is the whole cluster."""
    objects: int
    logs: int
    not_checked: tuple[NotChecked, ...] = ()
