"""Undoes what terminals, browsers and mail do to text: colour codes, quoting, entities and hard wraps."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

LONGEST_LINE = 8000
"""Only this much of a line is examined. Manifests and logs keep their lines whole."""
_NARROWEST_TERMINAL = 60

_ESCAPES = re.compile(r"\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|(?:\x1b|\^\[|␛)\[[0-9;?]{0,40}[A-Za-z]|\x1b[(=>]B?")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\ufeff\ud800-\udfff]")
_ODD_SPACE = re.compile("[\xa0\u2002-\u200a\u202f\u3000]")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": " ", "&amp;": "&"}
_QUOTING = re.compile(r"(?:> ?){1,5}")
_FENCE = re.compile(r"(?:`{3,9}|~{3,9}) ?[\w-]{0,20}|\{(?:code|noformat)[^}]{0,40}\}|(?:</?(?:pre|code|details)>){1,3}")
_ELISION = re.compile(
    r"(?:# ?)?[\[(<]? ?(?:\.{3,40}|…{1,9}|\. \. \.|-{0,3} ?(?:snip(?:ped)?|truncated|omitted) ?-{0,3})"
    r"(?:[\w ]{1,40}\.{0,9})? ?[\])>]?",
    re.IGNORECASE,
)
_HEADER = re.compile(r"(?:NAME|NAMESPACE|LAST SEEN)  ")
_STRUCTURE = re.compile(r" *(?:[A-Z][\w-]*(?: [\w-]+){0,7}:(?:  |$)|(?:Normal|Warning) +[A-Z]|-{4} |\$ )")
_GAP = re.compile(r"(?<=  )[^ ]")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str
    indent: int
    body: str
    """Without indentation, and cut to LONGEST_LINE."""

    @property
    def words(self) -> str:
        """The body with single spaces, which reads the same whether or not the columns survived."""
        return " ".join(self.body.split())

    @property
    def is_fence(self) -> bool:
        return _FENCE.fullmatch(self.body) is not None

    @property
    def is_elision(self) -> bool:
        return _ELISION.fullmatch(self.body) is not None


def split_lines(text: str) -> list[Line]:
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", _ESCAPES.sub("", text)))
    if "&lt;none&gt;" in text or "&quot;" in text:
        for entity, character in _ENTITIES.items():
            text = text.replace(entity, character)
    rows = [_unquoted(row).expandtabs() for row in re.split(r"\r{0,2}\n|\r", text)]
    return [_line(number, row.rstrip()) for number, row in _unwrapped(rows)]


def is_foreign_prose(text: str) -> bool:
    """kubectl and the components write ASCII, so a line rich in other letters is its author's own."""
    return not text.isascii() and sum(letter.isalpha() and not letter.isascii() for letter in text[:40]) >= 3


def _line(number: int, text: str) -> Line:
    body = text.lstrip()
    return Line(number, text, len(text) - len(body), body[:LONGEST_LINE])


def _unquoted(row: str) -> str:
    quoting = _QUOTING.match(row)
    # Before kubectl, `>` is a prompt.
    if quoting and not row.startswith(("kubectl ", "k "), quoting.end()):
        row = row[quoting.end() :]
    if row.count("`") == 2 and row.startswith("`") and row.rstrip().endswith("`"):
        return row.rstrip()[1:-1]
    return row


def _unwrapped(rows: list[str]) -> Iterator[tuple[int, str]]:
    """Rejoin lines that a terminal broke at its width. Readers mend the breaks that are too few to show a width."""
    paragraphs = list(_paragraphs(rows))
    breaks = Counter(len(rows[index]) for span in paragraphs for index in _plain_breaks(rows, span))
    joined: set[int] = set()
    for span in paragraphs:
        width = max(len(rows[index]) for index in span)
        if breaks[width] >= 2:
            columns = _columns(rows[span[0]])
            joined.update(i + 1 for i in span[:-1] if len(rows[i]) == width and _goes_on(rows[i], rows[i + 1], columns))
    pieces: list[str] = []
    for index, row in enumerate(rows):
        pieces.append(row)
        if index + 1 not in joined:
            yield index + 2 - len(pieces), "".join(pieces)
            pieces = []


def _paragraphs(rows: list[str]) -> Iterator[range]:
    start = 0
    for index, row in enumerate([*rows, ""]):
        if not row or row.startswith(("```", "$ ")) or "kubectl " in row[:80]:
            if index > start:
                yield range(start, index)
            start = index + 1
        elif _HEADER.match(row) and index > start:
            yield range(start, index)
            start = index


def _plain_breaks(rows: list[str], span: range) -> Iterator[int]:
    """The widest lines of kubectl's own output, where what follows cannot begin a line."""
    width = max(len(rows[index]) for index in span)
    is_table = _HEADER.match(rows[span[0]])
    if width < _NARROWEST_TERMINAL or not (
        is_table or any(rows[index].startswith("  ") and _STRUCTURE.match(rows[index][:200]) for index in span)
    ):
        return
    columns = _columns(rows[span[0]])
    for index in span[:-1]:
        following = rows[index + 1]
        if (
            len(rows[index]) == width
            and (is_table or following[0] != " ")
            and _goes_on(rows[index], following, columns)
        ):
            yield index


def _goes_on(row: str, following: str, columns: set[int]) -> bool:
    """Whether `following` is the rest of a full row. `columns` are those of the table, if it is one."""
    if _STRUCTURE.match(following[:200]):
        return False
    if columns:
        starts = [gap.start() for gap in _GAP.finditer(following[:1000])][:3]
        return not starts or starts[0] != min(columns) or not columns.issuperset(starts)
    return row.endswith(" ") or not following.startswith("    ") or not following.strip()


def _columns(row: str) -> set[int]:
    """Where the columns after the first begin, if the row is a table's header."""
    return {gap.start() for gap in _GAP.finditer(row[:1000])} if _HEADER.match(row) else set()
