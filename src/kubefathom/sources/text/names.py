"""What a generated name gives away about the controller that made it."""

import re

from kubefathom.patterns import regex

# Kubernetes draws suffixes and hashes from an alphabet without vowels.
_SAFE = "bcdfghjklmnpqrstvwxz0-9"
_SUFFIXED = regex(rf"(.+)-[{_SAFE}]{{5}}")
_HASHED = regex(rf"(.+)-((?=[a-z]*\d)[{_SAFE}]{{6,10}})")
_SCHEDULED = regex(r"(.+)-(?:[23]\d{7}|1[56]\d{7}0)")
_NUMBERED = regex(r"(.+)-(?:0|[1-9]\d{0,2})")


def without_suffix(name: str) -> str:
    """`web-5d8f7c9b6d` for the pod `web-5d8f7c9b6d-x2k4q`; empty if the name has no random suffix."""
    return _stem(_SUFFIXED, name)


def without_hash(name: str) -> str:
    """The Deployment that a ReplicaSet of this name would belong to."""
    return "" if without_schedule(name) else _stem(_HASHED, name)


def without_schedule(name: str) -> str:
    """The CronJob that a Job of this name would belong to: it ends in minutes, once seconds, since 1970."""
    return _stem(_SCHEDULED, name)


def without_ordinal(name: str) -> str:
    return _stem(_NUMBERED, name)


def workload_name(name: str) -> str:
    """The name of the workload behind a pod or a ReplicaSet, as far as its shape tells."""
    owner = without_suffix(name) or without_ordinal(name) or name
    return without_hash(owner) or without_schedule(owner) or owner


def keeps_running(pod_name: str) -> bool:
    """Whether the name is that of a Deployment's or a StatefulSet's pod."""
    return bool(without_hash(without_suffix(pod_name)) or without_ordinal(pod_name))


def _stem(pattern: re.Pattern[str], name: str) -> str:
    match = pattern.fullmatch(name[:300])
    return match[1] if match else ""
