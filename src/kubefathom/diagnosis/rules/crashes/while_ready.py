"""Programs that stay Ready while their log shows that they are turned away."""

from collections.abc import Iterator
from dataclasses import replace

from kubefathom.cluster.model import Pod, Workload
from kubefathom.cluster.owners import pods_of, workload_of
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import survey
from kubefathom.diagnosis.rules.permissions import rbac_denied
from kubefathom.results.findings import Severity

_STILL_DENIED_WITHIN = 5
"""Lines from the end of the log. Clients retry, so a lasting denial keeps turning up there."""
_LINES_READ = 200
_MARK = "system:serviceaccount:"


@survey()
def denied_while_ready(inquiry: Inquiry) -> Iterator[Cause]:
    """Reads the logs that are at hand, and asks for one only where the user has named the workload."""
    for workload, pod in _witnesses(inquiry).items():
        named = inquiry.focus.names(workload.ref)
        for container in pod.spec.containers:
            log = inquiry.log(pod, container.name) if named else inquiry.cluster.log(pod, container.name)
            lines = (log or "").splitlines()[-_LINES_READ:]
            lasting = any(_MARK in line for line in lines[-_STILL_DENIED_WITHIN:])
            if not lasting or not (named or sum(_MARK in line for line in lines) > 1):
                continue
            if cause := rbac_denied(inquiry, workload, pod, "\n".join(lines)):
                yield replace(
                    cause,
                    severity=Severity.ERROR if named else Severity.WARNING,
                    affected=[workload.ref],
                    symptom="Ready, but the API server refuses its requests",
                )


def _witnesses(inquiry: Inquiry) -> dict[Workload | Pod, Pod]:
    """One Ready pod for each workload worth hearing; one whose log was read, if there is one."""
    cluster, focus = inquiry.cluster, inquiry.focus
    named = [workload for workload in focus.workloads if focus.names(workload.ref)] if focus.is_narrow else []
    pods = [pod for workload in named for pod in pods_of(cluster, workload)[::-1]]
    pods += filter(None, (cluster.get(Pod, key.namespace, key.pod) for key in cluster.logs))
    return {workload_of(cluster, pod): pod for pod in pods if pod.ready}
