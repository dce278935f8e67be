"""Impact first: the order in which people read findings, and one line for each."""

from collections.abc import Sequence
from typing import NamedTuple

from kubefathom.report import phrases
from kubefathom.results.findings import Confidence, Finding, Impact, Severity

DOWN = "Down"
_FEWEST_FOR_OVERVIEW = 3
_QUOTING = {"container-crashes": "crashes, logging", "resource-failed": "reports"}
_UNCOUNTED = 1.5
"""Ranks a failure that is not one of pods, such as a Service's: after degraded workloads, and before whole ones."""


class Glance(NamedTuple):
    finding: Finding
    what: str
    serving: str
    why: str


def worst_first(findings: Sequence[Finding]) -> list[Finding]:
    """Within a severity: no Ready pod, then degraded, and DaemonSets last. Equals keep their order."""

    def urgency(finding: Finding) -> tuple[int, float, int]:
        impact = finding.impact if finding.severity is Severity.ERROR else ()
        is_daemon = bool(finding.affected) and all(ref.kind == "DaemonSet" for ref in finding.affected)
        if not impact:
            return finding.severity.rank, _UNCOUNTED + 3 * is_daemon, 0
        rank = impact[0].rank if is_daemon or _is_own(finding, impact[0]) else min(impact[0].rank, _UNCOUNTED)
        return finding.severity.rank, rank, -sum(each.rank == impact[0].rank for each in impact)

    return sorted(findings, key=urgency)


def overview(findings: Sequence[Finding]) -> list[Glance]:
    """Empty where the findings are few enough to read in full."""
    return list(map(_glance, findings)) if len(findings) >= _FEWEST_FOR_OVERVIEW else []


def victims(finding: Finding) -> dict[str, list[str]]:
    """What suffers beyond the headline's own object, under a label for how badly. DaemonSets are only named."""
    topic = phrases.topic(finding)
    others = [ref for ref in finding.affected if phrases.located(ref) != topic]
    hurt = [each for each in _hurt(finding) if each.workload.kind != "DaemonSet"] if others else []
    counted = {each.workload for each in hurt}
    rest = sorted((ref for ref in others if ref not in counted), key=lambda ref: ref.kind == "DaemonSet")
    groups = {
        DOWN: [_counted(each) for each in hurt if not each.ready],
        "Degraded": [_counted(each) for each in hurt if each.ready],
        "Affects": list(map(phrases.located, rest)),
    }
    return {label: names for label, names in groups.items() if names}


def _hurt(finding: Finding) -> list[Impact]:
    """A warning is not why a workload lacks pods."""
    return [each for each in finding.impact if each.ready < each.desired and finding.severity is Severity.ERROR]


def _is_own(finding: Finding, impact: Impact) -> bool:
    return phrases.located(impact.workload) == phrases.topic(finding)


def _glance(finding: Finding) -> Glance:
    hurt, topic = _hurt(finding), phrases.topic(finding)
    if not hurt or (hurt[0].workload.kind == "DaemonSet" and not _is_own(finding, hurt[0])):
        own = next((each for each in finding.impact if _is_own(finding, each)), None)
        state = finding.symptom
        if own and finding.severity is Severity.ERROR:
            # In a rollout the symptom counts more pods than are desired, and two counts would seem to disagree.
            state = f"up, but {state}" if 0 < own.desired <= own.ready else f"{_ready(own)}; {state}"
        return Glance(finding, topic, state, _why(finding, topic))
    worst, down = hurt[0], sum(not each.ready for each in hurt)
    what = phrases.located(worst.workload)
    if len(hurt) == 1:
        return Glance(finding, what, _ready(worst) if worst.ready else f"down, {_ready(worst)}", _why(finding, what))
    counts = {"down": down, "degraded": len(hurt) - down}
    serving = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    return Glance(finding, f"{what} +{len(hurt) - 1:,}", serving, _why(finding, what))


def _why(finding: Finding, what: str) -> str:
    """The object at fault goes first, unless the line already names it."""
    words, subject = _cause_in_brief(finding), finding.subject
    if finding.shared:
        words = words.replace(f"{finding.shared.kind} ", "")
        return words if what == phrases.topic(finding) else f"{phrases.topic(finding)}: {words}"
    if what == phrases.located(subject):
        return words
    # A chart names its Service and its ServiceAccount after the workload, and the specifics need the room.
    is_namesake = subject.kind in ("Service", "ServiceAccount") and any(
        each.workload.name == subject.name for each in finding.impact[:1]
    )
    return words if is_namesake and finding.specifics else f"{phrases.named(subject)}: {words}"


def _cause_in_brief(finding: Finding) -> str:
    """A code names its cause in a few words. One that only stands for a quote gives way to the quote."""
    label = phrases.cause_label(finding)
    if label == "Unknown":
        return "cause unknown"
    if finding.specifics and (verb := _QUOTING.get(finding.code)):
        return f'{verb} "{finding.specifics}"'
    words = finding.code.replace("-", " ")
    if finding.confidence is not Confidence.CONFIRMED:
        words = f"{label.lower()} {words}"
    return f"{words} ({finding.specifics})" if finding.specifics else words


def _counted(impact: Impact) -> str:
    return f"{phrases.located(impact.workload)} ({_ready(impact)})"


def _ready(impact: Impact) -> str:
    return f"{impact.ready:,} of {impact.desired:,} Ready"
