"""What is down comes first, and a report says where it came from."""

import json
import re

import pytest
from msgspec.structs import replace

from kubefathom.diagnosis.fixes import manual
from kubefathom.report.provenance import provenance_of
from kubefathom.report.text.diagnosis import render_diagnosis
from kubefathom.report.text.page import Style
from kubefathom.results.findings import Fix
from tests.builders import (
    as_stored,
    container,
    crashing,
    daemon_set,
    deployment,
    diagnosis_of,
    flattened,
    node,
    waiting,
    with_pods,
)


def failing(workload, pods, broken):
    made = with_pods(workload, *["n"] * pods)
    for each in made[-broken:]:
        each["status"] = crashing(137, "OOMKilled")(each["spec"])
    return made


SMALL = {"containers": [container(limits={"memory": "64Mi"})]}
OUTAGE = [
    node("n"),
    failing(daemon_set("agent", **SMALL), 1, 1),
    failing(deployment("browse", replicas=3, **SMALL), 3, 1),
    with_pods(deployment("checkout", replicas=2), "n", "n", status=crashing()),
]


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "prod.json").write_text(json.dumps({"kind": "List", "items": list(map(as_stored, flattened(OUTAGE)))}))
    return tmp_path / "prod.json"


def test_the_first_screen_has_a_line_for_each_finding_the_worst_first(cli, dump):
    lines = cli("-f", dump).stdout.splitlines()
    assert [re.split(r"  +", line)[:2] for line in lines[:4]] == [
        ["✗ deployment/checkout in default", "down, 0 of 2 Ready"],
        ["✗ deployment/browse in default", "2 of 3 Ready"],
        ["✗ daemonset/agent in default", "down, 0 of 1 Ready"],
        [""],
    ]
    assert lines[1].endswith("out of memory (limit 64Mi)")
    assert lines[4].startswith("✗ deployment/checkout in default: 2 pods crashing")
    assert lines[-1].startswith("3 errors (")


def test_the_overview_names_the_image_and_quotes_a_crash_without_its_credential():
    image = "registry.test/shop/cart:1.43"
    refused = waiting("ErrImagePull", f'failed to resolve reference "{image}": {image}: not found')
    cart = with_pods(deployment("cart", containers=[container(image=image)]), "n", status=refused)
    pay = with_pods(
        deployment("pay", containers=[container(env={"API_TOKEN": "Zk3x9Qp7Lm2v"})]), "n", status=crashing()
    )
    logs = {pay[-1]["metadata"]["name"]: "FATAL ledger rejects Zk3x9Qp7Lm2v"}
    overview = render_diagnosis(diagnosis_of(OUTAGE, cart, pay, logs=logs), Style(width=120)).split("\n\n")[0]
    assert "image not found (cart:1.43)" in overview
    assert 'crashes, logging "FATAL ledger rejects ***"' in overview


def test_json_keeps_its_order_and_gains_the_impact(cli, dump):
    last = json.loads(cli("-f", dump, "-o", "json").stdout)["findings"][-1]
    assert last["impact"] == [{"workload": last["subject"] | {"name": "checkout"}, "ready": 0, "desired": 2}]


def test_a_stuck_rollout_is_up_and_has_one_count_of_its_pods():
    old = with_pods(deployment("cart"), "n")
    _, *new = with_pods(deployment("cart", cpu="64"), None, revision=2)
    lines = render_diagnosis(diagnosis_of(OUTAGE, old, new), Style()).splitlines()
    (line,) = (each for each in lines[:4] if "deployment/cart" in each)
    assert re.split(r"  +", line)[1] == "up, but 1 of 2 pods Pending"


def test_two_findings_need_no_overview():
    assert render_diagnosis(diagnosis_of(OUTAGE[:3]), Style()).splitlines()[1].startswith("  Cause")


def test_a_line_of_the_overview_never_wraps():
    long = [failing(deployment(f"{'long-' * 11}{number}", **SMALL), 1, 1) for number in range(23)]
    lines = render_diagnosis(diagnosis_of(node("n"), long), Style(width=80)).splitlines()
    assert all(len(line) <= 80 and line.endswith("out of memory (limit 64Mi)") for line in lines[:20])
    assert lines[20] == "  and 3 more; --verbose shows them"


def test_a_policy_is_behind_verbose_only_among_many_findings(cli):
    runs = (["demo"], ["demo", "-v"], ["demo", "deploy/cluster-autoscaler"])
    assert ['"Statement"' in cli(*words).stdout for words in runs] == [False, True, True]


def test_one_pasted_pod_does_not_show_that_its_workload_is_down(cli):
    table = "NAME READY STATUS RESTARTS AGE\nweb-5d9c7b6f44-x2x4z 0/1 CrashLoopBackOff 9 (1m ago) 1h\n"
    (finding,) = json.loads(cli("-f", "-", "-o", "json", input=table).stdout)["findings"]
    assert finding["impact"] == []


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_a_report_names_the_cluster_the_time_and_the_command(cli, dump, form):
    report = cli("-f", dump, "-o", form).stdout.replace("\\", "")
    assert f"as saved in {dump}" in report
    assert re.search(r"Time\W+(b>)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", report)
    assert f"kubefathom -f {dump} -o {form}" in report
    assert report.index("deployment/checkout") < report.index("deployment/browse") < report.index("daemonset/agent")


@pytest.mark.parametrize(
    "words",
    [["-H", "X-Team: hunter2"], ["-HCookie: a=hunter2"], ["--header=X-Team:hunter2"], ["https://a:hunter2@b.test/"]],
)
def test_the_command_is_quoted_without_its_credentials(words):
    command = dict(provenance_of("", ["reach", "-H", "Host: shop.test", *words]))["Command"]
    assert "hunter2" not in command
    assert "Host: shop.test" in command


def test_a_remark_that_two_fixes_share_is_given_in_full_once():
    diagnosis = diagnosis_of(node("n"), failing(deployment("browse", **SMALL), 1, 1))
    fixes = tuple(Fix(summary, (manual("Helm owns it. It reverts edits."),)) for summary in ("Raise it.", "Drop it."))
    diagnosis = replace(diagnosis, findings=(replace(diagnosis.findings[0], fixes=fixes),))
    text = render_diagnosis(diagnosis, Style())
    assert (text.count("Helm owns it."), text.count("It reverts edits."), text.count("See above.")) == (2, 1, 1)
