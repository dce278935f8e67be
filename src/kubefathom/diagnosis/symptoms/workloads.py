"""What looks wrong with a workload as a whole, and with its pods, grouped so that each template is judged once."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from kubefathom.cluster.cluster import Cluster, grouped
from kubefathom.cluster.kinds import CUSTOM_WORKLOAD_KINDS, WORKLOAD_KINDS
from kubefathom.cluster.model import (
    Container,
    CronJob,
    DaemonSet,
    Deployment,
    Event,
    Job,
    Node,
    Pod,
    Rollout,
    StatefulSet,
    Workload,
)
from kubefathom.cluster.owners import (
    REVISION_LABEL,
    children_of,
    is_controlled_by,
    pods_of,
    unsteady_pods_of,
    workload_of,
)
from kubefathom.diagnosis.context import is_recent
from kubefathom.diagnosis.registry import detector
from kubefathom.diagnosis.symptom import (
    ContainerSymptom,
    PodSymptom,
    ReportedSymptom,
    Symptom,
    SymptomKind,
    WorkloadSymptom,
)
from kubefathom.diagnosis.symptoms.pods import PodProblem, older_than, problems_of, suspect_pods
from kubefathom.wording import format_count

CREATION_GRACE = timedelta(minutes=2)
_OUTLIVES_ROLLOUT = (SymptomKind.ON_DOWN_NODE, SymptomKind.STUCK_TERMINATING)


@detector(*WORKLOAD_KINDS, *CUSTOM_WORKLOAD_KINDS, Pod, reads=[*WORKLOAD_KINDS, Pod, Event, Node])
def workload_symptoms(cluster: Cluster, workload: Workload | Pod) -> Iterator[Symptom]:
    if workload_of(cluster, workload) is not workload:
        return
    controllers = [] if isinstance(workload, Pod) else _controllers(cluster, workload)
    pods = pods_of(cluster, workload)
    if isinstance(workload, Job | CronJob):
        pods = _pods_that_still_matter(cluster, controllers, pods)
    found = list(_pod_symptoms(cluster, workload, pods))
    yield from found
    if isinstance(workload, Workload) and not workload.terminating:
        own = [
            symptom
            for controller in controllers
            for symptom in _controller_symptoms(cluster, workload, controller, pods_suffer=bool(found))
        ]
        if stalled := _stalled(workload):
            # It accounts for replicas that are only counted as unavailable. A pod that fails says more.
            own = [symptom for symptom in own if symptom.kind is not SymptomKind.UNAVAILABLE]
            yield from [stalled] if all(symptom.quiet or symptom.intermittent for symptom in (*found, *own)) else ()
        yield from own


def _stalled(workload: Workload) -> ReportedSymptom | None:
    progress = workload.status.condition("Progressing")
    if type(workload) is not Deployment or not workload.desired:  # an Argo Rollout has symptoms of its own
        return None
    if progress is None or progress.reason != "ProgressDeadlineExceeded":
        return None
    if 0 < workload.status.observed_generation < workload.metadata.generation:
        return None
    return ReportedSymptom(
        kind=SymptomKind.ROLLOUT_STALLED, subject=workload, text="rollout stuck", reporter=workload, condition=progress
    )


@detector(Deployment, StatefulSet, DaemonSet, reads=[Deployment, StatefulSet, DaemonSet])
def unobserved_changes(cluster: Cluster, workload: Workload) -> Iterator[WorkloadSymptom]:
    """Its present pods may all be there."""
    if workload.origin.form != "server" or workload.terminating:
        return
    progress = workload.status.condition("Progressing")
    refused = progress is not None and progress.reason == "ReplicaSetCreateError"
    if refused or workload.status.observed_generation < workload.metadata.generation:
        text = "its controller has not acted on its latest change"
        yield WorkloadSymptom(
            kind=SymptomKind.MISSING_PODS, subject=workload, controller=workload, text=text, quiet=not refused
        )


def _controllers(cluster: Cluster, workload: Workload) -> list[Workload]:
    """What should be creating pods for it now."""
    if isinstance(workload, Rollout):
        return _live_revisions(children_of(cluster, workload)) or [workload]
    if isinstance(workload, Deployment):
        revisions = children_of(cluster, workload)
        # A table hides which is the newest: after a rollback it is not the youngest.
        unranked = [each for each in revisions if each.desired and not each.knows("metadata.annotations")]
        return [each for each in unranked if each.knows("spec.replicas")] or revisions[:1] or [workload]
    if isinstance(workload, CronJob):
        jobs = [job for job in children_of(cluster, workload) if isinstance(job, Job)]
        last_finished = next((job for job in jobs if job.finished), None)
        return [job for job in jobs if not job.finished or (job is last_finished and not workload.spec.suspend)]
    return [workload]


def _live_revisions(revisions: list[Workload]) -> list[Workload]:
    """A Rollout runs its stable and its new revision side by side."""
    return [each for each in revisions if each.desired] or revisions[:1]


def _pods_that_still_matter(cluster: Cluster, jobs: list[Workload], pods: Sequence[Pod]) -> Sequence[Pod]:
    """Failed attempts of a Job that went on to succeed, or that a later run replaced, are history."""
    open_jobs = {job.name for job in jobs if not job.status.holds("Complete")}
    if not jobs and not any(cluster.get(Job, pod.namespace, _revision(pod)[0]) for pod in pods):
        return pods
    return [pod for pod in pods if not pod.finished or _revision(pod)[0] in open_jobs]


def _pod_symptoms(cluster: Cluster, workload: Workload | Pod, pods: Sequence[Pod]) -> Iterator[PodSymptom]:
    suspects = filter(suspect_pods(cluster).__contains__, pods)
    suffering = [(pod, problem) for pod in suspects for problem in problems_of(cluster, pod)]
    if not suffering:
        return
    active = [pod for pod in pods if pod.active]
    suffering = _without_superseded(cluster, workload, suffering)
    seen_whole = bool(active) or workload.knows("spec.replicas")
    replaced = not isinstance(workload, Pod | Job | CronJob) and seen_whole and all(pod.ready for pod in active)
    groups = grouped(suffering, lambda pair: (pair[1].kind, pair[1].likeness, _revision(pair[0])))
    for group in sorted(groups.values(), key=lambda group: group[0][1].kind.value):
        alike = [pod for pod, _ in group]
        if replaced and all(pod.finished for pod in alike) and not _failed_again_and_again(cluster, alike):
            continue
        group.sort(
            key=lambda pair: (
                pair[1].quiet,
                pair[1].intermittent,
                -(pair[1].status.restart_count if pair[1].status else 0),
            )
        )
        yield _symptom(workload, tuple(pod for pod, _ in group), group[0][1], len(active))


def _without_superseded(
    cluster: Cluster, workload: Workload | Pod, suffering: list[tuple[Pod, PodProblem]]
) -> list[tuple[Pod, PodProblem]]:
    """While the pods of a Deployment's newest ReplicaSet are on their way up, the old pods' faults do not count."""
    revisions = children_of(cluster, workload) if type(workload) is Deployment else []
    if len(revisions) < 2 or not revisions[0].knows("metadata.annotations"):
        return suffering
    pods = [pod for pod in pods_of(cluster, revisions[0]) if pod.active]
    is_failing = any(
        not (problem.quiet or problem.intermittent) and is_controlled_by(pod, revisions[0])
        for pod, problem in suffering
    )
    if not pods or is_failing or not all(pod.spec.node_name for pod in pods):
        return suffering
    return [pair for pair in suffering if pair[1].kind in _OUTLIVES_ROLLOUT or is_controlled_by(pair[0], revisions[0])]


def _failed_again_and_again(cluster: Cluster, failed: list[Pod]) -> bool:
    """Failed pods linger after their replacements are up. They matter only while new ones keep joining them."""
    ages = sorted(filter(None, (cluster.age(pod.metadata.creation_timestamp) for pod in failed)))
    if len(ages) < 2:
        return False
    # A pod that outgrows a limit of its own is evicted at a steady pace, however slow.
    outgrew = all(pod.status.reason == "Evicted" and "node" not in pod.status.message.lower() for pod in failed)
    return ages[1] < timedelta(hours=1) or (outgrew and ages[0] < 2.5 * (ages[1] - ages[0]))


def _revision(pod: Pod) -> tuple[str, str]:
    owner = pod.controller
    return owner.name if owner else "", pod.labels.get(REVISION_LABEL, "")


def _symptom(workload: Workload | Pod, pods: tuple[Pod, ...], problem: PodProblem, active: int) -> PodSymptom:
    is_part = pods[0].active and active > len(pods)
    share = f"{len(pods):,} of {format_count(active, 'pod')}" if is_part else format_count(len(pods), "pod")
    text = problem.text if isinstance(workload, Pod) else f"{share} {problem.text}"
    if problem.status is None:
        return PodSymptom(kind=problem.kind, subject=workload, text=text, quiet=problem.quiet, pods=pods)
    container = pods[0].spec.container(problem.status.name) or Container(name=problem.status.name)
    return ContainerSymptom(
        kind=problem.kind,
        subject=workload,
        text=text,
        quiet=problem.quiet,
        intermittent=problem.intermittent,
        pods=pods,
        container=container,
        status=problem.status,
    )


def _controller_symptoms(
    cluster: Cluster, workload: Workload, controller: Workload, *, pods_suffer: bool
) -> Iterator[WorkloadSymptom]:
    def symptom(kind: SymptomKind, text: str, *, quiet: bool = False) -> WorkloadSymptom:
        return WorkloadSymptom(kind=kind, subject=workload, controller=controller, text=text, quiet=quiet)

    if controller.origin.form in ("manifest", "inferred"):
        return
    if isinstance(controller, Job) and controller.status.holds("Failed"):
        text = "failed" if controller is workload else f"its last run, {controller.name}, failed"
        yield symptom(SymptomKind.JOB_FAILED, text)
        return
    wanted, pods = controller.desired, pods_of(cluster, controller)
    finished = sum(pod.finished for pod in unsteady_pods_of(cluster, controller))
    existing = max(len(pods) - finished, _counted_pods(controller))
    if pods and existing >= wanted and controller.knows("spec.replicas"):
        return
    settled = older_than(cluster, controller.metadata.creation_timestamp, CREATION_GRACE)
    refused = _creation_refused(cluster, workload, controller)
    is_held_up = _is_held_up(controller, pods, refused=refused, pods_suffer=pods_suffer)
    counts_known = controller.knows("status.replicas") or cluster.lists(Pod, controller.namespace) or refused
    if existing < wanted and counts_known and not is_held_up:
        text = f"{existing:,} of {format_count(wanted, 'pod')} created"
        yield symptom(SymptomKind.MISSING_PODS, text, quiet=not (refused or (settled and not existing)))
    elif refused and not controller.knows("spec.replicas") and not _has_every_pod(workload, existing):
        yield symptom(SymptomKind.MISSING_PODS, "pods are refused")
    elif not pods and not isinstance(controller, Job) and controller.ready_count < wanted:
        text = f"{controller.ready_count:,} of {format_count(wanted, 'pod')} ready"
        yield symptom(SymptomKind.UNAVAILABLE, text, quiet=not settled)


def _is_held_up(controller: Workload, pods: Sequence[Pod], *, refused: bool, pods_suffer: bool) -> bool:
    """A StatefulSet adds pods one by one and a Job backs off, so a suffering pod accounts for the missing ones."""
    if isinstance(controller, StatefulSet):
        return not refused and any(not pod.ready for pod in pods)
    return isinstance(controller, Job) and pods_suffer


def _has_every_pod(workload: Workload, existing: int) -> bool:
    shows_replicas = isinstance(workload, Deployment) and workload.knows("spec.replicas") and not workload.is_manifest
    return shows_replicas and existing >= workload.desired


def _counted_pods(controller: Workload) -> int:
    status = controller.status
    if isinstance(controller, DaemonSet):
        return status.current_number_scheduled
    if isinstance(controller, Job):
        return status.active if isinstance(status.active, int) else 0
    return max(status.replicas, status.ready_replicas)


def _creation_refused(cluster: Cluster, workload: Workload, controller: Workload) -> bool:
    if controller.status.holds("ReplicaFailure") or workload.status.holds("ReplicaFailure"):
        return True
    attempts = cluster.events(controller, "FailedCreate", "SuccessfulCreate")
    return any(event.reason == "FailedCreate" and is_recent(cluster, event) for event in attempts[:3])
