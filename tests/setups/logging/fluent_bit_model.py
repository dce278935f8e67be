"""Fluent Bit's routing, record by record, written from its manual. It shares no code with the converter."""

import copy
import json
import re


class Section(list):
    def all(self, name):
        return [value for key, value in self if key == name]

    def one(self, name):
        return next(iter(self.all(name)), "")


def parse(text):
    sections = {"[INPUT]": [], "[FILTER]": [], "[OUTPUT]": [], "[PARSER]": [], "[SERVICE]": []}
    for line in filter(None, map(str.strip, text.splitlines())):
        if line in sections:
            sections[line].append(current := Section())
        else:
            key, value = line.split(None, 1)
            current.append((key.lower(), value))
    return sections


def on_fargate(data, file, line):
    record = {"log": f"2026-03-02T12:00:00.123456789Z stdout F {line}"}
    return deliveries(parse("\n".join(data.values())), f"kube.var.log.containers.{file.name}", record, file)


def deliveries(config, tag, record, file):
    """Each (log group, record). Every filter that fits runs, in order, and every output that fits gets the record."""
    for section in config["[FILTER]"]:
        if not _fits(section, tag):
            continue
        if section.one("name") == "rewrite_tag":
            key, regex, new_tag, keep = section.one("rule").split()
            if _search(regex, _value(record, key)):
                yield from deliveries(config, _translated(new_tag, tag, record), copy.deepcopy(record), file)
                record = record if keep == "true" else None
        elif section.one("name") == "kubernetes":
            prefix = section.one("kube_tag_prefix") or "kube.var.log.containers."
            record = record | {"kubernetes": file.metadata} if tag == prefix + file.name else record
        else:
            record = _FILTERS[section.one("name")](section, dict(record), config)
        if record is None:
            return
    for section in config["[OUTPUT]"]:
        if _fits(section, tag):
            yield _translated(section.one("log_group_template") or section.one("log_group_name"), tag, record), record


def _fits(section, tag):
    wildcard = ".*".join(map(re.escape, section.one("match").split("*")))
    return re.fullmatch(wildcard, tag) or any(re.match(regex, tag) for regex in section.all("match_regex"))


def _translated(template, tag, record):
    template = re.sub(r"\$TAG\[(\d)\]", lambda match: tag.split(".")[int(match[1])], template).replace("$TAG", tag)
    return re.sub(r"\$\w+(?:\['\w+'\])*", lambda match: str(_value(record, match[0])), template)


def _value(record, key):
    for part in re.findall(r"[\w.]+", key):
        record = record.get(part) if isinstance(record, dict) else None
    return record


def _search(regex, text):
    return re.search(regex.replace("(?<", "(?P<"), text) if isinstance(text, str) else None


def _grep(section, record, config):
    for key, rule in section:
        if key in ("regex", "exclude"):
            field, regex = rule.split(" ", 1)
            if _search(regex, _value(record, field)):
                return record if key == "regex" else None
            if key == "regex":
                return None
    return record


def _holds(condition, record):
    kind, key, *regex = condition.split(" ")
    value = _value(record, key)
    if kind == "Key_does_not_exist":
        return value is None
    return value is not None and bool(_search(*regex, value)) == (kind == "Key_value_matches")


def _modify(section, record, config):
    if not all(_holds(condition, record) for condition in section.all("condition")):
        return record
    for rule, written in section:
        key, *value = written.split(" ")
        if rule == "set":
            (record[key],) = value
        elif rule in ("hard_copy", "rename") and key in record:
            record[value[0]] = record[key] if rule == "hard_copy" else record.pop(key)
        elif rule == "remove":
            record.pop(key, None)
        elif rule == "remove_wildcard":
            record = {name: kept for name, kept in record.items() if not name.startswith(key)}
    return record


def _record_modifier(section, record, config):
    kept = {key: value for key, value in record.items() if key not in section.all("remove_key")}
    return kept | {key: value.strip('"') for key, value in (each.split(" ", 1) for each in section.all("record"))}


def _nest(section, record, config):
    if section.one("operation") == "lift":
        lifted = record.pop(section.one("nested_under"), {})
        return record | {section.one("add_prefix") + key: value for key, value in lifted.items()}
    keys = [key for key in record if key.startswith(section.one("wildcard").rstrip("*"))]
    nested = {key.removeprefix(section.one("remove_prefix")): record.pop(key) for key in keys}
    return record | {section.one("nest_under"): nested} if nested else record


def _parser(section, record, config):
    text = record.get(section.one("key_name"))
    for parser in (each for name in section.all("parser") for each in config["[PARSER]"] if each.one("name") == name):
        if parser.one("format") == "json":
            parsed = json.loads(text) if text and text.startswith("{") else None
        else:
            parsed = (match := _search(parser.one("regex"), text)) and match.groupdict()
        if parsed:
            parsed.pop(parser.one("time_key"), None)
            if section.one("preserve_key") != "On":
                del record[section.one("key_name")]
            return record | parsed if section.one("reserve_data") == "On" else parsed
    return record


_FILTERS = {"grep": _grep, "modify": _modify, "record_modifier": _record_modifier, "nest": _nest, "parser": _parser}
