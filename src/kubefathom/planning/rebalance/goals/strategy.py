"""What the descheduler's strategies share."""

from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from kubefathom.cluster.model import LabelSelector, Pod, Requirement
from kubefathom.cluster.selectors import requirements_of
from kubefathom.placement.columns import Mask
from kubefathom.placement.node_rules import untolerated
from kubefathom.planning.rebalance.arguments import Strategy
from kubefathom.planning.rebalance.board import Board
from kubefathom.planning.rebalance.goals.goal import Goal
from kubefathom.planning.rebalance.protections import Protections

A = TypeVar("A", bound=Strategy)


class PolicyGoal(Goal, Generic[A]):
    def __init__(self, arguments: A, protections: Protections, nodes: LabelSelector) -> None:
        super().__init__(protections)
        self.arguments = arguments
        self.name = type(arguments).__name__
        self._nodes = requirements_of(nodes)

    def covers(self, pod: Pod) -> bool:
        return self.arguments.covers(pod)

    def watched(self, board: Board) -> Mask:
        """The Ready nodes that the policy's nodeSelector selects."""

        def compute() -> Mask:
            ready = np.array([node.ready is not False for node in board.table.nodes], bool)
            watched: Mask = ready & board.table.meeting(self._nodes)[0]
            return watched

        return board.always(("watched", self._nodes), compute)

    def pods(self, board: Board) -> Iterator[Pod]:
        """Those on the watched nodes, in any phase, lowest priority first."""

        def compute() -> list[Pod]:
            names = {board.table.names[slot] for slot in np.flatnonzero(self.watched(board))}
            pods = (pod for pod in board.cluster.all(Pod) if pod.spec.node_name in names and not pod.terminating)
            return sorted(pods, key=lambda pod: pod.spec.priority or 0)

        return (pod for pod in board.always(("pods", self._nodes), compute) if pod not in board.moved)


def selected_nodes(board: Board, pod: Pod) -> Mask:
    """By its nodeSelector and required node affinity."""
    labels, required = tuple(pod.spec.node_selector.items()), pod.spec.affinity.node_affinity.required

    def compute() -> Mask:
        selected = board.table.meeting(Requirement(key, "In", (value,)) for key, value in labels)[1]
        return selected if required is None else selected & board.table.selected(required.node_selector_terms)[1]

    return board.always(("selected", labels, required), compute)


def tolerated_nodes(board: Board, pod: Pod) -> Mask:
    tolerations = pod.spec.tolerations
    taints = board.table.coded("taints", lambda node: node.spec.taints)
    return board.always(
        ("tolerated", tolerations), lambda: ~taints.where(lambda on: untolerated(on or (), tolerations))
    )
