"""Decides on one move: may the pod be replaced, and is every node that the scheduler might choose an improvement?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from kubefathom.cluster.model import Pod, Ref
from kubefathom.cluster.selectors import parse_selector, requirements_of
from kubefathom.placement.blockers import Plugin
from kubefathom.placement.columns import Mask
from kubefathom.placement.engine import Verdict
from kubefathom.planning.rebalance.board import NOWHERE, Board
from kubefathom.planning.rebalance.companions import deserting
from kubefathom.planning.rebalance.families import family_of
from kubefathom.planning.rebalance.goals.goal import Goal
from kubefathom.planning.rebalance.mobility import Hold, Way, way_to_replace
from kubefathom.planning.rebalance.options import Options

_MOST_HOPS = 2
_PREFERENCES = {
    Plugin.NODE_AFFINITY: "its preferred node affinity",
    Plugin.INTER_POD_AFFINITY: "pod affinity",
    Plugin.POD_TOPOLOGY_SPREAD: "the spread of its replicas",
    Plugin.TAINT_TOLERATION: "a PreferNoSchedule taint elsewhere",
    Plugin.IMAGE_LOCALITY: "the images that are there",
    Plugin.NODE_RESOURCES_FIT: "the requests there",
    Plugin.BALANCED_ALLOCATION: "the balance of CPU and memory there",
}


class Step(Struct, frozen=True):
    pod: Pod
    goal: Goal
    way: Way
    source: str
    to: tuple[str, ...]
    """The first is the one that the rest of the plan assumes."""
    welcome: Mask
    """By slot, every node that would be an improvement."""
    fragile: bool = False
    """It would land elsewhere should the old pod be gone before the replacement is scheduled."""
    again: bool = False
    """The pod is itself the replacement of one that this run moved."""


class History(Struct):
    """What a run has done and learnt so far."""

    made: list[Step] = field(default_factory=list)
    hops: Counter[Ref] = field(default_factory=Counter)
    """For each replacement, how many moves led to it."""
    given_up: dict[Ref, str] = field(default_factory=dict)
    """Workloads that the run leaves alone from now on, with the reason."""


class Referee:
    def __init__(self, options: Options, goals: Sequence[Goal], history: History) -> None:
        self._options = options
        self._goals = goals
        self._history = history
        self.judgements = 0

    def decide(self, board: Board, goal: Goal, pod: Pod, better: Mask) -> Step | Hold:
        """`better` is the goal's answer for this pod, and not empty."""
        hops = board.hops(pod) + self._history.hops[pod.ref]
        if hops >= (1 if goal.renews else _MOST_HOPS):
            return Hold("this run has replaced it already")
        way = board.always((goal, pod), lambda: self.way(board, goal, pod))
        if isinstance(way, Hold):
            return way
        if way.replacement is None:
            return (
                Step(pod, goal, way, pod.spec.node_name, (), better)
                if goal.clears
                else Hold("no controller would replace it")
            )
        # Replicas on one node get the same answer, unless they have volumes of their own.
        alike = pod if pod.claim_names else (pod.namespace, pod.controller, board.home(pod))
        if hold := board.for_now("holds", dict[object, Hold]).get((goal, alike)):
            return hold
        outcome = self._landing(board, goal, pod, way, better)
        if isinstance(outcome, Hold):
            board.for_now("holds", dict[object, Hold])[goal, alike] = outcome
            return outcome
        return replace(outcome, again=hops > 0)

    def way(self, board: Board, goal: Goal, pod: Pod) -> Way | Hold:
        cluster, policy = board.cluster, self._options.policy
        reason = self._history.given_up.get(family_of(cluster, pod).ref)
        if reason := reason or goal.protections.reason(cluster, pod):
            return Hold(reason)
        if not pod.ready and policy is None:
            return Hold("it is not Ready", passing=True)
        grace = policy.grace_seconds if policy else None
        return way_to_replace(cluster, pod, single_replicas=self._options.move_single_replicas, grace_seconds=grace)

    def _landing(self, board: Board, goal: Goal, pod: Pod, way: Way, better: Mask) -> Step | Hold:
        source = board.table.names[board.home(pod)]
        verdict = self._judge(board, pod, way, overlapping=way.overlaps)
        if pod.is_daemon and goal.clears and not goal.renews and verdict.schedulable is False:
            return Step(pod, goal, Way("remove"), source, (), better)
        if verdict.uncertain:
            return Hold(f"its landing cannot be told: {verdict.blockers(verdict.uncertain[0])[0].detail}")
        objections = self._objections(board, goal, pod, better)
        welcome = ~np.logical_or.reduce([nodes for nodes, _ in objections])
        if not verdict.best:
            return Hold(_why_nowhere(board, verdict, better))
        if goal.renews and goal.protections.evictor.node_fit and verdict.feasible == [source]:
            return Hold("it fits no other node, and the policy sets nodeFit")
        slots = board.table.slots
        if unwelcome := [name for name in verdict.best if not welcome[slots[name]]]:
            why = next(why for nodes, why in objections if nodes[slots[unwelcome[0]]])
            return Hold(_why_not_better(board, source, verdict, unwelcome[0], why, welcome))
        to = verdict.best
        if way.overlaps and way.method == "evict":
            late = self._judge(board, pod, way, overlapping=False).best
            if not welcome[[slots[name] for name in late]].all():
                return Step(pod, goal, way, source, tuple(to), welcome, fragile=True)
            to = list(dict.fromkeys(to + late))
        return Step(pod, goal, way, source, tuple(to), welcome)

    def _judge(self, board: Board, pod: Pod, way: Way, *, overlapping: bool) -> Verdict:
        self.judgements += 1
        return board.judge(pod, way, overlapping=overlapping)

    def _objections(self, board: Board, goal: Goal, pod: Pod, better: Mask) -> list[tuple[Mask, str]]:
        """Sets of nodes on which it must not land, each with a clause about such a node."""
        if goal.renews:
            return [(~better, "")]
        objections = [(~board.open, "is not taking pods")]
        if not goal.protections.has_policy:
            objections.append((~board.peers(board.home(pod)), "is another sort of node"))
        objections += [(~better, goal.no_better), (deserting(board, pod), "is away from pods that must be near it")]
        if selector := goal.protections.evictor.node_selector:
            allowed = board.table.meeting(requirements_of(parse_selector(selector)))[0]
            objections.append((~allowed, "is outside the DefaultEvictor's nodeSelector"))
        for senior in self._goals[: self._goals.index(goal)]:
            if senior.covers(pod) and (worse := senior.worse(board, pod)) is not None:
                objections.append((worse, f"would go against {senior.name}"))
        return objections


def take(board: Board, step: Step) -> None:
    board.move(step.pod, step.way, board.table.slots[step.to[0]] if step.to else NOWHERE)


def _emptiest(board: Board, nodes: Mask) -> str:
    return board.table.names[int(np.where(nodes, board.shares.sum(axis=0), np.inf).argmin())]


def _why_nowhere(board: Board, verdict: Verdict, better: Mask) -> str:
    if verdict.preemption:
        return "its replacement would fit only by preempting other pods"
    name = _emptiest(board, better)
    return f"its replacement would fit no node; on {name}, {verdict.blockers(name)[0].gist}"


def _why_not_better(board: Board, source: str, verdict: Verdict, chosen: str, objection: str, welcome: Mask) -> str:
    would = "would" if len(verdict.best) == 1 else "might"
    lands = f"it {would} land " + ("where it is" if chosen == source else f"on {chosen}, which {objection}")
    if not welcome.any():
        return lands
    fitting = welcome & ~np.logical_or.reduce([board.table.everywhere(False), *verdict.failing.values()])
    if not fitting.any():
        name = _emptiest(board, welcome)
        return f"it does not fit {name}: {verdict.blockers(name)[0].gist}"
    if chosen != source:
        return lands
    here, there = verdict.score_parts(chosen), verdict.score_parts(_emptiest(board, fitting))
    plugin = max(here, key=lambda plugin: here[plugin] - there[plugin])
    cause = f", because of {_PREFERENCES[plugin]}" if here[plugin] > there[plugin] else ""
    return lands + cause
