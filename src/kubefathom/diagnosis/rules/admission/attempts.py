"""Finds the attempts to create something that failed, and puts each before the admission rules."""

from collections.abc import Iterator

from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.kinds import model_for, ref_for
from kubefathom.cluster.model import Deployment, Event, Metadata, PersistentVolumeClaim, Pod, Ref, StatefulSet, Workload
from kubefathom.cluster.owners import is_controlled_by, pods_of, workload_of
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.inquiry import Inquiry, is_recent
from kubefathom.diagnosis.occasions import a_refused_creation, tells_of_a_refusal
from kubefathom.diagnosis.registry import link, survey
from kubefathom.diagnosis.rules.admission.denials import admission_denied, creation_refused
from kubefathom.diagnosis.rules.admission.pod_security import pod_security_violation
from kubefathom.diagnosis.rules.admission.quota import is_still_full, quota_exceeded, quota_scope_missing
from kubefathom.diagnosis.rules.admission.references import (
    namespace_terminating,
    priority_class_missing,
    runtime_class_missing,
    service_account_missing,
)
from kubefathom.diagnosis.rules.admission.refusal import Refusal, pod_of
from kubefathom.diagnosis.rules.admission.resources import (
    limit_range_default_below_request,
    limit_range_violated,
    quota_requires_resources,
)
from kubefathom.diagnosis.rules.admission.webhooks import failed_webhook
from kubefathom.diagnosis.rules.manifests.mistakes import volume_not_declared
from kubefathom.diagnosis.rules.manifests.reported import refused_manifest
from kubefathom.diagnosis.symptom import Sign, WorkloadSymptom
from kubefathom.diagnosis.symptoms.pods import older_than
from kubefathom.diagnosis.symptoms.workloads import CREATION_GRACE
from kubefathom.platforms.messages.admission import QUOTA_EXCEEDED, REFUSED_OBJECT
from kubefathom.platforms.messages.applying import FAILED_APPLY

_IN_THE_SERVERS_ORDER = (
    namespace_terminating,
    service_account_missing,
    priority_class_missing,
    runtime_class_missing,
    failed_webhook,
    limit_range_default_below_request,
    limit_range_violated,
    pod_security_violation,
    admission_denied,
    quota_scope_missing,
    quota_requires_resources,
)


def objections(inquiry: Inquiry, refusal: Refusal, *, quotas: bool = True) -> Iterator[Cause]:
    """Every reason for a refusal, where the API server gives only the first.

    `quotas=False` leaves the quotas' sums to a caller that keeps its own.
    """
    explainers = (*_IN_THE_SERVERS_ORDER, quota_exceeded) if quotas else _IN_THE_SERVERS_ORDER
    return filter(None, (explain(inquiry, refusal) for explain in explainers))


@link(Sign.MISSING_PODS)
def pods_refused(inquiry: Inquiry, symptom: WorkloadSymptom) -> Cause | None:
    cluster, workload, controller = inquiry.cluster, symptom.subject, symptom.controller
    witness, message = _last_word(inquiry, workload, controller)
    settled = older_than(cluster, controller.metadata.creation_timestamp, CREATION_GRACE)
    if not message and (workload.unknown or not (settled or controller.is_manifest)):
        return None
    active = [pod for pod in pods_of(cluster, workload) if pod.active]
    rolling = isinstance(workload, Deployment) and controller is not workload
    old = tuple(pod for pod in active if rolling and not is_controlled_by(pod, controller))
    counted = 0 if old or cluster.lists(Pod, workload.namespace) else workload.status.replicas
    missing = max(workload.desired, controller.desired) - max(len(active) - len(old), counted)
    if missing <= 0 and not message:
        return None
    refusal = Refusal(
        victim=workload.ref,
        namespace=workload.namespace,
        workload=workload,
        new=pod_of(cluster, workload) or pod_of(cluster, controller),
        message=message,
        witness=witness,
        copies=max(1, missing),
        old_pods=old,
    )
    cause = next(objections(inquiry, refusal), None) or _claim_refused(inquiry, refusal, len(active))
    return cause or _undeclared_mount(refusal) or creation_refused(inquiry, refusal)


@survey(when=[a_refused_creation])
def other_refusals(inquiry: Inquiry) -> Iterator[Cause]:
    """Refusals that leave no workload short of pods: of an operator, a CronJob, or kubectl in a paste."""
    cluster = inquiry.cluster
    heard = set()
    for event in cluster.all(Event, inquiry.focus.namespace):
        if event.type == "Normal" or not tells_of_a_refusal(event):
            continue
        involved = event.involved_object
        about = ref_for(
            involved.api_version, involved.kind or "Pod", involved.namespace or event.namespace, involved.name
        )
        if about in heard or not is_recent(cluster, event) or not _still_stands(cluster, event, about):
            continue
        heard.add(about)
        found = cluster.find(about)
        workload = workload_of(cluster, found) if isinstance(found, Workload | Pod) else None
        refusal = Refusal(
            victim=workload.ref if workload else about,
            namespace=about.namespace or event.namespace,
            workload=workload,
            new=pod_of(cluster, workload) if workload else None,
            message=event.message,
            witness=about,
        )
        cause = refused_manifest(cluster, about, event.message) if event.reason == FAILED_APPLY else None
        # A pod may be invalid through what admission added to it.
        if cause is None or about.kind == "Pod":
            cause = next(objections(inquiry, refusal), cause)
        if cause:
            yield replace(cause, affected=(refusal.victim, *cause.affected), symptom="refused by the API server")


def _still_stands(cluster: Cluster, event: Event, about: Ref) -> bool:
    """Events outlive both their objects and their causes."""
    found = cluster.find(about)
    if event.reason == FAILED_APPLY:
        return True
    if event.origin.form == "text" and (found is None or found.origin.form in ("manifest", "inferred")):
        return True
    match, refused = QUOTA_EXCEEDED.search(event.message), REFUSED_OBJECT.search(event.message)
    if not match or not refused or (refused["plural"] == "pods" and about.api_version in ("apps/v1", "batch/v1", "v1")):
        return False
    if isinstance(found, Workload) and found.kind != "CronJob" and event.reason == "FailedCreate":
        return False
    kind = model_for(about.api_version, about.kind)
    if found is None and kind and issubclass(kind, Workload | Pod) and cluster.lists(kind, about.namespace):
        return False
    return is_still_full(cluster, event.namespace, event.message)


def _claim_refused(inquiry: Inquiry, refusal: Refusal, ordinal: int) -> Cause | None:
    """A StatefulSet creates a pod's claims first. With no event to say so, a quota may still show why it cannot."""
    workload = refusal.workload
    if refusal.message or not isinstance(workload, StatefulSet):
        return None
    for template in workload.spec.volume_claim_templates:
        metadata = Metadata(name=f"{template.metadata.name}-{workload.name}-{ordinal}", namespace=workload.namespace)
        attempt = replace(refusal, new=PersistentVolumeClaim(metadata=metadata, spec=template.spec))
        absent = inquiry.lacks(PersistentVolumeClaim, workload.namespace, metadata.name)
        if absent and (cause := quota_exceeded(inquiry, attempt)):
            return cause
    return None


def _undeclared_mount(refusal: Refusal) -> Cause | None:
    """The one mistake in a template that the API server lets through, in a StatefulSet."""
    workload = refusal.workload
    if workload is None or workload.unknown or "volumeMounts" not in refusal.message:
        return None
    cause = next(filter(None, (volume_not_declared(workload, each) for each in refusal.written.all_containers)), None)
    return cause and replace(cause, evidence=refusal.evidence, symptom="")


def _last_word(inquiry: Inquiry, workload: Workload, controller: Workload) -> tuple[Ref | None, str]:
    """Events come first: a ReplicaFailure condition keeps its first message even when the reason changes."""
    if recent := inquiry.recent_events(controller, "FailedCreate", "ReplicaSetCreateError"):
        return controller.ref, recent[0].message
    for holder in (controller, workload):
        for condition in holder.status.conditions:
            failing = condition.type == "ReplicaFailure" and condition.status == "True"
            if condition.message and (failing or condition.reason == "ReplicaSetCreateError"):
                return holder.ref, condition.message
    old = inquiry.cluster.events(controller, "FailedCreate", "SuccessfulCreate")[:1]
    return next(((controller.ref, event.message) for event in old if event.reason == "FailedCreate"), (None, ""))
