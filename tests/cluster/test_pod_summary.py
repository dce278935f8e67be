"""A replica is spoken for by its sibling only where nothing that is asked of the first could differ."""

import copy

import pytest

from benchmarks.clusters import Generator
from kubefathom.cluster import pod_summary
from kubefathom.cluster.model import Pod
from kubefathom.cluster.owners import unsteady_pods_of, workloads
from kubefathom.cluster.selectors import parse_selector
from kubefathom.diagnosis.simulation import placement_for
from tests import builders as b

NODES = ("a", "b", "c")
APART = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": "kubernetes.io/hostname"}
TERMS = {"requiredDuringSchedulingIgnoredDuringExecution": [APART]}


def web(controller=b.deployment, **spec):
    spec = {"cpu": "100m", "initContainers": [b.container("proxy", cpu="50m")]} | spec
    made = b.with_pods(controller("web", replicas=3, **spec), *NODES)
    return [copy.deepcopy(each) for each in made]


def changed(document, path, value):
    *parents, last = (int(each) if each.isdecimal() else each for each in path.split("."))
    for key in parents:
        document = document[key]
    document[last] = value


def sizes(*documents):
    return [len(each.pods) for each in b.cluster_of(*documents).pod_summary.siblings]


def test_equal_replicas_are_siblings_with_their_nodes():
    (siblings,) = b.cluster_of(web()).pod_summary.siblings
    assert siblings.node_names == [pod.spec.node_name for pod in siblings.pods] == list(NODES)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("spec.containers.0.image", "registry.example.com/web:patched"),
        ("spec.containers.0.resources", {"requests": {"cpu": "2"}}),
        ("spec.containers", [b.container(cpu="100m"), b.container("injected")]),
        ("spec.initContainers", []),
        ("spec.initContainers.0.restartPolicy", "Always"),
        ("spec.initContainers.0.resources", {"requests": {"cpu": "2"}}),
        ("spec.overhead", {"cpu": "250m"}),
        ("spec.resources", {"requests": {"cpu": "2"}}),
        ("spec.affinity", {"podAffinity": TERMS}),
        ("spec.affinity", {"podAntiAffinity": TERMS}),
        ("spec.nodeName", ""),
        ("metadata.generation", 2),
        ("metadata.deletionTimestamp", b.ago(seconds=1)),
        ("metadata.ownerReferences", []),
        ("metadata.ownerReferences.0.name", "another"),
        ("status.phase", "Succeeded"),
        ("status.conditions", []),
        ("status.resize", "Deferred"),
        ("x-unknown", ["spec.affinity"]),
    ],
)
@pytest.mark.parametrize(("odd", "expected"), [(-3, [1, 2]), (-2, [1, 1, 1]), (-1, [2, 1])])
def test_a_replica_that_differs_stands_alone(path, value, odd, expected):
    made = web()
    changed(made[odd], path, value)
    assert sizes(made) == expected


def test_a_replica_that_has_restarted_stays_a_sibling_and_is_still_looked_at():
    made = web()
    changed(made[-2], "status.containerStatuses.0.restartCount", 1)
    cluster = b.cluster_of(made)
    (owner,), restarted = workloads(cluster), cluster.all(Pod)[1]
    assert sizes(made) == [3]
    assert (unsteady_pods_of(cluster, owner), cluster.pod_summary.unsteady) == ([restarted], {restarted})


def test_namesakes_in_two_namespaces_and_bare_pods_are_no_siblings():
    made = web()
    made[-1]["metadata"]["namespace"] = "other"
    assert sizes(made) == [2, 1]
    assert sizes(b.pod("one", on="a"), b.pod("two", on="b")) == [1, 1]


def test_a_daemon_sets_pods_are_siblings_although_each_is_pinned_to_its_node():
    made = b.with_pods(b.daemon_set("agent"), *NODES)
    for pod, name in zip(made[1:], NODES, strict=True):
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [name]}]}
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
        pod["spec"] = pod["spec"] | {"affinity": {"nodeAffinity": required}}
    assert sizes(made) == [3]


@pytest.mark.parametrize("primary", [0, 1, 2])
def test_a_selector_tells_siblings_apart_by_their_own_labels(primary):
    made = web(b.stateful_set)
    made[1 + primary]["metadata"]["labels"]["role"] = "primary"
    cluster = b.cluster_of(made)
    pods = cluster.all(Pod)
    assert sizes(made) == [3]
    assert cluster.pods_selected("default", parse_selector("role=primary")) == [pods[primary]]
    assert cluster.pods_selected(None, parse_selector("app=web,!role")) == [*pods[:primary], *pods[primary + 1 :]]


def test_a_sibling_on_a_node_that_was_not_read_takes_no_room():
    placement = placement_for(b.cluster_of(b.node("b"), b.node("d"), web(affinity={"podAntiAffinity": TERMS})))
    assert placement.requested("cpu").tolist() == [100, 0]
    (newcomer,) = b.cluster_of(b.pod("new", labels={"app": "web"})).all(Pod)
    assert list(placement.judge(newcomer).feasible) == ["d"]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_diagnosis_is_the_same_when_every_pod_stands_alone(seed, monkeypatch):
    documents = list(Generator(80, added_nodes=4, seed=seed))
    together = b.diagnosis_of(documents)
    monkeypatch.setattr(pod_summary, "_is_alike", lambda *_: False)
    assert set(sizes(documents)) == {1}
    assert len(together.findings) > 3
    assert together == b.diagnosis_of(documents)
