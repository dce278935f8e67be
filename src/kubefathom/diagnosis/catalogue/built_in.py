"""The entries in `packs/*/known_messages`. Parsing them all would slow every failing run, so a run only skims the
files for their patterns, and parses the entries whose literal text turns up.
"""

import functools
import importlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from kubefathom.diagnosis.catalogue.entry import LOG_OR_EVENT, Entry
from kubefathom.diagnosis.catalogue.matching import literals_of, spellings_of
from kubefathom.diagnosis.catalogue.parsing import LOADER, VERSION, parse_rules
from kubefathom.diagnosis.packs import CORE, PACKAGE
from kubefathom.patterns import regex

_START = "\n  - "
_CODE = regex(r"\n  - code: ['\"]?([a-z0-9-]+)")
_SKIMMED = regex(rf"\n    ({LOG_OR_EVENT}|log|event|condition|refines):.*(?:\n(?:     |    - ).*)*")


def files() -> list[Path]:
    """Of every pack, even one that does not apply: a pasted message may be the only sign of it.

    The core's come last, since the first of two equal entries is shown.
    """
    found = Path(importlib.import_module(PACKAGE).__path__[0]).glob("*/known_messages/*.yaml")
    return sorted(found, key=lambda path: (path.parts[-3] == CORE, path))


@functools.cache
def all_entries() -> list[Entry]:
    return [entry for path in files() for entry in _parsed(path.read_text("utf-8"), str(path))]


def codes() -> set[str]:
    return {code for path in files() for code in _CODE.findall(path.read_text("utf-8"))}


def candidates(channel: str, texts: Iterable[str]) -> list[Entry]:
    """At least the entries that match one of the texts."""
    haystack = "\n".join(spelling for text in dict.fromkeys(texts) for spelling in spellings_of(text)).lower()
    if not haystack:
        return []
    hits = dict.fromkeys(place for literal, place in _literals(channel) if literal in haystack)
    return [entry for place in hits for entry in _entries(*place) if entry.channel == channel]


@functools.cache
def refined_by_logs() -> frozenset[str]:
    """The codes whose causes are not final until the log has been read."""
    refining = {place for _, place in _skimmed("log")}
    return frozenset(code for code, place in _skimmed("refines") if place in refining)


Place = tuple[str, str]
"""A file, and the text of one of its entries."""


@functools.cache
def _blocks() -> dict[str, list[tuple[str, Place]]]:
    """For each skimmed key, its YAML in each entry that has it. A test holds the files to this layout."""
    blocks = defaultdict(list)
    for path in files():
        file = str(path)
        for text in path.read_text("utf-8").split(_START)[1:]:
            for found in _SKIMMED.finditer(text):
                for key in ("log", "event") if found[1] == LOG_OR_EVENT else (found[1],):
                    blocks[key].append((found[0], (file, text)))
    return blocks


@functools.cache
def _skimmed(key: str) -> list[tuple[str, Place]]:
    blocks = _blocks().get(key, [])
    root = yaml.compose("".join(f"\n-{block}" for block, _ in blocks), LOADER)
    listed = root.value if root else []
    return [(text, place) for node, (_, place) in zip(listed, blocks, strict=True) for text in _texts_in(node)]


def _texts_in(mapping: yaml.Node) -> Iterator[str]:
    ((_, node),) = mapping.value
    for each in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        yield each.value.rstrip("\n")


@functools.cache
def _literals(channel: str) -> list[tuple[str, Place]]:
    return [(literal, place) for pattern, place in _skimmed(channel) for literal in literals_of(pattern)]


@functools.cache
def _entries(file: str, text: str) -> list[Entry]:
    return _parsed(f"version: {VERSION}\nrules:{_START}{text}", file)


def _parsed(text: str, file: str) -> list[Entry]:
    return parse_rules(text, file, is_built_in=True, check=False)
