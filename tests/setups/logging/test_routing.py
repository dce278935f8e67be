import json
import random
import re
from collections import Counter

import pytest

from kubefathom.setups.logging import globs
from kubefathom.setups.logging.conversion import convert
from kubefathom.setups.logging.from_fluentd import convert_fluentd
from kubefathom.setups.logging.pipeline import Pipeline
from tests.setups.logging import fluent_bit_model, fluentd_model
from tests.setups.logging.worlds import FILES, LINES, World, shipper_with

COMPARED = ("log", "level", "text", "team", "kubernetes")


def tally(deliveries):
    return Counter((group, json.dumps([record.get(key) for key in COMPARED])) for group, record in deliveries)


@pytest.mark.parametrize("batch", range(4))
def test_both_configurations_deliver_every_record_alike(batch):
    delivered = dropped = 0
    for seed in range(batch * 50, batch * 50 + 50):
        text, pipeline = World(seed).text, Pipeline()
        convert_fluentd(shipper_with({"fluent.conf": text}).config(), pipeline)
        data = pipeline.texts()
        for file in FILES:
            for line in LINES:
                before = tally(fluentd_model.deliveries(text, file, line))
                assert tally(fluent_bit_model.on_fargate(data, file, line)) == before, (seed, file, line)
                delivered, dropped = delivered + bool(before), dropped + (not before)
    assert min(delivered, dropped) > 300


FLUENT_BIT = """
[INPUT]
    Name tail
    Tag app.*
    Path /var/log/containers/*.log
    Exclude_Path /var/log/containers/db*
    multiline.parser docker, cri
[FILTER]
    Name kubernetes
    Match app.*
    Kube_URL https://kubernetes.default.svc:443
    Kube_Tag_Prefix app.var.log.containers.
[FILTER]
    Name rewrite_tag
    Match app.*_shop_*
    Rule $log ^error alerts.$kubernetes['container_name'].$TAG[0] false
[FILTER]
    Name grep
    Match *
    Exclude log healthz
"""


def test_a_fluent_bit_configuration_keeps_its_routes():
    matches = ["Match app.*", "Match *", "Match alerts.proxy.app", r"Match_Regex ^app\..*_kube-system_", "Match host.*"]
    outputs = (
        f"[OUTPUT]\n Name cloudwatch_logs\n {match}\n log_group_name g{at}\n" for at, match in enumerate(matches)
    )
    text, pipeline, groups = FLUENT_BIT + "".join(outputs), Pipeline(), set()
    convert(shipper_with({"fluent-bit.conf": text}).config(), pipeline)
    old = fluent_bit_model.parse(text)
    for file in FILES:
        for line in LINES:
            tailed = fluent_bit_model.deliveries(old, f"app.var.log.containers.{file.name}", {"log": line}, file)
            before = tally([] if file.pod.startswith("db") else tailed)
            assert tally(fluent_bit_model.on_fargate(pipeline.texts(), file, line)) == before
            groups |= {group for group, _ in before}
    assert groups == {"g0", "g1", "g2", "g3"}


def test_what_is_claimed_of_two_globs_holds_for_every_short_text():
    choices = random.Random(1)
    texts = {"".join(choices.choices("ab.", k=choices.randint(0, 8))) for _ in range(3000)}
    for _ in range(200):
        one, other = ("".join(choices.choices("ab.*+?", k=choices.randint(1, 4))) for _ in range(2))
        of_one, of_other = (set(filter(re.compile(globs.as_regex(glob)).match, texts)) for glob in (one, other))
        assert globs.overlap(one, other) or not of_one & of_other
        assert not globs.covers(one, other) or of_other <= of_one
