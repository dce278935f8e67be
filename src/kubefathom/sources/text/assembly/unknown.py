"""Turns the paths that views showed into the list of those that none did, by walking the model."""

import functools
from collections.abc import Hashable, Iterator
from typing import get_args, get_origin

from msgspec import Struct, structs

from kubefathom.cluster.kinds import BY_KIND

_ALWAYS_KNOWN = frozenset({"apiVersion", "metadata.name", "metadata.namespace", "x-unknown", "x-origin", "x-raw"})


@functools.lru_cache(maxsize=4096)
def unknown_paths(kind: str, known: frozenset[str]) -> tuple[str, ...]:
    """The highest paths under which nothing is known. The empty path stands for the whole object."""
    if "" in known:
        return ()
    known |= _ALWAYS_KNOWN
    partly_known = {path[:at] for path in known for at, letter in enumerate(path) if letter == "."}

    def walk(shape: Hashable, parent: str) -> Iterator[str]:
        for field in _fields(shape):
            path = parent + field.encode_name
            if path in partly_known and path not in known:
                yield from walk(field.type, path + ".")
            elif path not in known:
                yield path

    return tuple(walk(BY_KIND[kind], ""))


@functools.cache
def _fields(shape: Hashable) -> tuple[structs.FieldInfo, ...]:
    """Those of a struct, also of one that is optional or in a tuple."""
    if isinstance(shape, type) and issubclass(shape, Struct):
        return structs.fields(shape)
    inner = () if get_origin(shape) is dict else get_args(shape)
    return next(filter(None, map(_fields, inner)), ())
