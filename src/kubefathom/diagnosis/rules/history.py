"""Failures that are over, or that a retry may yet mend: worth a note, but no alarm."""

from datetime import timedelta

from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster, grouped
from kubefathom.cluster.model import Job, Pod
from kubefathom.cluster.owners import pods_of
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import link
from kubefathom.diagnosis.symptom import PodSymptom, Sign, Symptom
from kubefathom.results.findings import Severity
from kubefathom.wording import duration

_BEFORE_EVERY_RULE = -1
_LONG_AGO = timedelta(days=1)
_TOLERATED_FAILURES = 2


@link(Sign.CRASHING, Sign.START_ERROR, Sign.POD_FAILED, Sign.JOB_FAILED, order=_BEFORE_EVERY_RULE)
def only_a_note(inquiry: Inquiry, symptom: Symptom) -> Cause | None:
    """The ordinary rules' cause, as information. Whoever names the object gets it at full strength."""
    excuse = "" if inquiry.focus.names(symptom.subject.ref) else _excuse(inquiry.cluster, symptom)
    if not excuse:
        return None
    rules = (explain for explain in inquiry.lineup.explainers(symptom.sign) if explain is not only_a_note)
    cause = next(filter(None, (explain(inquiry, symptom) for explain in rules)), None)
    if cause is None or cause.severity is Severity.INFO:
        return cause
    return replace(cause, severity=Severity.INFO, summary=fitted(cause.summary, excuse))


def _excuse(cluster: Cluster, symptom: Symptom) -> str:
    subject = symptom.subject
    if isinstance(subject, Job) and (failed := subject.status.condition("Failed")) and subject.status.holds("Failed"):
        heir = cluster.derived(_last_successes).get(_series(subject))
        if heir and _born(heir) > _born(subject):
            return f"A later run, Job {heir.name}, has completed."
        return _how_long_ago(cluster.age(failed.last_transition_time))
    if isinstance(subject, Pod) and subject.finished:
        ends = (each.last_exit.finished_at or "" for each in subject.status.all_statuses if each.last_exit)
        return _how_long_ago(cluster.age(max(ends, default=None) or None))
    if isinstance(symptom, PodSymptom) and symptom.pod.finished and len(symptom.pods) <= _TOLERATED_FAILURES:
        owner = symptom.pod.controller
        job = cluster.get(Job, symptom.pod.namespace, owner.name) if owner and owner.kind == "Job" else None
        if job and any(pod.ready and _born(pod) > _born(symptom.pod) for pod in pods_of(cluster, job)):
            return "The Job is running another attempt."
    return ""


def _how_long_ago(age: timedelta | None) -> str:
    return f"That was {duration(age)} ago." if age and age > _LONG_AGO else ""


def _born(found: Job | Pod) -> str:
    return found.metadata.creation_timestamp or ""


def _series(job: Job) -> tuple[object, ...]:
    """Runs of one task differ in a suffix of their names, and keep their containers' names."""
    stem, _, suffix = job.name.rpartition("-")
    numbered = stem and any(map(str.isdigit, suffix))
    return job.namespace, stem if numbered else job.name, tuple(each.name for each in job.template.spec.containers)


def _last_successes(cluster: Cluster) -> dict[tuple[object, ...], Job]:
    completed = (job for job in cluster.all(Job) if job.status.holds("Complete"))
    return {series: max(jobs, key=_born) for series, jobs in grouped(completed, _series).items()}
