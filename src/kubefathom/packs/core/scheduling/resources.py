"""Nodes that are too small, too full, or at their limit of pods."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from kubefathom.cluster.cluster import Cluster, grouped, per_cluster
from kubefathom.cluster.model import Container, Node, Pod, Workload
from kubefathom.cluster.owners import workload_of
from kubefathom.cluster.quantity import amount, format_amount
from kubefathom.cluster.usage import PodMetrics, format_use, node_use, pod_use, usage_listings
from kubefathom.diagnosis.cause import Basis, Cause
from kubefathom.diagnosis.fixes import manual, nested
from kubefathom.diagnosis.registry import describes
from kubefathom.packs.core.scheduling.node_blockers import daemon_requests
from kubefathom.packs.core.scheduling.obstacles import Cost, FixPart, Obstacle, PendingPod, advice
from kubefathom.packs.core.scheduling.questions import max_pods_advice
from kubefathom.packs.core.scheduling.requests import (
    dominant_init_container,
    format_request,
    lowered_to,
    origin_of_request,
    request_of,
    rounded_down,
    set_requests,
    steady_request,
    unit_typo,
)
from kubefathom.placement.blockers import ResourceBlocker
from kubefathom.placement.releases import release_of
from kubefathom.placement.resizes import held_requests
from kubefathom.results.commands import kubectl_on
from kubefathom.results.findings import Evidence, Risk
from kubefathom.wording import capitalize, format_count, format_list

_MOST_SHOWN = 3
_MOST_SUMMED = 50


class Insufficient(Obstacle, frozen=True):
    resource: str
    too_small: bool
    """The node would not hold the pod even if it were empty."""
    ends_with_old_pod = wants_capacity = True

    def brief(self) -> str:
        return f"too little allocatable {self.resource}" if self.too_small else f"too little free {self.resource}"

    def explain(self, pending: PendingPod, nodes: Sequence[Node]) -> Cause:
        init = dominant_init_container(pending.pod.spec, self.resource)
        if init and steady_request(pending.pod.spec, self.resource) <= max(self.free(pending, nodes)):
            return init_request_too_large(pending, self, nodes, init)
        return (request_exceeds_every_node if self.too_small else nodes_full)(pending, self, nodes)

    def changes(self, pending: PendingPod, nodes: Sequence[Node]) -> Iterator[FixPart]:
        resource, size = self.resource, format_request(self.resource, pending.requests[self.resource])
        if self.too_small and (typo := unit_typo(pending.pod.spec, resource)):
            name, meant = typo[0].name, typo[1]
            summary = f"correct the {resource} request of container {name} to {format_amount(resource, meant)}"
            yield FixPart(summary, Cost.CORRECTION, set_requests(resource, {name: meant}, limits_too=True))
            if resource == "cpu":
                return
        yield from self._lower_request(pending, nodes)
        if self.too_small:
            yield from [] if pending.pod.is_daemon else [advice(f"add a larger node, with at least {size} allocatable")]
            return
        yield _raise_priority() if pending.pod.is_daemon else advice(f"add a node with {size} free")
        look = manual("See what each pod there requests.", kubectl_on(nodes[0].ref, "describe"))
        summary = f"free {size} on one node, by moving pods off it or lowering requests that exceed their use"
        yield advice(summary, look, cost=Cost.RELAXATION + 1)

    def _lower_request(self, pending: PendingPod, nodes: Sequence[Node]) -> Iterator[FixPart]:
        resource, spec, wanted = self.resource, pending.pod.spec, pending.requests[self.resource]
        # No more nodes matter than there are pods to place.
        room = sorted(self.free(pending, nodes), reverse=True)[: max(1, len(pending.stuck))]
        steady = steady_request(spec, resource)
        by_init = 0 < steady <= max(room) and steady < wanted
        target = steady if by_init else _share(resource, room, 1 if pending.pod.is_daemon else len(pending.stuck))
        if (by_init or self.too_small or target * 5 >= wanted) and (new := lowered_to(spec, resource, target)):
            sizes = format_list(f"container {name} to {format_amount(resource, value)}" for name, value in new.items())
            is_slight = by_init or target >= wanted * (0.5 if self.too_small else 0.75)
            summary = f"lower the {resource} request of {sizes}, if it needs no more"
            yield FixPart(summary, Cost.TUNING + 5 if is_slight else Cost.RELAXATION, set_requests(resource, new))

    def shortfalls(self, pending: PendingPod, nodes: Sequence[Node]) -> dict[Node, ResourceBlocker]:
        """Of the few roomiest nodes, the roomiest first."""
        allocatable, free = pending.blockers.room(nodes, self.resource)
        ranked = (-(allocatable if self.too_small else free)).argsort(kind="stable")[:_MOST_SHOWN]
        return {
            nodes[rank]: blocker
            for rank in ranked.tolist()
            for blocker in pending.blockers_on([nodes[rank]], ResourceBlocker)
            if blocker.resource == self.resource
        }

    def free(self, pending: PendingPod, nodes: Sequence[Node]) -> list[int]:
        return list(pending.blockers.room(nodes, self.resource)[1].tolist())


@describes("init-request-too-large", Basis.OBJECTS)
def init_request_too_large(pending: PendingPod, lack: Insufficient, nodes: Sequence[Node], init: Container) -> Cause:
    """An init container's request makes a pod too large for the nodes.

    The scheduler reserves the larger of two amounts for a pod's whole life: its containers' requests added up, and
    the highest request of any one init container. A migration that asks for 8Gi makes a small pod an 8Gi pod.

    Lower the init container's request, or move its work to a Job.
    """
    resource = lack.resource
    amounts = request_of(init, resource), steady_request(pending.pod.spec, resource), max(lack.free(pending, nodes))
    asked, needed, free = (format_request(resource, value) for value in amounts)
    return pending.cause(
        f"Init container {init.name} of {pending.subject.ref} requests {asked}, so the scheduler needs that much "
        f"for the pod, although its other containers request {needed}. "
        f"{capitalize(pending.format_nodes(nodes, 'has'))} at most {free} free.",
        origin_of_request(pending, resource),
        evidence=[Evidence(pending.pod.ref, f"{init.name} requests {asked}"), *_room(pending, lack, nodes)],
        ruled_out=[f"Lowering the main containers' requests: there is room for {needed}."],
    )


@describes("request-exceeds-every-node", Basis.OBJECTS)
def request_exceeds_every_node(pending: PendingPod, lack: Insufficient, nodes: Sequence[Node]) -> Cause:
    """A pod requests more than a whole node can give.

    A node offers its allocatable amount, which is its capacity less what the system reserves, and DaemonSet pods
    take a share of that on every node. So a request for 16Gi fits no 16Gi machine. A limit without a request is
    also the request, and `cpu: 500` means 500 cores.

    Lower the request or add a larger node. More nodes of the same size do not help.
    """
    resource = lack.resource
    node, largest = next(iter(lack.shortfalls(pending, nodes).items()))
    wanted, capacity = pending.requests[resource], amount(resource, node.status.capacity.get(resource))
    offer = f"{'at most ' if len(nodes) > 1 else ''}{format_request(resource, largest.allocatable)} allocatable"
    if wanted <= largest.allocatable:
        by_daemons = daemon_requests(pending.cluster, node).get(resource, 0)
        offer += f", of which DaemonSet pods take {format_request(resource, by_daemons)}"
    elif capacity > largest.allocatable and capacity >= wanted * 0.9:
        offer += f" (capacity {format_amount(resource, capacity)} minus system reserves)"
    return pending.cause(
        f"A pod of {pending.subject.ref} requests {format_request(resource, wanted)}, more than any single node "
        f"that it may use can give even when empty: {pending.format_nodes(nodes, 'has')} {offer}.",
        origin_of_request(pending, resource),
        evidence=_room(pending, lack, nodes),
        ruled_out=["More nodes of the same size: a pod must fit on one."],
    ).about(format_request(resource, wanted))


@describes("nodes-full", Basis.OBJECTS)
def nodes_full(pending: PendingPod, lack: Insufficient, nodes: Sequence[Node]) -> Cause:
    """Other pods' requests leave no node with room for a pod.

    The scheduler subtracts requests from what a node can allocate, whatever the pods really use, so an idle cluster
    can be full. A pod also needs all of its request on one node, however much is free in total.

    Add a node, lower requests that are far above real use, or move small pods to free enough on one node.
    """
    resource, wanted = lack.resource, pending.requests[lack.resource]
    roomiest, total = next(iter(lack.shortfalls(pending, nodes).values())), sum(lack.free(pending, nodes))
    size = partial(format_request, resource)
    left = f"{'at most' if len(nodes) > 1 else 'only'} {size(max(roomiest.free, 0))}"
    pods, largest, requested = _requests_on(pending.cluster, tuple(nodes[:_MOST_SUMMED]), resource)
    dominant = [each for each in largest[:1] if each[1] * 2 >= requested and each[0] is not pending.subject]
    return pending.cause(
        f"A pod of {pending.subject.ref} requests {size(wanted)}, and the requests of running pods leave "
        f"{pending.format_nodes(nodes)} with {left} free, of {size(roomiest.allocatable)} allocatable.",
        origin_of_request(pending, resource),
        _use_of_nodes(pending, nodes[:_MOST_SUMMED], resource, requested),
        f"The {size(total)} free in total is fragmented: no single node has enough." if total >= wanted else "",
        *(f"The largest share: {pending.format_owner(owner)} requests {size(value)}." for owner, value in dominant),
        evidence=[
            *_room(pending, lack, nodes),
            *(
                Evidence(owner.ref, f"requests {size(value)} there{_use_of_pods(pending, pods[owner], resource)}")
                for owner, value in largest
            ),
        ],
        ruled_out=["Low actual usage: the scheduler adds up requests and never looks at what pods use."],
    ).about(f"needs {size(wanted)}")


@per_cluster
def _requests_on(
    cluster: Cluster, nodes: tuple[Node, ...], resource: str
) -> tuple[dict[Workload | Pod, list[Pod]], list[tuple[Workload | Pod, int]], int]:
    """The pods there by owner, the owners that request most, and what all request."""
    pods = grouped((pod for node in nodes for pod in cluster.pods_on(node.name)), partial(workload_of, cluster))
    release = release_of(cluster)
    held = Counter({owner: sum(held_requests(pod, release).get(resource, 0) for pod in pods[owner]) for owner in pods})
    return pods, (+held).most_common(_MOST_SHOWN), held.total()


@per_cluster
def _use_on(cluster: Cluster, nodes: tuple[Node, ...], resource: str) -> int | None:
    uses = [node_use(cluster, node, resource) for node in nodes]
    return None if None in uses else sum(filter(None, uses))


def _use_of_nodes(pending: PendingPod, nodes: Sequence[Node], resource: str, requested: int) -> str:
    used = _use_on(pending.cluster, tuple(nodes), resource)
    if used is None or not requested:
        return ""
    share = f"{format_use(resource, used)} ({used / requested:.0%})"
    return f"Of the {format_request(resource, requested)} requested there, {share} is in use."


def _use_of_pods(pending: PendingPod, pods: Sequence[Pod], resource: str) -> str:
    if resource in ("cpu", "memory"):
        pending.context.extras.update(dict.fromkeys(usage_listings(pending.cluster, pods[0].namespace, PodMetrics)))
    used = _use_by(pending.cluster, tuple(pods), resource)
    return "" if used is None else f", and uses {format_use(resource, used)}"


@per_cluster
def _use_by(cluster: Cluster, pods: tuple[Pod, ...], resource: str) -> int | None:
    uses = [pod_use(cluster, pod, resource) for pod in pods]
    return None if None in uses else sum(filter(None, uses))


def _room(pending: PendingPod, lack: Insufficient, nodes: Sequence[Node]) -> list[Evidence]:
    return [Evidence(node.ref, blocker.detail) for node, blocker in lack.shortfalls(pending, nodes).items()]


def _share(resource: str, room: Sequence[int], pods: int) -> int:
    """The largest request of which this many fit into the room on these nodes."""
    low, high = 0, max(room)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if sum(free // middle for free in room) >= max(pods, 1) else (low, middle - 1)
    return rounded_down(resource, low)


def _raise_priority() -> FixPart:
    return FixPart(
        "give the DaemonSet the priority class system-node-critical, so that the scheduler evicts other pods for it",
        Cost.CAPACITY,
        lambda template: nested(template, "spec").update(priorityClassName="system-node-critical"),
        risk=Risk.DISRUPTIVE,
        is_advice=True,
    )


class TooManyPods(Obstacle, frozen=True):
    ends_with_old_pod = wants_capacity = True

    def brief(self) -> str:
        return "at max-pods"

    @describes("node-pod-limit-reached", Basis.OBJECTS)
    def explain(self, pending: PendingPod, nodes: Sequence[Node]) -> Cause:
        """The nodes have reached their max-pods limit, even if CPU and memory are free.

        The kubelet's max-pods caps the count, DaemonSet pods included. With the AWS VPC CNI every pod takes an address
        of one of the instance's network interfaces, so small types get a low cap: 17 on a t3.medium, 4 on a t3.micro.

        Add nodes or use a larger type. On AWS, prefix delegation with a higher max-pods lifts the cap on new nodes.
        """
        limits = sorted({amount("pods", each.status.allocatable.get("pods")) for each in nodes})
        running = {node.ref: [pod.is_daemon for pod in pending.cluster.pods_on(node.name)] for node in nodes[:3]}
        return pending.cause(
            f"{capitalize(pending.format_nodes(nodes, 'is'))} at the limit of {format_list(limits, last='or')} "
            f"{'pod' if limits == [1] else 'pods'} (the kubelet's max-pods), so no pod of {pending.subject.ref} fits.",
            max_pods_advice(pending.cluster, nodes).reason,
            evidence=[
                Evidence(ref, f"runs {format_count(len(daemons), 'pod')}, {sum(daemons)} from DaemonSets")
                for ref, daemons in running.items()
            ],
            ruled_out=["Lowering CPU or memory requests: the limit counts pods."],
        )

    def changes(self, pending: PendingPod, nodes: Sequence[Node]) -> Iterator[FixPart]:
        yield _raise_priority() if pending.pod.is_daemon else advice("add a node, or use a larger instance type")
        for fix in max_pods_advice(pending.cluster, nodes).fixes:
            clause = fix.summary[0].lower() + fix.summary[1:].removesuffix(".")
            yield FixPart(clause, Cost.CAPACITY + 1, steps=fix.steps, risk=fix.risk, is_advice=True)
