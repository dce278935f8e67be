"""Reads pasted terminal text: kubectl's tables, `describe` output, logs, manifests and lone messages amid prose.

`transcript` finds the blocks and turns each into partial views of objects; `assembly` makes one Reading of them.
"""

from collections.abc import Iterable
from datetime import datetime

from kubefathom.cluster.reading import Reading
from kubefathom.sources.text.assembly import assemble
from kubefathom.sources.text.paste import Paste
from kubefathom.sources.text.transcript import scan

__all__ = ["read_text", "read_texts"]


def read_text(text: str, file: str, namespace: str = "default", now: datetime | None = None) -> Reading:
    """What the text shows of a cluster; an empty Reading if nothing is recognised. No text makes it raise.

    `namespace` is for objects whose own cannot be worked out. `now` is when the text was printed, for text that
    has ages but no absolute time; it defaults to the present.
    """
    return read_texts([(file, text)], namespace, now)


def read_texts(
    texts: Iterable[tuple[str, str]], namespace: str = "default", now: datetime | None = None, *, has_dump: bool = False
) -> Reading:
    """Like `read_text`, for (file, text) pairs read as one transcript, so that views of an object merge.

    Beside a dump, log lines that name no pod do not make one up.
    """
    paste = Paste(has_dump=has_dump)
    for file, text in texts:
        scan(paste, file, text)
    return assemble(paste, namespace, now)
