"""Spread constraints and anti-affinity terms that do nothing."""

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import (
    PREFERRED,
    REQUIRED,
    Document,
    LabelSelector,
    Node,
    Pod,
    PodAffinityTerm,
    SpreadConstraint,
    Workload,
)
from kubefathom.cluster.selectors import format_selector, selects
from kubefathom.diagnosis.cause import Basis, Cause, join_within_limit
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.fixes import items, nested, patch_template
from kubefathom.diagnosis.registry import rule
from kubefathom.diagnosis.simulation import placement_for
from kubefathom.packs.core.scheduling.conflicting_pods import domain_noun, own_selector
from kubefathom.packs.core.scheduling.node_selectors import corrected_key
from kubefathom.packs.core.spreading.layout import Layout, PlacedReplicas, per_revision
from kubefathom.packs.core.spreading.movable_pods import rebalance
from kubefathom.results.findings import Evidence, Fix, Risk, Severity
from kubefathom.wording import format_list


@rule("spread-rule-ineffective", Basis.OBJECTS, PlacedReplicas, refines=["replicas-piled", "spread-has-one-domain"])
def spread_rule_ineffective(context: RuleContext, replicas: PlacedReplicas) -> Cause | None:
    """Replicas run together although a spread constraint or anti-affinity should separate them.

    Both count the pods that their labelSelector matches, and do not default to the workload's own. Without a selector,
    or with one that misses the pods' labels, every count is 0 and every node passes. A topologyKey that no node has
    also has no effect and gives no error, except in a DoNotSchedule constraint, and the same is true of a maxSkew as
    high as the replica count.

    Correct the rule. The rollout that follows places the pods again.
    """
    cluster, workload, pods, spec = context.cluster, replicas.workload, replicas.pods, replicas.workload.template.spec
    anti = spec.affinity.pod_anti_affinity
    rules: list[tuple[SpreadConstraint | PodAffinityTerm, str, int]] = [
        *((each, "", index) for index, each in enumerate(spec.topology_spread_constraints)),
        *((each, REQUIRED, index) for index, each in enumerate(anti.required)),
        *((each.pod_affinity_term, PREFERRED, index) for index, each in enumerate(anti.preferred)),
    ]
    for written, group, index in rules:
        if (fault := _fault_in(cluster, replicas, written)) is None:
            continue
        what, correction = fault
        layout = Layout.of(cluster, replicas, correction.get("topologyKey", written.topology_key))
        gap = correction.get("maxSkew", written.max_skew) + 1 if isinstance(written, SpreadConstraint) else 2
        if not (emptier := layout.emptier(cluster, pods, gap)):
            continue
        name = "pod anti-affinity term" if group else "topology spread constraint"
        return Cause(
            subject=workload.ref,
            symptom=str(layout),
            summary=join_within_limit(
                f"The {name} of {workload.ref} {what}, so it has no effect: {layout}.",
                f"{format_list(emptier)} could take some.",
            ),
            severity=Severity.WARNING,
            affected=[workload.ref],
            evidence=[layout.evidence(workload)],
            fixes=[_correct_rule(cluster, workload, name, group, index, correction)],
            ruled_out=["Restarting the pods as they are: the rule would count nothing again."],
        )
    return None


@rule("spread-has-one-domain", Basis.OBJECTS, PlacedReplicas, refines=["replicas-piled"])
def spread_has_one_domain(context: RuleContext, replicas: PlacedReplicas) -> Cause | None:
    """A spread constraint has no effect, because the pods may use only one zone.

    Skew is measured only among the nodes that have the topologyKey and that the pod's nodeSelector and node affinity
    allow. If those all lie in one zone, any layout is even. `minDomains` makes pods wait instead.

    Give the selected pool nodes in other zones, or widen the selector. This is reported only for a workload that you
    name, since it may be intended.
    """
    cluster, workload, pods = context.cluster, replicas.workload, replicas.pods
    for constraint in workload.template.spec.topology_spread_constraints if context.focus.names(workload.ref) else ():
        key, layout = constraint.topology_key, Layout.of(cluster, replicas, constraint.topology_key)
        if len(layout.counts) != 1 or layout.most <= constraint.max_skew or layout.emptier(cluster, pods, 1):
            continue
        workers = (node for node in cluster.all(Node) if not node.is_control_plane)
        others = [node for node in workers if node.labels.get(key) not in layout.counts]
        verdict = placement_for(cluster).judge(pods[0])
        barred = [(node, each) for node in others[:50] for each in verdict.blockers(node.name)[:1] if each.certain]
        if not barred:
            continue
        node, blocker = barred[0]
        return Cause(
            subject=workload.ref,
            symptom=str(layout),
            summary=f"Despite the topology spread constraint of {workload.ref}, {layout}, the only "
            f"{domain_noun(key)} open to its pods. On the other nodes, such as {node.name}, {blocker.detail}.",
            severity=Severity.INFO,
            affected=[workload.ref],
            evidence=[layout.evidence(workload), *(Evidence(node.ref, each.detail) for node, each in barred[:3])],
            fixes=[
                Fix("Let it use other nodes: label them, widen its selector, or add nodes to its pool there."),
                rebalance([workload.namespace]),
            ],
        )
    return None


def _fault_in(
    cluster: Cluster, replicas: PlacedReplicas, written: SpreadConstraint | PodAffinityTerm
) -> tuple[str, Document] | None:
    """Why the rule counts nothing, and the fields that would correct it."""
    selector, own, pod = written.label_selector, own_selector(replicas.workload), replicas.pods[0]
    is_constraint = isinstance(written, SpreadConstraint)
    if own and pod.knows("metadata.labels"):
        correction = {"labelSelector": own}
        if (selector is None or (is_constraint and selector == LabelSelector())) and not written.match_label_keys:
            return "has no labelSelector and therefore counts no pods", correction
        if selector and not selects(selector, pod.labels) and not _is_about_other_pods(cluster, pod, written):
            wants, has = format_selector(selector), format_selector(own["matchLabels"])
            return f"has the labelSelector {wants}, which does not match its own pods ({has})", correction
    if meant := corrected_key(cluster, written.topology_key):
        return f"has the topologyKey {written.topology_key}, a label that no node has", {"topologyKey": meant}
    max_skew = written.max_skew if isinstance(written, SpreadConstraint) else 0
    if max_skew >= len(replicas.pods) > 2 and len(Layout.of(cluster, replicas, written.topology_key).counts) == 1:
        return f"has maxSkew {max_skew}, which lets all replicas share one place", {"maxSkew": 1}
    return None


def _is_about_other_pods(cluster: Cluster, pod: Pod, term: SpreadConstraint | PodAffinityTerm) -> bool:
    """Anti-affinity may rightly be about another workload's pods, which the input may not hold."""
    if isinstance(term, SpreadConstraint):
        return False
    is_unknown = term.namespaces or term.namespace_selector is not None or not cluster.lists(Pod, pod.namespace)
    return bool(is_unknown or cluster.pods_selected(pod.namespace, term.label_selector))


def _correct_rule(cluster: Cluster, workload: Workload, name: str, group: str, index: int, correction: Document) -> Fix:
    def edit(template: Document) -> None:
        if group:
            term = items(nested(template, "spec", "affinity", "podAntiAffinity"), group)[index]
            (nested(term, "podAffinityTerm") if group == PREFERRED else term).update(correction)
        else:
            constraint = items(nested(template, "spec"), "topologySpreadConstraints")[index]
            constraint.update(per_revision(cluster, workload) | constraint | correction)

    field, value = next(iter(correction.items()))
    shown = format_selector(value["matchLabels"]) if isinstance(value, dict) else value
    return Fix(f"Set the {field} of the {name} to {shown}.", patch_template(workload, edit), Risk.DISRUPTIVE)
