"""What `rebalance` returns."""

from typing import Literal

from msgspec import field

from kubefathom.cluster.model import Ref
from kubefathom.results.findings import NotChecked, Result

Method = Literal["evict", "restart", "remove"]
"""`restart` starts the new pod before the old one stops. `remove` is an eviction with no replacement."""


class Move(Result, frozen=True):
    pod: Ref
    source: str = field(name="from")
    to: tuple[str, ...]
    """Every node that the scheduler might choose."""
    strategy: str
    landed_on: str | None = None
    method: Method = "evict"
    downtime: str | None = None
    """Why the workload is down until the replacement is Ready, if it is."""


class Stay(Result, frozen=True):
    pod: Ref
    reason: str


class Load(Result, frozen=True):
    """Requests, and the number of pods, in percent of allocatable."""

    cpu: float
    memory: float
    pods: float


class NodeChange(Result, frozen=True):
    name: str
    before: Load
    after: Load
    pods_before: int
    pods_after: int


class Rebalance(Result, frozen=True):
    moves: tuple[Move, ...]
    """In order: those that are planned, or after --apply those that were made."""
    stays: tuple[Stay, ...]
    nodes: tuple[NodeChange, ...]
    gap_before: Load
    """The fullest node minus the emptiest, among comparable nodes."""
    gap_after: Load
    capped: str | None = None
    """The limit that ended the plan while there may have been more to do."""
    estimated: bool = False
    """The input hides what placement depends on, and the plan assumes that there is nothing there."""
    caveats: tuple[str, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    applied: bool = False
    problems: tuple[str, ...] = ()
    """How --apply fell short."""
