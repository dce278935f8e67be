import pytest

from kubefathom.cluster.decoding import decode_document
from kubefathom.cluster.quantity import amount, format_amount, parse_quantity, share_of
from kubefathom.cluster.requests import pod_requests
from tests.builders import container, pod


@pytest.mark.parametrize(
    ("resource", "written", "value"),
    [
        ("cpu", "250m", 250),
        ("cpu", 0.1, 100),
        ("cpu", "100u", 1),
        ("memory", "1.5Gi", 1536 << 20),
        ("memory", "1e3", 1000),
        ("memory", "1E", 10**18),
        ("memory", "400m", 1),
    ],
)
def test_amounts_are_exact_and_rounded_up(resource, written, value):
    assert amount(resource, written) == value


@pytest.mark.parametrize("written", ["", "1GB", "1K", "Mi", "1e999"])
def test_what_the_api_server_refuses_has_no_value(written):
    assert parse_quantity(written) is None


@pytest.mark.parametrize(
    ("resource", "written"),
    [("cpu", "1500m"), ("cpu", "2"), ("memory", "1536Mi"), ("requests.storage", "5G"), ("pods", "1024")],
)
def test_formatting_reads_back(resource, written):
    assert format_amount(resource, amount(resource, written)) == written


def test_percentages_round_as_asked():
    assert (share_of("25%", 3, round_up=False), share_of("25%", 3, round_up=True), share_of(2, 9, round_up=True)) == (
        0,
        1,
        2,
    )


def test_an_init_container_runs_beside_the_sidecars_before_it():
    inits = [
        container("sidecar", cpu="100m", restartPolicy="Always"),
        container("migrate", cpu="1"),
        container("late", cpu="50m", restartPolicy="Always"),
    ]
    document = pod(
        "web",
        containers=[container(limits={"cpu": "200m", "memory": "1Mi"})],
        initContainers=inits,
        overhead={"cpu": "10m"},
    )
    assert pod_requests(decode_document(document).spec) == {"cpu": 1110, "memory": 1 << 20}
