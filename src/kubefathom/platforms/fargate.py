"""What is known of EKS Fargate: how to recognise it, what it refuses, and which pods a profile selects."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Container, DaemonSet, Node, Pod, PodSpec, Ref, Volume
from kubefathom.cluster.quantity import format_amount
from kubefathom.cluster.requests import pod_requests

COMPUTE_TYPE = "eks.amazonaws.com/compute-type"
"""A node's label and taint. As a pod's annotation, the value `ec2` keeps the pod off Fargate."""
PROFILE_LABEL = "eks.amazonaws.com/fargate-profile"
SCHEDULER = "fargate-scheduler"
SYSTEM_DAEMON_SETS = ("aws-node", "kube-proxy")
"""EKS installs them in every cluster, and they want one pod for each EC2 node."""

_NODE_NAME_PREFIX = "fargate-"
_LARGEST = {"cpu": 16_000, "memory": 120 * 2**30, "ephemeral-storage": 175 * 2**30}
_ACCELERATORS = ("nvidia.com/", "aws.amazon.com/neuron", "amd.com/gpu")
_GRANTED_CAPABILITIES = ("NET_BIND_SERVICE",)


def is_fargate_node(node: Node) -> bool:
    """By its label or taint, or by its name where a pasted table shows nothing else."""
    if COMPUTE_TYPE in node.labels:
        return node.labels[COMPUTE_TYPE] == "fargate"
    return is_fargate_node_name(node.name) or any(
        (taint.key, taint.value) == (COMPUTE_TYPE, "fargate") for taint in node.spec.taints
    )


def is_fargate_node_name(name: str) -> bool:
    rest = name.removeprefix(_NODE_NAME_PREFIX)
    return rest != name and (rest.startswith("ip-") or rest[:1].isdigit())


def is_fargate_pod(pod: Pod) -> bool:
    """Whether a profile claimed it when it was created. It need not have been scheduled."""
    if pod.spec.scheduler_name == SCHEDULER or is_fargate_node_name(pod.spec.node_name):
        return True
    # A template may carry the label to choose among profiles; only the webhook sets the scheduler.
    return PROFILE_LABEL in pod.labels and (not pod.knows("spec.schedulerName") or pod.origin.form == "text")


def fargate_nodes(cluster: Cluster) -> list[Node]:
    return cluster.derived(_fargate_nodes)


def is_fargate_only(cluster: Cluster) -> bool:
    """Whether nodes were read and every one of them is Fargate."""
    return 0 < len(fargate_nodes(cluster)) == len(cluster.all(Node))


def is_system_daemon_set(daemon_set: DaemonSet) -> bool:
    return daemon_set.name in SYSTEM_DAEMON_SETS


def fargate_pods(cluster: Cluster, namespace: str) -> list[Pod]:
    return [pod for pod in cluster.all(Pod, namespace) if is_fargate_pod(pod)]


def would_run_on_fargate(cluster: Cluster, pod: Pod) -> bool:
    """Whether a profile has claimed the pod or, for one that is yet to be created, probably would.

    Without the profiles, the best witness is a namespace that has pods on Fargate and none elsewhere.
    """
    if is_fargate_pod(pod):
        return True
    if was_created(pod) or pod.is_daemon or is_opted_out(pod):
        return False
    if selectors := profile_selectors(cluster):
        return any(selector.selects(pod) for selector in selectors)
    placed = [other for other in cluster.all(Pod, pod.namespace) if other.spec.node_name and not other.is_daemon]
    return bool(placed) and all(map(is_fargate_pod, placed))


def was_created(pod: Pod) -> bool:
    """False for a pod that is only imagined from a manifest, which the Fargate webhook has not seen."""
    return bool(pod.metadata.creation_timestamp or pod.status.conditions) or pod.origin.form == "text"


def is_opted_out(pod: Pod) -> bool:
    return pod.annotations.get(COMPUTE_TYPE) == "ec2"


def _fargate_nodes(cluster: Cluster) -> list[Node]:
    return [node for node in cluster.all(Node) if is_fargate_node(node)]


@dataclass(frozen=True)
class Unsupported:
    """One thing in a pod spec that Fargate refuses."""

    field: str
    """Such as `hostNetwork`, `hostPort`, `privileged`, `capabilities`, `hostPath` or a resource's name."""
    detail: str
    """For a sentence: `hostPort 80 in container web`."""
    owner: str = ""
    """The container or volume that has it."""


def unsupported_features(spec: PodSpec) -> list[Unsupported]:
    """What the spec alone shows. Whether a claim is backed by EBS takes the claim and its class."""
    shared = {"hostNetwork": spec.host_network, "hostPID": spec.host_pid, "hostIPC": spec.host_ipc}
    return [
        *(Unsupported(field, f"{field}: true") for field, is_set in shared.items() if is_set),
        *(found for container in spec.all_containers for found in _in_container(container)),
        *filter(None, map(_in_volume, spec.volumes)),
        *_in_requests(spec),
    ]


def _in_container(container: Container) -> Iterator[Unsupported]:
    def found(field: str, what: str) -> Unsupported:
        return Unsupported(field, f"{what} in container {container.name}", container.name)

    for port in container.ports:
        if port.host_port or port.host_ip:
            yield found("hostPort", f"hostPort {port.host_port}" if port.host_port else f"hostIP {port.host_ip}")
    security = container.security_context
    if security.privileged:
        yield found("privileged", "privileged: true")
    if security.allow_privilege_escalation:
        yield found("allowPrivilegeEscalation", "allowPrivilegeEscalation: true")
    added = security.capabilities.add if security.capabilities else ()
    if refused := [name for name in added if not is_granted_capability(name)]:
        yield found("capabilities", f"added capabilities {', '.join(refused)}")


def is_granted_capability(name: str) -> bool:
    return name.removeprefix("CAP_") in _GRANTED_CAPABILITIES


def _in_volume(volume: Volume) -> Unsupported | None:
    if volume.host_path:
        return Unsupported("hostPath", f"hostPath volume {volume.name} ({volume.host_path.path})", volume.name)
    if volume.aws_elastic_block_store:
        return Unsupported("awsElasticBlockStore", f"EBS volume {volume.name}", volume.name)
    if volume.csi:
        return Unsupported("csi", f"inline CSI volume {volume.name} ({volume.csi.driver})", volume.name)
    return None


def _in_requests(spec: PodSpec) -> Iterator[Unsupported]:
    for resource, wanted in pod_requests(spec).items():
        request = f"a request for {format_amount(resource, wanted)} {resource}"
        if wanted and resource.startswith(_ACCELERATORS):
            yield Unsupported(resource, request)
        elif wanted > _LARGEST.get(resource, wanted):
            yield Unsupported(resource, f"{request} (at most {format_amount(resource, _LARGEST[resource])})")


@dataclass(frozen=True)
class ProfileSelector:
    profile: str
    source: Ref
    namespace: str
    labels: Mapping[str, str]

    def selects(self, pod: Pod) -> bool:
        return self.selects_namespace(pod.namespace) and not self.missing_labels(pod.labels)

    def selects_namespace(self, namespace: str) -> bool:
        return _matches(namespace, self.namespace)

    def missing_labels(self, labels: Mapping[str, str]) -> dict[str, str]:
        return {
            key: value
            for key, value in self.labels.items()
            if not any(_matches(has, key) and _matches(labels[has], value) for has in labels)
        }


def profile_selectors(cluster: Cluster) -> list[ProfileSelector]:
    """The selectors of the profiles in the input: FargateProfile objects, and those of an eksctl ClusterConfig."""
    written = []
    for other in cluster.others("FargateProfile"):
        document = other.document()
        written.append((other.ref, {"name": other.name} | _mapping(document.get("spec", document))))
    for other in cluster.others("ClusterConfig"):
        written += [(other.ref, _mapping(profile)) for profile in _list(other.document().get("fargateProfiles"))]
    return [
        ProfileSelector(
            str(profile.get("name", "")),
            source,
            str(selector.get("namespace", "")),
            {str(key): str(value) for key, value in _mapping(selector.get("labels")).items()},
        )
        for source, profile in written
        for selector in map(_mapping, _list(profile.get("selectors")))
    ]


def _matches(text: str, pattern: str) -> bool:
    """Only `*` and `?` are wildcards."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
