import pytest

from kubefathom.cluster.cluster import per_cluster
from kubefathom.cluster.decoding import decode_document
from kubefathom.cluster.model import ConfigMap, Node, Origin, Pod
from kubefathom.cluster.owners import pods_of, workload_of, workloads
from kubefathom.cluster.patches import merge_patch
from kubefathom.cluster.scope import Scope, Target
from kubefathom.cluster.selectors import format_selector, parse_selector, selects
from kubefathom.cluster.three_way_merge import carried_over
from kubefathom.errors import InputError, TargetError
from tests.builders import cluster_of, deployment, event, node, owned_by, pod, with_pods, workload


def test_unknown_is_not_absent():
    assert cluster_of(node("a")).lacks(ConfigMap, "default", "settings")
    assert not cluster_of(node("a"), unread=["ConfigMap"]).lacks(ConfigMap, "default", "settings")


def test_an_overlay_leaves_the_original_alone():
    cluster = cluster_of(node("a"), pod("web", on="a", labels={"app": "web"}))
    (web,) = cluster.pods_selected("default", parse_selector("app=web"))
    overlay = cluster.overlaid(remove=[web])
    assert (
        overlay.pods_selected("default", parse_selector("app=web")),
        overlay.pods_on("a"),
        len(overlay.all(Node)),
    ) == ([], (), 1)
    assert cluster.pods_on("a") == [web]


def test_an_overlay_computes_anew_what_was_derived_from_any_kind():
    @per_cluster
    def has_node(cluster, name):
        return cluster.node(name) is not None

    cluster = cluster_of(node("a"))
    assert has_node(cluster, "a")
    assert not has_node(cluster.overlaid(remove=cluster.all(Node)), "a")


def test_events_of_an_earlier_namesake_are_left_out():
    web = pod("web")
    stale = event(web, "BackOff", "old")
    stale["involvedObject"]["uid"] = "another"
    cluster = cluster_of(web, stale, event(web, "Pulled", "new"))
    assert [each.message for each in cluster.events(cluster.all(Pod)[0])] == ["new"]


def test_a_deployment_missing_from_the_input_is_inferred_from_its_pods():
    cluster = cluster_of(with_pods(deployment("web"), "a", "a")[-2:])
    (owner,) = workloads(cluster)
    assert (str(owner.ref), owner.origin.form, len(pods_of(cluster, owner))) == ("deployment/web", "inferred", 2)
    assert not owner.knows("spec.replicas")


def test_a_cycle_of_owners_ends():
    one, two = workload("ReplicaSet", "one"), workload("ReplicaSet", "two")
    cluster = cluster_of(owned_by(one, two), owned_by(two, one), owned_by(one, pod("web")))
    assert workload_of(cluster, cluster.all(Pod)[0]).kind == "ReplicaSet"


def test_selectors_read_match_and_print_as_in_kubectl():
    selector = parse_selector("app==web, tier in (a, b),env!=dev,!canary,team")
    assert format_selector(selector) == "app=web,tier in (a,b),env!=dev,!canary,team"
    assert selects(selector, {"app": "web", "tier": "b", "team": ""})
    assert not selects(selector, {"app": "web", "tier": "b", "team": "", "canary": "1"})
    with pytest.raises(InputError):
        parse_selector("app=>web")


@pytest.mark.parametrize("words", [("deploy/web",), ("deployment", "web"), ("deployments.apps/web",), ("web",)])
def test_targets_are_spelled_as_for_kubectl(words):
    assert [str(found.ref) for found in Scope(None, Target.parse(*words)).resolve(cluster_of(deployment("web")))] == [
        "deployment/web"
    ]


def test_a_target_in_another_namespace_is_pointed_to():
    with pytest.raises(TargetError, match="try -n shop"):
        Scope("default", Target.parse("deploy/web")).resolve(cluster_of(deployment("web", "shop")))


def test_a_merge_patch_names_list_items():
    before = {"containers": [{"name": "a", "image": "1", "tty": True}, {"name": "b"}]}
    after = {"containers": [{"name": "a", "image": "2"}]}
    assert merge_patch(before, after) == {
        "containers": [{"name": "a", "tty": None, "image": "2"}, {"name": "b", "$patch": "delete"}]
    }


def test_a_change_is_carried_to_a_manifest_without_the_servers_defaults():
    before = {"containers": [{"name": "injected"}, {"name": "a", "policy": "Always", "resources": {}}]}
    after = {
        "containers": [{"name": "injected"}, {"name": "a", "policy": "Always", "resources": {"limits": {"cpu": "1"}}}]
    }
    assert carried_over(before, after, {"containers": [{"name": "a"}]}) == {
        "containers": [{"name": "a", "resources": {"limits": {"cpu": "1"}}}]
    }


def test_objects_come_in_the_order_of_their_names_and_the_later_of_two_counts():
    written = [("b", "web", "1"), ("a", "web", "2"), ("b", "api", "3"), ("b", "web", "4")]
    cluster = cluster_of([pod(name, namespace, labels={"n": n}) for namespace, name, n in written])
    assert [each.labels["n"] for each in cluster.all(Pod)] == ["2", "3", "4"]
    assert [each.labels["n"] for each in cluster.all(Pod, "b")] == ["3", "4"]
    assert not cluster.all(Pod, "c")


def test_a_manifest_that_is_put_into_an_overlay_is_listed_there_alone():
    cluster, planned = cluster_of(pod("web")), decode_document(pod("api", "shop"), Origin("manifest"))
    overlay = cluster.overlaid([planned])
    assert (overlay.manifests, overlay.get(Pod, "shop", "api")) == ([planned], planned)
    assert (cluster.manifests, cluster.get(Pod, "shop", "api")) == ([], None)
