"""Replicas that share one node or zone."""

from collections.abc import Sequence

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import HOSTNAME_LABEL, ZONE_LABEL, Document, Pod, SpreadConstraint, Workload
from kubefathom.diagnosis.cause import Basis, Cause, join_within_limit
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.fixes import items, nested, patch_template
from kubefathom.diagnosis.node_states import takes_new_pods
from kubefathom.diagnosis.registry import rule
from kubefathom.packs.core.scheduling.conflicting_pods import domain_noun, own_selector
from kubefathom.packs.core.spreading.layout import Layout, PlacedReplicas, per_revision
from kubefathom.packs.core.spreading.movable_pods import NEVER_MOVES, REQUESTS_DO_NOT_MOVE, basis_of_moving, rebalance
from kubefathom.results.findings import Evidence, Fix, Risk, Severity
from kubefathom.wording import format_count, format_list

_FEWEST_PILED = 3
"""Two replicas on one node are too common to warn of."""
_PILED_SHARE = 0.8


@rule("replicas-piled", Basis.OBJECTS, PlacedReplicas)
def replicas_piled(context: RuleContext, replicas: PlacedReplicas) -> Cause | None:
    """A workload's replicas run on one node, or in one zone, although others could take them.

    They were placed while the other nodes were absent, drained or full, and the scheduler never moves a running pod.
    Even a spread constraint applies only when a pod is placed. One failure now takes out the whole workload.

    Move some with `kubefathom rebalance`, and add a spread constraint for later placements.
    """
    cluster, workload, pods = context.cluster, replicas.workload, replicas.pods
    spec, named = workload.template.spec, context.focus.names(workload.ref)
    if spec.affinity.pod_affinity.required or spec.affinity.pod_affinity.preferred:
        return None
    constraints = {each.topology_key: each for each in spec.topology_spread_constraints}
    for key in dict.fromkeys((*constraints, HOSTNAME_LABEL, *([ZONE_LABEL] if named else []))):
        layout, constraint = Layout.of(cluster, replicas, key), constraints.get(key)
        is_piled = layout.most >= max(2 if named else _FEWEST_PILED, len(pods) * _PILED_SHARE)
        if not (is_piled or (named and constraint)) or not all(_is_settled(cluster, pod) for pod in pods):
            continue
        if _share_a_pvc(pods):
            return None
        if emptier := layout.emptier(cluster, pods, constraint.max_skew + 1 if constraint else 2):
            return _colocated(cluster, replicas, layout, constraint, emptier)
    return None


def _colocated(
    cluster: Cluster, replicas: PlacedReplicas, layout: Layout, constraint: SpreadConstraint | None, emptier: list[str]
) -> Cause:
    workload, key = replicas.workload, layout.key
    is_piled = layout.most >= max(_FEWEST_PILED, len(replicas.pods) * _PILED_SHARE)
    others = format_count(len(emptier), f"other {domain_noun(key)}")
    return Cause(
        subject=workload.ref,
        symptom=str(layout),
        summary=join_within_limit(
            f"For {workload.ref}, {layout}, although {others} could take some. {NEVER_MOVES}",
            _why_allowed(cluster, workload, key, constraint),
        ),
        severity=Severity.WARNING if is_piled and (constraint or key == HOSTNAME_LABEL) else Severity.INFO,
        basis=basis_of_moving(cluster, replicas.pods[0]),
        affected=[workload.ref],
        evidence=[layout.evidence(workload), Evidence(workload.ref, f"would also fit {format_list(emptier)}")],
        fixes=[rebalance([workload.namespace]), *_add_constraint(cluster, workload, key, constraint)],
        ruled_out=[REQUESTS_DO_NOT_MOVE],
    )


def _why_allowed(cluster: Cluster, workload: Workload, key: str, constraint: SpreadConstraint | None) -> str:
    spec = workload.template.spec
    if constraint and constraint.when_unsatisfiable == "ScheduleAnyway":
        return "Its spread constraint is ScheduleAnyway, which is only a preference."
    if constraint and _counts_old_pods(cluster, workload, constraint):
        return "Its spread constraint has no matchLabelKeys, so it counts a rollout's old pods too."
    if constraint:
        return "Its spread constraint applies only to new pods."
    if others := [each.topology_key for each in spec.topology_spread_constraints]:
        return f"It spreads only over the topologyKey {format_list(others)}, not {key}."
    if spec.affinity.pod_anti_affinity.preferred:
        return "Its anti-affinity is only preferred."
    return "It has no spread constraint." if workload.origin.form == "server" else ""


def _counts_old_pods(cluster: Cluster, workload: Workload, constraint: SpreadConstraint) -> bool:
    return bool(per_revision(cluster, workload)) and not constraint.match_label_keys


def _add_constraint(cluster: Cluster, workload: Workload, key: str, existing: SpreadConstraint | None) -> list[Fix]:
    own = own_selector(workload)
    fields: Document = per_revision(cluster, workload)
    if existing is None and own:
        summary = "Add a topology spread constraint. The rollout that follows places the pods again."
        fields |= {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": own}
    elif existing and existing.when_unsatisfiable == "ScheduleAnyway":
        summary = "Make the spread constraint DoNotSchedule. Pods then stay Pending instead of sharing a place."
        fields = {"whenUnsatisfiable": "DoNotSchedule"} | (fields if not existing.match_label_keys else {})
    elif existing and _counts_old_pods(cluster, workload, existing):
        summary = (
            f"Add matchLabelKeys: [{fields['matchLabelKeys'][0]}] to the spread constraint, to keep rollouts even."
        )
    else:
        return []

    def edit(template: Document) -> None:
        constraints = items(nested(template, "spec"), "topologySpreadConstraints")
        if existing is None:
            constraints.append({"topologyKey": key})
        for constraint in constraints:
            if constraint.get("topologyKey") == key:
                constraint.update(fields)

    return [Fix(summary, patch_template(workload, edit), Risk.DISRUPTIVE)]


def _is_settled(cluster: Cluster, pod: Pod) -> bool:
    """A pod that is unwell, or whose node is being drained, has a more pressing finding."""
    node = cluster.node(pod.spec.node_name)
    return (pod.ready or not pod.status.conditions) and (node is None or takes_new_pods(cluster, node))


def _share_a_pvc(pods: Sequence[Pod]) -> bool:
    return bool(set(pods[0].claim_names.values()) & set(pods[-1].claim_names.values()))
