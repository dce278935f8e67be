"""Fluentd's routing, record by record, written from its manual. It shares no code with the converter."""

import copy
import fnmatch
import json
import re

ROOT = "@ROOT"


class Block(dict):
    def __init__(self, kind, argument=""):
        self.kind, self.argument, self.blocks = kind, argument, []

    def each(self, kind):
        return [block for block in self.blocks if block.kind == kind]


def parse(text):
    stack = [Block("root")]
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("</"):
            stack.pop()
        elif line.startswith("<"):
            stack[-1].blocks.append(Block(*line[1:-1].split(" ", 1)))
            stack.append(stack[-1].blocks[-1])
        else:
            key, value = line.split(" ", 1)
            stack[-1][key] = value
    return stack[0]


def deliveries(text, file, line):
    """Each (log group, record) for one line of a container's log."""
    root, path = parse(text), f"/var/log/containers/{file.name}"
    for source in root.each("source"):
        excluded = any(fnmatch.fnmatch(path, glob) for glob in json.loads(source.get("exclude_path", "[]")))
        if any(fnmatch.fnmatch(path, glob) for glob in source["path"].split(",")) and not excluded:
            tag = source["tag"].replace("*", path[1:].replace("/", "."))
            yield from _route(root, source.get("@label", ROOT), tag, {"log": line, "stream": "stdout"}, file)


def matches(pattern, tag):
    return any(re.fullmatch(word[1:-1] if word[0] == "/" else _regex(word), tag) for word in pattern.split())


def _regex(word):
    spellings = {
        ".**.": r"(?![^.])(?:.*\.|\A)", ".**": r"(?![^.]).*", "**.": r"(?:.*\.|\A)", "**": ".*", "*": "[^.]*",
        "{": "(?:", ",": "|", "}": ")",
    }  # fmt: skip
    return "".join(spellings.get(token) or re.escape(token) for token in re.findall(r"\.?\*\*\.?|.", word))


def _route(root, label, tag, record, file):
    scope = root if label == ROOT else next(block for block in root.each("label") if block.argument == label)
    for block in scope.blocks:
        if block.kind in ("filter", "match") and matches(block.argument, tag):
            if block.kind == "match":
                yield from _output(root, block, tag, record, file)
                return
            record = _filter(block, tag, record, file)
            if record is None:
                return


def _output(root, block, tag, record, file):
    if block["@type"] == "copy":
        for store in block.each("store"):
            yield from _output(root, store, tag, copy.deepcopy(record), file)
    elif block["@type"] == "relabel":
        yield from _route(root, block["@label"], tag, record, file)
    elif block["@type"] != "null":
        yield block["log_group_name"], record


def _filter(block, tag, record, file):
    if block["@type"] == "kubernetes_metadata":
        return record | {"kubernetes": file.metadata}
    if block["@type"] == "grep":
        return record if _passes(block, record) else None
    if block["@type"] == "parser":
        parsed = _parsed(block.each("parse")[0], record.get(block["key_name"]))
        return record | (parsed or {}) if block.get("reserve_data") == "true" else parsed
    added = {key: _expanded(value, record) for each in block.each("record") for key, value in each.items()}
    return {key: value for key, value in (record | added).items() if key not in block.get("remove_keys", "").split(",")}


def _expanded(value, record):
    return _value(record, "$." + ".".join(re.findall(r'"(\w+)"', value))) if value.startswith("${") else value


def _parsed(parser, text):
    if text is None:
        return None
    if parser["@type"] == "json":
        return json.loads(text) if text.startswith("{") else None
    match = re.search(parser["expression"][1:-1].replace("(?<", "(?P<"), text)
    return match and match.groupdict()


def _value(record, key):
    for part in key.removeprefix("$.").split("."):
        record = record.get(part) if isinstance(record, dict) else None
    return record


def _passes(grep, record):
    def results(kind, *owners):
        tests = [test for owner in owners for test in owner.each(kind)]
        return [bool(re.search(test["pattern"][1:-1], _value(record, test["key"]) or "")) for test in tests]

    required, wanted = results("regexp", grep, *grep.each("and")), results("regexp", *grep.each("or"))
    barred, barred_together = results("exclude", grep, *grep.each("or")), results("exclude", *grep.each("and"))
    is_barred = any(barred) or (barred_together and all(barred_together))
    return all(required) and (any(wanted) or not wanted) and not is_barred
