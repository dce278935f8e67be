"""What a pod takes up on its node, and the features by which other pods find it there."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kubefathom.cluster.csi_migration import in_tree_disk
from kubefathom.cluster.model import Container, Pod, PodSpec, Volume
from kubefathom.cluster.quantity import amounts
from kubefathom.cluster.requests import Amounts, container_requests, highest, pod_requests
from kubefathom.placement.queries import Term, written_terms
from kubefathom.placement.releases import Change, Release
from kubefathom.placement.resizes import held_requests, may_be_resizing, resize_key

PODS = "pods"
SCORED_CPU = "cpu, as scored"
SCORED_MEMORY = "memory, as scored"
HIDDEN_REQUESTS = "pods whose requests are not shown"
ANY_ADDRESS = "0.0.0.0"

_SCORED_WHEN_MISSING = {"cpu": 100, "memory": 200 * 1024 * 1024}
_LARGEST_AMOUNT = 2**55  # leaves room in 64 bits for sums and percentages
_resources_of = attrgetter("resources")
_encode = msgspec.msgpack.Encoder().encode

Facet = Callable[[Pod], Sequence[Hashable]]
"""Lists a pod's features of one sort."""


def bounded(value: int) -> int:
    return 0 if value < 0 else value if value < _LARGEST_AMOUNT else _LARGEST_AMOUNT


def demand_key(pod: Pod) -> bytes:
    """Equal for pods whose `demand` is equal, and much cheaper to compute."""
    spec = pod.spec
    parts: list[object] = [*map(_resources_of, spec.containers)]
    if may_be_resizing(pod):
        parts.append(resize_key(pod))
    if spec.init_containers or spec.overhead or spec.resources or pod.unknown:
        steps = [(container.resources, container.restart_policy) for container in spec.init_containers]
        parts.append((steps, spec.overhead, spec.resources, pod.unknown))
    return _encode(parts)


def demand(pod: Pod, release: Release) -> Amounts:
    """Its requests, one of `pods`, and the scheduler's stand-ins for missing requests under their own names."""
    spec = pod.spec
    requests = held_requests(pod, release)
    stand_ins = _SCORED_WHEN_MISSING
    if spec.resources and spec.resources.requests:
        stand_ins = {name: value for name, value in stand_ins.items() if name not in requests}
    if spec.init_containers and not release.has(Change.SIDECARS_ADD_TO_SCORED_LOAD):
        scored = _scored_without_sidecars(spec)
    else:
        scored = held_requests(pod, release, stand_ins)
    extras = {PODS: 1, SCORED_CPU: scored.get("cpu", 0), SCORED_MEMORY: scored.get("memory", 0)}
    if not requests and not pod.knows("spec.containers.resources"):
        extras[HIDDEN_REQUESTS] = 1
    return {name: bounded(value) for name, value in (requests | extras).items() if value > 0}


def _scored_without_sidecars(spec: PodSpec) -> Amounts:
    """Sidecars count only in the init steps, and a stand-in is for a whole step, not for each container in it."""
    scored = Counter(pod_requests(PodSpec(spec.containers), _SCORED_WHEN_MISSING))
    sidecars: Counter[str] = Counter()
    for container in spec.init_containers:
        step = sidecars.copy()
        step.update(container_requests(container))
        sidecars = step if container.is_sidecar else sidecars
        scored = Counter(highest(scored, _SCORED_WHEN_MISSING | step))
    scored.update(amounts(spec.overhead or {}))
    return scored


def scored_requests(spec: PodSpec) -> Amounts:
    """What NodeResourcesFit scores an incoming pod by. Unlike the filter, it overlooks pod-level requests."""
    requests = pod_requests(replace(spec, resources=None), _SCORED_WHEN_MISSING)
    return {name: bounded(value) for name, value in requests.items()}


class HostPort(NamedTuple):
    port: int
    protocol: str
    address: str


def host_ports(pod: Pod) -> list[HostPort]:
    spec = pod.spec
    return _host_ports(spec, spec.containers + spec.sidecars if spec.init_containers else spec.containers)


def host_ports_without_sidecars(pod: Pod) -> list[HostPort]:
    return _host_ports(pod.spec, pod.spec.containers)


def _host_ports(spec: PodSpec, containers: Sequence[Container]) -> list[HostPort]:
    """Under hostNetwork the API server makes every container port a host port."""
    return [
        HostPort(number, port.protocol or "TCP", port.host_ip or ANY_ADDRESS)
        for container in containers
        for port in container.ports
        if (number := port.host_port or (port.container_port if spec.host_network else 0)) > 0
    ]


def claims(pod: Pod) -> list[tuple[str, str]]:
    """The namespace and name of each claim that it names."""
    return [
        (pod.metadata.namespace, volume.persistent_volume_claim.claim_name)
        for volume in pod.spec.volumes
        if volume.persistent_volume_claim
    ]


def attaches(pod: Pod) -> list[bool]:
    """One feature for all pods that may count against an attach limit."""
    for volume in pod.spec.volumes:
        if volume.persistent_volume_claim or volume.ephemeral is not None or in_tree_disk(volume):
            return [True]
    return []


class Disk(NamedTuple):
    """A disk named in the pod itself, which two pods on one node may share only if both just read."""

    name: str
    shareable: bool


def disks(pod: Pod) -> list[Disk]:
    return [disk for volume in pod.spec.volumes for disk in _disks_of(volume)]


def _disks_of(volume: Volume) -> Sequence[Disk]:
    if ebs := volume.aws_elastic_block_store:
        return [Disk(f"EBS volume {ebs.volume_id}", False)]
    if gce := volume.gce_persistent_disk:
        return [Disk(f"GCE disk {gce.get('pdName')}", bool(gce.get("readOnly")))]
    if iscsi := volume.iscsi:
        return [Disk(f"iSCSI target {iscsi.get('iqn')}", bool(iscsi.get("readOnly")))]
    if (rbd := volume.rbd) and isinstance(monitors := rbd.get("monitors"), list):
        image = f"RBD image {rbd.get('pool') or 'rbd'}/{rbd.get('image')}"
        return [Disk(f"{image} at {monitor}", bool(rbd.get("readOnly"))) for monitor in monitors]
    return ()


def has_terms(pod: Pod) -> bool:
    near, far = pod.spec.affinity.pod_affinity, pod.spec.affinity.pod_anti_affinity
    return bool(far.preferred or far.required or near.preferred or near.required)


class TermReader:
    """A facet that lists a pod's affinity terms, working them out once for each template."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[tuple[str, ...], dict[tuple[str | None, ...], list[Term]]]] = {}

    def __call__(self, pod: Pod) -> Sequence[Term]:
        if not has_terms(pod):
            return ()
        key = _encode((pod.metadata.namespace, pod.spec.affinity.pod_affinity, pod.spec.affinity.pod_anti_affinity))
        if key not in self._known:
            written = [term for _, term, _ in written_terms(pod)]
            keys = tuple(each for term in written for each in term.match_label_keys + term.mismatch_label_keys)
            self._known[key] = keys, {}
        label_keys, by_values = self._known[key]
        values = tuple(map(pod.metadata.labels.get, label_keys))
        if values not in by_values:
            by_values[values] = [term for term, _, _ in written_terms(pod)]
        return by_values[values]
