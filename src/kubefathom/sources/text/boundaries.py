"""Where one block ends because another begins."""

from kubefathom.patterns import regex
from kubefathom.sources.text.commands import command_on
from kubefathom.sources.text.lines import Line, is_foreign_prose

SHORTEST_WRAPPED = 60
"""A line shorter than this ended by itself."""

_OPENING = regex(
    r"(?:NAME|NAMESPACE|LAST ?SEEN) +[A-Z]{2}|Name: +\S+$|Events:|apiVersion: +\S|kind: +[A-Z]|---$"
    r"|(?:Client|Server) Version:|No resources found|Error from server"
)


def begins_block(line: Line) -> bool:
    return line.is_fence or _OPENING.match(line.body) is not None or command_on(line.body) is not None


def may_continue(line: Line) -> bool:
    """Whether a line could be the rest of a wrapped one."""
    return bool(line.body) and not (line.is_elision or begins_block(line) or is_foreign_prose(line.body))


def rejoined(text: str, broken: Line, rest: Line, widest: int) -> str:
    """Mend a wrap. A terminal cuts the widest lines anywhere; mail and editors break between words."""
    cut_anywhere = rest.indent == 0 and len(broken.text) >= max(100, widest * 0.9)
    return text + ("" if cut_anywhere or len(broken.text) == widest == 80 else " ") + rest.body
