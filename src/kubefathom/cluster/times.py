"""Timestamps."""

import functools
from datetime import UTC, datetime

from kubefathom.cluster.model import Timestamp

EPOCH = datetime.fromtimestamp(0, UTC)


@functools.lru_cache(maxsize=65536)
def parse_time(timestamp: Timestamp) -> datetime | None:
    try:
        moment = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
