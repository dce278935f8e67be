"""Pending pods while nodes are cordoned or replaced, and while other pods stop."""

import pytest

from kubefathom.cluster.model import ZONE_LABEL
from tests.builders import ago, codes_of, container, crashing, daemon_set, event, node, with_pods
from tests.diagnosis.rules.scheduling.situations import assert_says, only_finding, pod_term, waiting_web

GROUP = "eks.amazonaws.com/nodegroup"
NO_DRIVER = "Detected non-NVML platform: could not load NVML library: libnvidia-ml.so.1: cannot open shared object file"


def test_uncordoning_also_lifts_the_cordons_taint():
    cordoned = node("a", unschedulable=True, taints=["node.kubernetes.io/unschedulable:NoSchedule"])
    fix = only_finding(cordoned, waiting_web()).fixes[0]
    assert (fix.checked, fix.steps[0].command) == ("simulated", "kubectl uncordon a")


@pytest.mark.parametrize(("wanted", "followed"), [("apps-20240101", True), ("batch-1", False)])
def test_a_selector_follows_a_node_group_to_its_successor(wanted, followed):
    nodes = [
        node(name, labels={GROUP: group}) for name, group in (("a", "general"), ("b", "general"), ("c", "apps-v2"))
    ]
    finding = only_finding(nodes, waiting_web(nodeSelector={GROUP: wanted}))
    assert finding.fixes[0].summary.endswith("=apps-v2.") == followed


def test_the_zone_is_given_up_before_the_pool():
    nodes = [node("a", zone="z1", labels={"tier": "db"}), node("b", zone="z2")]
    finding = only_finding(nodes, waiting_web(nodeSelector={"tier": "db", ZONE_LABEL: "z2"}))
    assert finding.fixes[0].summary.endswith(f"to {ZONE_LABEL}=z1.")


@pytest.mark.parametrize(("overdue", "severity"), [(0, "info"), (3, "error")])
def test_a_replacement_waits_for_the_pod_that_is_stopping(overdue, severity):
    documents = waiting_web("a", affinity=pod_term("podAntiAffinity", {"app": "web"}))
    documents[-2]["metadata"]["deletionTimestamp"] = ago(minutes=overdue)
    documents[-1]["metadata"]["creationTimestamp"] = ago(minutes=overdue, seconds=5)
    assert only_finding(node("a"), documents).severity == severity


def test_an_oversized_pod_is_told_why_the_autoscaler_adds_no_node():
    documents = waiting_web(memory="20Gi")
    refusal = event(documents[-1], "NotTriggerScaleUp", "pod didn't trigger scale-up: 1 Insufficient memory")
    assert_says(only_finding(node("a"), documents, refusal).cause, "autoscaler adds none")
    assert "autoscaler" not in only_finding(node("a"), documents).cause


@pytest.mark.parametrize(("machine", "fragment"), [("g5.xlarge", "cannot load the NVIDIA"), ("m5.large", "no GPU")])
def test_a_device_plugin_without_its_driver(machine, fragment):
    plugin = with_pods(daemon_set("nvidia-device-plugin", containers=[container("plugin")]), "a", status=crashing())
    machines = [node("a", labels={"node.kubernetes.io/instance-type": machine})]
    finding = only_finding(machines, plugin, logs={plugin[-1]["metadata"]["name"]: NO_DRIVER})
    assert finding.code == "device-plugin-lacks-driver"
    assert_says(finding.cause, fragment)
    assert codes_of(machines, plugin, logs={plugin[-1]["metadata"]["name"]: "error: bad flag"}) == ["container-crashes"]
