"""Read, diagnose, fetch what the rules asked for, and diagnose again."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.coverage import AwsLookup, Listing, Need
from kubefathom.cluster.kinds import WORKLOAD_KINDS
from kubefathom.cluster.model import Namespace, Node, Object, Pod
from kubefathom.cluster.scope import Scope
from kubefathom.cluster.silence import Silence
from kubefathom.diagnosis.runner import Pass, diagnose
from kubefathom.errors import ClusterError, TargetError
from kubefathom.results.commands import aimed
from kubefathom.results.findings import Diagnosis, Fix
from kubefathom.wording import listed, near_miss
from kubefathom.workflows.access import Source
from kubefathom.workflows.fetching import first_listings


def run_diagnosis(source: Source, scope: Scope, silences: Sequence[Silence] = ()) -> Diagnosis:
    """Afterwards `source.read()` is the cluster that the findings describe."""

    def attempt(cluster: Cluster) -> tuple[Diagnosis, tuple[Need, ...]]:
        source.observer.progress("diagnosing")
        return outcome_of(diagnose(cluster, scope, silences))

    read_scope(source, scope)
    return aimed_at_source(source, source.until_settled(attempt))


def outcome_of(done: Pass) -> tuple[Diagnosis, tuple[Need, ...]]:
    if done.bugs and os.environ.get("KUBEFATHOM_DEBUG"):
        raise done.bugs[0]
    return done.diagnosis, done.needs


def read_scope(source: Source, scope: Scope) -> Cluster:
    """The first read. Raises when the scope cannot be seen at all, so that blindness never passes for health."""
    kind = scope.target.kind if scope.target else None
    needs = first_listings(scope.namespace)
    if kind:
        needs.append(Listing.of(kind, scope.namespace))
    if kind is Node:
        needs.append(Listing.of(Pod))
    cluster = source.read([*needs, AwsLookup("AutoScalingGroup")] if source.access.aws else needs)
    if source.is_live:
        _require_sight(source, cluster, scope.namespace)
    if scope.namespace and (kind is None or kind.NAMESPACED):
        _require_namespace(source, cluster, scope.namespace)
    return cluster


def aimed_at_source(source: Source, diagnosis: Diagnosis) -> Diagnosis:
    """Repeat --context and --kubeconfig in each command, or pasting it would change another cluster."""
    access = source.access
    flags = {"--kubeconfig": access.kubeconfig, "--context": access.context}
    words = [word for flag, value in flags.items() if value for word in (flag, value)]
    if not words or not source.is_live:
        return diagnosis

    def aimed_fix(fix: Fix) -> Fix:
        return replace(fix, steps=tuple(replace(step, command=aimed(step.command, words)) for step in fix.steps))

    return replace(
        diagnosis,
        findings=tuple(replace(finding, fixes=tuple(map(aimed_fix, finding.fixes))) for finding in diagnosis.findings),
        not_checked=tuple(replace(gap, command=aimed(gap.command, words)) for gap in diagnosis.not_checked),
    )


def _require_sight(source: Source, cluster: Cluster, namespace: str | None) -> None:
    kinds: tuple[type[Object], ...] = (Pod, *WORKLOAD_KINDS)
    if not any(cluster.lists(kind, namespace or source.home_namespace) for kind in kinds):
        why = cluster.coverage.failure(Listing.of(Pod, namespace))
        where = f"in namespace {namespace}" if namespace else "anywhere"
        raise ClusterError(
            f"neither pods nor workloads can be listed {where}: {why}", "Try -n with a namespace that you may read."
        )


def _require_namespace(source: Source, cluster: Cluster, namespace: str) -> None:
    if source.is_live:
        if not cluster.lacks(Namespace, None, namespace):
            return
    elif (
        cluster.all(Pod, namespace)
        or cluster.get(Namespace, None, namespace)
        or any(found.namespace == namespace for found in cluster)
    ):
        return
    known = sorted({found.name if isinstance(found, Namespace) else found.namespace for found in cluster} - {""})
    meant = near_miss(namespace, known, cutoff=0.6)
    cause = (
        f"namespace {namespace} does not exist"
        if source.is_live
        else f"the input holds nothing in namespace {namespace}"
    )
    raise TargetError(cause, f"Did you mean {meant}?" if meant else f"There is {listed(known, 6)}." if known else "")
