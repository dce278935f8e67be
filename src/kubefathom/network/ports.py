"""Whether a Service's ports lead to something that listens."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import IntOrString, PodSpec, Service, ServicePort
from kubefathom.network.backends import Backend, base_name, services_of
from kubefathom.network.endpoints import endpoint_port
from kubefathom.network.listeners import AUXILIARY, MESH_PROXIES, PortSign, port_signs
from kubefathom.patterns import regex
from kubefathom.wording import format_list, near_miss

_METRICS = regex(r"(?i)metric|prom")
_ONLY_TCP = regex(r"\b(?:tcp|http|grpc|web|redis|mysql|postgres|mongo|(?:80|8080|3306|5432|6379|27017)$)")
_OFTEN_UDP = regex(r"udp|dns|statsd|syslog|snmp|sip|game|quic|\b(?:53|123|16[12]|514|5060|5775|683[12]|[89]125|51820)$")


class PortMismatch(Enum):
    NAME = auto()
    PROTOCOL = auto()
    NUMBER = auto()
    METRICS_PORT = auto()
    LOOPBACK = auto()


class PortFault(Struct, frozen=True):
    kind: PortMismatch
    port: ServicePort
    target: IntOrString | None
    """None where the input hides it."""
    signs: Sequence[PortSign]
    """What points to the right port, the strongest first."""
    is_evident: bool = False
    """Clear enough to raise unasked."""
    is_proved: bool = False
    is_suspect: bool = False
    """Not evident, and still worth a warning."""


def target_of(port: ServicePort) -> IntOrString:
    target = port.target_port or port.port
    return int(target) if isinstance(target, str) and target.isdecimal() else target


def format_ports(service: Service) -> str:
    def described(port: ServicePort) -> str:
        number = port.port if port.protocol == "TCP" else f"{port.port}/{port.protocol}"
        return f"{number} ({port.name})" if port.name else str(number)

    return format_list(map(described, service.spec.ports), 5)


def declares(backend: Backend, port: ServicePort) -> bool:
    return declared_number(backend.spec, port) is not None


def declared_number(spec: PodSpec, port: ServicePort) -> int | None:
    """The container port that the targetPort names or equals. As in Kubernetes' FindPort, a sidecar's counts."""
    target = target_of(port)
    for container in spec.containers + spec.sidecars:
        for each in container.ports:
            if target in (each.name, each.container_port) and each.protocol == port.protocol:
                return each.container_port
    return None


def pod_port(cluster: Cluster, service: Service, port: ServicePort, backends: Sequence[Backend]) -> int | None:
    """The number at which a Service's port arrives on its pods. None where the input does not show it."""
    is_shown = port.target_port or service.knows("spec.ports.targetPort")
    target = target_of(port) if is_shown else None
    if isinstance(target, int) and (service.spec.selector or port not in service.spec.ports):
        return target
    named = (declared_number(backend.spec, port) for backend in backends if isinstance(target, str))
    return next(filter(None, named), None) or endpoint_port(cluster, service, port) or None


def declares_any(backend: Backend, service: Service) -> bool:
    return any(declares(backend, port) for port in service.spec.ports)


def port_faults(cluster: Cluster, service: Service, backends: Sequence[Backend]) -> list[PortFault]:
    """Its ports that seem to lead nowhere on every backend, as seen on the first. The evident ones come first."""
    first, *others = (_PortJudge(cluster, service, backend) for backend in backends)
    faults = (first.fault(port) for port in service.spec.ports if all(other.fault(port) for other in others))
    return sorted(filter(None, faults), key=lambda fault: not fault.is_evident)


class _PortJudge:
    def __init__(self, cluster: Cluster, service: Service, backend: Backend) -> None:
        self._cluster, self._service, self._backend = cluster, service, backend
        self._has_one_port = len(service.spec.ports) == 1
        self._signs = port_signs(cluster, backend)
        self._used = {self._number(service, port) for port in service.spec.ports} - {None}
        unused = [sign for sign in self._signs if sign.port not in self._used and not sign.is_auxiliary]
        self._spare = {sign.port for sign in unused}
        protocols = {port.protocol for port in service.spec.ports}
        unused.sort(key=lambda sign: sign.protocol not in protocols)
        self._better = [sign for sign in unused if sign.port == unused[0].port]

    def fault(self, port: ServicePort) -> PortFault | None:
        target, number = self._target(self._service, port), self._number(self._service, port)
        here = [sign for sign in self._signs if sign.port == number]
        declared = [sign for sign in here if sign.source == "declared" and target in (sign.name, sign.port)]
        if number is None:
            found = self._wrong_name(port, target)
        elif declared and all(sign.protocol != port.protocol for sign in declared):
            found = self._wrong_protocol(port, declared)
        elif any(sign.loopback for sign in here):
            found = self._on_loopback(port, [sign for sign in here if sign.loopback and sign.source != "probe"])
        else:
            found = self._wrong_number(port, number, here) if self._better else None
        own_words = self._service.name.removeprefix(base_name(self._backend.workload.name))
        return replace(found, is_evident=False) if found and AUXILIARY.search(f"{port.name} {own_words}") else found

    def _target(self, service: Service, port: ServicePort) -> IntOrString | None:
        """`kubectl get` hides it. The endpoints may show it instead."""
        if port.target_port or service.knows("spec.ports.targetPort"):
            return target_of(port)
        return endpoint_port(self._cluster, service, port) or None

    def _number(self, service: Service, port: ServicePort) -> int | None:
        target = self._target(service, port)
        if not isinstance(target, str):
            return target
        named = (sign.port for sign in self._signs if sign.source == "declared" and sign.name == target)
        return next(named, endpoint_port(self._cluster, service, port) or None)

    def _wrong_name(self, port: ServicePort, target: IntOrString | None) -> PortFault | None:
        """Where names are hidden, only Ready pods that get no endpoint show that a name is wrong."""
        is_proved = target is not None and self._backend.knows("spec.containers.ports.name")
        if not is_proved and not (self._backend.ready and endpoint_port(self._cluster, self._service, port) == 0):
            return None
        named = {sign.name: sign for sign in self._signs if sign.source == "declared" and sign.port not in self._used}
        similar = near_miss(str(target), filter(None, named), cutoff=0.6)
        signs = [named[similar]] if similar else self._better
        return PortFault(PortMismatch.NAME, port, target, signs, bool(signs) or not self._used, is_proved)

    def _wrong_protocol(self, port: ServicePort, declared: list[PortSign]) -> PortFault | None:
        """An omitted protocol reads as TCP, so a UDP server is often declared as one."""
        target, number = self._target(self._service, port), declared[0].port
        if isinstance(target, str):
            return PortFault(PortMismatch.PROTOCOL, port, target, declared, is_evident=True, is_proved=True)
        if not self._has_one_port:
            return None
        is_probed = any(sign.source == "probe" and sign.port == number for sign in self._signs)
        words = f"{port.name} {declared[0].name} {number}"
        is_evident = (is_probed or bool(_ONLY_TCP.search(words))) != (port.protocol == "TCP")
        is_suspect = port.protocol != "TCP" and not _OFTEN_UDP.search(f"{self._service.name} {words}")
        return PortFault(PortMismatch.PROTOCOL, port, target, declared, is_evident, is_suspect=is_suspect)

    def _on_loopback(self, port: ServicePort, bound: list[PortSign]) -> PortFault | None:
        is_proxied = any(each.name in MESH_PROXIES for each in self._backend.spec.all_containers)
        return PortFault(PortMismatch.LOOPBACK, port, bound[0].port, bound) if bound and not is_proxied else None

    def _wrong_number(self, port: ServicePort, number: int, here: list[PortSign]) -> PortFault | None:
        sources = {sign.source for sign in self._better}
        is_configured = {"setting", "probe"} <= sources
        if not here:
            is_evident = ("declared" in sources or is_configured) and not self._may_have_another_port()
            is_proved = "log" in sources and len(sources) > 1 and self._has_one_port
            return PortFault(PortMismatch.NUMBER, port, number, self._better, is_evident, is_proved)
        if not self._has_one_port:
            return None
        if port.port != number and any(sign.source == "declared" and _METRICS.search(sign.name) for sign in here):
            is_meant = AUXILIARY.search(port.name) or _METRICS.search(self._service.name)
            return None if is_meant else PortFault(PortMismatch.METRICS_PORT, port, number, self._better)
        return PortFault(PortMismatch.NUMBER, port, number, self._better) if "log" in sources or is_configured else None

    def _may_have_another_port(self) -> bool:
        """The signs are only a sidecar's, are too many to choose from, or point to another Service's port."""
        astray = self._used.difference(sign.port for sign in self._signs)
        if astray != self._used and len(self._spare) > len(astray):
            return True
        main = self._backend.spec.containers[:1]
        if not any(sign.container == each.name for sign in self._signs for each in main):
            return True
        others = (each for each in services_of(self._cluster, self._backend) if not each.is_headless)
        is_second = base_name(self._service.name) != base_name(self._backend.workload.name)
        return is_second and any(
            self._number(each, port) == self._better[0].port for each in others for port in each.spec.ports
        )
