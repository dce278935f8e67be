"""AWS's answers as objects of the cluster: `Other` objects with AWS's own fields under `spec`."""

from typing import Any

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Document, Other

API_VERSION = "aws.kubefathom.io/v1"


def aws_objects(cluster: Cluster, kind: str) -> list[Other]:
    """Those that were read from AWS or from saved output. Operators define kinds with the same names."""
    return [found for found in cluster.others(kind) if found.api_version == API_VERSION]


def aws_object(cluster: Cluster, kind: str, name: str) -> Other | None:
    return next((found for found in aws_objects(cluster, kind) if found.name == name), None)


def spec_of(found: Other) -> Document:
    return mapping(found.document().get("spec"))


def mapping(value: Any) -> Document:
    """Documents without a model are unchecked, so a field may hold anything."""
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[Document]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(value: Any) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []


def string_map(value: Any) -> dict[str, str]:
    return {str(key): _written(item) for key, item in mapping(value).items()}


def whole_number(value: Any) -> int | None:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _written(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
