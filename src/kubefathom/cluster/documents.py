"""Reads plain JSON data. No model has checked it, so any field may hold anything."""

from typing import Any

from kubefathom.cluster.model import Document


def mapping(value: Any) -> Document:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[Document]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def strings(value: Any) -> list[str]:
    return [str(item) for item in sequence(value)]


def value_at(document: Any, *keys: str) -> Any:
    """None where the path ends early."""
    for key in keys:
        document = mapping(document).get(key)
    return document


def string_map(value: Any) -> dict[str, str]:
    return {str(key): _written(item) for key, item in mapping(value).items()}


def whole_number(value: Any) -> int | None:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _written(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
