"""A Helm release, its hooks and its workloads."""

from datetime import timedelta

import pytest

from kubefathom.report.text.diagnosis import render_diagnosis
from kubefathom.report.text.page import Style
from kubefathom.results.findings import Severity
from tests.builders import NOW, ago, codes_of, crashing, deployment, diagnosis_of, findings_of, node, pod, with_pods


def record(status, created=None, **labels):
    labels |= {"owner": "helm", "name": "shop", "version": "2", "status": status}
    metadata = {"name": "sh.helm.release.v1.shop.v2", "namespace": "default", "labels": labels}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata | {"creationTimestamp": created or ago(hours=2)}}


def member(name="web", **options):
    return with_pods(deployment(name, annotations={"meta.helm.sh/release-name": "shop"}), "a", **options)


def hook(name="shop-migrate", event="pre-upgrade", created=None, labels=None):
    made = pod(name, on="a", labels=labels, annotations={"helm.sh/hook": event}, status=crashing(137, "OOMKilled"))
    made["metadata"]["creationTimestamp"] = created or ago(hours=1)
    return made


def test_an_upgrade_under_way_is_not_as_old_as_the_label_that_it_inherits():
    """Helm 3.19 and 4 were seen to copy modifiedAt from the revision before."""
    inherited = str(int((NOW - timedelta(days=30)).timestamp()))
    assert codes_of(record("pending-upgrade", ago(seconds=20), modifiedAt=inherited)) == []
    (finding,) = findings_of(record("pending-upgrade", ago(hours=2), modifiedAt=inherited))
    assert "for 2h" in finding.cause


def test_an_uninstall_under_way_is_as_new_as_its_label():
    assert codes_of(record("uninstalling", ago(days=30), modifiedAt=str(int(NOW.timestamp()) - 20))) == []


@pytest.mark.parametrize("own", [hook(), hook("migrate", labels={"app.kubernetes.io/instance": "shop"})])
def test_a_failed_hook_and_its_release_are_one_finding(own):
    (finding,) = findings_of(node("a"), member(), own, record("failed"))
    assert finding.code == "out-of-memory"
    assert "is a pre-upgrade hook of Helm release shop" in [each.detail for each in finding.evidence]


@pytest.mark.parametrize(
    "other",
    [
        hook("shopfront-migrate"),
        hook(labels={"app.kubernetes.io/instance": "shop-eu"}),
        hook(event="test"),
        hook(created=ago(hours=3)),
    ],
)
def test_another_hook_does_not_explain_the_release(other):
    assert "helm-release-failed" in codes_of(node("a"), member(), other, record("failed"))


@pytest.mark.parametrize(
    ("status", "code"), [("failed", "helm-release-failed"), ("pending-upgrade", "helm-release-stuck")]
)
def test_a_named_workload_that_serves_gets_a_warning_about_its_release(status, code):
    (finding,) = findings_of(node("a"), member(), record(status), target="deploy/web")
    assert (finding.code, finding.severity) == (code, Severity.WARNING)


def test_a_named_workload_that_serves_is_told_why_its_releases_hook_failed():
    migration = hook()
    migration["status"] = crashing()(migration["spec"])
    logs = {"shop-migrate": 'ERROR: column "total" of relation "orders" already exists'}
    (finding,) = findings_of(node("a"), member(), migration, record("failed"), target="deploy/web", logs=logs)
    assert (finding.severity, [ref.name for ref in finding.affected]) == (Severity.WARNING, ["web"])
    assert logs["shop-migrate"] in finding.cause
    assert "is a pre-upgrade hook of Helm release shop" in [each.detail for each in finding.evidence]


def test_a_hook_does_not_explain_to_a_named_workload_a_release_that_is_still_pending():
    pending = record("pending-upgrade")
    assert codes_of(node("a"), member(), hook(), pending, target="deploy/web") == ["helm-release-stuck"]


def test_a_named_workload_is_told_nothing_twice_and_nothing_of_other_releases():
    broken, stranger = member(status=crashing(137, "OOMKilled")), with_pods(deployment("mail"), "a")
    assert codes_of(node("a"), broken, record("failed"), target="deploy/web") == ["out-of-memory"]
    assert codes_of(node("a"), stranger, record("failed"), target="deploy/mail") == []
    assert codes_of(node("a"), member(), record("deployed"), target="deploy/web") == []


def test_the_headline_names_the_release_and_not_its_secret():
    text = render_diagnosis(diagnosis_of(record("failed")), Style())
    assert text.splitlines()[0].endswith("Helm release shop in default: revision 2 failed")
