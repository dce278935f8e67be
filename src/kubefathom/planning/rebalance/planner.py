"""Plans a rebalance, and plans it again as a run goes on."""

import itertools
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Pod
from kubefathom.placement.profile import NODES_BEFORE_SAMPLING
from kubefathom.planning.rebalance.board import PODS, Board
from kubefathom.planning.rebalance.families import family_of
from kubefathom.planning.rebalance.goals.choice import goals_for
from kubefathom.planning.rebalance.goals.goal import Goal
from kubefathom.planning.rebalance.goals.utilization import ByThresholds
from kubefathom.planning.rebalance.mobility import Hold
from kubefathom.planning.rebalance.options import Options
from kubefathom.planning.rebalance.referee import History, Referee, Step
from kubefathom.planning.rebalance.search import Cost, Search, pruned
from kubefathom.results.rebalance import Load, Move, NodeChange, Rebalance, Stay

_MOST_RIVALS = 16
_JUDGEMENTS_FOR_RIVALS = 800
_MOST_PODS_FOR_RIVALS = 1000


class Plan(Struct, frozen=True):
    before: Board
    after: Board
    steps: list[Step]
    stays: dict[Pod, Hold]
    capped: str | None
    caveats: tuple[str, ...]

    def result(self) -> Rebalance:
        return Rebalance(
            tuple(map(move_of, self.steps)),
            tuple(Stay(pod.ref, hold.reason) for pod, hold in sorted(self.stays.items(), key=lambda each: each[0].ref)),
            node_changes(self.before, self.after),
            gap_of(self.before),
            gap_of(self.after),
            self.capped,
            caveats=self.caveats,
        )


class Planner:
    """One run's. It remembers the moves made, and prefers the rest of its last plan to an equally good new one."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.history = History()
        self._goals = goals_for(options)
        self._intended: list[Step] = []

    def plan(self, cluster: Cluster) -> Plan:
        """Raises InputError for a policy that names something which the cluster lacks."""
        sorting = [goal for goal in self._goals if isinstance(goal, ByThresholds)]
        board = Board(cluster, self.options.scoring, (name for goal in sorting for name in goal.arguments.thresholds))
        for goal in sorting:
            goal.underused(board)
        for each in self._goals:
            each.protections.threshold(cluster)
        referee = Referee(self.options, self._goals, self.history)
        best = self._best(Search(board, self.options, self._goals, referee, self.history.made), referee)
        return Plan(board, best.board, best.steps, best.stays, best.capped, self._caveats(best))

    def record(self, plan: Plan) -> None:
        """The plan's first move has been made."""
        self.history.made.append(plan.steps[0])
        self._intended = plan.steps[1:]

    def waits_for_a_controller(self, plan: Plan) -> bool:
        """Whether something that may be over in a moment holds up every move, or the one that was to come next."""
        if not plan.steps and any(hold.passing for hold in plan.stays.values()):
            return True
        board, referee = plan.before, Referee(self.options, self._goals, self.history)
        ways = (referee.way(board, goal, pod) for goal, pod in self._intended_in(board.cluster)[:1])
        return any(isinstance(way, Hold) and way.passing for way in ways)

    def _intended_in(self, cluster: Cluster) -> list[tuple[Goal, Pod]]:
        found = ((step.goal, cluster.get(Pod, step.pod.namespace, step.pod.name)) for step in self._intended)
        return [(goal, pod) for goal, pod in found if pod and pod.spec.node_name and not pod.terminating]

    def _best(self, start: Search, referee: Referee) -> Search:
        """The order of moves decides where the scheduler sends each, so in a small cluster several are tried."""
        cluster, first = start.board.cluster, start.fork()
        on_course = first.replay(self._intended_in(cluster)) and bool(self.history.made)
        best = pruned(start, first.run())
        if on_course or not best.steps or len(cluster.all(Pod)) > _MOST_PODS_FOR_RIVALS:
            return best
        for attempt, rival in enumerate(_rivals(start, best)):
            best = min(best, pruned(start, rival), key=_demerits)
            if _is_flawless(best) or attempt == _MOST_RIVALS or referee.judgements > _JUDGEMENTS_FOR_RIVALS:
                break
        return best

    def _caveats(self, search: Search) -> tuple[str, ...]:
        caveats = []
        if search.out_of_scope:
            caveats.append(f"Only pods in namespace {self.options.namespace} may move. With -A, others might too.")
        if search.steps and len(search.board.table) > NODES_BEFORE_SAMPLING:
            caveats.append(
                f"Above {NODES_BEFORE_SAMPLING} nodes the scheduler scores only a sample of those that fit, so a pod "
                "may land on a node that is not listed."
            )
        return tuple(caveats)


def _rivals(start: Search, first: Search) -> Iterator[Search]:
    yield start.fork().run(variant=1)
    yield start.fork().run(juniors_first=True)
    # The scheduler gives a node more than its share of one workload only while that node is much the emptiest.
    cluster = start.board.cluster
    for family in dict.fromkeys(family_of(cluster, step.pod) for step in first.steps):
        if len(family.pods) > 1:
            yield start.fork().lead_with(family.pods).run(juniors_first=True)
            yield start.fork().lead_with(family.pods[::-1]).run()
    for variant in itertools.count(2):
        yield start.fork().run(variant)


def _is_flawless(search: Search) -> bool:
    """Where several goals made moves, another order may serve them with the same ones."""
    steps = search.steps
    return not any(search.shortfalls) and not any(map(Cost.of, steps)) and len({step.goal for step in steps}) < 2


def _demerits(search: Search) -> float:
    return sum(search.shortfalls) + sum(2 ** Cost.of(step) for step in search.steps)


def move_of(step: Step, landed_on: str | None = None) -> Move:
    pod, way = step.pod, step.way
    return Move(pod.ref, step.source, tuple(sorted(step.to)), step.goal.name, landed_on, way.method, way.downtime)


def node_changes(before: Board, after: Board) -> tuple[NodeChange, ...]:
    """A node that only one of the two has is empty in the other."""
    then, now, nothing = _loads(before), _loads(after), (Load(0, 0, 0), 0)
    pairs = ((name, then.get(name, nothing), now.get(name, nothing)) for name in sorted(then | now))
    return tuple(NodeChange(name, old[0], new[0], old[1], new[1]) for name, old, new in pairs)


def gap_of(board: Board) -> Load:
    gaps = [np.ptp(board.shares[: PODS + 1, slots], axis=1) for slots in board.pools]
    return Load(*np.max([np.zeros(PODS + 1), *gaps], axis=0).round(1).tolist())


def _loads(board: Board) -> dict[str, tuple[Load, int]]:
    shares, counts = board.shares[: PODS + 1].T.round(1).tolist(), board.used[PODS].astype(int).tolist()
    return {name: (Load(*load), count) for name, load, count in zip(board.table.names, shares, counts, strict=True)}
