"""InterPodAffinity: the pod's terms about others, and the terms of others about it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import msgspec
import numpy as np

from kubefathom.cluster.cluster import grouped
from kubefathom.cluster.model import Pod, PodAffinityTerm
from kubefathom.placement.blockers import AffinityBlocker, AffinityRule, Blocker, Plugin, not_shown
from kubefathom.placement.columns import Coded, Mask, Numbers, any_of
from kubefathom.placement.plugins.base import Filter, Fixed, Points, Scorer, Situation, Trait, name_pods, on_every_node
from kubefathom.placement.profile import MAX_SCORE
from kubefathom.placement.queries import Query, Term, TermRole, written_terms

_PLUGIN = Plugin.INTER_POD_AFFINITY
_REQUIRED_AFFINITY_WEIGHT = 1
_NO_POD = Query((), frozenset())
_NAMESPACE_LABELS = "the namespace labels that a pod affinity term selects by"


def _query(situation: Situation, terms: Sequence[Term], *, in_doubt: bool = False) -> Query:
    """The pods that all the terms select; `in_doubt` adds namespaces whose labels are unknown."""
    if any(term.requirements is None for term in terms):
        return _NO_POD
    namespaces: frozenset[str] | None = None
    for term in terms:
        if term.namespace_requirements is None:
            covered = term.namespaces
        elif term.namespace_requirements:
            occupied = situation.occupancy.added_namespaces.union(situation.occupancy.census.siblings_by_namespace)
            answers = {name: term.covers(situation.cluster, name) for name in occupied | {situation.pod.namespace}}
            covered = frozenset(name for name, answer in answers.items() if answer or (in_doubt and answer is None))
        else:
            continue
        namespaces = covered if namespaces is None else namespaces & covered
    return Query(tuple(each for term in terms for each in term.requirements or ()), namespaces)


def _doubtful_pods(situation: Situation, terms: Sequence[Term]) -> Numbers | None:
    """How many more pods on each node the terms may select; None if there are none."""
    if not any(term.namespace_requirements for term in terms):
        return None
    count = situation.occupancy.count
    extra = count(_query(situation, terms, in_doubt=True)) - count(_query(situation, terms))
    return extra if extra.any() else None


class AffinityFilter(Filter):
    """Every term's domain must hold a pod that all the terms select."""

    plugin = _PLUGIN

    def __init__(self, situation: Situation, terms: list[tuple[Term, PodAffinityTerm, int]]) -> None:
        table, bare = situation.table, [term for term, _, _ in terms]
        self._terms, query = terms, _query(situation, bare)
        self._columns = [table.label(term.topology_key) for term in bare]
        self._hidden = [table.hides_label(term.topology_key) for term in bare]
        matches = situation.occupancy.count(query)
        self._anywhere = bool(matches.any())
        self._near = [column.shared(matches) > 0 for column in self._columns]
        self._selects_itself = query.matches(situation.pod)
        self._unknown = None
        if _doubtful_pods(situation, bare) is not None or any(
            term.selects(situation.cluster, situation.pod) is None for term in bare
        ):
            self._unknown = _NAMESPACE_LABELS
        elif any((hidden & (matches > 0)).any() for hidden in self._hidden):
            self._unknown = "the labels of the nodes that hold the pods which it must be near"
        elif any(not pod.knows("metadata.labels") for pod in situation.occupancy.census.partly_shown):
            self._unknown = "the labels of every pod that it may need to be near"
        self._judge()

    def _judge(self) -> None:
        # The first of a group that wants to be together may go wherever the keys exist.
        first = self._selects_itself and not any(near.any() for near in self._near)
        self._unmet = [
            ~(column.present if first else near) for column, near in zip(self._columns, self._near, strict=True)
        ]
        self._doubt = [
            hidden | (column.present & ~near if self._unknown else False)
            for column, hidden, near in zip(self._columns, self._hidden, self._near, strict=True)
        ]
        self.fails = np.any([unmet & ~doubt for unmet, doubt in zip(self._unmet, self._doubt, strict=True)], axis=0)
        self.unsure = np.any(self._doubt, axis=0)

    def reasons(self) -> list[Trait]:
        return [unmet & ~doubt for unmet, doubt in zip(self._unmet, self._doubt, strict=True)]

    def assume(self, slot: int) -> None:
        if self._selects_itself and not all(near[slot] for near in self._near):
            self._near = [near | column.peers(slot) for column, near in zip(self._columns, self._near, strict=True)]
            self._judge()

    def blockers(self, slot: int) -> Iterator[Blocker]:
        for (term, written, index), column, unmet, doubt in zip(
            self._terms, self._columns, self._unmet, self._doubt, strict=True
        ):
            if doubt[slot]:
                yield not_shown(_PLUGIN, self._unknown or "the node's labels")
            elif unmet[slot]:
                key, domain = term.topology_key, column.value(slot)
                wanted = " and ".join(dict.fromkeys(str(each) for each, _, _ in self._terms))
                if domain is None:
                    found = "the node has no such label"
                else:
                    found = f"{key}={domain} has none" if self._anywhere else "no node has one"
                detail = f"pod affinity needs a pod matching {wanted} in the same {key}: {found}"
                yield AffinityBlocker(
                    _PLUGIN, detail, rule=AffinityRule.AFFINITY, term=written, index=index, domain=domain
                )


class _ConflictFilter(Filter):
    """One anti-affinity term keeps the pod out of every domain that holds a conflicting pod."""

    plugin = _PLUGIN
    rule: AffinityRule

    def __init__(
        self, situation: Situation, term: Term, conflicts: Numbers, is_conflict: Callable[[Pod], object]
    ) -> None:
        self._situation, self._term, self._is_conflict = situation, term, is_conflict
        self._column = situation.table.label(term.topology_key)
        self.fails = self._column.shared(conflicts) > 0
        self.by_bound_pods = bool(self.fails.any())
        for slot, nominees in situation.nominees.items():
            self.fails[slot] |= self._column.value(slot) is not None and any(map(is_conflict, nominees))
        hidden = situation.table.hides_label(term.topology_key)
        if hidden.any() and conflicts.any():
            self.unsure = hidden | (self._column.present & conflicts[hidden].any())

    def _conflicting(self) -> list[Pod]:
        raise NotImplementedError

    def _source(self, pods: tuple[Pod, ...]) -> tuple[PodAffinityTerm, int]:
        """The term as its owner writes it, and its index there."""
        raise NotImplementedError

    @cached_property
    def _by_domain(self) -> dict[str | None, list[Pod]]:
        occupancy = self._situation.occupancy
        return occupancy.shared(
            (self.rule, self._term),
            lambda: grouped(self._conflicting(), lambda pod: self._column.value(occupancy.slot_of(pod))),
        )

    def blockers(self, slot: int) -> list[Blocker]:
        if not self.fails[slot]:
            return [not_shown(_PLUGIN, f"every node's {self._term.topology_key} label")]
        nominees = filter(self._is_conflict, self._situation.nominees.get(slot, ()))
        key, domain = self._term.topology_key, self._column.value(slot)
        pods = (*self._by_domain.get(domain, ()), *nominees)
        written, index = self._source(pods)
        whose = "pod" if self.rule is AffinityRule.ANTI_AFFINITY else "another pod's"
        detail = (
            f"{whose} anti-affinity forbids a pod matching {self._term} in the same {key}: "
            f"{key}={domain} has {name_pods(pods, self._situation.pod)}"
        )
        return [AffinityBlocker(_PLUGIN, detail, rule=self.rule, term=written, index=index, domain=domain, pods=pods)]


class OwnRefusalFilter(_ConflictFilter):
    rule = AffinityRule.ANTI_AFFINITY

    def __init__(self, situation: Situation, term: Term, written: PodAffinityTerm, index: int) -> None:
        self._written, self._index, self._query = written, index, _query(situation, [term])
        self._refuses_copies = self._query.matches(situation.pod)
        super().__init__(
            situation, term, situation.occupancy.count(self._query), lambda pod: term.selects(situation.cluster, pod)
        )
        self.asks = (term, index, msgspec.json.encode(written))

    def reasons(self) -> list[Trait]:
        return [self.fails]

    def assume(self, slot: int) -> None:
        # This also stands for the copy's own term, which refuses the same domain.
        if self._refuses_copies:
            self.fails |= self._column.peers(slot)

    def _conflicting(self) -> list[Pod]:
        return self._situation.occupancy.matching(self._query)

    def _source(self, pods: tuple[Pod, ...]) -> tuple[PodAffinityTerm, int]:
        return self._written, self._index


class TheirRefusalFilter(_ConflictFilter):
    rule = AffinityRule.THEIR_ANTI_AFFINITY

    def __init__(self, situation: Situation, term: Term) -> None:
        terms = situation.occupancy.census.terms
        super().__init__(situation, term, situation.occupancy.count_with(terms, term), lambda pod: term in terms(pod))
        self.asks = term

    def reasons(self) -> list[Trait]:
        """Whether the same pods also fail one of the pod's own terms depends on the domains of both."""
        own = self._situation.pod.spec.affinity.pod_anti_affinity.required
        columns = [self._column, *(self._situation.table.label(each.topology_key) for each in own)]
        return [self.fails * column.codes for column in columns]

    def _conflicting(self) -> list[Pod]:
        occupancy = self._situation.occupancy
        return occupancy.pods_with(occupancy.census.terms, self._term)

    def _source(self, pods: tuple[Pod, ...]) -> tuple[PodAffinityTerm, int]:
        return next((written, index) for term, written, index in written_terms(pods[0]) if term == self._term)


def _in_doubt(situation: Situation, term: Term, pods: Numbers) -> Filter:
    near = situation.table.label(term.topology_key).shared(pods) > 0
    return Fixed(_PLUGIN, situation.table.everywhere(False), near, lambda _: [not_shown(_PLUGIN, _NAMESPACE_LABELS)])


def affinity_filters(situation: Situation) -> Iterator[Filter]:
    pod = situation.pod
    own = list(written_terms(pod))
    if not own and not (pod.knows("spec.affinity.podAffinity") and pod.knows("spec.affinity.podAntiAffinity")):
        yield on_every_node(situation.table, not_shown(_PLUGIN, "the pod's affinity to other pods"))
    if needs := [each for each in own if each[0].role is TermRole.NEEDS]:
        yield AffinityFilter(situation, needs)
    for term, written, index in own:
        if term.role is TermRole.REFUSES:
            yield OwnRefusalFilter(situation, term, written, index)
            if (doubtful := _doubtful_pods(situation, [term])) is not None:
                yield _in_doubt(situation, term, doubtful)
    yield from _refusals_by_others(situation, any(term.role is not TermRole.PREFERS for term, _, _ in own))


def _refusals_by_others(situation: Situation, has_required_terms: bool) -> Iterator[Filter]:
    occupancy, terms = situation.occupancy, situation.occupancy.census.terms
    nominated = [term for nominees in situation.nominees.values() for each in nominees for term in terms(each)]
    refusals = []
    for term in dict.fromkeys(occupancy.census.terms_about(situation.pod) + nominated):
        if term.role is TermRole.REFUSES:
            if selects := term.selects(situation.cluster, situation.pod):
                refusals.append(TheirRefusalFilter(situation, term))
            elif selects is None:
                yield _in_doubt(situation, term, occupancy.count_with(terms, term))
    # With nothing else to check, the scheduler skips the plugin, and so overlooks nominated pods' anti-affinity.
    if has_required_terms or any(refusal.by_bound_pods for refusal in refusals):
        yield from refusals
    elif doubts := [refusal.unsure for refusal in refusals if refusal.unsure is not None]:
        unsure = any_of([*doubts, *(refusal.fails for refusal in refusals)])
        hidden = not_shown(_PLUGIN, "the node labels by which other pods' anti-affinity goes")
        yield Fixed(_PLUGIN, situation.table.everywhere(False), unsure, lambda _: [hidden])


class AffinityScorer(Scorer):
    plugin = _PLUGIN

    def __init__(self, situation: Situation) -> None:
        pod, occupancy, table, census = situation.pod, situation.occupancy, situation.table, situation.occupancy.census
        self.weights = np.zeros(len(table))
        self.per_copy: list[tuple[Coded[str], int]] = []
        for term in census.terms(pod):
            column = table.label(term.topology_key)
            if term.role is TermRole.PREFERS:
                self.weights += term.weight * column.shared(occupancy.count(_query(situation, [term])))
            if term.role is not TermRole.REFUSES and term.selects(situation.cluster, pod):
                # A preference counts twice between copies: the newcomer's for the copy, and the copy's for it.
                self.per_copy.append((column, 2 * term.weight if term.role is TermRole.PREFERS else _pull(term)))
        for term in census.terms_about(pod):
            if term.role is not TermRole.REFUSES and term.selects(situation.cluster, pod):
                carriers = occupancy.count_with(census.terms, term)
                self.weights += _pull(term) * table.label(term.topology_key).shared(carriers)

    def traits(self) -> list[Trait]:
        return [self.weights, *(column.domains() for column, _ in self.per_copy)]

    def assume(self, slot: int) -> None:
        for column, weight in self.per_copy:
            self.weights[column.peers(slot)] += weight

    def points(self, slots: Numbers, feasible: Mask) -> Points | float:
        raw = self.weights[slots]
        lowest, highest = np.minimum.reduce(raw), np.maximum.reduce(raw)
        if lowest == highest:
            return 0.0
        raw -= lowest
        raw /= highest - lowest
        raw *= MAX_SCORE
        return np.floor(raw, out=raw)


def _pull(term: Term) -> int:
    return term.weight if term.role is TermRole.PREFERS else _REQUIRED_AFFINITY_WEIGHT


def affinity_scorers(situation: Situation) -> Iterator[Scorer]:
    scorer = AffinityScorer(situation)
    if scorer.per_copy or scorer.weights.any():
        yield scorer
