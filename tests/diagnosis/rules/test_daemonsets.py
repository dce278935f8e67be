import pytest

from tests.builders import codes_of, daemon_set, node, pod, with_pods
from tests.diagnosis.rules.scheduling.situations import CONTROL_PLANE, assert_says, node_affinity, only_finding

MASTER = node("master", labels={CONTROL_PLANE: ""}, taints=[f"{CONTROL_PLANE}:NoSchedule"])
TAINTED = node("b", taints=["team=batch:NoSchedule"])
BUSY = pod("job", on="b", tolerations=[{"operator": "Exists"}])


def test_a_selector_that_nearly_matches():
    finding = only_finding(
        node("a", labels={"role": "worker"}), with_pods(daemon_set("agent", nodeSelector={"role": "workers"}))
    )
    assert (finding.code, finding.severity, finding.fixes[0].checked) == ("daemonset-skips-node", "error", "simulated")
    assert_says(finding.cause, "role=workers", "role=worker instead")


def test_a_toleration_for_the_control_plane_under_its_old_name():
    old = [{"key": "node-role.kubernetes.io/master", "effect": "NoSchedule"}]
    audit = daemon_set("audit", affinity=node_affinity(CONTROL_PLANE, "Exists"), tolerations=old)
    assert_says(only_finding(MASTER, node("a"), with_pods(audit)).cause, "former name")


def test_a_log_shipper_left_off_a_busy_tainted_worker():
    finding = only_finding(MASTER, node("a"), TAINTED, BUSY, with_pods(daemon_set("fluent-bit"), "a"))
    assert (finding.severity, finding.fixes[0].checked) == ("warning", "simulated")
    assert_says(finding.cause, "Node b", "team=batch:NoSchedule")


def test_a_log_shipper_left_off_a_worker_without_its_label():
    shipper = daemon_set("fluent-bit", nodeSelector={"logs": "on"})
    finding = only_finding(node("a", labels={"logs": "on"}), node("b"), BUSY, with_pods(shipper, "a"))
    assert_says(finding.cause, "logs=on", "node b")
    assert "label node b" in finding.fixes[0].summary


@pytest.mark.parametrize(
    "documents",
    [
        pytest.param([MASTER, node("a"), with_pods(daemon_set("fluent-bit"), "a")], id="control plane"),
        pytest.param([node("a"), TAINTED, BUSY, with_pods(daemon_set("cache"), "a")], id="not an agent"),
        pytest.param([node("a"), TAINTED, with_pods(daemon_set("fluent-bit"), "a")], id="nothing to watch"),
        pytest.param(
            [node("a"), with_pods(daemon_set("win", nodeSelector={"kubernetes.io/os": "windows"}))], id="Windows"
        ),
        pytest.param(
            [node("a"), with_pods(daemon_set("plugin", nodeSelector={"nvidia.com/gpu.present": "true"}))], id="GPU"
        ),
        pytest.param(
            [node("a"), with_pods(daemon_set("off", nodeSelector={"non-existing": "true"}))], id="switched off"
        ),
    ],
)
def test_deliberate_gaps_raise_nothing(documents):
    assert codes_of(documents) == []


def test_a_named_daemon_set_is_told_what_it_skips():
    finding = only_finding(MASTER, node("a"), with_pods(daemon_set("agent"), "a"), target="ds/agent")
    assert finding.severity == "info"
    assert_says(finding.cause, CONTROL_PLANE)
    unmatched = [node("a"), with_pods(daemon_set("agent", nodeSelector={"tier": "edge"}))]
    assert [only_finding(unmatched, target=target).severity for target in (None, "ds/agent")] == ["info", "warning"]


def test_without_the_nodes_the_selector_is_only_a_suspect():
    finding = only_finding(with_pods(daemon_set("fluent-bit", nodeSelector={"role": "worker"})), unread=["Node"])
    assert (finding.code, finding.confidence) == ("daemonset-matches-no-node", "likely")
    assert_says(finding.cause, "role=worker")
    windows = with_pods(daemon_set("fluent-bit", nodeSelector={"kubernetes.io/os": "windows"}))
    assert codes_of(windows, unread=["Node"]) == []
