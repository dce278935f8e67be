"""What keeps a Service from reaching pods.

Many Services lead nowhere by design: a standby role, a preview, a workload at zero. Those symptoms are latent.
"""

from collections.abc import Iterator, Sequence
from enum import Enum

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Deployment, Endpoints, EndpointSlice, Pod, Service, StatefulSet
from kubefathom.diagnosis.registry import detector
from kubefathom.diagnosis.symptom import Symptom, SymptomKind
from kubefathom.network.backends import (
    Backend,
    backends_of,
    base_name,
    is_served,
    selected_elsewhere,
    services_of,
    shows_every_label,
    similar_workloads,
)
from kubefathom.network.endpoints import listed_endpoints, ready_endpoints
from kubefathom.network.ports import declares, declares_any, port_faults
from kubefathom.network.selectors import NAME_LABELS, IntendedBackend, intended_backend, presumed_backend


class ServiceState(Enum):
    """The value is the headline."""

    SELECTS_NOTHING = "no endpoints"
    MATCH_HIDDEN = "no endpoints, although its pods are Ready"
    AT_ZERO = "no endpoints: its workload has no replicas"
    NONE_READY = "no Ready pods behind it"
    SELECTS_ANOTHER_APP = "it leads to the wrong pods"
    HAS_BACKENDS = "connections do not reach its pods"


class ServiceSymptom(Symptom, frozen=True, eq=False, kw_only=True):
    subject: Service
    state: ServiceState
    backends: Sequence[Backend] = ()
    intended: IntendedBackend | None = None


@detector(Service, reads=[Service, EndpointSlice, Pod])
def service_symptoms(cluster: Cluster, service: Service) -> Iterator[ServiceSymptom]:
    if service.spec.type == "ExternalName" or service.terminating:
        return
    backends = backends_of(cluster, service)
    listed = None if backends else listed_endpoints(cluster, service)
    if listed and not listed.ready and (presumed := presumed_backend(cluster, service)):
        backends = [presumed]
        if presumed.ready and not listed.total:
            yield _symptom(service, ServiceState.MATCH_HIDDEN, backends, is_alarming=not service.controller)
            return
    if not backends:
        yield from _selecting_nothing(cluster, service) if not (listed and listed.total) else ()
    elif all(backend.at_zero for backend in backends):
        yield _at_zero(cluster, service, backends)
    elif crossed := _selecting_another_app(cluster, service, backends):
        yield crossed
    else:
        yield from _with_backends(cluster, service, backends)


def _with_backends(cluster: Cluster, service: Service, backends: Sequence[Backend]) -> Iterator[ServiceSymptom]:
    is_planned = any(backend.workload.is_manifest and not backend.pods for backend in backends)
    if not (is_planned or any(backend.ready for backend in backends) or ready_endpoints(cluster, service)):
        # Such pods have no symptom of their own.
        look_ready = ready_endpoints(cluster, service) == 0 and any(pod.ready for each in backends for pod in each.pods)
        yield _symptom(service, ServiceState.NONE_READY, backends, is_alarming=look_ready)
    is_declared = any(all(declares(backend, port) for port in service.spec.ports) for backend in backends)
    faults = () if is_declared and not service.unknown else port_faults(cluster, service, backends)
    is_alarming = any(fault.is_evident or fault.is_suspect for fault in faults)
    yield _symptom(service, ServiceState.HAS_BACKENDS, backends, is_alarming=is_alarming)


def _selecting_nothing(cluster: Cluster, service: Service) -> Iterator[ServiceSymptom]:
    is_empty = ready_endpoints(cluster, service) == 0
    intended = intended_backend(cluster, service)
    if not service.spec.selector:
        has_none = service.origin.form == "server" and service.knows("spec.selector")
        if is_empty or (has_none and cluster.lacks(Endpoints, service.namespace, service.name)):
            yield _symptom(service, ServiceState.SELECTS_NOTHING, intended=intended, is_alarming=False)
        return
    stray = None if intended else selected_elsewhere(cluster, service)
    is_misplaced = bool(
        stray and base_name(stray.name) == base_name(service.name) and not is_served(cluster, Backend(stray))
    )
    if intended or is_misplaced or is_empty or shows_every_label(cluster, service.namespace):
        # Whoever pastes Services without their pods asks about those Services.
        is_pasted_alone = service.origin.form == "text" and is_empty and _is_all_there_is(cluster, service)
        is_alarming = is_pasted_alone or is_misplaced or _is_mistake(cluster, service, intended)
        yield _symptom(service, ServiceState.SELECTS_NOTHING, intended=intended, is_alarming=is_alarming)


def _is_all_there_is(cluster: Cluster, service: Service) -> bool:
    shows_workloads = cluster.lists(Pod, service.namespace) or similar_workloads(cluster, service)
    return len(cluster.all(Endpoints)) == 1 or not shows_workloads


def _selecting_another_app(cluster: Cluster, service: Service, backends: Sequence[Backend]) -> ServiceSymptom | None:
    """A selector copied from another application's Service, which leaves the workload of its own name without one."""
    name, selected = base_name(service.name), backends[0]
    if any(name in each.workload.name for each in backends) or not cluster.get(Deployment, service.namespace, name):
        return None
    intended = intended_backend(cluster, service)
    if not intended or not intended.has_same_name or not intended.backend.ready or is_served(cluster, intended.backend):
        return None
    may_fit_selected = declares_any(selected, service) or not selected.knows("spec.containers.ports.containerPort")
    if not declares_any(intended.backend, service) or (may_fit_selected and len(services_of(cluster, selected)) < 2):
        return None
    return _symptom(service, ServiceState.SELECTS_ANOTHER_APP, backends, intended, is_alarming=not may_fit_selected)


def _at_zero(cluster: Cluster, service: Service, backends: Sequence[Backend]) -> ServiceSymptom:
    intended = intended_backend(cluster, service)
    successor = intended if intended and intended.backend.ready and _is_mistake(cluster, service, intended) else None
    has_same_name = any(base_name(backend.workload.name) == base_name(service.name) for backend in backends)
    return _symptom(
        service, ServiceState.AT_ZERO, backends, successor, is_alarming=bool(successor) and not has_same_name
    )


def _is_mistake(cluster: Cluster, service: Service, intended: IntendedBackend | None) -> bool:
    """An operator's Service often waits for a role label, and a second Service for a release that is not out."""
    if intended is None or intended.backend.at_zero or service.controller:
        return False
    backend = intended.backend
    if service.is_headless and not intended.has_same_name:
        return isinstance(backend.workload, StatefulSet) and backend.workload.spec.service_name == service.name
    if is_served(cluster, backend):
        return intended.has_same_name and all(each.is_typo or each.key in NAME_LABELS for each in intended.mismatches)
    has_own = services_of(cluster, backend) or cluster.get(Service, service.namespace, backend.workload.name)
    is_seen = service.is_manifest or shows_every_label(cluster, service.namespace)
    return intended.is_evident or (is_seen and declares_any(backend, service) and not has_own)


def _symptom(
    service: Service,
    state: ServiceState,
    backends: Sequence[Backend] = (),
    intended: IntendedBackend | None = None,
    *,
    is_alarming: bool,
) -> ServiceSymptom:
    # Unready backends have symptoms of their own.
    concerned = () if state is ServiceState.NONE_READY else (*backends, *([intended.backend] if intended else ()))
    return ServiceSymptom(
        kind=SymptomKind.SERVICE_UNREACHABLE,
        subject=service,
        text=state.value,
        affected=tuple(backend.workload.ref for backend in concerned),
        quiet=True,
        may_be_well=state in (ServiceState.HAS_BACKENDS, ServiceState.SELECTS_ANOTHER_APP),
        latent=not is_alarming,
        state=state,
        backends=backends,
        intended=intended,
    )
