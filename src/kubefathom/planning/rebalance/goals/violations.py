"""Strategies for pods that are somewhere the scheduler would no longer put them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kubefathom.cluster.model import PREFERRED, REQUIRED, Pod, PodAffinityTerm, SpreadConstraint, Taint
from kubefathom.placement.columns import Mask, Numbers
from kubefathom.placement.node_rules import untolerated
from kubefathom.placement.queries import Requirements, Role, Term, meets, with_label_keys, written_terms
from kubefathom.planning.rebalance import arguments as a
from kubefathom.planning.rebalance.board import NOWHERE, Board
from kubefathom.planning.rebalance.companions import selected_by
from kubefathom.planning.rebalance.families import families, family_of
from kubefathom.planning.rebalance.goals.replicas import most_crowded_first
from kubefathom.planning.rebalance.goals.strategy import PolicyGoal, selected_nodes, tolerated_nodes


class NodeTaints(PolicyGoal[a.RemovePodsViolatingNodeTaints]):
    clears = True
    no_better = "also has a taint that it does not tolerate"
    dead_end = "every node has a taint that it does not tolerate"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        return (pod for pod in self.pods(board) if pod.active and self.worse(board, pod)[board.home(pod)])

    def better(self, board: Board, pod: Pod) -> Mask:
        offending = self.worse(board, pod)
        better: Mask = ~offending & offending[board.home(pod)]
        return better

    def worse(self, board: Board, pod: Pod) -> Mask:
        tolerations = pod.spec.tolerations
        effects = ("NoSchedule", "PreferNoSchedule") if self.arguments.include_prefer_no_schedule else ("NoSchedule",)

        def offends(taints: tuple[Taint, ...] | None) -> bool:
            return any(map(self._counts, untolerated(taints or (), tolerations, effects)))

        taints = board.table.coded("taints", lambda node: node.spec.taints)
        return board.always((self, tolerations), lambda: taints.where(offends))

    def _counts(self, taint: Taint) -> bool:
        names = a.Names(self.arguments.excluded_taints, self.arguments.included_taints)
        return names.admits(taint.key, f"{taint.key}={taint.value}")


class NodeAffinity(PolicyGoal[a.RemovePodsViolatingNodeAffinity]):
    clears = True
    no_better = "suits its node affinity no better"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        for pod in self.pods(board):
            affinity = pod.spec.affinity.node_affinity
            if pod.active and (affinity.required or affinity.preferred):
                suits, best = self._suitability(board, pod)
                if suits[board.home(pod)] < best:
                    yield pod

    def better(self, board: Board, pod: Pod) -> Mask:
        suits, _ = self._suitability(board, pod)
        better: Mask = suits > suits[board.home(pod)]
        return better

    def worse(self, board: Board, pod: Pod) -> Mask:
        suits, _ = self._suitability(board, pod)
        worse: Mask = suits < suits[board.home(pod)]
        return worse

    def _suitability(self, board: Board, pod: Pod) -> tuple[Numbers, int]:
        """Each node's preferred weight, or -1 where the required affinity is unmet; and the highest."""
        affinity, types = pod.spec.affinity.node_affinity, self.arguments.node_affinity_type

        def compute() -> tuple[Numbers, int]:
            suits = np.zeros(len(board.table), np.int64)
            for term in affinity.preferred if PREFERRED in types else ():
                suits += term.weight * board.table.selected([term.preference])[0]
            if REQUIRED in types and affinity.required:
                suits[~selected_nodes(board, pod)] = -1
            return suits, int(suits.max())

        return board.always((self, affinity, tuple(pod.spec.node_selector.items())), compute)


class AntiAffinity(PolicyGoal[a.RemovePodsViolatingInterPodAntiAffinity]):
    no_better = "also has a pod that it refuses"
    dead_end = "every node is beside a pod that its anti-affinity refuses"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        wary = (pod for pod in self.pods(board) if pod.active and pod.spec.affinity.pod_anti_affinity.required)
        return (pod for pod in wary if self._conflicts(board, pod)[board.home(pod)])

    def better(self, board: Board, pod: Pod) -> Mask:
        conflicts = self._conflicts(board, pod)
        better: Mask = ~conflicts & conflicts[board.home(pod)]
        return better

    def _conflicts(self, board: Board, pod: Pod) -> Mask:
        conflicts = board.table.everywhere(False)
        for term, written, _ in written_terms(pod):
            if term.role is Role.REFUSES:
                conflicts |= self._others(board, pod, term, written)
        return conflicts

    def _others(self, board: Board, pod: Pod, term: Term, written: PodAffinityTerm) -> Mask:
        crowd, domains = (
            board.crowd(selected_by(board, term, written), term.topology_key),
            board.domains(term.topology_key),
        )
        itself = (domains == domains[board.home(pod)]) & bool(term.selects(board.cluster, pod))
        present: Mask = crowd > itself
        return present


class _Spread(NamedTuple):
    """One constraint, as all the pods that carry it count it."""

    namespace: str
    key: str
    max_skew: int
    requirements: Requirements


class TopologySpread(PolicyGoal[a.RemovePodsViolatingTopologySpreadConstraint]):
    no_better = "would not lower the skew"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        seen = set()
        for pod in self.pods(board):
            for spread, constraint in self._spreads(pod) if pod.active else ():
                if spread not in seen:
                    seen.add(spread)
                    crowd, eligible = self._counted(board, pod, spread, constraint)
                    if eligible.any() and np.ptp(crowd[eligible]) > spread.max_skew:
                        yield from most_crowded_first(board, self._members(board, spread, constraint), spread.key)

    def better(self, board: Board, pod: Pod) -> Mask:
        home, better = board.home(pod), board.table.everywhere(False)
        for spread, constraint in self._spreads(pod):
            crowd, eligible = self._counted(board, pod, spread, constraint)
            if eligible[home] and crowd[home] - crowd[eligible].min() > spread.max_skew:
                better |= eligible & (crowd < crowd[home] - 1)
        return better & ~self.worse(board, pod)

    def worse(self, board: Board, pod: Pod) -> Mask:
        home, worse = board.home(pod), board.table.everywhere(False)
        for spread, constraint in self._spreads(pod):
            crowd, eligible = self._counted(board, pod, spread, constraint)
            if eligible[home]:
                domains, lowest = board.domains(spread.key), min(crowd[eligible].min(), crowd[home] - 1)
                widest = np.maximum(crowd + 1 - lowest, crowd[eligible].max() - crowd[home] + 1)
                worse |= (domains != domains[home]) & (crowd >= crowd[home]) & (widest > spread.max_skew)
        return worse

    def _spreads(self, pod: Pod) -> Iterator[tuple[_Spread, SpreadConstraint]]:
        for each in pod.spec.topology_spread_constraints:
            if each.when_unsatisfiable in (self.arguments.constraints or ("DoNotSchedule",)):
                requirements = with_label_keys(each.label_selector, pod.labels, each.match_label_keys)
                if requirements and meets(requirements, pod.labels):
                    yield _Spread(pod.namespace, each.topology_key, each.max_skew, requirements), each

    def _members(self, board: Board, spread: _Spread, constraint: SpreadConstraint) -> list[Pod]:
        def compute() -> list[Pod]:
            pods = board.cluster.pods_selected(spread.namespace, constraint.label_selector)
            return [pod for pod in pods if pod.active and meets(spread.requirements, pod.labels)]

        return board.always(spread, compute)

    def _counted(self, board: Board, pod: Pod, spread: _Spread, constraint: SpreadConstraint) -> tuple[Numbers, Mask]:
        eligible = self.watched(board) & (board.domains(spread.key) > 0)
        if constraint.node_affinity_policy != "Ignore":
            eligible &= selected_nodes(board, pod)
        if constraint.node_taints_policy == "Honor":
            eligible &= tolerated_nodes(board, pod)
        return board.crowd(self._members(board, spread, constraint), spread.key, eligible), eligible


class Duplicates(PolicyGoal[a.RemoveDuplicates]):
    no_better = "has too many of its replicas already"

    def candidates(self, board: Board, variant: int) -> Iterator[Pod]:
        for family in families(board.cluster):
            homes = [slot for slot in map(board.home, family.pods) if slot != NOWHERE]
            if len(set(homes)) < len(homes):
                yield from most_crowded_first(board, family.pods)

    def better(self, board: Board, pod: Pod) -> Mask:
        crowd, fair = self._counted(board, pod)
        home = board.home(pod)
        better: Mask = (crowd < crowd[home] - 1) & (crowd[home] > fair) & self.watched(board)[home]
        return better

    def worse(self, board: Board, pod: Pod) -> Mask:
        crowd, fair = self._counted(board, pod)
        worse: Mask = crowd >= max(fair, crowd[board.home(pod)])
        return worse

    def _counted(self, board: Board, pod: Pod) -> tuple[Numbers, int]:
        """The replicas on each node, and the most that a node need have."""
        pods = family_of(board.cluster, pod).pods
        usable = self.watched(board) & board.open & selected_nodes(board, pod) & tolerated_nodes(board, pod)
        return board.crowd(pods), math.ceil(len(pods) / max(1, int(usable.sum())))
