"""The pods that were on the nodes when the cluster was read, indexed on demand. All what-ifs share one census."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from kubefathom.cluster.cluster import Cluster, grouped, indexed
from kubefathom.cluster.model import Pod
from kubefathom.cluster.pod_summary import Siblings
from kubefathom.cluster.requests import Amounts
from kubefathom.placement.columns import NodeTable, Numbers
from kubefathom.placement.footprints import (
    Facet,
    HostPort,
    TermReader,
    demand,
    demand_key,
    has_terms,
    host_ports,
    host_ports_without_sidecars,
)
from kubefathom.placement.queries import Label, Query, Term, required_labels
from kubefathom.placement.releases import Change, release_of


class Census:
    def __init__(self, cluster: Cluster, table: NodeTable) -> None:
        self._cluster = cluster
        self._slots = table.slots
        self.table = table
        self.shared: dict[Hashable, Any] = {}
        self.release = release_of(cluster)
        self.host_ports = (
            host_ports if self.release.has(Change.SIDECARS_HOLD_HOST_PORTS) else host_ports_without_sidecars
        )
        self._demands: dict[bytes, Amounts] = {}
        self._by_feature: dict[Facet, dict[Hashable, list[Pod]]] = {}
        self._by_label: dict[tuple[str | None, str], dict[str | None, list[Pod]]] = {}
        self._terms_by_label: dict[Label | None, dict[Term, None]] = {}
        self._terms_indexed = False
        self._finished: list[Pod] = []
        self.terms = TermReader()
        self._siblings: list[Siblings] = []
        self.nominated: list[Pod] = []
        self.partly_shown: list[Pod] = []
        self.requested = self._sum_requests()

    def _sum_requests(self) -> dict[str, Numbers]:
        slots_by_demand: dict[bytes, list[int]] = {}
        for siblings in self._cluster.pod_summary.siblings:
            pods, first = siblings.pods, siblings.pods[0]
            slots = [slot for slot in map(self._slots.get, siblings.node_names) if slot is not None]
            if not slots:
                if first.status.nominated_node_name and not first.spec.node_name and first.active:
                    self.nominated += pods
            elif not siblings.hold_nodes:
                self._finished += pods
            else:
                self._siblings.append(siblings if len(slots) == len(pods) else siblings.on(self._slots))
                self.partly_shown += pods if first.unknown else ()
                key = demand_key(first)
                if key not in slots_by_demand:
                    slots_by_demand[key], self._demands[key] = [], demand(first, self.release)
                slots_by_demand[key] += slots
        requested: dict[str, Numbers] = defaultdict(lambda: np.zeros(len(self._slots), np.int64))
        for key, slots in slots_by_demand.items():
            where = np.array(slots)
            for resource, value in self._demands[key].items():
                np.add.at(requested[resource], where, value)
        return dict(requested)

    def demand(self, pod: Pod) -> Amounts:
        key = demand_key(pod)
        if key not in self._demands:
            self._demands[key] = demand(pod, self.release)
        return self._demands[key]

    def get(self, namespace: str, name: str) -> Pod | None:
        pod = self._cluster.get(Pod, namespace, name)
        return pod if pod and pod.spec.node_name in self._slots and not pod.finished else None

    def pods_on(self, node_name: str) -> Sequence[Pod]:
        return self._cluster.pods_on(node_name) if node_name in self._slots else ()

    @cached_property
    def siblings_by_namespace(self) -> dict[str, list[Siblings]]:
        return grouped(self._siblings, lambda siblings: siblings.namespace)

    @cached_property
    def finished_with_port(self) -> dict[HostPort, list[Pod]]:
        return indexed(self._finished, self.host_ports)

    @cached_property
    def lowest_priority(self) -> int:
        return min((pod.spec.priority or 0 for pod in self._pods_in(None)), default=0)

    def matching(self, query: Query) -> Iterator[Pod]:
        labels = required_labels(query.requirements)
        for namespace in [None] if query.namespaces is None else sorted(query.namespaces):
            shortlists = (self._labelled(namespace, key).get(value, []) for key, value in labels)
            yield from filter(query.matches, min(shortlists, key=len) if labels else self._pods_in(namespace))

    def _pods_in(self, namespace: str | None) -> Iterator[Pod]:
        siblings = self._siblings if namespace is None else self.siblings_by_namespace.get(namespace, ())
        return itertools.chain.from_iterable(each.pods for each in siblings)

    def _labelled(self, namespace: str | None, key: str) -> dict[str | None, list[Pod]]:
        if (namespace, key) not in self._by_label:
            self._by_label[namespace, key] = grouped(self._pods_in(namespace), lambda pod: pod.metadata.labels.get(key))
        return self._by_label[namespace, key]

    def index(self, facet: Facet) -> dict[Hashable, list[Pod]]:
        """The pods by feature; a pod that has one twice is listed twice."""
        if facet not in self._by_feature:
            self._by_feature[facet] = self._by_term() if facet is self.terms else indexed(self._pods_in(None), facet)
        return self._by_feature[facet]

    def _by_term(self) -> dict[Hashable, list[Pod]]:
        carriers: dict[Hashable, list[Pod]] = {}
        for siblings in self._siblings:
            for pods in siblings.by_labels() if has_terms(siblings.pods[0]) else ():
                for term in self.terms(pods[0]):
                    carriers.setdefault(term, []).extend(pods)
        return carriers

    def note_term(self, term: Term) -> None:
        """Remember a term that some pod carries, in the cluster or in any what-if."""
        if term.requirements is not None:
            labels: list[Label | None] = [*required_labels(term.requirements)] or [None]
            if not any(term in self._terms_by_label.get(label, ()) for label in labels):
                rarest = min(labels, key=lambda label: len(self._terms_by_label.get(label, ())))
                self._terms_by_label.setdefault(rarest, {})[term] = None

    def terms_about(self, pod: Pod) -> list[Term]:
        """A shortlist of the noted terms that holds all those which select the pod."""
        if not self._terms_indexed:
            self._terms_indexed = True
            for term in self.index(self.terms):
                assert isinstance(term, Term)
                self.note_term(term)
        return [term for label in (None, *pod.labels.items()) for term in self._terms_by_label.get(label, ())]
