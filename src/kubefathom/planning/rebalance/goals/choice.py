"""The goals of a run, in order of rank. No goal may undo the work of one before it, so runs cannot flap."""

from typing import Any

from kubefathom.planning.rebalance import arguments as a
from kubefathom.planning.rebalance.goals import renewals, utilization, violations
from kubefathom.planning.rebalance.goals.goal import Goal
from kubefathom.planning.rebalance.goals.load import EvenLoad
from kubefathom.planning.rebalance.goals.replicas import BreakPiles, ThinDuplicates
from kubefathom.planning.rebalance.goals.strategy import PolicyGoal
from kubefathom.planning.rebalance.options import Options
from kubefathom.planning.rebalance.protections import Protections

_RANKED: dict[type[a.Strategy], type[PolicyGoal[Any]]] = {
    a.RemoveFailedPods: renewals.FailedPods,
    a.RemovePodsViolatingNodeTaints: violations.NodeTaints,
    a.RemovePodsViolatingNodeAffinity: violations.NodeAffinity,
    a.RemovePodsViolatingInterPodAntiAffinity: violations.AntiAffinity,
    a.RemovePodsHavingTooManyRestarts: renewals.TooManyRestarts,
    a.PodLifeTime: renewals.LifeTime,
    a.RemovePodsViolatingTopologySpreadConstraint: violations.TopologySpread,
    a.RemoveDuplicates: violations.Duplicates,
    a.LowNodeUtilization: utilization.FillUnderused,
    a.HighNodeUtilization: utilization.EmptyUnderused,
}


def goals_for(options: Options) -> list[Goal]:
    if (policy := options.policy) is None:
        load = EvenLoad(Protections(), options.tolerance)
        return [BreakPiles(load), load, ThinDuplicates(load)]
    return [
        goal(strategy, Protections(profile.evictor), policy.nodes)
        for kind, goal in _RANKED.items()
        for profile in policy.profiles
        for strategy in profile.strategies
        if type(strategy) is kind
    ]
