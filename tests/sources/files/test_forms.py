"""Every form of one cluster reads the same."""

import gzip
import json
from pathlib import Path

import pytest

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.coverage import Listing, LogKey
from kubefathom.cluster.model import ConfigMap, Deployment, Event, HorizontalPodAutoscaler, Pod, Service
from kubefathom.sources.files import buffers, limits, read_bytes, read_paths
from tests.builders import deployment, pod, resource, with_pods
from tests.sources.files.samples import (
    CLEAN,
    OBJECTS,
    as_folder,
    as_json,
    as_list,
    as_tar,
    as_yaml,
    as_zip,
    contents,
    log_block,
    stored,
    typed_list,
)  # fmt: skip

JSON, YAML = as_json(as_list(OBJECTS)), as_yaml(as_list(OBJECTS))
TYPED = [typed_list(kind, OBJECTS) for kind in ("Node", "ConfigMap", "Deployment", "ReplicaSet", "Pod")]
WARNING = b"Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice\n"
POD = OBJECTS[-1]["metadata"]["name"]
FORMS = {
    "yaml list": YAML,
    "yaml documents": b"---\n# a comment\n" + as_yaml(*OBJECTS) + b"---\n",
    "yaml sequence": as_yaml(OBJECTS),
    "concatenated json": as_json(*OBJECTS),
    "json without gaps": "".join(map(json.dumps, OBJECTS)).encode(),
    "json between dashes": b"---\n".join(map(as_json, OBJECTS)),
    "json array": as_json(OBJECTS),
    "typed json lists": as_json(*TYPED),
    "typed yaml lists": as_yaml(*TYPED),
    "lists in a list": as_json(as_list(TYPED)),
    "json after a warning": WARNING + JSON,
    "yaml after a warning": WARNING + YAML,
    "a markdown code block": b"```yaml\n" + YAML + b"```\n",
    "gzip": gzip.compress(JSON),
    "tar": as_tar({"a/cluster.yaml": YAML, "a/logo.png": b"\x89PNG\0", "a/README.md": as_yaml(pod("example"))}),
    "tar.gz": gzip.compress(as_tar({"cluster.json": JSON})),
    "zip": as_zip({"dump\\cluster.json": JSON, "__MACOSX/._cluster.json": b"\0\5"}),
    "gzip in zip": as_zip({"cluster.yaml.gz": gzip.compress(YAML)}),
    **{
        f"{name} in {encoding} with CRLF": text.decode().replace("\n", "\r\n").encode(encoding)
        for name, text in (("json", JSON), ("yaml", YAML))
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_what_the_clean_file_gives(form):
    reading = read_bytes(FORMS[form])
    assert len(CLEAN) == len(OBJECTS)
    assert (contents(reading), reading.skipped) == (CLEAN, {})
    assert reading.coverage.covers(Listing("Pod", "shop"))


def test_a_large_file_is_mapped_and_its_objects_stay_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(buffers, "MAPPED_FROM", 100)
    folder = as_folder(tmp_path, {"a.json": JSON, "b.yaml": YAML})
    assert contents(read_paths([f"{folder}/a.json"])) == contents(read_paths([f"{folder}/b.yaml"])) == CLEAN


def test_standard_input(cli):
    assert "deployment/web" in cli("-f", "-", input=gzip.compress(JSON)).stdout


@pytest.mark.parametrize("dumped", [as_json, as_yaml])
def test_a_dump_stream_holds_logs_between_its_lists(dumped):
    logs = log_block(f"shop/{POD}", '{"kind": "Pod"}\n---\nno newline') + log_block(
        f"shop/{POD}", "Request log error: forbidden\n", "proxy"
    )
    separator = b"---\n" if dumped is as_yaml else b""
    reading = read_bytes(dumped(*TYPED[1:]) + logs + separator + dumped(TYPED[0]) + b"Cluster info dumped to -\n")
    assert contents(reading) == CLEAN
    assert reading.logs == {LogKey("shop", POD, "app"): '{"kind": "Pod"}\n---\nno newline'}
    assert reading.coverage.failed == {LogKey("shop", POD, "proxy"): "Request log error: forbidden"}


def test_a_folder_gives_its_logs_and_skips_what_is_unrelated(tmp_path):
    unrelated = {
        "README.md": as_yaml(pod("example")),
        ".git/stash.yaml": as_yaml(pod("old")),
        "kustomization.yaml": b"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n",
        "tsconfig.json": b'{"strict": true, // comment\n}',
        "app.log": b'{"level": "info", "kind": "Pod"}\n{"level": cut\n',
        "core": b"\x7fELF\0\0",
    }
    logs = {f"shop/{POD}/logs.txt": log_block(f"shop/{POD}", "boom\n"), "shop/other/logs.txt": b"bare\r\n"}
    reading = read_paths([as_folder(tmp_path, {"cluster.yaml": YAML} | unrelated | logs)])
    assert (contents(reading), reading.skipped) == (CLEAN, {})
    assert reading.logs == {LogKey("shop", POD, "app"): "boom\n", LogKey("shop", "other"): "bare\n"}


def test_a_long_log_keeps_its_start_and_its_end():
    text = "first\n" + "filler\n" * 400_000 + "x" * 100_000 + "\nlast\n"
    (log,) = read_bytes(log_block("shop/web", text)).logs.values()
    assert log.startswith("first\n") and log.endswith("\nlast\n")
    assert len(log) <= limits.LOG_BYTES
    assert max(map(len, log.split("\n"))) == limits.LOG_LINE_CHARACTERS


@pytest.mark.parametrize("old", [False, True])
def test_a_support_bundle(old):
    names = ("nodes", "configmaps/shop", "deployments/shop", "replicasets/shop", "pods/shop")
    members = {
        f"cluster-resources/{name}.json": as_json(listed["items"] if old else listed)
        for name, listed in zip(names, TYPED, strict=True)
    } | {
        "cluster-resources/services/shop.json": b"[]" if old else as_json(typed_list("Service", [])),
        "cluster-resources/pvcs-errors.json": b'{"shop": "persistentvolumeclaims is forbidden"}',
        "cluster-resources/groups.json": b'[{"name": "apps"}]',
        f"cluster-resources/pods/logs/shop/{POD}/app-previous.log": b"boom\n",
        "cluster-info/cluster_version.json": b'{"info": {"gitVersion": "v1.29.1"}, "string": "v1.29.1"}',
        "version.yaml": b"apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec:\n  versionNumber: 0.99\n",
        "execution-data/summary.txt": b"NAME   READY   STATUS    RESTARTS   AGE\nx   0/1   Error   0   1d\n",
    }
    reading = read_bytes(gzip.compress(as_tar({f"bundle/{name}": data for name, data in members.items()})))
    assert (contents(reading), reading.skipped, reading.server_version) == (CLEAN, {}, "v1.29.1")
    assert reading.logs == {LogKey("shop", POD, "app", previous=True): "boom\n"}
    assert reading.coverage.covers(Listing.of(Service, "shop"))
    assert "forbidden" in reading.coverage.failure(Listing("PersistentVolumeClaim", "shop"))


@pytest.mark.parametrize(("dumped", "lines"), [(as_yaml, [3, 9]), (as_json, [4, 13])])
def test_a_manifest_knows_its_line_and_takes_the_given_namespace(dumped, lines):
    manifests = [resource("ConfigMap", name, None, status={}) for name in "ab"]
    for manifest in manifests:
        manifest["metadata"]["creationTimestamp"] = None
    text = dumped(as_list(manifests))
    objects = read_bytes(text, "app", "shop").objects
    assert {(found.origin.form, found.origin.file, found.namespace) for found in objects} == {
        ("manifest", "app", "shop")
    }
    assert [found.origin.line for found in objects] == lines


def test_a_status_alone_marks_a_servers_object():
    (found,) = read_bytes(as_yaml(pod("web", on="worker-1"))).objects
    assert found.origin.form == "server"


def test_the_servers_object_beats_a_manifest_in_either_order():
    manifest = deployment("web", "shop", replicas=9)
    for documents in ([manifest, *OBJECTS], [*OBJECTS, manifest]):
        assert Cluster(read_bytes(as_yaml(*documents))).get(Deployment, "shop", "web").spec.replicas == 1


def test_unknown_kinds_and_saved_scaling_groups_are_kept():
    widgets = as_list([{"metadata": {"name": "w", "uid": "1"}}], "WidgetList", apiVersion="example.com/v1")
    groups = {"AutoScalingGroups": [{"AutoScalingGroupName": "workers", "MaxSize": 4}]}
    cluster = Cluster(read_bytes(as_json(widgets, groups)))
    assert [found.api_version for found in cluster.others("Widget")] == ["example.com/v1"]
    (group,) = cluster.others("AutoScalingGroup")
    assert (group.name, group.document()["spec"]["MaxSize"]) == ("workers", 4)


def test_older_apis_are_read_in_todays_form():
    conditions = json.dumps([{"type": "ScalingActive", "status": "False"}])
    scaler = resource(
        "HorizontalPodAutoscaler", "web", annotations={"autoscaling.alpha.kubernetes.io/conditions": conditions}
    )
    event = resource("Event", "e", regarding={"kind": "Pod", "name": "p"}, note="failed", deprecatedCount=3)
    versions = {"autoscaling/v1": scaler, "events.k8s.io/v1": event, "extensions/v1beta1": deployment("web")}
    cluster = Cluster(read_bytes(as_json(*(found | {"apiVersion": version} for version, found in versions.items()))))
    assert cluster.all(HorizontalPodAutoscaler)[0].status.condition("ScalingActive").status == "False"
    assert [(found.involved_object.name, found.message, found.count) for found in cluster.all(Event)] == [
        ("p", "failed", 3)
    ]
    assert cluster.get(Deployment, "default", "web").ref.api_version == "apps/v1"


def test_configuration_files_become_a_config_map_for_each_folder(tmp_path):
    files = {"fluentd/fluent.conf": b"@include a.conf\r\n", "fluentd/a.conf": b"<match **>\n</match>\n"}
    (found,) = Cluster(read_paths([as_folder(tmp_path, files)])).all(ConfigMap)
    assert (found.name, found.is_manifest, Path(found.origin.file)) == ("fluentd", True, tmp_path / "fluentd")
    assert found.data == {"a.conf": "<match **>\n</match>\n", "fluent.conf": "@include a.conf\n"}


def test_replicas_share_equal_parts_and_keep_their_own():
    documents = stored(with_pods(deployment("web"), "a", "b", "c"))
    for document, level in zip(documents[-3:], ("info", "info", "debug"), strict=True):
        document["spec"]["containers"][0] |= {
            "env": [{"name": "LEVEL", "value": level}],
            "volumeMounts": [{"name": document["metadata"]["name"]}],
        }
    pods = [found for found in read_bytes(as_json(as_list(documents))).objects if isinstance(found, Pod)]
    containers = [found.spec.containers[0] for found in pods]
    assert containers[0].env is containers[1].env
    assert [container.env[0].value for container in containers] == ["info", "info", "debug"]
    assert [container.volume_mounts[0].name for container in containers] == [found.name for found in pods]
    assert [found.spec.node_name for found in pods] == ["a", "b", "c"]


DESCRIBED = b"""\
Name:         web-1
Namespace:    shop
Node:         worker-1/10.0.0.1
Status:       Running
Containers:
  app:
    Image:  nginx
"""
TABLE = (
    b"$ kubectl get pods -n shop\nNAME    READY   STATUS    RESTARTS   AGE\nweb-1   1/1     Running   0          5m\n"
)


@pytest.mark.parametrize("name", ["ticket.txt", "ticket.yaml"])
@pytest.mark.parametrize("text", [DESCRIBED, as_yaml(deployment("web", "shop")) + b"\n" + TABLE, JSON + TABLE])
def test_a_paste_is_not_mistaken_for_yaml_or_json(text, name):
    assert Cluster(read_bytes(text, name)).get(Pod, "shop", "web-1").origin.form == "text"


def test_a_manifest_followed_by_a_question_is_a_paste():
    text = as_yaml(deployment("web", "shop")) + b"\nWhy does this not start?\nThanks.\n"
    assert Cluster(read_bytes(text)).get(Deployment, "shop", "web")


def test_markdown_beside_manifests_is_documentation(tmp_path):
    folder = as_folder(tmp_path, {"web.yaml": as_yaml(deployment("web")), "docs/runbook.md": TABLE})
    assert [found.kind for found in read_paths([folder]).objects] == ["Deployment"]


def test_text_files_are_one_transcript(tmp_path):
    (found,) = Cluster(read_paths([as_folder(tmp_path, {"1.txt": TABLE, "2.txt": DESCRIBED})])).all(Pod)
    assert found.spec.containers[0].image == "nginx"
    assert found.metadata.creation_timestamp
