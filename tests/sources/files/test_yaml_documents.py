import contextlib
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from kubefathom.sources.files.yaml_documents import YamlError, YamlLimitError, yaml_documents


def value_of(text):
    (document,) = yaml_documents(text)
    return document.value


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0644", 420), ("0o644", 420), ("0x1F", 31), ("-3", -3), ("1_000", 1000), ("0.5", 0.5), ("089", "089"),
        ("yes", True), ("Off", False), ("n", False), ("'yes'", "yes"), ("~", None), ("", None), ("''", ""),
        ("2024-01-02T03:04:05Z", "2024-01-02T03:04:05Z"), ("12:30", "12:30"), ("1.2.3", "1.2.3"), ("500m", "500m"),
        ("5678e12", "5678e12"), ("!!str 1", "1"), ("!!int '1'", 1), ("9" * 5000, "9" * 5000),
    ],
)  # fmt: skip
def test_scalars(written, meant):
    value = value_of(f"key: {written}")["key"]
    assert (value, type(value)) == (meant, type(meant))


def test_keys_stay_strings():
    assert value_of("80: a\non: b") == {"80": "a", "on": "b"}


def test_own_keys_beat_merged_ones_and_earlier_sources_beat_later():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"
    assert value_of(text)["c"] == {"x": 3, "y": 1, "z": 2}


def test_documents_come_with_their_lines_and_empty_ones_are_left_out():
    assert list(yaml_documents("# note\na: 1\n---\n---\n\nb: 2\n")) == [({"a": 1}, 2), ({"b": 2}, 6)]


def test_only_the_items_of_a_top_level_list_are_handed_over():
    text = "items:\n- items: [{a: 1}]\n- b: 2\n"
    (document,) = yaml_documents(text, lambda value, line: (line, json.dumps(value)))
    assert document.value == {"items": [(2, '{"items": [{"a": 1}]}'), (3, '{"b": 2}')]}


def test_aliases_cannot_nest_past_the_limit():
    text = "a0: &a0 x\n" + "".join(f"a{level + 1}: &a{level + 1} [*a{level}]\n" for level in range(300))
    with pytest.raises(YamlLimitError, match="nested"):
        value_of(text)


def test_the_alias_budget_counts_text_and_spans_documents():
    document = f"a: &a {'x' * 10_000}\nb: [{'*a,' * 500}]\n---\n"
    assert len(value_of(document)["b"]) == 500
    with pytest.raises(YamlLimitError, match="aliases"):
        list(yaml_documents(document * 5))


WORDS = st.text("abc :#-\n'\"é", max_size=8)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**18), 10**18) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=12,
)


@given(DATA, st.booleans())
def test_it_reads_back_what_pyyaml_writes(data, flow):
    assert value_of(yaml.safe_dump({"data": data}, default_flow_style=flow)) == {"data": data}


TOKENS = [
    "a",
    "0",
    "0_",
    ": ",
    "- ",
    "? ",
    "\n",
    "  ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "&a ",
    "*a",
    "<<",
    "!!int ",
    "! ",
    "|",
    '"',
    "---",
    "\ud800",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join))
def test_any_text_gives_json_data_or_a_yaml_error(text):
    with contextlib.suppress(YamlError):
        for document in yaml_documents(text):
            assert json.loads(json.dumps(document.value)) == document.value
