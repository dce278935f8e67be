"""Kubernetes quantities as exact integers: CPU in millicores, everything else in its base unit."""

import functools
import math
from collections.abc import Mapping
from fractions import Fraction

from kubefathom.cluster.model import IntOrString, Quantity
from kubefathom.patterns import regex

_BINARY = {suffix: 1024**power for power, suffix in enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), 1)}
_DECIMAL = {suffix: Fraction(1000) ** power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)}
_SYNTAX = regex(r"([+-]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40}))(?:[eE]([+-]?\d{1,2})|([KMGTPE]i|[numkMGTPE]?))")
_LARGEST = 2**63 - 1


@functools.lru_cache(maxsize=65536)
def parse_quantity(quantity: Quantity) -> Fraction | None:
    """Its exact value, or None for what the API server would refuse."""
    match = _SYNTAX.fullmatch(str(quantity).strip())
    if not match:
        return None
    number, exponent, suffix = match.groups()
    scale = Fraction(10) ** int(exponent) if exponent else _BINARY.get(suffix) or _DECIMAL[suffix]
    return Fraction(number) * scale


def is_cpu(resource: str) -> bool:
    return resource in ("cpu", "requests.cpu", "limits.cpu")


@functools.lru_cache(maxsize=65536)
def amount(resource: str, quantity: Quantity | None) -> int:
    """Rounded up, as the scheduler does. A missing or invalid quantity counts as 0."""
    value = None if quantity is None else parse_quantity(quantity)
    return min(_LARGEST, math.ceil((value or 0) * (1000 if is_cpu(resource) else 1)))


def amounts(quantities: Mapping[str, Quantity]) -> dict[str, int]:
    return {resource: amount(resource, quantity) for resource, quantity in quantities.items()}


def format_amount(resource: str, value: int) -> str:
    """A quantity for a patch or a sentence. Bytes that fit no unit exactly are rounded down to whole Mi."""
    if is_cpu(resource):
        return str(value // 1000) if value % 1000 == 0 else f"{value}m"
    if value == 0 or not any(word in resource for word in ("memory", "storage", "hugepages")):
        return str(value)
    for suffix in ("Ti", "Gi", "Mi"):
        if value % _BINARY[suffix] == 0:
            return f"{value // _BINARY[suffix]}{suffix}"
    for suffix in ("T", "G", "M"):
        if value % _DECIMAL[suffix] == 0:
            return f"{value // _DECIMAL[suffix]}{suffix}"
    return f"{value // _BINARY['Mi']}Mi" if abs(value) >= _BINARY["Mi"] else str(value)


def share_of(value: IntOrString, total: int, *, round_up: bool) -> int:
    """A count or a percentage of `total`, as in maxSurge or minAvailable."""
    if isinstance(value, int):
        return value
    digits = value.removesuffix("%")
    if not digits.isdecimal():
        return 0
    if digits == value:
        return int(digits)
    return (int(digits) * total + (99 if round_up else 0)) // 100
