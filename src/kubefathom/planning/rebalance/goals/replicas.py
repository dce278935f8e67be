"""Keeps a workload's replicas apart."""

from collections import Counter
from collections.abc import Iterator

from kubefathom.cluster.model import HOSTNAME_LABEL, Pod
from kubefathom.cluster.selectors import selects
from kubefathom.placement.columns import Mask
from kubefathom.planning.rebalance.board import NOWHERE, PODS, Board
from kubefathom.planning.rebalance.families import Family, families, family_of
from kubefathom.planning.rebalance.goals.goal import Goal
from kubefathom.planning.rebalance.goals.load import EvenLoad

_FEWEST_PILED = 3
_PILED_SHARE = 0.8
_MOVES_PER_PILE = 5


class _Separation(Goal):
    name = "SeparateReplicas"
    no_better = "would not part its replicas, or has too little room"

    def __init__(self, load: EvenLoad) -> None:
        super().__init__(load.protections)
        self._load = load

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        for family in self._suspects(board):
            yield from most_crowded_first(board, family.pods)

    def _suspects(self, board: Board) -> Iterator[Family]:
        start = board.start
        at_first = board.always(self, lambda: [each for each in families(start.cluster) if self._suspect(start, each)])
        since = [family_of(board.cluster, pod) for pod in board.moved]
        return (family for family in dict.fromkeys([*at_first, *since]) if self._suspect(board, family))

    def _suspect(self, board: Board, family: Family) -> bool:
        """A cheap test that most workloads fail."""
        raise NotImplementedError


class BreakPiles(_Separation):
    """Nearly all replicas on one node, or in one domain of their own spread constraint. This outranks even load."""

    def shortfall(self, board: Board) -> float:
        return _MOVES_PER_PILE * sum(1.0 for _ in self._suspects(board))

    def _suspect(self, board: Board, family: Family) -> bool:
        if not _wants_parting(family):
            return False
        homes = [slot for slot in map(board.home, family.pods) if slot != NOWHERE]
        return bool(homes) and any(
            max(Counter(board.domains(key)[homes].tolist()).values()) >= _pile_size(family)
            for key in _skews(family.pods[0])
        )

    def better(self, board: Board, pod: Pod) -> Mask:
        home, family, better = board.home(pod), family_of(board.cluster, pod), board.table.everywhere(False)
        if home == NOWHERE or board.pool_of[home] == NOWHERE:
            return better
        for key, skew in _skews(pod).items():
            crowd = board.crowd(family.pods, key)
            if crowd[home] >= _pile_size(family):
                better |= (crowd < crowd[home] - skew) & (board.domains(key) > 0)
        if len(family.pods) < _FEWEST_PILED:
            better &= self._load.roomy(board, pod) | self._load.harmless(board, pod)
        return better & board.peers(home)

    def worse(self, board: Board, pod: Pod) -> Mask | None:
        family, worse = family_of(board.cluster, pod), board.table.everywhere(False)
        for key in _skews(pod) if _wants_parting(family) else ():
            domains = board.domains(key)
            worse |= (board.crowd(family.pods, key) + 1 >= _pile_size(family)) & (domains != domains[board.home(pod)])
        return worse


class ThinDuplicates(_Separation):
    """Many more replicas on one node than on another. This gives way to even load."""

    def _suspect(self, board: Board, family: Family) -> bool:
        return _wants_parting(family) and len(set(map(board.home, family.pods))) < len(family.pods)

    def better(self, board: Board, pod: Pod) -> Mask:
        home, crowd = board.home(pod), board.crowd(family_of(board.cluster, pod).pods)
        if home == NOWHERE or not (better := (crowd[home] > 1.5 * crowd + 1) & board.peers(home)).any():
            return board.table.everywhere(False)
        allowed = self._load.harmless(board, pod) | (self._load.bearable(board, pod) & (crowd == 0))
        both: Mask = allowed & better
        return both


def most_crowded_first(board: Board, pods: list[Pod], key: str = HOSTNAME_LABEL) -> Iterator[Pod]:
    """Each once, ordered anew after each move. Of equally crowded ones, those on fuller nodes come first."""
    waiting = [pod for pod in pods if board.home(pod) != NOWHERE]
    sorted_at = None
    while waiting:
        if sorted_at != board.version:
            crowd, shares, sorted_at = board.crowd(pods, key), board.shares, board.version
            waiting.sort(key=lambda pod: (crowd[board.home(pod)], shares[: PODS + 1, board.home(pod)].sum()))
        yield waiting.pop()


def _wants_parting(family: Family) -> bool:
    if len(family.pods) < 2 or family.pods[0].is_daemon:
        return False
    first, last = family.pods[0], family.pods[-1]
    near = first.spec.affinity.pod_affinity
    terms = (*near.required, *(weighted.pod_affinity_term for weighted in near.preferred))
    together = any(term.topology_key == HOSTNAME_LABEL and selects(term.label_selector, last.labels) for term in terms)
    return not together and not first.is_static


def _pile_size(family: Family) -> float:
    return max(2, len(family.pods) * _PILED_SHARE)


def _skews(pod: Pod) -> dict[str, int]:
    return {HOSTNAME_LABEL: 1} | {each.topology_key: each.max_skew for each in pod.spec.topology_spread_constraints}
