"""The files that `./dev generate` writes are current, and the JSON outputs obey their schemas."""

import json

import jsonschema
import pytest

from kubefathom.cli.commands.demo import DEMO_CLUSTER
from tests.schemas import validated
from tools.generate import generated


def test_no_generated_file_is_stale():
    stale = [path.name for path, text in generated().items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run ./dev generate"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("diagnosis", "diagnose"),
        ("fit", "fit deploy/uploads"),
        ("fit-replicas", "fit deploy/storefront --replicas 50"),
        ("fix", "fix deploy/spot-autoscaler"),
        ("rebalance", "rebalance"),
        ("scale", "scale"),
        ("setup", "autoscaler --cluster-name shop"),
    ],
)
def test_outputs_obey_their_schemas(cli, name, words):
    assert validated(name, cli(*words.split(), "-f", DEMO_CLUSTER, "-o", "json").stdout)


def test_a_schema_refuses_a_finding_without_its_cause(cli):
    report = json.loads(cli("demo", "-o", "json").stdout)
    del report["findings"][0]["cause"]
    with pytest.raises(jsonschema.ValidationError):
        validated("diagnosis", json.dumps(report))


def test_explanations_obey_their_schema(cli):
    assert validated("explain", cli("explain", "-o", "json").stdout)["codes"]
