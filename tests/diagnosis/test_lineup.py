import json
import subprocess
import sys

from kubefathom.cluster.scope import Scope
from kubefathom.diagnosis import index, occasions
from kubefathom.diagnosis.lineup import loaded
from kubefathom.diagnosis.registry import registry
from kubefathom.diagnosis.runner import diagnose
from tests.builders import as_stored, cluster_of, deployment, findings_of, node, waiting, with_pods

MISNAMED = with_pods(deployment("web"), "a", status=waiting("InvalidImageName"))

MODULES_AFTER_A_RUN = """
import sys, kubefathom
kubefathom.diagnose(kubefathom.load_cluster(sys.argv[1]))
print(*sys.modules)
"""


def test_each_name_in_the_index_leads_to_its_rule():
    names = {entry.partition(" ")[0] for entries in (index.SURVEYS, *index.EXPLAINERS.values()) for entry in entries}
    entries = [*registry().surveys, *(entry for entry in registry().explainers if entry.signs)]
    assert set(map(loaded, names)) == {entry.function for entry in entries}


def test_a_healthy_cluster_loads_neither_numpy_nor_most_rules(tmp_path):
    objects = [node("a"), *with_pods(deployment("web"), "a")]
    (tmp_path / "dump.json").write_text(json.dumps({"kind": "List", "items": list(map(as_stored, objects))}))
    run = subprocess.run([sys.executable, "-c", MODULES_AFTER_A_RUN, tmp_path], capture_output=True, check=True)
    modules = run.stdout.decode().split()
    assert "numpy" not in modules
    assert 0 < sum(".rules." in name for name in modules) < 10


def test_a_wrong_occasion_is_caught(monkeypatch, wrongly_skipped):
    monkeypatch.setitem(index.EXPLAINERS, "IMAGE_PULL", ["images.names.image_name_invalid when Ingress"])
    assert [finding.code for finding in findings_of(node("a"), MISNAMED)] == ["unexplained"]
    assert wrongly_skipped.pop() == "images.names.image_name_invalid"


def test_a_rule_gets_its_turn_when_its_occasion_raises(monkeypatch):
    monkeypatch.setitem(index.EXPLAINERS, "IMAGE_PULL", ["images.names.image_name_invalid when a_target"])
    monkeypatch.setattr(occasions, "a_target", lambda inquiry: 1 / 0)
    done = diagnose(cluster_of(node("a"), MISNAMED), Scope())
    assert [finding.code for finding in done.diagnosis.findings] == ["image-name-invalid"]
    assert [type(bug) for bug in done.bugs] == [ZeroDivisionError]
