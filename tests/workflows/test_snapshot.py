"""Snapshots and dumps of a real control plane give the live findings."""

import gzip
import json

import pytest

from tests.builders import container, crashing, daemon_set, deployment, node, resource, with_pods
from tests.sources.files.samples import as_folder, as_list, as_yaml, log_block, stored

HIDDEN = "hunter2Value"


@pytest.fixture(scope="module")
def shop(lab):
    lab.namespace("shop")
    lab.create(
        node("worker-1"),
        deployment("hungry", "shop", containers=[container(cpu="64", env={"DB_PASSWORD": HIDDEN})]),
        daemon_set("agent", "shop", nodeSelector={"pool": "absent"}),
        resource("Secret", "db", "shop", stringData={"password": HIDDEN}),
        resource("Role", "reader", "shop", rules=[{"apiGroups": ["", "apps"], "resources": ["*"], "verbs": ["list"]}]),
        resource(
            "RoleBinding", "reader", "shop",
            roleRef={"kind": "Role", "name": "reader"}, subjects=[{"kind": "User", "name": "guest"}],
        ),
    )  # fmt: skip
    lab.wait_for(lambda: any(found["reason"] == "FailedScheduling" for found in lab.list("Event", "shop")))
    lab.wait_for(lambda: lab.get("DaemonSet", "agent", "shop")["status"].get("observedGeneration"))
    return lab


def diagnosis(result):
    assert result.exit_code in (0, 1), result.stderr
    return json.loads(result.stdout)


def causes(result):
    return [
        (found["id"], found["severity"], found["confidence"], found["cause"]) for found in diagnosis(result)["findings"]
    ]


@pytest.mark.parametrize(("scope", "who"), [(["-A"], []), (["-n", "shop"], []), (["-n", "shop"], ["--as", "guest"])])
def test_a_snapshot_gives_the_live_findings(shop, cli, tmp_path, scope, who):
    path = tmp_path / "incident.json.gz"
    live = shop.run(*scope, *who, "-o", "json")
    assert shop.run("snapshot", path, *scope, *who).exit_code == 0
    later = cli("-f", path, *scope, "-o", "json")
    assert causes(later) == causes(live) != []
    assert diagnosis(later)["notChecked"] == diagnosis(live)["notChecked"]
    assert ("forbidden" in later.stdout.lower()) == bool(who)
    assert HIDDEN.encode() not in gzip.decompress(path.read_bytes())
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "command",
    [
        "get all,nodes,events,namespaces -A -o yaml",
        "get all,nodes,events.events.k8s.io,namespaces -A -o json",
        "cluster-info dump -A",
        "cluster-info dump -A -o yaml",
        "cluster-info dump -A --output-directory={folder}",
    ],
)
def test_what_kubectl_dumps_gives_the_live_findings(shop, cli, tmp_path, command):
    printed = shop.kubectl(*command.format(folder=tmp_path).split())
    dumped = cli("-f", tmp_path if "{folder}" in command else "-", "-o", "json", input=printed)
    assert causes(dumped) == causes(shop.run("-A", "-o", "json"))


def test_a_dump_can_be_redacted_with_its_logs(cli, tmp_path):
    objects = stored(node("worker-1"), with_pods(deployment("web", "shop"), "worker-1", status=crashing()))
    name = f"shop/{objects[-1]['metadata']['name']}"
    files = {"cluster.yaml": as_yaml(as_list(objects)), f"{name}/logs.txt": log_block(name, f"token={HIDDEN}\nboom\n")}
    folder, path = as_folder(tmp_path / "dump", files), tmp_path / "shared.json"
    report = json.loads(cli("snapshot", path, "-f", folder, "-o", "json").stdout)
    assert (report["objects"], report["logs"]) == (len(objects), 1)
    assert json.loads(path.read_text())["logs"][0]["text"] == "token=***\nboom\n"
    assert causes(cli("-f", path, "-o", "json")) == causes(cli("-f", folder, "-o", "json")) != []


def test_a_failed_read_leaves_an_earlier_snapshot_alone(cli, tmp_path):
    path = tmp_path / "incident.json"
    path.write_text("earlier")
    assert cli("snapshot", path, "-f", tmp_path / "absent").exit_code == 2
    assert path.read_text() == "earlier"
