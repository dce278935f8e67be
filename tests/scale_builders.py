"""Builders for the tests of `scale`."""

from kubefathom.planning.scale.planner import plan
from tests.aws_builders import asg, ec2_node
from tests.builders import claim, cluster_of, deployment, resource, with_pods

ZONE = "topology.kubernetes.io/zone"
HOST = "kubernetes.io/hostname"


def group(name, size, *, least=0, most=10, desired=None, zones=("us-west-2a",), cpu="4", full=True, **fields):
    """An Auto Scaling group and its nodes NAME-0, NAME-1..., whose CPU is all taken unless `full` is false."""
    names = [f"{name}-{index}" for index in range(size)]
    nodes = [ec2_node(one, name, zone=zones[index % len(zones)], cpu=cpu, **fields) for index, one in enumerate(names)]
    described = asg(f"asg-{name}", least, most, *names, AvailabilityZones=list(zones))
    described["spec"]["DesiredCapacity"] = size if desired is None else desired
    return [described, nodes, with_pods(deployment(f"load-{name}", cpu=cpu), *(names if full else ()))]


def pending(name, count, **fields):
    return with_pods(deployment(name, replicas=count, **fields), *[None] * count)


def app(name, *on, **fields):
    return with_pods(deployment(name, replicas=len(on), **fields), *on)


def apart(name):
    term = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": name}}}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


def spread(name, key=ZONE):
    selector = {"matchLabels": {"app": name}}
    return [{"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}]


def disk(name, zone):
    """A bound claim, and its volume in this zone."""
    terms = [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}]
    spec = {
        "csi": {"driver": "ebs.csi.aws.com", "volumeHandle": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
    }
    return [claim(name, volumeName=name), resource("PersistentVolume", name, spec=spec)]


def mounting(name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


def planned(*documents, **options):
    return plan(cluster_of(*documents), **options)


def growth_of(made):
    return {one.group: (one.current, one.wanted) for one in made.scale_up}


def going(made):
    return [one.node for one in made.scale_down]


def kept(made):
    return {one.node: one.reason for one in made.blocked}
