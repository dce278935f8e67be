"""Nodes that are not Ready, or whose conditions report trouble."""

from collections.abc import Iterator
from datetime import timedelta

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Condition, Node
from kubefathom.diagnosis.registry import detector
from kubefathom.diagnosis.symptom import Sign, Symptom

JOINING_GRACE = timedelta(minutes=5)
PRESSURES = ("DiskPressure", "MemoryPressure", "PIDPressure", "OutOfDisk")
_BAD_WHEN_TRUE = (*PRESSURES, "NetworkUnavailable", "KernelDeadlock", "ReadonlyFilesystem")


@detector(Node)
def node_symptoms(cluster: Cluster, node: Node) -> Iterator[Symptom]:
    if node.ready is False:
        yield Symptom(sign=Sign.NODE_UNHEALTHY, subject=node, text="NotReady")
    elif troubles := bad_conditions(node):
        yield Symptom(sign=Sign.NODE_UNHEALTHY, subject=node, text=", ".join(each.type for each in troubles))


def bad_conditions(node: Node) -> list[Condition]:
    return [each for each in node.status.conditions if each.status == "True" and each.type in _BAD_WHEN_TRUE]


def has_just_joined(cluster: Cluster, node: Node) -> bool:
    age = cluster.age(node.metadata.creation_timestamp)
    return age is not None and age < JOINING_GRACE


def is_newcomer(cluster: Cluster, node: Node) -> bool:
    """Whether it has just joined older nodes, so that pods may reach it before its agents have started."""
    return has_just_joined(cluster, node) and not cluster.derived(_all_are_new)


def _all_are_new(cluster: Cluster) -> bool:
    return all(has_just_joined(cluster, node) for node in cluster.all(Node))
