"""Pods on different nodes that have the same address."""

from collections.abc import Iterator

from kubefathom.cluster.model import Pod
from kubefathom.diagnosis.cause import Basis, Cause
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.fixes import manual_fix
from kubefathom.diagnosis.registry import survey
from kubefathom.results.commands import shell
from kubefathom.results.findings import Evidence


@survey(Basis.INFERENCE, reads=[Pod], code="pod-address-used-twice")
def pod_address_used_twice(context: RuleContext) -> Iterator[Cause]:
    """Ready pods on two nodes have the same IP address.

    Each node hands out addresses from its own share of the pod range. If two use the same share, traffic between them
    goes to the wrong pod. The container runtime's default bridge configuration does that where it sorts before the
    network plugin's file in /etc/cni/net.d.
    """
    holders: dict[str, Pod] = {}
    for pod in context.focus.all(Pod):
        first = holders.setdefault(pod.status.pod_ip, pod)
        if first is pod or not _has_own_address(pod):
            continue
        address, node = pod.status.pod_ip, pod.spec.node_name
        if not _has_own_address(first):
            holders[address] = pod
        elif first.spec.node_name != node:
            remedy = "Leave only the network plugin's file in /etc/cni/net.d, restart the runtime and replace the pods."
            yield Cause(
                subject=pod.ref,
                summary=f"Ready pods on nodes {first.spec.node_name} and {node} both have the address {address}, so "
                "the nodes hand out the same range. Usually a default CNI configuration of the container runtime is "
                "used in place of the network plugin's.",
                symptom="its IP address is used twice",
                evidence=[Evidence(each.ref, f"has {address} on {each.spec.node_name}") for each in (first, pod)],
                fixes=[
                    manual_fix(remedy, "On each node. The first file by name is used.", shell("ls", "/etc/cni/net.d"))
                ],
            )
            return


def _has_own_address(pod: Pod) -> bool:
    is_serving = pod.ready and bool(pod.spec.node_name) and not pod.terminating
    return is_serving and pod.status.pod_ip[-1:].isdigit() and not pod.spec.host_network
