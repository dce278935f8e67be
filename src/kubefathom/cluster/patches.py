"""Differences between two versions of an object, as patches, and applying them."""

from typing import Any, TypeVar, cast

from kubefathom.cluster.decoding import decode_document
from kubefathom.cluster.model import Document, Object

K = TypeVar("K", bound=Object)
JsonPatch = list[Document]

_MERGE_KEYS = {
    "containers": ("name",),
    "initContainers": ("name",),
    "volumes": ("name",),
    "env": ("name",),
    "imagePullSecrets": ("name",),
    "webhooks": ("name",),
    "volumeMounts": ("mountPath",),
    "ports": ("containerPort", "port"),
    "topologySpreadConstraints": ("topologyKey",),
}


class Unmergeable(Exception):
    """A strategic merge patch cannot say this change."""


def json_patch(before: Any, after: Any, path: str = "") -> JsonPatch:
    """The add, remove and replace operations that turn one into the other."""
    if before == after:
        return []
    if isinstance(before, dict) and isinstance(after, dict):
        patch: JsonPatch = [{"op": "remove", "path": _child(path, key)} for key in before if key not in after]
        for key, value in after.items():
            child = _child(path, key)
            patch += (
                json_patch(before[key], value, child)
                if key in before
                else [{"op": "add", "path": child, "value": value}]
            )
        return patch
    if isinstance(before, list) and isinstance(after, list):
        if len(before) == len(after):
            return [
                step
                for index, pair in enumerate(zip(before, after, strict=True))
                for step in json_patch(*pair, f"{path}/{index}")
            ]
        if after[: len(before)] == before:
            return [
                {"op": "add", "path": f"{path}/{index}", "value": after[index]}
                for index in range(len(before), len(after))
            ]
        if [item for item in before if item in after] == after:
            return [
                {"op": "remove", "path": f"{path}/{index}"}
                for index in reversed(range(len(before)))
                if before[index] not in after
            ]
    return [{"op": "replace", "path": path, "value": after}]


def merge_patch(before: Document, after: Document) -> Document:
    """The same change as a strategic merge patch, which names list items where a JSON Patch counts them."""
    patch: Document = {key: None for key in before if key not in after}
    for key, value in after.items():
        old = before.get(key)
        if old == value:
            continue
        if isinstance(old, dict) and isinstance(value, dict):
            patch[key] = merge_patch(old, value)
        elif isinstance(old, list) and isinstance(value, list) and key in _MERGE_KEYS:
            patch[key] = _merged_items(old, value, _MERGE_KEYS[key])
        elif isinstance(old, list) and key in ("finalizers", "ownerReferences", "secrets"):
            raise Unmergeable
        else:
            patch[key] = value
    return patch


def replaced_lists(patch: Any, path: str = "") -> list[str]:
    """The dotted paths of the lists that a merge patch overwrites whole."""
    if isinstance(patch, dict):
        return [found for key, value in patch.items() for found in replaced_lists(value, f"{path}.{key}".lstrip("."))]
    if isinstance(patch, list) and path.rpartition(".")[2] in _MERGE_KEYS:
        return [found for item in patch for found in replaced_lists(item, path)]
    return [path] if isinstance(patch, list) else []


def patched(original: K, patch: JsonPatch) -> K:
    import jsonpatch

    document = jsonpatch.apply_patch(original.document(), patch, in_place=True)
    return cast(
        "K", decode_document(document | {"x-unknown": original.unknown}, original.origin, namespace=original.namespace)
    )


def _child(path: str, key: str) -> str:
    return f"{path}/{key.replace('~', '~0').replace('/', '~1')}"


def _merged_items(before: list[Any], after: list[Any], candidates: tuple[str, ...]) -> list[Document]:
    items = before + after
    key = next((key for key in candidates if all(isinstance(item, dict) and key in item for item in items)), None)
    if key is None:
        raise Unmergeable
    old, new = ({item[key]: item for item in side} for side in (before, after))
    if len(old) < len(before) or len(new) < len(after):
        raise Unmergeable
    changed = [
        {key: name} | merge_patch(old.get(name, {}), item) for name, item in new.items() if old.get(name) != item
    ]
    return changed + [{key: name, "$patch": "delete"} for name in old if name not in new]
