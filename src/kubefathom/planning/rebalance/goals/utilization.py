"""The strategies that sort nodes by thresholds. As in the descheduler, a node that is underused when a run starts is so
for the whole run."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from kubefathom.cluster.model import Pod
from kubefathom.placement.columns import Mask
from kubefathom.planning.rebalance import arguments as a
from kubefathom.planning.rebalance.board import Board, Shares
from kubefathom.planning.rebalance.goals.goal import node_by_node
from kubefathom.planning.rebalance.goals.strategy import PolicyGoal

U = TypeVar("U", bound=a.Utilization)
_ROUNDING = 1e-6


class ByThresholds(PolicyGoal[U]):
    _underused: frozenset[str] | None = None

    def underused(self, board: Board) -> Mask:
        """Ask before the first move. Empty if there are too few of them, or no others."""
        if self._underused is None:
            low = (board.shares[self._rows(board)] <= self._low(board) + _ROUNDING).all(axis=0) & self._sources(board)
            enough = self.arguments.number_of_nodes < low.sum() < self.watched(board).sum()
            self._underused = frozenset(board.table.names[slot] for slot in np.flatnonzero(low & enough))
        names = self._underused
        return board.always(self, lambda: np.array([name in names for name in board.table.names], bool))

    def _sources(self, board: Board) -> Mask:
        return self.watched(board)

    def _rows(self, board: Board) -> list[int]:
        return [board.resources.index(resource) for resource in self.arguments.thresholds]

    def _low(self, board: Board) -> Shares:
        return np.array([[value] for value in self.arguments.thresholds.values()])

    def _step(self, board: Board, pod: Pod) -> Shares:
        rows = self._rows(board)
        step: Shares = board.demand(pod)[rows, None] * board.per_unit[rows]
        return step

    def _rank(self, board: Board, pod: Pod) -> tuple[float, ...]:
        rows = self._rows(board)
        return pod.spec.priority or 0, -float(board.demand(pod)[rows] @ board.per_unit[rows, board.home(pod)])


class FillUnderused(ByThresholds[a.LowNodeUtilization]):
    no_better = "is not underused, or would go over targetThresholds"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        self.most_per_node = self.arguments.eviction_limits.node
        if self.underused(board).any():
            yield from node_by_node(
                board, lambda: self._excess(board).max(axis=0), lambda pod: self._rank(board, pod), variant
            )

    def better(self, board: Board, pod: Pod) -> Mask:
        home, step = board.home(pod), self._step(board, pod)
        relieves = ((self._excess(board)[:, home] > 0) & (step[:, home] > 0)).any()
        within = (board.shares[self._rows(board)] + step <= self._high(board) + _ROUNDING).all(axis=0)
        better: Mask = self.underused(board) & within & relieves
        return better

    def shortfall(self, board: Board) -> float:
        return float(np.maximum(self._excess(board), 0).sum())

    def _sources(self, board: Board) -> Mask:
        return self.watched(board) & board.open

    def _excess(self, board: Board) -> Shares:
        return (board.shares[self._rows(board)] - self._high(board) - _ROUNDING) * self.watched(board)

    def _low(self, board: Board) -> Shares:
        written = super()._low(board)
        return np.maximum(self._mean(board) - written, 0) if self.arguments.use_deviation_thresholds else written

    def _high(self, board: Board) -> Shares:
        written = np.array([[self.arguments.target_thresholds[resource]] for resource in self.arguments.thresholds])
        return self._mean(board) + written if self.arguments.use_deviation_thresholds else written

    def _mean(self, board: Board) -> Shares:
        watched = self.watched(board)
        totals: Shares = board.shares[self._rows(board)][:, watched].sum(axis=1, keepdims=True)
        return totals / max(1, int(watched.sum()))


class EmptyUnderused(ByThresholds[a.HighNodeUtilization]):
    no_better = "is underused too; this strategy needs a scheduler that packs (--scoring most-allocated)"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        def emptiest() -> Shares:
            urgency: Shares = self.underused(board) / (1 + board.shares[self._rows(board)].sum(axis=0))
            return urgency

        return node_by_node(board, emptiest, lambda pod: self._rank(board, pod), variant)

    def better(self, board: Board, pod: Pod) -> Mask:
        home, underused = board.home(pod), self.underused(board)
        counts = not self.arguments.eviction_modes or board.demand(pod)[self._rows(board)].any()
        better: Mask = self.watched(board) & board.open & ~underused & (underused[home] and counts)
        return better

    def shortfall(self, board: Board) -> float:
        return float(board.shares[self._rows(board)][:, self.underused(board)].sum())
