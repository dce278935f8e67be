"""What `fit` returns."""

from kubefathom.cluster.model import Ref
from kubefathom.results.findings import Result


class Reason(Result, frozen=True):
    plugin: str
    """As kube-scheduler names it."""
    detail: str
    summary: str
    """The detail without what differs from node to node."""
    certain: bool = True


class NodeFit(Result, frozen=True):
    name: str
    fits: bool | None
    """None when it cannot be told."""
    score: int | None = None
    reasons: tuple[Reason, ...] = ()


class Eviction(Result, frozen=True):
    """The pods of lower priority that the scheduler would preempt in order to make room."""

    node: str
    victims: tuple[Ref, ...]


class PodFit(Result, frozen=True):
    pod: Ref
    fits: bool | None
    """On some node; for a DaemonSet, on every node that it selects."""
    best: tuple[str, ...]
    nodes: tuple[NodeFit, ...]
    best_score: dict[str, int]
    """Each plugin's weighted part in the score of the first of `best`."""
    workload: Ref | None = None
    """Set when the pod does not exist, and is the next that this workload would create."""
    current_node: str | None = None
    preemption: Eviction | None = None
    caveats: tuple[str, ...] = ()


class Fit(Result, frozen=True):
    pods: tuple[PodFit, ...]

    @property
    def succeeds(self) -> bool:
        return all(pod.fits for pod in self.pods)


class ReplicaFit(Result, frozen=True):
    target: Ref
    requested: int
    placed: int
    per_node: dict[str, int]
    stopped_by: tuple[str, ...] = ()
    """Why the next copy has no place, the commonest reason first."""
    undecided_nodes: int = 0
    """How many nodes may yet hold the next copy: the input does not tell."""
    caveats: tuple[str, ...] = ()

    @property
    def succeeds(self) -> bool:
        return self.placed == self.requested
