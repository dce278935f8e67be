"""Stops a read with a clear error before the kernel would end the process for its memory, which leaves no message."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from kubefathom.patterns import regex
from kubefathom.sources.files.limits import MIB

BETWEEN_MEMORY_CHECKS = 16 * MIB
"""Of input."""

_RESERVE = 96 * MIB
_RESERVED_SHARE = 0.25
"""Of what the process holds. The indexes of a diagnosis come on top of the objects."""
_NO_LIMIT = 2**62
"""cgroup v1 says so with a number above this."""
_AMOUNT = regex(r"(?m)^(\w+):?\s+(\d+)( kB)?$")
_OWN_LIMIT = regex(r"(?m)^Max (address space|data size) +(\d+)")
_COUNTED_AS = {"address space": "VmSize", "data size": "VmData"}
_CGROUP_FILES = {
    "": ("memory.max", ("anon", "shmem")),
    "memory": ("memory.limit_in_bytes", ("total_rss", "total_shmem")),
}
"""By controller, for cgroup v2 and v1: the limit, and what counts against it that the kernel cannot reclaim."""


def require_memory(size: int = 0, root: Path = Path("/")) -> None:
    """Raises MemoryError unless that many more bytes would leave room for a diagnosis. Only Linux tells."""
    own = _amounts(root / "proc/self/status")
    needed = size + _RESERVE + own.get("RssAnon", 0) * _RESERVED_SHARE
    if any(left < needed for left in (*_left_on_machine(root), *_left_by_ulimit(root, own), *_left_in_cgroups(root))):
        raise MemoryError


def _left_on_machine(root: Path) -> Iterator[int]:
    machine = _amounts(root / "proc/meminfo")
    if "MemAvailable" in machine:
        yield machine["MemAvailable"] + machine.get("SwapFree", 0)


def _left_by_ulimit(root: Path, own: dict[str, int]) -> Iterator[int]:
    for name, limit in _OWN_LIMIT.findall(_text(root / "proc/self/limits")):
        yield int(limit) - own.get(_COUNTED_AS[name], 0)


def _left_in_cgroups(root: Path) -> Iterator[int]:
    for line in _text(root / "proc/self/cgroup").splitlines():
        controller, _, path = line.partition(":")[2].partition(":")
        if controller not in _CGROUP_FILES:
            continue
        limit_file, counters = _CGROUP_FILES[controller]
        group = Path(path.lstrip("/"))
        for each in (group, *group.parents):
            folder = root / "sys/fs/cgroup" / controller / each
            if (limit := _text(folder / limit_file).strip()).isdecimal() and int(limit) < _NO_LIMIT:
                used = _amounts(folder / "memory.stat")
                yield int(limit) - sum(used.get(counter, 0) for counter in counters)


def _amounts(path: Path) -> dict[str, int]:
    return {name: int(number) * (1024 if unit else 1) for name, number, unit in _AMOUNT.findall(_text(path))}


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(errors="replace")
    return ""
