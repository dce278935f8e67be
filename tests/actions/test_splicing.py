import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from kubefathom.actions.splicing import spliced
from kubefathom.cluster.patches import json_patch

TEXT = """\
# top
spec:
  replicas: 3   # keep
  labels: {a: b, c: d}
  mode: 0644
  containers:
  - name: app  # main
    image: 'web:1'

  # about the next key
  script: |
    one
    two
last: x"""


@pytest.mark.parametrize(
    ("op", "path", "value", "old", "new"),
    [
        ("replace", "/spec/replicas", 4, "3   #", "4   #"),
        ("replace", "/spec/containers/0/image", "web:2", "'web:1'", "'web:2'"),
        ("replace", "/last", "true", "last: x", 'last: "true"'),
        ("replace", "/spec/script", "three\nfour\n", "    one\n    two", "    three\n    four"),
        ("add", "/spec/labels/e", "f", "c: d}", 'c: d, "e": "f"}'),
        ("add", "/spec/containers/0/args", ["a"], "'web:1'\n", "'web:1'\n    args:\n    - a\n"),
        ("add", "/spec/containers/1", {"name": "b"}, "'web:1'\n", "'web:1'\n  - name: b\n"),
        ("add", "/more", 1, "last: x", "last: x\nmore: 1"),
        ("remove", "/spec/mode", None, "  mode: 0644\n", ""),
        ("remove", "/spec/labels/a", None, "a: b, ", ""),
        ("remove", "/last", None, "\nlast: x", ""),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_changed_bytes_change(op, path, value, old, new, newline):
    result = spliced(TEXT.replace("\n", newline), 0, [{"op": op, "path": path, "value": value}])
    assert result == TEXT.replace(old, new).replace("\n", newline)


keys = st.sampled_from(["a", "b", "c/d", "name"])
leaves = st.sampled_from([1, True, "x", "yes", "a: b", "-1", "", "é #", "1e3"])
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)
documents = st.dictionaries(keys, values, min_size=1, max_size=3)
WRITERS = [
    yaml.safe_dump,
    json.dumps,
    lambda data: json.dumps(data, indent=2),
    lambda data: yaml.safe_dump(data, default_flow_style=None),
]


@given(documents, documents, st.sampled_from(WRITERS))
@settings(max_examples=300)
def test_the_spliced_text_reads_back_as_the_patched_document(before, after, write):
    before = json.loads(json.dumps(before))
    assert yaml.safe_load(spliced(write(before), 0, json_patch(before, after))) == after
