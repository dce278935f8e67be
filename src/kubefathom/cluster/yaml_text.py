"""Documents as YAML that kubectl reads back the same."""

from typing import Any

import yaml

from kubefathom.patterns import regex


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# Go's parser takes these for booleans and numbers, where PyYAML would leave them bare.
_AMBIGUOUS = regex(r"[yYnN]|[-+]?[\d._]+[eE][-+]?\d+|0o[0-7]+|0\d+")


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    style = "|" if "\n" in text else '"' if _AMBIGUOUS.fullmatch(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(tuple, yaml.SafeDumper.represent_list)


def render_yaml(*documents: Any) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
