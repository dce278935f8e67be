"""Faults that a controller has written into the status of a built-in object. Its own verdict needs no clock."""

from collections.abc import Iterator
from datetime import timedelta

from kubefathom.cluster.cluster import Cluster, grouped, per_cluster
from kubefathom.cluster.kinds import WORKLOAD_KINDS
from kubefathom.cluster.model import (
    Condition,
    CronJob,
    HorizontalPodAutoscaler,
    Job,
    Object,
    PersistentVolume,
    PersistentVolumeClaim,
    Pod,
    PodDisruptionBudget,
    VolumeAttachment,
    Workload,
)
from kubefathom.cluster.owners import children_of, workload_of
from kubefathom.cluster.pod_summary import RESIZE_CONDITIONS
from kubefathom.diagnosis.registry import detector
from kubefathom.diagnosis.symptom import ReportedSymptom, Symptom, SymptomKind
from kubefathom.diagnosis.symptoms.claims import pods_using
from kubefathom.diagnosis.symptoms.pods import TERMINATING_GRACE, older_than
from kubefathom.wording import format_count

DEFERRED_GRACE = timedelta(minutes=5)
VOLUME_CHANGE_ERRORS = ("ControllerResizeError", "NodeResizeError", "ModifyVolumeError")
_VOLUME_CHANGES = {
    "Resizing": "being resized",
    "FileSystemResizePending": "waits for a pod to mount it, to finish a resize",
    "ModifyingVolume": "being modified",
}
_FAILED_SYNCS = {
    "SyncFailed": "its pods cannot be counted, so it allows no eviction",
    "FailedUpdateScale": "it could not set the new replica count",
}


@detector(*WORKLOAD_KINDS, Pod)
def resizes_not_applied(cluster: Cluster, workload: Workload | Pod) -> Iterator[ReportedSymptom]:
    resizes = _resizes_by_workload(cluster).get(workload)
    for reason, alike in grouped(resizes, lambda pair: pair[1].reason).items() if resizes else ():
        pod, condition = min(alike, key=lambda pair: pair[1].last_transition_time or "")
        is_overdue = reason == "Deferred" and older_than(cluster, condition.last_transition_time, DEFERRED_GRACE)
        pods = "" if pod is workload else f" of {format_count(len(alike), 'pod')}"
        yield ReportedSymptom(
            kind=SymptomKind.RESIZE_NOT_APPLIED,
            subject=workload,
            text=f"the resize{pods} is not applied ({reason or 'in progress'})",
            quiet=not (is_overdue or reason in ("Infeasible", "Error")),
            reporter=pod,
            condition=condition,
        )


@per_cluster
def _resizes_by_workload(cluster: Cluster) -> dict[Workload | Pod, list[tuple[Pod, Condition]]]:
    pods = [each.pods[0] for each in cluster.pod_summary.siblings if not each.are_serving]
    resizes = [(pod, each) for pod in pods for each in pod.status.conditions if each.type in RESIZE_CONDITIONS]
    # Before 1.33 it was a field, with no message and no time.
    resizes += [
        (pod, Condition(status="True", reason="Infeasible")) for pod in pods if pod.status.resize == "Infeasible"
    ]
    standing = (pair for pair in resizes if pair[1].status == "True" and pair[0].active)
    return grouped(standing, lambda pair: workload_of(cluster, pair[0]))


@detector(Job, CronJob)
def jobs_being_failed(cluster: Cluster, workload: Job | CronJob) -> Iterator[ReportedSymptom]:
    """The controller marks a Job Failed only once its pods have stopped."""
    for job in [workload] if isinstance(workload, Job) else children_of(cluster, workload):
        if not isinstance(job, Job) or job.finished or job.spec.suspend or workload_of(cluster, job) is not workload:
            continue
        deadline, age = job.spec.active_deadline_seconds, cluster.age(job.status.start_time)
        condition = job.status.condition("FailureTarget")
        if condition and condition.status == "True":
            yield _reported(SymptomKind.JOB_ENDING, workload, f"failing ({condition.reason})", condition, job)
        elif deadline and age and age > timedelta(seconds=deadline) + TERMINATING_GRACE:
            late = Condition(message=f"activeDeadlineSeconds is {deadline}, and it started at {job.status.start_time}")
            yield _reported(SymptomKind.JOB_ENDING, workload, "still active after its deadline", late, job)


@detector(PersistentVolumeClaim)
def volume_changes(cluster: Cluster, claim: PersistentVolumeClaim) -> Iterator[ReportedSymptom]:
    if not claim.status.conditions or claim.terminating:
        return
    holding = [each for each in claim.status.conditions if each.status == "True"]
    if error := next((each for each in holding if each.type in VOLUME_CHANGE_ERRORS), None):
        yield _reported(SymptomKind.VOLUME_FAULT, claim, "its volume cannot be changed", error)
    elif change := next((each for each in holding if each.type in _VOLUME_CHANGES), None):
        yield _reported(SymptomKind.VOLUME_FAULT, claim, _VOLUME_CHANGES[change.type], change, quiet=True)


@detector(PersistentVolume)
def failed_volumes(cluster: Cluster, volume: PersistentVolume) -> Iterator[ReportedSymptom]:
    if volume.status.phase == "Failed":
        yield _reported(SymptomKind.VOLUME_FAULT, volume, "Failed", Condition("Failed", message=volume.status.message))


@detector(VolumeAttachment, reads=[VolumeAttachment])
def attachment_errors(cluster: Cluster, attachment: VolumeAttachment) -> Iterator[ReportedSymptom]:
    """Where a pod waits for the volume, that pod has the symptom."""
    status = attachment.status
    verb, error = ("detach", status.detach_error) if status.detach_error else ("attach", status.attach_error)
    if error is None or (verb == "attach" and status.attached):
        return
    claim = claim_behind(cluster, attachment)
    if not claim or all(pod.status.phase != "Pending" for pod in pods_using(cluster, claim)):
        condition = Condition(f"{verb}Error", reason=verb, message=error.message)
        yield _reported(SymptomKind.VOLUME_FAULT, attachment, f"its volume does not {verb}", condition)


@detector(VolumeAttachment)
def slow_detachments(cluster: Cluster, attachment: VolumeAttachment) -> Iterator[Symptom]:
    if not attachment.terminating or attachment.status.detach_error:
        return
    if older_than(cluster, attachment.metadata.deletion_timestamp, TERMINATING_GRACE):
        said = f"{attachment.spec.attacher or 'Its driver'} reports no error. Its controller may not be running."
        text = f"its volume is still not detached from node {attachment.spec.node_name}"
        yield Symptom(kind=SymptomKind.CONTROLLER_RETRIES, subject=attachment, text=text, said=said, quiet=True)


@detector(PodDisruptionBudget, HorizontalPodAutoscaler)
def failed_syncs(_: Cluster, found: PodDisruptionBudget | HorizontalPodAutoscaler) -> Iterator[Symptom]:
    for condition in found.status.conditions:
        if (text := _FAILED_SYNCS.get(condition.reason)) and condition.status == "False":
            yield Symptom(
                kind=SymptomKind.CONTROLLER_RETRIES, subject=found, text=text, said=condition.message, quiet=True
            )


def claim_behind(cluster: Cluster, attachment: VolumeAttachment) -> PersistentVolumeClaim | None:
    return _claims_by_volume(cluster).get(attachment.spec.source.persistent_volume_name)


@per_cluster
def _claims_by_volume(cluster: Cluster) -> dict[str, PersistentVolumeClaim]:
    return {claim.spec.volume_name: claim for claim in cluster.all(PersistentVolumeClaim) if claim.spec.volume_name}


def _reported(
    kind: SymptomKind,
    subject: Object,
    text: str,
    condition: Condition,
    reporter: Object | None = None,
    *,
    quiet: bool = False,
) -> ReportedSymptom:
    return ReportedSymptom(
        kind=kind, subject=subject, text=text, quiet=quiet, reporter=reporter or subject, condition=condition
    )
