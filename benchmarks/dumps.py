"""Benchmarks on files."""

import multiprocessing
import sys

from benchmarks import clusters
from benchmarks.clusters import ZONES, Generator, rewrite_json, small_cluster, write_json, write_yaml
from benchmarks.rows import Row, compared
from benchmarks.timing import KUBEFATHOM, compare
from kubefathom.cli.commands.demo import DEMO_CLUSTER

NODES = 5000


def json_dump(folder):
    full, tenth = _dump(folder, NODES), _dump(folder, NODES // 10)
    nulls = _kept(folder / "with-nulls.json", lambda path: rewrite_json(full, path, clusters.with_a_null))
    commands = _diagnosis(full), _diagnosis(nulls), _diagnosis(tenth), ["jq", "length", full]
    ours, with_nulls, small, jq = compare(*commands, rounds=7)
    work = f"Diagnose 5,000 nodes and 150,000 pods, {_size(full)} of JSON as the API server writes it"
    yield compared(work, ours, "`jq length`", jq, "0.18×, 1.2 GB", memory=True)
    yield compared("The same with a `null` field in each pod", with_nulls, "without", ours, "1.5×", memory=True)
    yield compared("The same against a tenth of the size", ours, "a tenth", small, "12×")


def kubectl_dump(folder):
    full = _dump(folder, NODES)
    printed = _kept(folder / "printed.json", lambda path: rewrite_json(full, path, clusters.as_kubectl_prints_it, 4))
    ours, jq = compare(_diagnosis(printed), ["jq", "length", printed])
    work = f"The same cluster as kubectl prints it, {_size(printed)}"
    yield compared(work, ours, "`jq length`", jq, "0.18×, 1.2 GB", memory=True)


def rebalance(folder):
    path = _dump(folder, NODES, 250)
    command = [KUBEFATHOM, "rebalance", "-f", path, "-o", "json"]
    diagnosed, capped, whole = compare(_diagnosis(path), command, [*command, "--max-moves", "3000"])
    yield compared("`rebalance` for 5,000 nodes after 250 are added", capped, "their diagnosis", diagnosed, "3×")
    yield compared("The same with `--max-moves 3000`", whole, "their diagnosis", diagnosed, "3×")


def lost_zone(folder):
    path = _dump(folder, NODES)
    command = [KUBEFATHOM, "whatif", "lose", f"zone/{ZONES[0]}", "-f", path, "-o", "json"]
    diagnosed, lost = compare(_diagnosis(path), command)
    yield compared("`whatif lose` for a third of 5,000 nodes", lost, "their diagnosis", diagnosed, "3×")


def yaml_dump(folder):
    path = _dump(folder, NODES // 10, form="yaml")
    load = [sys.executable, "-c", "import sys, yaml; yaml.load(open(sys.argv[1], 'rb'), yaml.CSafeLoader)", path]
    ours, theirs = compare(_diagnosis(path), load, rounds=1)
    yield compared(f"Diagnose 15,000 pods, {_size(path)} of YAML", ours, "`CSafeLoader`", theirs, "0.5×")


def small_case(folder):
    cases = {}
    for name, fault in (("a crash loop", "oom"), ("a Pending pod", "selector")):
        cases[name] = folder / f"small-{fault}.yaml"
        write_yaml(cases[name], small_cluster(fault))
    cases["the demo's five problems"] = DEMO_CLUSTER
    floor, *ours = compare([sys.executable, "-c", "import numpy, msgspec"], *map(_diagnosis, cases.values()), rounds=41)
    baseline = f"importing numpy and msgspec: {floor.seconds * 1000:.0f} ms wall"
    for name, cost in zip(cases, ours, strict=True):
        measured, ratio = f"{cost.seconds * 1000:.0f} ms wall", f"{cost.seconds / floor.seconds:.1f}× wall"
        yield Row(f"A small case, whole process: {name}", measured, baseline, ratio, "2.5×")


def _dump(folder, nodes, added=0, form="json"):
    write = write_json if form == "json" else write_yaml
    return _kept(folder / f"{nodes}-nodes-{added}-added.{form}", lambda path: write(path, Generator(nodes, added)))


def _kept(path, write):
    """Written in another process: a command's peak memory is never counted below that of the one that started it."""
    if not path.exists():
        writer = multiprocessing.get_context("fork").Process(target=write, args=[path.with_suffix(".part")])
        writer.start()
        writer.join()
        if writer.exitcode:
            sys.exit(f"{path} could not be written")
        path.with_suffix(".part").rename(path)
    return path


def _diagnosis(path):
    return [KUBEFATHOM, "-f", path, "-o", "json"]


def _size(path):
    return f"{path.stat().st_size / 1e6:,.0f} MB"
