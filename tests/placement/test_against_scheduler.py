"""Random pods go to the real scheduler and to the engine, which must agree on every node and every score.

KUBEFATHOM_SCHEDULER_SEEDS=1000-1199 runs a longer series, of 25 pods for each seed.
"""

import os
from collections import Counter

import pytest

from kubefathom.placement.engine import Placement, Scoring
from tests import builders
from tests.builders import container, node
from tests.placement.real_scheduler import real_scheduler
from tests.placement.worlds import World

pytestmark = pytest.mark.lab

FIRST, LAST = map(int, os.environ.get("KUBEFATHOM_SCHEDULER_SEEDS", "1-10").split("-"))
PODS_PER_WORLD = 25


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with real_scheduler(tmp_path_factory.mktemp("scheduler")) as started:
        yield started


@pytest.fixture(scope="module")
def seen():
    counts = Counter()
    yield counts
    print(f"\n{dict(counts)}")


def test_a_host_port_that_the_scheduler_lost_track_of_counts_as_free_with_a_warning(scheduler):
    def holder(name, **fields):
        return builders.pod(
            name, "shop", containers=[container(ports=[{"containerPort": 80, "hostPort": 80}])], **fields
        )

    running, ended = {"phase": "Running"}, {"phase": "Failed"}
    lost = [holder("lost", on="forgetful", status=running), holder("refused", on="forgetful", status=ended)]
    kept = [holder("earlier", on="mindful", status=ended), holder("kept", on="mindful", status=running)]
    scheduler.load([node("forgetful"), node("mindful"), *lost, *kept])
    placement = Placement(scheduler.cluster())
    with scheduler.offered(holder("third")) as (pod, real):
        verdict = placement.judge(pod)
        assert verdict.feasible == real.feasible == ["forgetful"]
        assert "the kubelet will refuse" in verdict.caveats[0]


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_the_engine_decides_as_the_real_scheduler_does(scheduler, seen, seed):
    world = World(seed)
    scheduler.load(world.documents)
    placement = Placement(scheduler.cluster())
    for _ in range(PODS_PER_WORLD):
        scoring = Scoring.MOST_ALLOCATED if world.chance(0.2) else Scoring.LEAST_ALLOCATED
        with scheduler.offered(world.pod(), packing=scoring is Scoring.MOST_ALLOCATED) as (pod, real):
            verdict = placement.fork(scoring).judge(pod)
            said = f"{pod.name}: {real.message}"
            assert (verdict.feasible, verdict.uncertain) == (real.feasible, []), said
            for name, scores in real.scores.items():
                assert {plugin: part for plugin, part in verdict.score_parts(name).items() if part} == scores, said
                assert verdict.score(name) == sum(scores.values())
            assert real.node in (verdict.best or [None]), said
            assert all(bool(verdict.blockers(name)) != verdict.fits(name) for name in world.node_names), said
            preemption = verdict.preemption
            assert real.node or (preemption and preemption.node) == real.nominated, said
            if preemption:
                victims = {victim.name for victim in preemption.victims}
                assert scheduler.victims(pod.name, len(victims)) == victims, said
            seen.update(["pods", *map(str, verdict.failing)], scored=bool(real.scores), preempted=bool(preemption))
        if preemption:
            placement = Placement(scheduler.cluster())
