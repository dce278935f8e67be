"""Quotas that refused something other than a controller's pods, which leaves only faint traces."""

from collections.abc import Iterator

from msgspec.structs import replace

from kubefathom.cluster.model import Pod, ResourceQuota, Service
from kubefathom.cluster.owners import workload_of
from kubefathom.cluster.quantity import format_amount
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.fixes import manual
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.occasions import a_target
from kubefathom.diagnosis.registry import EARLY, link, survey
from kubefathom.diagnosis.rules.admission.quota import is_still_full, kept_out, quota_exceeded
from kubefathom.diagnosis.rules.admission.refusal import Refusal
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.admission.quota import hard, used
from kubefathom.platforms.messages.admission import QUOTA_EXCEEDED
from kubefathom.platforms.services.backends import Backend, services_of
from kubefathom.results.commands import kubectl_on
from kubefathom.results.findings import Confidence, Evidence, Fix, Severity
from kubefathom.wording import listed

_LAST_LINES = 8


@link(Sign.CRASHING, order=EARLY)
def installer_dies_of_a_quota(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    refusal = _logged(inquiry, symptom.pod, inquiry.logs(symptom) or "")
    return quota_exceeded(inquiry, refusal) if refusal else None


@survey(when=[ResourceQuota])
def operators_that_a_quota_refuses(inquiry: Inquiry) -> Iterator[Cause]:
    """From the logs that were read anyway."""
    cluster = inquiry.cluster
    for key, log in cluster.logs.items() if cluster.all(ResourceQuota) else ():
        pod = cluster.get(Pod, key.namespace, key.pod)
        refusal = _logged(inquiry, pod, log) if pod and pod.ready and not key.previous else None
        if (
            refusal
            and is_still_full(cluster, refusal.namespace, refusal.message)
            and (cause := quota_exceeded(inquiry, refusal))
        ):
            yield replace(cause, affected=[refusal.victim], symptom="is refused by the API server")


@survey(when=[a_target])
def named_workload_without_a_service(inquiry: Inquiry) -> Iterator[Cause]:
    for workload in inquiry.focus.workloads if inquiry.focus.is_narrow else ():
        backend = Backend(workload)
        listens = any(container.ports for container in backend.spec.containers)
        if not (inquiry.focus.names(workload.ref) and listens) or services_of(inquiry.cluster, backend):
            continue
        if inquiry.lacks(Service, workload.namespace, workload.name) and (
            cause := kept_out(inquiry, Service, workload.namespace, workload.name)
        ):
            yield replace(
                cause,
                severity=Severity.WARNING,
                confidence=Confidence.POSSIBLE,
                affected=[workload.ref],
                symptom="no Service leads to it",
            )


@survey("quota-used-up", when=[ResourceQuota])
def named_quota_is_used_up(inquiry: Inquiry) -> Iterator[Cause]:
    """A ResourceQuota that you named has nothing left of some resource.

    A full quota is no fault in itself, so this is reported only when the quota is the target. The next object that
    counts against it will be refused, a rollout's extra pod included.
    """
    for quota in inquiry.focus.all(ResourceQuota):
        spent = used(inquiry.cluster, quota) if inquiry.focus.names(quota.ref) else {}
        full = [
            f"{name} ({format_amount(name, spent[name])} of {format_amount(name, limit)})"
            for name, limit in sorted(hard(quota).items())
            if spent.get(name, 0) >= max(limit, 1)
        ]
        if full:
            step = manual(
                "Delete what is no longer needed, or ask its owner to raise it.", kubectl_on(quota.ref, "edit")
            )
            yield Cause(
                subject=quota.ref,
                summary=f"ResourceQuota {quota.name} in namespace {quota.namespace} is used up for "
                f"{listed(full, 5)}, so the API server refuses whatever would exceed it.",
                symptom="used up",
                severity=Severity.WARNING,
                affected=[quota.ref],
                evidence=[Evidence(quota.ref, line) for line in full],
                fixes=[Fix("Free some of the quota, or raise it.", (step,))],
            )


def _logged(inquiry: Inquiry, pod: Pod, log: str) -> Refusal | None:
    match = QUOTA_EXCEEDED.first(reversed(log.splitlines()[-_LAST_LINES:]))
    if match is None:
        return None
    homes = [quota.namespace for quota in inquiry.cluster.all(ResourceQuota) if quota.name == match["quota"]]
    namespace = homes[0] if homes and pod.namespace not in homes else pod.namespace
    return Refusal(
        victim=workload_of(inquiry.cluster, pod).ref, namespace=namespace, message=match.string, witness=pod.ref
    )
