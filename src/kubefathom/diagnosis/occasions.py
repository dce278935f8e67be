"""What a rule can name in `when=`: cheap signs that it may have something to say. Without one it is not even loaded.

An occasion may hold needlessly. It must never be missing where the rule would find a cause or ask for something.
"""

from typing import TYPE_CHECKING

from kubefathom.cluster.model import ConfigMap, DaemonSet, Event, Namespace, Node, Pod, StorageClass, Workload
from kubefathom.cluster.owners import template_of, workloads
from kubefathom.patterns import regex
from kubefathom.platforms.autoscaler.installation import autoscaler_of
from kubefathom.platforms.fargate import is_fargate_pod
from kubefathom.platforms.log_router import NAMESPACE as ROUTER_NAMESPACE
from kubefathom.platforms.messages.applying import FAILED_APPLY
from kubefathom.platforms.node_states import is_leaving

if TYPE_CHECKING:
    from kubefathom.diagnosis.inquiry import Inquiry

_SHIPPER = regex(r"fluent|td-agent|filebeat|promtail|vector")


def a_target(inquiry: "Inquiry") -> bool:
    return inquiry.focus.is_narrow


def a_node_as_target(inquiry: "Inquiry") -> bool:
    return inquiry.focus.is_narrow and bool(inquiry.focus.all(Node))


def several_nodes(inquiry: "Inquiry") -> bool:
    return len(inquiry.cluster.all(Node)) > 1


def a_closed_node(inquiry: "Inquiry") -> bool:
    return any(node.spec.unschedulable or is_leaving(node) for node in inquiry.cluster.all(Node))


def an_autoscaler(inquiry: "Inquiry") -> bool:
    return autoscaler_of(inquiry.cluster) is not None


def a_ready_autoscaler(inquiry: "Inquiry") -> bool:
    autoscaler = autoscaler_of(inquiry.cluster)
    return autoscaler is not None and any(pod.ready for pod in autoscaler.pods)


def the_autoscaler_as_target(inquiry: "Inquiry") -> bool:
    autoscaler = autoscaler_of(inquiry.cluster)
    return autoscaler is not None and inquiry.focus.is_narrow and inquiry.focus.covers(autoscaler.workload.ref)


def a_fargate_pod(inquiry: "Inquiry") -> bool:
    return any(map(is_fargate_pod, inquiry.cluster.all(Pod, inquiry.focus.namespace)))


def a_place_for_the_log_router(inquiry: "Inquiry") -> bool:
    """Its namespace, or a ConfigMap that may be meant for it."""
    configs = inquiry.focus.all(ConfigMap)
    return inquiry.cluster.get(Namespace, None, ROUTER_NAMESPACE) is not None or any(
        config.namespace == ROUTER_NAMESPACE or "log" in config.name for config in configs
    )


def a_daemon(inquiry: "Inquiry") -> bool:
    """A DaemonSet, also one that only its pods reveal."""
    return any(isinstance(found, DaemonSet) for found in workloads(inquiry.cluster))


def a_manifest(inquiry: "Inquiry") -> bool:
    return any(found.is_manifest for found in inquiry.cluster)


def a_log_shipper(inquiry: "Inquiry") -> bool:
    for workload in inquiry.focus.workloads:
        spec = template_of(workload).spec
        names = (f"{container.name} {container.image}" for container in (*spec.containers, *spec.init_containers))
        if _SHIPPER.search(" ".join((workload.name, *names))):
            return True
    return False


def a_ready_pods_log(inquiry: "Inquiry") -> bool:
    cluster = inquiry.cluster
    return any((pod := cluster.get(Pod, key.namespace, key.pod)) and pod.ready for key in cluster.logs)


def a_template_with_a_claim(inquiry: "Inquiry") -> bool:
    templates = (found.template for found in inquiry.focus.workloads if isinstance(found, Workload))
    return any(volume.persistent_volume_claim for template in templates for volume in template.spec.volumes)


def an_unready_pod_with_a_claim(inquiry: "Inquiry") -> bool:
    """Or one whose volumes are not shown."""
    unready = (pod for pod in inquiry.cluster.all(Pod) if not pod.ready)
    return any(pod.claim_names or not pod.knows("spec.volumes") for pod in unready)


def several_default_classes(inquiry: "Inquiry") -> bool:
    return sum(found.is_default for found in inquiry.cluster.all(StorageClass)) > 1


def a_refused_creation(inquiry: "Inquiry") -> bool:
    return any(map(tells_of_a_refusal, inquiry.cluster.all(Event)))


def an_error_from_kubectl(inquiry: "Inquiry") -> bool:
    """Pasted errors become events."""
    return any(event.reporter == "kubectl" or event.reason == "EvictionRefused" for event in inquiry.cluster.all(Event))


def tells_of_a_refusal(event: Event) -> bool:
    return event.reason in ("FailedCreate", FAILED_APPLY) or "exceeded quota" in event.message
