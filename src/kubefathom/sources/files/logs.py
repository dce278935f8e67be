"""Container logs as `kubectl cluster-info dump` writes them, between START and END markers."""

from typing import NamedTuple

from kubefathom.cluster.coverage import LogKey
from kubefathom.patterns import regex
from kubefathom.sources.files import limits
from kubefathom.sources.files.buffers import Buffer

MARKER = b"==== START logs for "

_START = regex(rb"==== START (logs for (?:container (\S{1,253}) of pod )?([^\s/]{1,253})/(\S{1,253}) ====)[ \r]*\n?")
_FAILURE = regex(r"(?:Request log error|Create log request error): |unable to retrieve container logs for ")
_DUMP_TRAILER = regex(rb"\nCluster info dumped to [^\n]*\s*\Z")


class LogBlock(NamedTuple):
    key: LogKey
    text: str
    is_cut_short: bool = False
    """The file ends before its END marker."""

    @property
    def failure(self) -> str | None:
        """What the tool wrote in place of a log that it could not read."""
        return self.text.strip().partition("\n")[0][:200] if _FAILURE.match(self.text) else None


def log_block_at(data: Buffer, position: int) -> tuple[LogBlock, int] | None:
    """The block that starts here, and where it ends."""
    start = _START.match(data, position)
    if start is None:
        return None
    container, namespace, pod = ((part or b"").decode(errors="replace") for part in start.group(2, 3, 4))
    limit = data.find(b"\n" + MARKER, start.end() - 1) + 1 or len(data)
    end_marker = b"==== END " + start[1]
    end = data.find(end_marker, start.end(), limit)
    text = log_text(data, start.end(), limit if end < 0 else end)
    block = LogBlock(LogKey(namespace, pod, container), text, end < 0 and limit == len(data))
    return block, limit if end < 0 else end + len(end_marker)


def without_log_blocks(data: bytes) -> tuple[bytes, list[LogBlock]]:
    """The rest of the text, with its line numbers kept, and the blocks."""
    kept, blocks, done, position = [], [], 0, data.find(MARKER)
    while position >= 0:
        found = log_block_at(data, position) if position == 0 or data[position - 1] == ord("\n") else None
        if found:
            blocks.append(found[0])
            kept += [data[done:position], b"\n" * data.count(b"\n", position, found[1])]
            done = found[1]
        position = data.find(MARKER, max(done, position + 1))
    trailer = _DUMP_TRAILER.search(data, max(done, len(data) - 4096))
    return b"".join((*kept, data[done : trailer.start() + 1 if trailer else None])), blocks


def log_text(data: Buffer, start: int = 0, end: int | None = None) -> str:
    """A log within the limits: settings are logged at the start, and failures at the end."""
    end = len(data) if end is None else end
    if end - start > limits.LOG_BYTES:
        head = data[start : start + limits.LOG_BYTES // 8].rpartition(b"\n")[0]
        tail = data[end - limits.LOG_BYTES * 7 // 8 : end]
        raw = head + b"\n" + (tail.partition(b"\n")[2] or tail)
    else:
        raw = data[start:end]
    lines = raw.decode(errors="replace").replace("\r\n", "\n").split("\n")
    return "\n".join(line[: limits.LOG_LINE_CHARACTERS] for line in lines)
