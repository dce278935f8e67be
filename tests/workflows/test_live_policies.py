"""A NetworkPolicy is read from the API server once a call has timed out, and its fix is applied there."""

from tests.builders import crashing, deployment, node, resource, service
from tests.lab.stand_in import settle_pods

TIMED_OUT = "FATAL dial tcp db:5432: i/o timeout"


def test_a_policy_that_drops_a_call_is_found_and_opened(lab):
    guard = resource("NetworkPolicy", "guard", spec={"podSelector": {"matchLabels": {"app": "db"}}})
    lab.create(node("a"), deployment("web"), deployment("db"), service("db", port=5432), guard)
    lab.wait_for(lambda: settle_pods(lab) or lab.get("Endpoints", "db").get("subsets"))
    lab.wait_for(lambda: settle_pods(lab) or lab.get("Deployment", "web")["status"].get("readyReplicas"))
    (pod,) = lab.list("Pod", selector="app=web")
    status = crashing(message=TIMED_OUT)(pod["spec"])
    lab.patch("Pod", pod["metadata"]["name"], {"status": status}, subresource="status")

    finding = lab.diagnose("deploy/web")[0]
    assert (finding.code, finding.subject.name) == ("network-policy-blocks-traffic", "guard")
    lab.carry_out(finding.fixes[0])
    assert lab.diagnose("deploy/web")[0].code == "dependency-unreachable"
