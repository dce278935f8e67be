"""Text from a cluster is data: it must not move a cursor, recolour a terminal or reorder what is read."""

import re

from kubefathom.patterns import regex

_ESCAPE_SEQUENCE = regex(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]")
_CONTROL = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Without escape sequences and control characters; newlines and tabs stay."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def json_safe(document: str) -> str:
    """JSON text with the same meaning, in which no control character stands unescaped."""
    return document if document.isascii() and "\x7f" not in document else _CONTROL.sub(_escaped, document)


def _escaped(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
