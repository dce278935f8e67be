"""Pods and their templates."""

from typing import ClassVar

from msgspec import field

from kubefathom.cluster.model.base import (
    IntOrString,
    Labels,
    Metadata,
    NameRef,
    Object,
    Part,
    Quantities,
    Status,
    Timestamp,
)
from kubefathom.cluster.model.container import Container, ContainerStatus, Resources, SecurityContext
from kubefathom.cluster.model.scheduling import Affinity, SpreadConstraint, Toleration
from kubefathom.cluster.model.volumes import Volume

DEFAULT_SCHEDULER = "default-scheduler"
_FINISHED = ("Succeeded", "Failed")


class ReadinessGate(Part, frozen=True):
    condition_type: str = ""


class PodResourceClaim(Part, frozen=True):
    """An entry of `spec.resourceClaims`, or of `status.resourceClaimStatuses`."""

    name: str = ""
    claim_name: str = field(default="", name="resourceClaimName")
    resource_claim_template_name: str = ""


class DnsOption(Part, frozen=True):
    name: str = ""
    value: IntOrString = ""


class DnsConfig(Part, frozen=True):
    nameservers: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()
    options: tuple[DnsOption, ...] = ()


class HostAlias(Part, frozen=True):
    ip: str = ""
    hostnames: tuple[str, ...] = ()


class SchedulingGroup(Part, frozen=True):
    """A pod's `schedulingGroup`, or the `workloadRef` that 1.35 has in its place."""

    pod_group_name: str = ""
    name: str = ""


class PodSpec(Part, frozen=True):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    volumes: tuple[Volume, ...] = ()
    node_name: str = ""
    node_selector: Labels = {}
    affinity: Affinity = Affinity()
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[SpreadConstraint, ...] = ()
    scheduler_name: str = DEFAULT_SCHEDULER
    scheduling_gates: tuple[NameRef, ...] = ()
    scheduling_group: SchedulingGroup | None = None
    workload_ref: SchedulingGroup | None = None
    readiness_gates: tuple[ReadinessGate, ...] = ()
    resource_claims: tuple[PodResourceClaim, ...] = ()
    resources: Resources | None = None
    overhead: Quantities | None = None
    priority: int | None = None
    priority_class_name: str = ""
    preemption_policy: str = ""
    runtime_class_name: str = ""
    restart_policy: str = "Always"
    service_account_name: str = ""
    service_account: str = ""
    automount_service_account_token: bool | None = None
    image_pull_secrets: tuple[NameRef, ...] = ()
    security_context: SecurityContext = SecurityContext()
    host_network: bool = False
    host_users: bool | None = None
    host_pid: bool = field(default=False, name="hostPID")
    host_ipc: bool = field(default=False, name="hostIPC")
    dns_policy: str = "ClusterFirst"
    dns_config: DnsConfig = DnsConfig()
    host_aliases: tuple[HostAlias, ...] = ()
    hostname: str = ""
    subdomain: str = ""
    termination_grace_period_seconds: int = 30
    active_deadline_seconds: int | None = None

    @property
    def all_containers(self) -> tuple[Container, ...]:
        return self.init_containers + self.containers

    @property
    def sidecars(self) -> tuple[Container, ...]:
        """The init containers that go on running beside the others."""
        return self.init_containers and tuple(each for each in self.init_containers if each.is_sidecar)

    @property
    def group(self) -> str:
        """The object whose pods the scheduler places together with this one, such as `PodGroup train`; or empty."""
        if self.scheduling_group:
            return f"PodGroup {self.scheduling_group.pod_group_name}"
        return f"Workload {self.workload_ref.name}" if self.workload_ref else ""

    @property
    def account(self) -> str:
        return self.service_account_name or self.service_account or "default"

    def container(self, name: str) -> Container | None:
        return next((container for container in self.all_containers if container.name == name), None)

    def volume(self, name: str) -> Volume | None:
        return next((volume for volume in self.volumes if volume.name == name), None)


class PodTemplate(Part, frozen=True):
    metadata: Metadata = Metadata()
    spec: PodSpec = PodSpec()


class PodStatus(Status, frozen=True):
    phase: str = ""
    reason: str = ""
    message: str = ""
    start_time: Timestamp = None
    pod_ip: str = field(default="", name="podIP")
    qos_class: str = ""
    resize: str = ""
    nominated_node_name: str = ""
    container_statuses: tuple[ContainerStatus, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()
    resource_claim_statuses: tuple[PodResourceClaim, ...] = ()
    extended_resource_claim_status: PodResourceClaim | None = None

    @property
    def all_statuses(self) -> tuple[ContainerStatus, ...]:
        return self.init_container_statuses + self.container_statuses

    def container(self, name: str) -> ContainerStatus | None:
        return next((status for status in self.all_statuses if status.name == name), None)


class Pod(Object, frozen=True):
    SHORT_NAMES: ClassVar[tuple[str, ...]] = ("po",)

    spec: PodSpec = PodSpec()
    status: PodStatus = PodStatus()

    @property
    def finished(self) -> bool:
        """Succeeded or Failed: it holds nothing on its node any more."""
        return self.status.phase in _FINISHED

    @property
    def active(self) -> bool:
        """It counts as a replica: neither finished nor being deleted."""
        return self.status.phase not in _FINISHED and self.metadata.deletion_timestamp is None

    @property
    def ready(self) -> bool:
        for condition in self.status.conditions:
            if condition.type == "Ready":
                return condition.status == "True"
        return False

    @property
    def is_static(self) -> bool:
        owner = self.controller
        return "kubernetes.io/config.mirror" in self.annotations or (owner is not None and owner.kind == "Node")

    @property
    def is_daemon(self) -> bool:
        owner = self.controller
        return owner is not None and owner.kind == "DaemonSet"

    @property
    def resource_claim_names(self) -> list[str]:
        """The ResourceClaims that it names, and those that were made for it."""
        status = self.status
        entries = (*self.spec.resource_claims, *status.resource_claim_statuses, status.extended_resource_claim_status)
        return [entry.claim_name for entry in entries if entry and entry.claim_name]

    @property
    def claim_names(self) -> dict[str, str]:
        """The claim behind each volume that has one, by volume name."""
        return {
            volume.name: claim.claim_name if (claim := volume.persistent_volume_claim) else f"{self.name}-{volume.name}"
            for volume in self.spec.volumes
            if volume.persistent_volume_claim or volume.ephemeral is not None
        }
