"""The workloads that a Service selects."""

import functools
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster, grouped, indexed, per_cluster
from kubefathom.cluster.model import (
    CronJob,
    DaemonSet,
    Deployment,
    Job,
    Labels,
    LabelSelector,
    Pod,
    PodSpec,
    Rollout,
    Service,
    Workload,
)
from kubefathom.cluster.owners import by_workload, pods_of, template_of, unsteady_pods_of, workloads
from kubefathom.cluster.selectors import has_labels
from kubefathom.network.controller_labels import would_be_selected
from kubefathom.patterns import regex
from kubefathom.spelling import Names
from kubefathom.wording import near_miss

_KIND_WORDS = regex(r"-(svc|service|srv|deployment|deploy|depl|app|pod|clusterip|cluster-ip|nodeport|lb)\b")
_MOST_COMPARED = 100


class Backend(Struct, frozen=True):
    workload: Workload | Pod
    pods: tuple[Pod, ...] = ()
    """Those that count as replicas, Ready ones first."""
    ready: int = 0
    """Its Ready replicas."""

    @property
    def spec(self) -> PodSpec:
        example = self._example
        return example.spec if isinstance(example, Pod) else example.template.spec

    @property
    def labels(self) -> Labels:
        return next((pod.labels for pod in self.pods if pod.labels), template_of(self.workload).metadata.labels)

    @property
    def hides_labels(self) -> bool:
        return not (self.labels or _knows(self.workload, "metadata.labels"))

    def knows(self, path: str) -> bool:
        """As `Object.knows`, for a path in its pods. A pod's row in a table borrows its workload's template."""
        is_borrowed = not _knows(self._example, "spec.containers.image")
        return _knows(self.workload if is_borrowed else self._example, path)

    @property
    def _example(self) -> Workload | Pod:
        for pod in self.pods:
            if pod.spec.containers:
                return pod
        return self.workload

    @property
    def at_zero(self) -> bool:
        workload = self.workload
        if self.pods or isinstance(workload, Pod | DaemonSet | Job | CronJob):
            return False
        return workload.desired == 0


@per_cluster
def backends_of(cluster: Cluster, service: Service) -> list[Backend]:
    """Workloads whose pods it selects, or would select if they had any; the readiest first."""
    if not (selector := service.spec.selector):
        return []
    selected = cluster.siblings_selected(service.namespace, LabelSelector(selector))
    pods = by_workload(cluster, [siblings for siblings in selected if siblings[0].active])
    templates = _templates_of(cluster)
    for workload in templates.matching(selector, service.namespace):
        pods.setdefault(workload, [])
    for workload in () if pods else templates.planned.get(service.namespace, ()):
        if would_be_selected(selector, workload, cluster.version):
            pods[workload] = []
    if Rollout.HASH_LABEL in selector:
        lasting = {key: value for key, value in selector.items() if key != Rollout.HASH_LABEL}
        for workload in templates.matching(lasting, service.namespace):
            if isinstance(workload, Rollout) and (service.name in workload.service_names or workload.unknown):
                pods.setdefault(workload, [])  # its controller picks the revision, which may have no pods just now
    return sorted((_backend_of(cluster, *pair) for pair in pods.items()), key=lambda backend: -backend.ready)


def _backend_of(cluster: Cluster, workload: Workload | Pod, selected: Sequence[Pod]) -> Backend:
    """The workload with the selected pods, and with those whose labels the input hides."""
    own = pods_of(cluster, workload)
    if own and not unsteady_pods_of(cluster, workload) and workload.origin.form != "text":
        return Backend(workload, tuple(selected), len(selected))
    hidden = [pod for pod in own if pod.unknown and pod.active and not (pod.labels or pod.knows("metadata.labels"))]
    by_readiness = grouped((*selected, *hidden), attrgetter("ready"))
    pods = (*by_readiness.get(True, ()), *by_readiness.get(False, ()))
    ready = sum(not (pod.unknown and _has_lost_its_node(cluster, pod)) for pod in by_readiness.get(True, ()))
    if isinstance(workload, Pod):
        return Backend(workload, pods, ready)
    if isinstance(workload, Deployment) and workload.origin.form == "text" and workload.knows("status.readyReplicas"):
        ready = min(ready, workload.ready_count)
    return Backend(workload, pods, ready if own else workload.ready_count)


def _has_lost_its_node(cluster: Cluster, pod: Pod) -> bool:
    """Its row still says 1/1, which counts containers."""
    node = cluster.node(pod.spec.node_name)
    return not node.ready if node and node.status.conditions else bool(cluster.events(pod, "NodeNotReady"))


def similar_workloads(cluster: Cluster, service: Service) -> list[Backend]:
    """Those in its namespace that are worth comparing with its selector."""
    similar = _templates_of(cluster).resembling(service)
    return [_whole_backend(cluster, each) for each in similar]


@per_cluster
def _whole_backend(cluster: Cluster, workload: Workload | Pod) -> Backend:
    return _backend_of(cluster, workload, [pod for pod in pods_of(cluster, workload) if pod.active and pod.labels])


def selected_elsewhere(cluster: Cluster, service: Service) -> Workload | Pod | None:
    """A workload that the selector would match, were it in the Service's namespace."""
    matching = _templates_of(cluster).matching(service.spec.selector, None)
    return next((found for found in matching if found.namespace != service.namespace), None)


def selects_workload(service: Service, workload: Workload | Pod) -> bool:
    return bool(service.spec.selector) and has_labels(service.spec.selector, template_of(workload).metadata.labels)


def is_served(cluster: Cluster, backend: Backend) -> bool:
    """Whether some Service, other than a headless one, already leads to its pods."""
    return any(not found.is_headless for found in services_of(cluster, backend))


def services_of(cluster: Cluster, backend: Backend) -> list[Service]:
    index, labels = _services_by_label(cluster), backend.labels
    services = (found for label in labels.items() for found in index.get((backend.workload.namespace, label), ()))
    return [found for found in services if has_labels(found.spec.selector, labels)]


def shows_every_label(cluster: Cluster, namespace: str) -> bool:
    """Whether a selector that matches none of the pods and workloads that were read matches none at all."""
    return cluster.lists(Pod, namespace) and namespace not in _namespaces_with_hidden_labels(cluster)


@functools.lru_cache(maxsize=16384)
def base_name(name: str) -> str:
    """The name without words that only say the kind: `web` for `web-svc` and `web-deployment`."""
    return _KIND_WORDS.sub("", name)


class _Templates:
    """Long-running workloads, indexed by the labels of their pods."""

    def __init__(self, cluster: Cluster) -> None:
        lasting = [found for found in workloads(cluster) if _lasts(found)]
        manifests = (found for found in workloads(cluster) if found.is_manifest and isinstance(found, Workload))
        self.planned = grouped(manifests, lambda found: found.namespace)
        self._by_namespace: dict[str | None, list[Workload | Pod]] = grouped(lasting, lambda found: found.namespace)
        self._by_namespace[None] = lasting
        self._by_label: dict[str | None, dict[tuple[str, str], list[Workload | Pod]]] = {}
        self._by_word: dict[str, tuple[Names, dict[str, list[Workload | Pod]]]] = {}

    def matching(self, selector: Labels, namespace: str | None) -> Iterator[Workload | Pod]:
        if namespace not in self._by_label:
            here = self._by_namespace.get(namespace, ())
            self._by_label[namespace] = indexed(here, lambda found: template_of(found).metadata.labels.items())
        index = self._by_label[namespace]
        shortlist = min([index.get(label, []) for label in selector.items()], key=len, default=[])
        return (found for found in shortlist if has_labels(selector, template_of(found).metadata.labels))

    def resembling(self, service: Service) -> Sequence[Workload | Pod]:
        neighbours = self._by_namespace.get(service.namespace, [])
        if len(neighbours) <= _MOST_COMPARED:
            return neighbours
        written = {base_name(service.name), *service.spec.selector.values()}
        if service.namespace not in self._by_word:
            index = indexed(neighbours, _words_of)
            self._by_word[service.namespace] = Names(index), index
        known, by_word = self._by_word[service.namespace]
        meant = (near_miss(word, known) for word in written if word not in known)
        words = sorted({*written, *filter(None, meant)})
        sharing = sorted((by_word.get(word, []) for word in words), key=len)
        return list(dict.fromkeys(found for group in sharing for found in group[:_MOST_COMPARED]))[:_MOST_COMPARED]


_templates_of = per_cluster(_Templates)


def _words_of(workload: Workload | Pod) -> set[str]:
    return {base_name(workload.name), *template_of(workload).metadata.labels.values()}


def _lasts(workload: Workload | Pod) -> bool:
    return not isinstance(workload, Job | CronJob) and (not isinstance(workload, Pod) or workload.active)


def _knows(owner: Workload | Pod, path: str) -> bool:
    return owner.knows(path if isinstance(owner, Pod) else ".".join((*owner.TEMPLATE_PATH, path)))


@per_cluster
def _namespaces_with_hidden_labels(cluster: Cluster) -> set[str]:
    podless = (each for each in workloads(cluster) if _lasts(each) and not pods_of(cluster, each))
    return {each.namespace for each in (*cluster.all(Pod), *podless) if each.unknown and Backend(each).hides_labels}


@per_cluster
def _services_by_label(cluster: Cluster) -> dict[tuple[str, tuple[str, str]], list[Service]]:
    selecting = (service for service in cluster.all(Service) if service.spec.selector)
    return grouped(selecting, lambda service: (service.namespace, max(service.spec.selector.items())))
