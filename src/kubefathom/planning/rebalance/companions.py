"""Pods that other pods' affinity terms are about."""

from collections import defaultdict

from kubefathom.cluster.model import Pod, PodAffinityTerm
from kubefathom.placement.columns import Mask
from kubefathom.placement.queries import Role, Term, written_terms
from kubefathom.planning.rebalance.board import Board


def selected_by(board: Board, term: Term, written: PodAffinityTerm) -> list[Pod]:
    """The active ones."""
    cluster = board.cluster

    def compute() -> list[Pod]:
        namespaces = set(term.namespaces)
        if term.namespace_requirements is not None:
            namespaces |= board.always("namespaces", lambda: {pod.namespace for pod in cluster.all(Pod)})
        labelled = (pod for name in sorted(namespaces) for pod in cluster.pods_selected(name, written.label_selector))
        return [pod for pod in labelled if pod.active and term.selects(cluster, pod)]

    return board.always(term, compute)


def deserting(board: Board, pod: Pod) -> Mask:
    """The nodes to which the pod cannot go without leaving behind pods that require one like it beside them.

    The scheduler does not check this: affinity is ignored once a pod runs.
    """
    home, far = board.home(pod), board.table.everywhere(False)
    for term, written, dependents in board.always("dependents", lambda: _dependents(board)).get(pod, ()):
        key, others = term.topology_key, [each for each in dependents if each is not pod]
        if board.crowd(selected_by(board, term, written), key)[home] == 1 and board.crowd(others, key)[home]:
            far |= board.domains(key) != board.domains(key)[home]
    return far


def _dependents(board: Board) -> dict[Pod, list[tuple[Term, PodAffinityTerm, list[Pod]]]]:
    """For each pod, the required terms that select it, and the pods that carry them."""
    carriers: dict[Term, tuple[PodAffinityTerm, list[Pod]]] = {}
    for pod in board.cluster.all(Pod):
        if pod.spec.affinity.pod_affinity.required and pod.active:
            for term, written, _ in written_terms(pod):
                if term.role is Role.NEEDS:
                    carriers.setdefault(term, (written, []))[1].append(pod)
    index = defaultdict(list)
    for term, (written, pods) in carriers.items():
        for needed in selected_by(board, term, written):
            index[needed].append((term, written, pods))
    return index
