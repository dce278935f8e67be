"""Commands for the user to paste. Every argument is quoted, so text from a cluster stays text."""

import json
import shlex
from typing import Any

from kubefathom.cluster.model import Ref
from kubefathom.patterns import regex

_PROGRAM_OR_QUOTED = regex(r"""'[^']*'|"[^"]*"|(?:^|(?<=[|;&] ))(kubectl|kubefathom)(?= )""")


def shell(*words: object) -> str:
    return shlex.join(map(str, words))


def kubectl(namespace: str | None, *words: object) -> str:
    return shell("kubectl", *(("-n", namespace) if namespace else ()), *words)


def kubectl_on(ref: Ref, verb: str, *words: object) -> str:
    """`kubectl -n NAMESPACE VERB KIND/NAME WORDS...`; the verb may be two words, like `rollout restart`."""
    return kubectl(ref.namespace, *verb.split(), ref, *words)


def compact_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def aimed(command: str | None, flags: list[str]) -> str | None:
    """The command with these flags after each `kubectl` or `kubefathom` that it runs."""
    if command is None:
        return None
    return _PROGRAM_OR_QUOTED.sub(lambda match: f"{match[0]} {shlex.join(flags)}" if match[1] else match[0], command)
