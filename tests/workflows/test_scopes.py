"""What a target, a selector or a thin input means, and what the printed commands then say."""

import json

import pytest
import yaml

from tests.builders import (
    as_stored,
    container,
    crashing,
    deployment,
    flattened,
    node,
    pod,
    resource,
    waiting,
    with_pods,
)

NO_KEY = waiting("CreateContainerConfigError", "couldn't find key LEVL in ConfigMap shop/settings")
READS_KEY = container() | {
    "env": [{"name": "LEVEL", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "LEVL"}}}]
}
SETTINGS = resource("ConfigMap", "settings", "shop", data={"LEVEL": "info"})


def saved(path, *objects):
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [*map(as_stored, flattened(objects))]}))
    return path


@pytest.fixture
def dump(tmp_path):
    return saved(
        tmp_path / "dump.json",
        node("a"),
        SETTINGS,
        resource("ConfigMap", "unused", "shop"),
        *(resource("Namespace", name, None) for name in ("shop", "jobs")),
        with_pods(deployment("web", "shop", containers=[READS_KEY]), "a", status=NO_KEY),
        with_pods(deployment("worker", "jobs"), "a", status=crashing()),
    )


def report(cli, *arguments, **options):
    return json.loads(cli(*arguments, "-o", "json", **options).stdout)


def codes(cli, *arguments, **options):
    return [finding["code"] for finding in report(cli, *arguments, **options)["findings"]]


def test_a_namespace_as_the_target_is_that_namespace(cli, dump):
    assert codes(cli, "ns/shop", "-f", dump) == ["config-key-missing"]


def test_a_config_map_as_the_target_shows_its_own_fault_and_no_other(cli, dump):
    assert codes(cli, "cm/settings", "-f", dump) == ["config-key-missing"]
    assert codes(cli, "cm/unused", "-f", dump) == []


def test_a_selector_that_matches_nothing_is_not_healthy(cli, dump):
    result = cli("-f", dump, "-l", "app=wbe")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "matches -l" in result.stderr
    assert codes(cli, "-f", dump, "-l", "app=web") == ["config-key-missing"]


def test_a_version_alone_is_not_healthy(cli):
    result = cli("-f", "-", input="$ kubectl version\nServer Version: v1.29.3\n")
    assert (result.exit_code, result.stdout) == (2, "")


def test_manifests_alone_point_to_check(cli, dump):
    gaps = report(cli, "-f", "-", input=yaml.safe_dump(deployment("web")))["notChecked"]
    assert "kubefathom check" in gaps[0]["why"]
    assert "kubefathom check" not in cli("-f", dump).stdout


def test_one_command_fetches_every_missing_listing(cli):
    gaps = report(
        cli, "-f", "-", input="$ kubectl -n shop get deploy\nNAME READY UP-TO-DATE AVAILABLE AGE\nweb 0/3 0 0 9m"
    )
    (command,) = {gap["command"] for gap in gaps["notChecked"]}
    assert command.startswith("kubectl -n shop get ")
    assert {"nodes", "pods", "events"} <= set(command.split()[4].split(","))


def test_a_command_does_not_name_an_object_that_the_paste_left_unnamed(cli):
    found = report(cli, "-f", "-", input="Back-off restarting failed container")
    commands = [step["command"] or "" for fix in found["findings"][0]["fixes"] for step in fix["steps"]]
    commands += [gap["command"] for gap in found["notChecked"]]
    assert any("NAME" in command for command in commands)
    assert not any("unnamed" in command for command in commands)


@pytest.mark.parametrize(
    ("name", "named", "is_used"),
    [("worker.log", False, True), ("out.log", True, True), ("kubelet.log", False, False)],
)
def test_a_log_file_beside_a_dump_goes_to_its_pod(cli, dump, name, named, is_used):
    log = dump.with_name(name)
    log.write_text("exec /app/worker: exec format error\n")
    inputs = ["-f", dump, "-f", log] if named else ["-f", dump.parent]
    assert ("image-wrong-architecture" in codes(cli, *inputs)) is is_used
    assert "unnamed" not in cli(*inputs).stdout


def test_write_mends_the_manifest_of_a_pod_that_cannot_be_patched(cli, tmp_path):
    written = pod("probe", "shop", containers=[READS_KEY])
    dump = saved(
        tmp_path / "dump.json", node("a"), SETTINGS, pod("probe", "shop", containers=[READS_KEY], on="a", status=NO_KEY)
    )
    manifest = tmp_path / "pod.yaml"
    manifest.write_text(
        before := yaml.safe_dump({key: written[key] for key in ("apiVersion", "kind", "metadata", "spec")})
    )
    assert cli("fix", "pod/probe", "-f", dump, "-f", manifest, "--write").exit_code == 0
    assert manifest.read_text() == before.replace("LEVL", "LEVEL")
