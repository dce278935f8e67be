"""What the scheduler's message gives away when the objects cannot confirm it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kubefathom.cluster.model import CONTROL_PLANE_KEYS, Pod, Taint
from kubefathom.cluster.quantity import format_amount
from kubefathom.cluster.selectors import format_selector
from kubefathom.diagnosis.rules.scheduling.obstacles import Case, Change, Cost, Distance
from kubefathom.diagnosis.rules.scheduling.requests import dominant_init_container, origin_of_request
from kubefathom.diagnosis.rules.scheduling.taints import Untolerated, attempt_at, is_transient, meaning_of, missed_by
from kubefathom.placement.blockers import Plugin
from kubefathom.platforms.accelerators import is_accelerator
from kubefathom.platforms.fargate import COMPUTE_TYPE
from kubefathom.platforms.messages import Message
from kubefathom.platforms.messages import scheduler as says
from kubefathom.platforms.messages.scheduler import Refusal
from kubefathom.wording import counted


@dataclass(frozen=True)
class Hearsay:
    """One reason of the message, read together with the pod's spec."""

    distance: int
    text: str
    changes: Sequence[Change]
    wants_capacity: bool = False
    an_old_pod_may_be_why: bool = False
    plugin: Plugin = Plugin.OTHER_SCHEDULER
    nodes: int = 0


def read(case: Case, refusals: Sequence[Refusal]) -> list[Hearsay]:
    """The most telling first. The scheduler tries taints and selectors first, so later reasons mark the nodes meant."""
    heard = []
    for refusal in refusals:
        for message, plugin, reader in _READERS:
            if message.search(refusal.reason):
                nodes = counted(refusal.nodes, "node") if refusal.nodes else "the nodes"
                heard.append(replace(reader(case, refusal, nodes), plugin=plugin, nodes=refusal.nodes))
                break
    return sorted(heard, key=lambda each: each.distance)


def _advice(*summaries: str) -> list[Change]:
    return [Change(summary, Cost.CAPACITY, is_advice=True) for summary in summaries]


def _insufficient(case: Case, refusal: Refusal, nodes: str) -> Hearsay:
    match = says.INSUFFICIENT.search(refusal.reason)
    resource = match["resource"] if match else ""
    wanted = f"{format_amount(resource, case.requests[resource])} " if resource in case.requests else ""
    if is_accelerator(resource):
        text = (
            f"{nodes} offer no free {resource}: all are taken, or the device plugin that advertises them is not "
            "running there."
        )
        look = (
            f"see whether the GPU nodes list {resource} as allocatable, and if not get the device plugin running there"
        )
        return Hearsay(Distance.FULL, text, _advice(look, "add a GPU node"), wants_capacity=True)
    init = dominant_init_container(case.pod.spec, resource)
    origin = f"Init container {init.name} sets that request." if init else origin_of_request(case, resource)
    text = f"on {nodes}, allocatable {resource} less other pods' requests is below the {wanted}{resource} it requests."
    changes = _advice(f"lower its {resource} request", f"add a node, or a larger one, with {wanted}{resource} free")
    return Hearsay(Distance.FULL, f"{text} {origin}".strip(), changes, True, True)


def _too_many_pods(case: Case, refusal: Refusal, nodes: str) -> Hearsay:
    text = (
        f"the max-pods limit is reached on {nodes}, whatever CPU and memory is free. On EKS the instance type's ENI "
        "and IP address limits set it."
    )
    changes = _advice("add a node, or use a larger instance type", "raise max-pods, on EKS with prefix delegation")
    return Hearsay(Distance.FULL, text, changes, True, True)


def _taint(case: Case, refusal: Refusal, nodes: str) -> Hearsay:
    match = says.TAINT.search(refusal.reason)
    if not match or not match["key"]:
        advice = _advice(
            "read the taints in kubectl describe nodes, and add a toleration if those nodes are meant for it"
        )
        return Hearsay(Distance.RESERVED, f"it does not tolerate a taint on {nodes}.", advice)
    taint = Taint(match["key"], match["value"], "NoSchedule")
    if is_transient(taint):
        meaning, advice_text = meaning_of(taint)
        return Hearsay(
            Distance.OUT_OF_SERVICE, f"the taint {taint.key} is on {nodes}: {meaning}.", _advice(advice_text)
        )
    attempt = attempt_at(case, taint, [taint])
    decoy = taint.key in (*CONTROL_PLANE_KEYS, COMPUTE_TYPE)
    distance = Distance.SLIP if attempt else Distance.ELSEWHERE + 1 if decoy else Distance.RESERVED
    text = f"the taint {taint.key}={taint.value}".rstrip("=") + f" is on {nodes}, and "
    text += f"its toleration {missed_by(attempt, taint)}." if attempt else "it has no toleration for that."
    changes = list(Untolerated(distance, taint, attempt).changes(case, []))
    return Hearsay(distance, text, changes)


def _selector(case: Case, refusal: Refusal, nodes: str) -> Hearsay:
    selector = case.pod.spec.node_selector
    wish = f"nodeSelector {format_selector(selector)}" if selector else "required node affinity"
    advice = _advice(f"compare its {wish} with kubectl get nodes --show-labels, and correct it or label a node")
    return Hearsay(Distance.ELSEWHERE, f"its {wish} does not match the labels of {nodes}.", advice, wants_capacity=True)


def _plain(distance: int, text: str, *advice: str, self_made: bool = False) -> Callable[[Case, Refusal, str], Hearsay]:
    return lambda _case, _refusal, nodes: Hearsay(distance, text.format(nodes), _advice(*advice), False, self_made)


def _spread(case: Case, refusal: Refusal, nodes: str) -> Hearsay:
    match = says.SPREAD.search(refusal.reason)
    if match and match["unlabelled"]:
        text = f"the topologyKey of its topology spread constraint is a label that is missing from {nodes}."
        return Hearsay(Distance.UNMET_WISH, text, _advice("correct the topologyKey, or label the nodes"))
    text = (
        f"on {nodes} another pod would exceed the maxSkew of its topology spread constraint, which also counts "
        "tainted and full nodes as empty domains."
    )
    advice = _advice(
        "set nodeTaintsPolicy: Honor or whenUnsatisfiable: ScheduleAnyway", "make room in the emptiest zone"
    )
    return Hearsay(Distance.OWN_RULE, text, advice)


def _host_ports(case: Case, refusal: Refusal, nodes: str) -> Hearsay:
    text = f"another pod already holds its hostPort {_ports_of(case.pod)}".rstrip() + f" on {nodes}."
    advice = _advice(
        "remove the hostPort or hostNetwork and use a Service", "run no more replicas than there are nodes"
    )
    return Hearsay(Distance.OWN_RULE, text, advice, True, True)


def _ports_of(pod: Pod) -> str:
    return ", ".join(str(port.host_port) for each in pod.spec.containers for port in each.ports if port.host_port)


_READERS: tuple[tuple[Message, Plugin, Callable[[Case, Refusal, str], Hearsay]], ...] = (
    (says.INSUFFICIENT, Plugin.NODE_RESOURCES_FIT, _insufficient),
    (says.TOO_MANY_PODS, Plugin.NODE_RESOURCES_FIT, _too_many_pods),
    (says.TAINT, Plugin.TAINT_TOLERATION, _taint),
    (says.NODE_SELECTOR, Plugin.NODE_AFFINITY, _selector),
    (says.HOST_PORTS, Plugin.NODE_PORTS, _host_ports),
    (says.SPREAD, Plugin.POD_TOPOLOGY_SPREAD, _spread),
    (
        says.CORDONED,
        Plugin.NODE_UNSCHEDULABLE,
        _plain(Distance.OUT_OF_SERVICE, "a cordon (SchedulingDisabled) closes {}.", "uncordon a node"),
    ),
    (
        says.POD_AFFINITY,
        Plugin.INTER_POD_AFFINITY,
        _plain(
            Distance.UNMET_WISH,
            "its required pod affinity finds no matching pod near {}.",
            "correct the term's labelSelector or namespaces, or make the pod affinity preferred",
        ),
    ),
    (
        says.ANTI_AFFINITY,
        Plugin.INTER_POD_AFFINITY,
        _plain(
            Distance.OWN_RULE,
            "required pod anti-affinity bars it from {}, where a conflicting pod already runs.",
            "make the anti-affinity preferred instead of required",
            "add a node, or run fewer replicas",
            self_made=True,
        ),
    ),
)
