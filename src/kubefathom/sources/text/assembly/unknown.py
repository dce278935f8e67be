"""Turns the paths that views showed into the list of those that none did, by walking the model."""

import functools
from collections.abc import Iterator

from msgspec import inspect

from kubefathom.cluster.kinds import BY_KIND

_ALWAYS_KNOWN = frozenset({"apiVersion", "metadata.name", "metadata.namespace", "x-unknown", "x-origin", "x-raw"})


@functools.lru_cache(maxsize=4096)
def unknown_paths(kind: str, known: frozenset[str]) -> tuple[str, ...]:
    """The highest paths under which nothing is known. The empty path stands for the whole object."""
    if "" in known:
        return ()
    known |= _ALWAYS_KNOWN
    partly_known = {path[:at] for path in known for at, letter in enumerate(path) if letter == "."}

    def walk(shape: inspect.Type, parent: str) -> Iterator[str]:
        for field in _fields(shape):
            path = parent + field.encode_name
            if path in partly_known and path not in known:
                yield from walk(field.type, path + ".")
            elif path not in known:
                yield path

    return tuple(walk(_shape(kind), ""))


@functools.cache
def _shape(kind: str) -> inspect.Type:
    return inspect.type_info(BY_KIND[kind])


def _fields(shape: inspect.Type) -> tuple[inspect.Field, ...]:
    if isinstance(shape, inspect.UnionType):
        return next(filter(None, map(_fields, shape.types)), ())
    if isinstance(shape, inspect.VarTupleType):
        return _fields(shape.item_type)
    return shape.fields if isinstance(shape, inspect.StructType) else ()
