"""A set-up as YAML that `kubectl apply` takes. All that is not a manifest stands above them, in comments."""

import json
import textwrap
from collections.abc import Iterator

from kubefathom.cluster.yaml_text import render_yaml
from kubefathom.report.sanitize import inert, one_line
from kubefathom.report.text.page import Style
from kubefathom.results.setup import Setup

_INDENT = " " * 3


def render_setup(setup: Setup, style: Style) -> str:
    # A line break of any kind would end a comment and turn the rest into YAML.
    lines = [line for note in _notes(setup, style.width - 2) for line in inert(note).splitlines() or [""]]
    comments = "".join(f"# {line}".rstrip() + "\n" for line in lines[:-1])
    return comments + (f"---\n{render_yaml(*setup.manifests)}" if setup.manifests else "")


def _notes(setup: Setup, width: int) -> Iterator[str]:
    for number, step in enumerate(setup.steps, 1):
        prose, _, verbatim = step.partition("\n")
        yield _wrapped(f"{number}. {prose}", width)
        if verbatim:
            yield textwrap.indent(verbatim.rstrip("\n"), _INDENT * 2)
        yield ""
    if setup.iam_policy:
        yield "IAM policy:"
        yield textwrap.indent(json.dumps(setup.iam_policy, indent=2), _INDENT * 2)
        yield ""
    if setup.not_converted:
        yield "Not converted:"
        yield from (_wrapped(f"-  {left.what}: {left.why}", width) for left in setup.not_converted)
        yield ""


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(
        one_line(text), max(40, width), subsequent_indent=_INDENT, break_long_words=False, break_on_hyphens=False
    )
