"""Even requests across comparable nodes, and even pod counts where requests are tiny."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from kubefathom.cluster.model import Pod
from kubefathom.placement.columns import Mask, Numbers
from kubefathom.planning.rebalance.board import CPU, MEMORY, NOWHERE, PODS, Board, Shares
from kubefathom.planning.rebalance.families import Family, family_of
from kubefathom.planning.rebalance.goals.goal import Goal, node_by_node
from kubefathom.planning.rebalance.protections import Protections

_TINY_POOL = 10.0
"""Below this mean percentage, requests say nothing about a pool's load."""
_TINY_POD = 0.2
"""Of the mean pod's request. Moving a smaller one would not be worth its eviction."""
_NARROWEST_TOLERANCE = 5.0
_ROUNDING = 1e-6


class Yardstick(Struct, frozen=True, eq=False):
    """How one pool is measured. It rests on the pool's totals, which no move changes, so every run agrees on it."""

    slots: Numbers
    mean: Shares
    tolerance: Shares
    """For CPU, memory and pods; infinite for what does not count."""
    tiny: Shares
    """A request for CPU or memory below this is as good as none."""

    @property
    def counted(self) -> Mask:
        return np.isfinite(self.tolerance)

    def shares(self, board: Board) -> Shares:
        # Indexing would lay the result out by column, which makes a row's minimum ten times slower.
        return board.shares[: PODS + 1].take(self.slots, axis=1)


class EvenLoad(Goal):
    """A move must narrow a gap that is beyond tolerance, and lower the pool's variance, so that moves cannot cycle."""

    name = "EvenLoad"
    no_better = "would not even the load out"

    def __init__(self, protections: Protections, tolerance: float) -> None:
        super().__init__(protections)
        self._tolerance = tolerance

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        def rank(pod: Pod) -> tuple[float, ...]:
            home, family = board.home(pod), family_of(board.cluster, pod)
            change = board.for_now((self, home, board.demand(pod).tobytes()), lambda: self._best_change(board, pod))
            beside = board.for_now(("families", home), lambda: _families_on(board, home))[family]
            # The scheduler spreads a workload, so one of several on a node is the likeliest to land elsewhere.
            return (len(family.pods) == 1, *((change, -beside) if variant else (-beside, change)))

        return node_by_node(board, lambda: self._urgency(board), rank, variant)

    def better(self, board: Board, pod: Pod) -> Mask:
        home, better = board.home(pod), board.table.everywhere(False)
        if home == NOWHERE or board.pool_of[home] == NOWHERE:
            return better
        stick, shares, demand = self.yardstick(board, home), board.shares, board.demand(pod)
        weighty = [row for row in (CPU, MEMORY) if demand[row] > stick.tiny[row]]
        for row in weighty or [PODS]:
            gap = shares[row, home] - shares[row] - _ROUNDING
            better |= (gap > stick.tolerance[row]) & (gap > demand[row] * board.per_unit[row])
        slots = np.flatnonzero(better & board.peers(home))
        better[:] = False
        better[slots[self._change(board, pod, slots) < -_ROUNDING]] = True
        return better

    def shortfall(self, board: Board) -> float:
        sticks = self._yardsticks(board)
        return sum(np.maximum(np.ptp(stick.shares(board), axis=1) - stick.tolerance, 0).sum() for stick in sticks)

    def harmless(self, board: Board, pod: Pod) -> Mask:
        """The nodes where the pod would leave the load no less even."""
        return self._change(board, pod, np.arange(len(board.table))) <= _ROUNDING

    def bearable(self, board: Board, pod: Pod) -> Mask:
        """The nodes where the pod would open no gap that this goal would want to close."""
        home = board.home(pod)
        stick, shares = self.yardstick(board, home), board.shares[: PODS + 1]
        step = board.demand(pod)[: PODS + 1, None] * board.per_unit[: PODS + 1]
        left, pool = shares[:, home] - step[:, home], stick.shares(board)
        lowest = np.minimum(pool.min(axis=1), left)[:, None]
        highest = np.maximum(pool.max(axis=1)[:, None], shares + step)
        widest = np.maximum(shares + step - lowest, highest - left[:, None])
        within: Mask = (widest <= stick.tolerance[:, None] + _ROUNDING).all(axis=0)
        return within

    def roomy(self, board: Board, pod: Pod) -> Mask:
        """The nodes that are not much fuller than the average."""
        stick = self.yardstick(board, board.home(pod))
        ceiling = stick.mean + stick.tolerance / 3
        return np.asarray((board.shares[: PODS + 1] <= ceiling[:, None]).all(axis=0))

    def yardstick(self, board: Board, slot: int) -> Yardstick:
        return self._yardsticks(board)[int(board.pool_of[slot])]

    def _yardsticks(self, board: Board) -> list[Yardstick]:
        return board.always(self, lambda: [self._measure(board, slots) for slots in board.pools])

    def _measure(self, board: Board, slots: Numbers) -> Yardstick:
        totals = board.used[: PODS + 1, slots].sum(axis=1)
        mean = 100 * totals / board.capacity[: PODS + 1, slots].sum(axis=1)
        one_pod, requested = board.per_unit[PODS, slots].max(), max(mean[CPU], mean[MEMORY])
        if requested < _TINY_POOL:
            return Yardstick(slots, mean, np.array([np.inf, np.inf, max(one_pod, mean[PODS] / 5)]), np.full(2, np.inf))
        points = min(self._tolerance, max(_NARROWEST_TOLERANCE, requested / 3))
        tiny = _TINY_POD * totals[:PODS] / totals[PODS]
        return Yardstick(slots, mean, np.array([points, points, max(3 * one_pod, mean[PODS] / 2)]), tiny)

    def _urgency(self, board: Board) -> Shares:
        """How far each node is above the emptiest of its pool, where that is beyond tolerance."""
        urgency = np.zeros(len(board.table))
        for stick in self._yardsticks(board):
            shares = stick.shares(board)
            gaps = shares - shares.min(axis=1, keepdims=True)
            urgency[stick.slots] = (gaps * (gaps > stick.tolerance[:, None] + _ROUNDING)).max(axis=0)
        return urgency

    def _best_change(self, board: Board, pod: Pod) -> float:
        """If it went to the emptiest node of its pool."""
        stick = self.yardstick(board, board.home(pod))
        emptiest = board.for_now(stick, lambda: stick.slots[[stick.shares(board)[stick.counted].sum(axis=0).argmin()]])
        return round(float(self._change(board, pod, emptiest)[0]), 6)

    def _change(self, board: Board, pod: Pod, slots: Numbers) -> Shares:
        """How the sum of squared shares, each weighted by its node's size, changes if the pod goes to each node."""
        home = board.home(pod)
        change, demand, shares = np.zeros(len(slots)), board.demand(pod), board.shares
        for row in np.flatnonzero(self.yardstick(board, home).counted):
            here, there = demand[row] * board.per_unit[row, home], demand[row] * board.per_unit[row, slots]
            weight = demand[row] * board.always((self, row), board.per_unit[row].mean)
            change += weight * (2 * shares[row, slots] + there - 2 * shares[row, home] + here)
        return change


def _families_on(board: Board, slot: int) -> Counter[Family]:
    return Counter(family_of(board.cluster, pod) for pod in board.residents(slot))
