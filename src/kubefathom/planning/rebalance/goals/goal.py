"""What every goal answers."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kubefathom.cluster.model import Pod
from kubefathom.placement.columns import Mask
from kubefathom.planning.rebalance.board import Board, Shares
from kubefathom.planning.rebalance.protections import RELUCTANT_ANNOTATION, Protections


class Goal:
    """One object serves a whole run, over every fresh read of the cluster."""

    name: str
    renews = False
    """Its point is a new pod, not another node."""
    clears = False
    """It is served by evicting a pod that nothing replaces."""
    most_per_node: int | None = None
    no_better = "is no improvement"
    """Said of a node that `better` leaves out."""
    dead_end: str | None = None
    """Why a candidate stays when no node is better, for a goal whose candidates all ought to move."""

    def __init__(self, protections: Protections) -> None:
        self.protections = protections

    def covers(self, pod: Pod) -> bool:
        return True

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        """Pods worth a look, the most promising first. The board changes between yields. Variants differ in order."""
        raise NotImplementedError

    def better(self, board: Board, pod: Pod) -> Mask:
        """The nodes on which the pod would serve this goal better than where it is."""
        raise NotImplementedError

    def worse(self, board: Board, pod: Pod) -> Mask | None:
        """The nodes to which a lesser goal must not move the pod, because this one would then move it again."""
        return None

    def shortfall(self, board: Board) -> float:
        """How far the board is from the goal, in what one move is worth: one point of a node's allocatable."""
        return 0.0


def node_by_node(
    board: Board, urgency: Callable[[], Shares], rank: Callable[[Pod], tuple[Any, ...]], variant: int
) -> Iterator[Pod]:
    """The pods of the most urgent node, which is chosen anew after each move. Nodes at 0 or below are left alone."""
    spent = board.table.everywhere(False)
    while len(spent):
        urgencies = np.where(spent, 0, board.for_now(urgency, urgency))
        if variant > 1:
            urgencies *= np.random.default_rng((variant, board.version)).uniform(0.5, 1, len(spent))
        slot, moves = int(urgencies.argmax()), board.version
        if urgencies[slot] <= 0:
            return
        order = rank if variant < 2 else lambda pod: (zlib.crc32(f"{pod.name}{variant}".encode()) % 1009,)
        for pod in sorted(board.residents(slot), key=lambda pod: (RELUCTANT_ANNOTATION in pod.annotations, order(pod))):
            yield pod
            if board.version > moves:
                break
        else:
            spent[slot] = True
