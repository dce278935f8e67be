"""Helm releases whose newest revision failed, or never finished."""

from collections.abc import Iterator
from datetime import timedelta

from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.documents import mapping
from kubefathom.cluster.gitops import HELM_RELEASE_ANNOTATION
from kubefathom.cluster.health.helm import Revision, history, release_history
from kubefathom.cluster.model import Job, Other, Pod, Workload
from kubefathom.cluster.owners import workloads
from kubefathom.diagnosis.cause import Basis, Cause, join_within_limit
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.fixes import manual
from kubefathom.diagnosis.registry import delegate, rule, survey
from kubefathom.diagnosis.symptom import SymptomKind
from kubefathom.diagnosis.symptoms.resources import ReleaseSymptom
from kubefathom.packs.core.resources.chains import first_error
from kubefathom.results.commands import shell
from kubefathom.results.findings import Evidence, Fix, Risk, Severity
from kubefathom.wording import format_duration

_LONGEST_USUAL_TIMEOUT = timedelta(minutes=30)


@rule("helm-release-stuck", Basis.OBJECTS, SymptomKind.HELM_RELEASE)
def helm_release_stuck(context: RuleContext, symptom: ReleaseSymptom) -> Cause | None:
    """A Helm release is still pending, past Helm's timeout.

    Helm marks a revision as pending, and changes the mark when it ends. If it is killed first, as by a cancelled
    pipeline, the mark stays. Every upgrade then fails with "another operation (install/upgrade/rollback) is in
    progress". Once you know that no Helm command is still running, roll back to the last deployed revision.
    """
    revision = symptom.revision
    if symptom.quiet or not revision.is_pending:
        return None
    age = context.cluster.age(revision.since)
    may_still_run = age is None or age < _LONGEST_USUAL_TIMEOUT
    why = "Unless Helm still runs with a longer --timeout, it" if may_still_run else "Helm"
    blocked = "" if revision.status == "uninstalling" else " Until that is cleared, it refuses every upgrade."
    return Cause(
        subject=revision.secret.ref,
        summary=f"Revision {revision.number} of Helm release {revision.release} has been {revision.status}"
        f"{f' for {format_duration(age)}' if age else ''}. {why} was interrupted before it could finish.{blocked}",
        basis=Basis.INFERENCE if may_still_run else Basis.OBJECTS,
        severity=Severity.WARNING if age and may_still_run else Severity.ERROR,
        evidence=[_labels(revision)],
        fixes=[_way_back(context.cluster, revision, "First make sure that no Helm is still at work on it.")],
    )


@rule("helm-release-failed", Basis.OBJECTS, SymptomKind.HELM_RELEASE, fallback=True)
def helm_release_failed(context: RuleContext, symptom: ReleaseSymptom) -> Cause | None:
    """The newest revision of a Helm release failed.

    Some of its changes may have been applied. The error is in the release's Secret, which kubefathom does not read;
    `helm history` prints it. Correct it and upgrade again, or roll back to the last deployed revision.
    """
    revision = symptom.revision
    if revision.is_pending:
        return None
    hooks = (
        f"Its {_hook_events(each)} hook {each.ref} failed."
        for each in _hooks_of(context.cluster, revision)
        if _has_failed(each)
    )
    read = manual("The error is under DESCRIPTION.", _helm(revision, "history"))
    return Cause(
        subject=revision.secret.ref,
        summary=join_within_limit(
            f"Revision {revision.number} of Helm release {revision.release} failed, so it may be only partly applied.",
            next(hooks, "Helm keeps the error in the Secret's data, which is not read."),
        ),
        evidence=[_labels(revision)],
        fixes=[
            Fix("Read the error, correct it, and upgrade again.", (read,)),
            _way_back(context.cluster, revision, "If the error cannot be corrected now."),
        ],
    )


@delegate(Basis.OBJECTS, SymptomKind.HELM_RELEASE, refines=["helm-release-stuck"])
def release_has_a_cause(context: RuleContext, symptom: ReleaseSymptom) -> Cause | None:
    """Flux's HelmRelease holds the error that the Secret hides. Helm fails when a hook or a workload does."""
    cluster, revision = context.cluster, symptom.revision
    namespace = revision.secret.namespace
    if revision.is_pending:
        return None
    if in_a_hook := _cause_in_a_hook(context, revision):
        return in_a_hook
    members = [
        workload
        for workload in workloads(cluster)
        if workload.namespace == namespace and workload.annotations.get(HELM_RELEASE_ANNOTATION) == revision.release
    ]
    managers = [each for each in cluster.others("HelmRelease") if _release_of(each) == (namespace, revision.release)]
    root = first_error(context, [*managers, *members])
    return root and root.through(_labels(revision))


@survey(Basis.OBJECTS, reads=[])
def release_of_named_workload(context: RuleContext) -> Iterator[Cause]:
    """A workload can be well only because the upgrade never reached it. It still serves, so that is a warning."""
    for workload in context.focus.targets:
        release = workload.annotations.get(HELM_RELEASE_ANNOTATION) if isinstance(workload, Workload) else None
        for revision in release_history(context.cluster, workload.namespace, release)[-1:] if release else ():
            if context.focus.covers(revision.secret.ref) or (
                not revision.is_pending and first_error(context, [workload])
            ):
                continue
            for symptom in context.symptoms_of(revision.secret):
                if isinstance(symptom, ReleaseSymptom) and (
                    cause := helm_release_stuck(context, symptom)
                    or _cause_in_a_hook(context, revision)
                    or helm_release_failed(context, symptom)
                ):
                    text = f"its Helm release's {symptom.text}"
                    yield replace(cause, severity=Severity.WARNING, affected=(workload.ref,), symptom=text)


def _cause_in_a_hook(context: RuleContext, revision: Revision) -> Cause | None:
    for hook in () if revision.is_pending else _hooks_of(context.cluster, revision):
        if root := first_error(context, [hook]):
            role = Evidence(hook.ref, f"is a {_hook_events(hook)} hook of Helm release {revision.release}")
            return root.through(role, _labels(revision))
    return None


def _hooks_of(cluster: Cluster, revision: Revision) -> Iterator[Job | Pod]:
    """Helm does not mark a hook with its release, so these are the ones made since the revision and named after it."""
    began, release = revision.secret.metadata.creation_timestamp, revision.release
    namespace = revision.secret.namespace
    candidates: list[Job | Pod] = [*cluster.all(Job, namespace), *cluster.all(Pod, namespace)]
    for found in candidates:
        if _hook_events(found) and not found.controller and began and found.created_at >= began:
            label = found.labels.get("app.kubernetes.io/instance") or found.labels.get("release")
            if label == release if label else f"{found.name}-".startswith(f"{release}-"):
                yield found


def _hook_events(found: Job | Pod) -> str:
    """A test runs only when asked, and a failed one does not fail the release."""
    events = (each.strip() for each in found.annotations.get("helm.sh/hook", "").split(","))
    return " and ".join(each for each in events if each.startswith(("pre-", "post-")))


def _has_failed(hook: Job | Pod) -> bool:
    return (
        hook.status.phase == "Failed"
        if isinstance(hook, Pod)
        else bool(hook.status.failed and not hook.status.succeeded)
    )


def _release_of(manager: Other) -> tuple[str, str]:
    """Where a Flux HelmRelease has Helm keep its records, and under which name."""
    spec = mapping(manager.document().get("spec"))
    name = spec.get("releaseName") or "-".join(map(str, filter(None, (spec.get("targetNamespace"), manager.name))))
    return str(spec.get("storageNamespace") or manager.namespace), str(name)


def _way_back(cluster: Cluster, revision: Revision, caution: str) -> Fix:
    earlier = history(cluster, revision.secret)[:-1]
    good = [each for each in earlier if each.status == "deployed"] or [
        each for each in earlier if each.status == "superseded"
    ]
    if revision.status == "uninstalling":
        return Fix("Uninstall it again.", (manual(caution, _helm(revision, "uninstall")),), Risk.DESTRUCTIVE)
    if good:
        step = manual(caution, _helm(revision, "rollback", good[-1].number))
        return Fix(f"Roll back to revision {good[-1].number}, the last that was deployed.", (step,), Risk.DISRUPTIVE)
    if revision.number == 1 or revision.status == "pending-install":
        step = manual(f"{caution} This deletes what the chart made, its PVCs too.", _helm(revision, "uninstall"))
        return Fix("There is no revision to go back to: uninstall it, and install it again.", (step,), Risk.DESTRUCTIVE)
    steps = (
        manual("Find the last revision that was deployed.", _helm(revision, "history")),
        manual(f"{caution} Use that number if it differs.", _helm(revision, "rollback", revision.number - 1)),
    )
    return Fix("Roll back to the last deployed revision.", steps, Risk.DISRUPTIVE)


def _labels(revision: Revision) -> Evidence:
    return Evidence(
        revision.secret.ref,
        f"records revision {revision.number} of Helm release {revision.release} as {revision.status}",
    )


def _helm(revision: Revision, verb: str, *words: object) -> str:
    return shell("helm", verb, revision.release, *words, "-n", revision.secret.namespace)
