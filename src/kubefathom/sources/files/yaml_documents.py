"""Builds plain data from YAML the way Kubernetes reads it, within budgets for nesting and aliases.

`0644` is octal, `yes` and `off` are booleans and `<<` merges. Timestamps and keys stay strings, so every result
can be written as JSON. Values that an alias repeats are shared, not copied.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml
from yaml import events

from kubefathom.errors import InputError
from kubefathom.patterns import regex
from kubefathom.sources.files import limits

_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
}
_NUMBER = regex(
    r"[-+]?(?:(?P<octal>0[0-7_]+)|(?P<integer>0|[1-9][0-9_]*|0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+)"
    r"|(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)"
)
_NUMBER_STARTS = frozenset("0123456789+-.")
_RESOLVED_TAGS = frozenset(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null"))


class YamlDocument(NamedTuple):
    value: Any
    line: int
    """Where its content starts, counted from 1."""


class YamlError(InputError):
    """The text is not YAML that Kubernetes would take. The problem never quotes the text."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(f"line {line}: {problem}")
        self.problem = problem
        self.line = line


class YamlLimitError(YamlError):
    """The text may be valid, but is past a budget."""


def yaml_documents(text: str | bytes, item: Callable[[Any, int], Any] | None = None) -> Iterator[YamlDocument]:
    """Each document that is not empty. Raises YamlError on reaching a broken one.

    `item` is called with each mapping in a top-level `items` list and its line, as soon as it is complete. What
    it returns takes the mapping's place, so a huge List never exists as plain data.
    """
    try:
        builder = _Builder(_Parser(text).get_event, item)
        while (event := builder.next_event()) is not None:
            if type(event) is events.DocumentStartEvent and (document := builder.document()).value is not None:
                yield document
    except yaml.MarkedYAMLError as error:
        raise _explained(error) from None
    except yaml.reader.ReaderError as error:
        before = (text.encode(errors="replace") if isinstance(text, str) else text)[: error.position]
        raise YamlError("it holds a control character or is not UTF-8", before.count(b"\n") + 1) from None
    except UnicodeError:
        raise YamlError("it is not valid Unicode", 1) from None


def _explained(error: yaml.MarkedYAMLError) -> YamlError:
    problem = error.problem or "it is not valid YAML"
    # These two are noticed only further on.
    began_earlier = "could not find expected" in problem or "end of stream" in problem
    mark = (error.context_mark if began_earlier else None) or error.problem_mark
    if "nesting depth" in problem:
        return _too_deep(mark)
    if "cannot start any token" in problem:
        problem = "found a tab, or a character such as @ or % that needs quotes"
    return YamlError(problem, mark.line + 1 if mark else 1)


def plain_scalar(text: str) -> Any:
    """What an unquoted scalar means."""
    if text in _WORDS:
        return _WORDS[text]
    if len(text) > 24 or not (number := _NUMBER.fullmatch(text)):
        return text
    digits = text.replace("_", "")
    return int(digits, 8) if number["octal"] else int(digits, 0) if number["integer"] else float(digits)


class _Builder:
    def __init__(self, next_event: Callable[[], Any], item: Callable[[Any, int], Any] | None) -> None:
        self.next_event = next_event
        self._item = item
        self._anchors: dict[str, Any] = {}
        self._measures: dict[str, tuple[int, int]] = {}
        self._expanded = 0

    def document(self) -> YamlDocument:
        self._anchors, self._measures = {}, {}
        first = self.next_event()
        return YamlDocument(self._value(first, 0), first.start_mark.line + 1)

    def _value(self, event: Any, depth: int, *, streamed: bool = False) -> Any:
        kind = type(event)
        if kind is events.AliasEvent:
            return self._aliased(event, depth)
        if depth > limits.NESTING:
            raise _too_deep(event.start_mark)
        if kind is events.MappingStartEvent:
            value: Any = self._mapping(depth + 1)
        elif kind is events.SequenceStartEvent:
            value = self._sequence(depth + 1, self._item if streamed and not event.anchor else None)
        elif event.implicit[0] or event.tag in _RESOLVED_TAGS:
            value = plain_scalar(event.value)
        else:
            value = event.value
        if event.anchor:
            self._anchors[event.anchor] = value
            self._measures.pop(event.anchor, None)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        # Nearly all the time goes here, so the commonest case, a string under a string, makes no call.
        next_event, scalar = self.next_event, events.ScalarEvent
        mapping: dict[str, Any] = {}
        while type(key := next_event()) is not events.MappingEndEvent:
            name = key.value if type(key) is scalar and not key.anchor else self._unusual_key(key, depth)
            event = next_event()
            if name == "<<":
                _merge(mapping, self._value(event, depth), event.start_mark)
            elif (
                type(event) is scalar
                and (text := event.value) not in _WORDS
                and text[0] not in _NUMBER_STARTS
                and not event.anchor
            ):
                mapping[name] = text
            else:
                mapping[name] = self._value(event, depth, streamed=depth == 1 and name == "items")
        return mapping

    def _sequence(self, depth: int, item: Callable[[Any, int], Any] | None) -> list[Any]:
        values = []
        while type(event := self.next_event()) is not events.SequenceEndEvent:
            value = self._value(event, depth)
            values.append(item(value, event.start_mark.line + 1) if item and type(value) is dict else value)
        return values

    def _unusual_key(self, event: Any, depth: int) -> str:
        key = self._value(event, depth)
        if isinstance(key, dict | list):
            raise YamlError(
                "a key is itself a mapping or a list, as when a {{ placeholder }} is left in", event.start_mark.line + 1
            )
        return str(key)

    def _aliased(self, event: Any, depth: int) -> Any:
        name, mark = event.anchor, event.start_mark
        if name not in self._anchors:
            raise YamlError("an alias (*) has no finished anchor (&) before it", mark.line + 1)
        if name not in self._measures:
            self._measures[name] = _measure(self._anchors[name])
        size, height = self._measures[name]
        self._expanded += size
        if self._expanded > limits.ALIAS_BYTES + limits.ALIAS_RATIO * mark.index:
            allowed = f"{limits.size_in_words(limits.ALIAS_BYTES)} plus {limits.ALIAS_RATIO} times the text"
            raise YamlLimitError(f"its aliases expand past the limit of {allowed}", mark.line + 1)
        if depth + height > limits.NESTING:
            raise _too_deep(event.start_mark)
        return self._anchors[name]


def _merge(mapping: dict[str, Any], sources: Any, mark: Any) -> None:
    for source in sources if isinstance(sources, list) else [sources]:
        if not isinstance(source, dict):
            raise YamlError("<< merges only mappings", mark.line + 1)
        for key, value in source.items():
            mapping.setdefault(key, value)


def _too_deep(mark: Any) -> YamlLimitError:
    return YamlLimitError(f"it is nested past the limit of {limits.NESTING} levels", mark.line + 1)


def _measure(value: Any) -> tuple[int, int]:
    """About how many bytes the value takes when written out, and how deep it is."""
    size, height, level = 0, 0, [value]
    while level:
        below: list[Any] = []
        for part in level:
            size += 8 + (len(part) if type(part) is str else 0)
            if type(part) is dict:
                below += (*part, *part.values())
            elif type(part) is list:
                below += part
        height, level = height + 1, below
    return size, height - 1
