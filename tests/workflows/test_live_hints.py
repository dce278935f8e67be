"""What a user who looked in the wrong place is told."""

import pytest

from tests.builders import deployment, node
from tests.lab.stand_in import stand_in_kubelets


@pytest.fixture(scope="module")
def cluster(lab):
    lab.namespace("shop")
    lab.create(
        node("worker", labels={"disk": "fast-ssd"}), deployment("web", "shop", nodeSelector={"disk": "fast-sdd"})
    )
    lab.wait_for(lambda: any(pod["status"].get("conditions") for pod in lab.list("Pod", "shop")))
    with stand_in_kubelets(lab):
        yield lab


def test_a_target_in_another_namespace_is_pointed_out(cluster):
    result = cluster.run("deploy/web")
    assert result.exit_code == 2
    assert "try -n shop" in result.stderr


def test_an_empty_namespace_says_where_else_to_look(cluster):
    assert "no workload in namespace default" in cluster.run().stderr
    assert cluster.run("-n", "shop").stderr == ""


def test_a_namespace_as_the_target_is_read(cluster):
    assert cluster.run("ns/shop").exit_code == 1


def test_the_undo_command_keeps_the_context(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    result = cluster.run("fix", "deploy/web", "-n", "shop", "--context", "lab", "--apply", "--yes")
    assert "--context lab undo 2" in result.stdout
