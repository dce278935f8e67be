"""Placing many copies of a pod, one after another."""

import itertools
from collections.abc import Callable, Iterator

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import PersistentVolume, PersistentVolumeClaim, Pod, Service, StatefulSet, Workload
from kubefathom.placement.cycle import Cycle
from kubefathom.placement.engine import Placement
from kubefathom.placement.queries import Term, with_label_keys
from kubefathom.placement.shortlist import Shortlist
from kubefathom.placement.templates import ORDINAL_LABELS, missing_indexes, numbered, pod_from
from kubefathom.placement.verdict import Verdict

_COPIES_BEFORE_SHORTLIST = 4


class Copies(Struct, frozen=True):
    nodes: list[str]
    """Where each copy went, in order."""
    stopped: Verdict | None
    """For the first copy that surely fitted nowhere; None if all were placed."""


def place_copies(placement: Placement, workload: Workload | Pod, count: int) -> Copies:
    """Add `count` more pods to those that run, each on the best node; of tied nodes, on the first.

    The placement is not changed. The result is that of judging and adding each pod in turn, but the plugins are
    prepared once and then told of each copy.
    """
    placement = placement.fork()
    first = pod_from(placement.cluster, workload)
    indexes = missing_indexes(placement.cluster, workload)
    stands_out = _odd_replicas(placement, workload, first)
    nodes: list[str] = []
    unrecorded: list[tuple[int, str]] = []

    def cycle_for(index: int) -> Cycle:
        for earlier, node_name in unrecorded:
            placement.add_pod(numbered(first, workload, earlier), node_name)
        unrecorded.clear()
        return placement.cycle(numbered(first, workload, index))

    slots: Iterator[int] | None = None
    names: list[str] = []
    for index in itertools.islice(indexes, count):
        odd = stands_out(index)
        if slots is None or odd:
            cycle = cycle_for(index)
            slots, names = _best_slots(cycle), cycle.situation.table.names
        if (slot := next(slots, None)) is None:
            return Copies(nodes, Verdict(cycle_for(index)))
        nodes.append(names[slot])
        unrecorded.append((index, names[slot]))
        # The first copy settles the claims that all share, which changes what the others are asked.
        if odd or (len(nodes) == 1 and first.claim_names):
            slots = None
    return Copies(nodes, None)


def _best_slots(cycle: Cycle) -> Iterator[int]:
    """The slot for one copy after another, until one surely fits nowhere."""
    for _ in range(_COPIES_BEFORE_SHORTLIST):
        if (slot := cycle.take_best()) is None:
            return
        yield slot
    shortlist = Shortlist(cycle)
    while shortlist.pays and (slot := shortlist.take_best()) is not None:
        yield slot
    yield from iter(cycle.take_best, None)


def _odd_replicas(placement: Placement, workload: Workload | Pod, first: Pod) -> Callable[[int], bool]:
    """A test for the StatefulSet replicas that something singles out, so that they are no mere copies."""
    if not isinstance(workload, StatefulSet):
        return lambda _: False
    if _keys_selected_by(placement, first) & set(ORDINAL_LABELS):
        return lambda _: True
    suffixes = {name.rpartition("-")[2] for name in _names_of_replicas(placement.cluster, workload)}
    return lambda index: str(workload.spec.ordinals.start + index) in suffixes


def _keys_selected_by(placement: Placement, pod: Pod) -> set[str]:
    """The label keys in the pod's spread constraints, and in its or any other pod's affinity terms."""
    occupancy = placement.cycle(pod).situation.occupancy
    terms = [*occupancy.census.terms(pod), *occupancy.features(occupancy.census.terms)]
    selectors = [term.requirements for term in terms if isinstance(term, Term)] + [
        with_label_keys(each.label_selector, pod.labels, each.match_label_keys)
        for each in pod.spec.topology_spread_constraints
    ]
    return {requirement.key for selector in selectors for requirement in selector or ()}


def _names_of_replicas(cluster: Cluster, owner: StatefulSet) -> Iterator[str]:
    """Names and label values that end in the ordinal of a replica with a claim, a volume or a Service of its own."""
    claims = [claim.name for claim in cluster.all(PersistentVolumeClaim, owner.namespace)]
    claims += [volume.spec.claim_ref.name for volume in cluster.all(PersistentVolume) if volume.spec.claim_ref]
    yield from (name for name in claims if name.rpartition("-")[0].endswith(f"-{owner.name}"))
    for service in cluster.all(Service, owner.namespace):
        yield from (value for key, value in service.spec.selector.items() if key in ORDINAL_LABELS)
