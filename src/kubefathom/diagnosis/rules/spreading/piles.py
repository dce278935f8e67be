"""Replicas that share one node or zone, and spread rules that do nothing about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import (
    HOSTNAME_LABEL,
    PREFERRED,
    REQUIRED,
    Deployment,
    Document,
    LabelSelector,
    Pod,
    PodAffinityTerm,
    Requirement,
    SpreadConstraint,
    Workload,
)
from kubefathom.cluster.owners import TEMPLATE_HASH_LABEL
from kubefathom.cluster.selectors import format_selector, selects
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.fixes import items, nested, patch_template
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import rule
from kubefathom.diagnosis.rules.scheduling.labels import corrections
from kubefathom.diagnosis.rules.scheduling.neighbours import domain_noun
from kubefathom.diagnosis.rules.scheduling.skew import LABEL_KEYS_SINCE
from kubefathom.diagnosis.rules.spreading.movement import NEVER_MOVES, REQUESTS_DO_NOT_MOVE, destinations, rebalance
from kubefathom.diagnosis.sentences import fitted
from kubefathom.results.findings import Evidence, Fix, Risk, Severity
from kubefathom.wording import counted, listed

_FEWEST_PILED = 3
"""Two replicas on one node are too common to warn of."""
_PILED_SHARE = 0.8


@dataclass(frozen=True)
class Layout:
    """How a workload's pods lie over the values of one node label."""

    key: str
    counts: Counter[str]

    @classmethod
    def of(cls, cluster: Cluster, pods: Sequence[Pod], key: str) -> "Layout":
        return cls(key, Counter(filter(None, (_domain(cluster, pod.spec.node_name, key) for pod in pods))))

    @property
    def most(self) -> int:
        return max(self.counts.values(), default=0)

    def emptier(self, cluster: Cluster, pods: Sequence[Pod], by: int) -> list[str]:
        """The domains that have at least this many pods fewer than the fullest, and a node for one of its pods."""
        if self.most < by:
            return []
        fullest = self.counts.most_common(1)[0][0]
        pod = next(pod for pod in pods if _domain(cluster, pod.spec.node_name, self.key) == fullest)
        reachable = {_domain(cluster, name, self.key) for name in destinations(cluster, pod)} - {""}
        return sorted(domain for domain in reachable if self.counts[domain] <= self.most - by)

    def __str__(self) -> str:
        fullest, total = self.counts.most_common(1)[0][0], self.counts.total()
        share = f"all {total:,}" if self.most == total else f"{self.most:,} of {total:,}"
        return f"{share} replicas run {'on' if self.key == HOSTNAME_LABEL else 'in'} {domain_noun(self.key)} {fullest}"


@rule("spread-rule-ineffective")
def spread_rule_ineffective(inquiry: Inquiry, workload: Workload, pods: Sequence[Pod]) -> Cause | None:
    """Replicas lie together although a spread constraint or anti-affinity should part them.

    Both count the pods that their labelSelector matches, and do not default to the workload's own. Without a
    selector, or with one that misses the pods' labels, every count is 0 and every node passes. A topologyKey that no
    node has is just as silent, except in a DoNotSchedule constraint.

    Correct the rule. The rollout that follows places the pods anew.
    """
    cluster, spec = inquiry.cluster, workload.template.spec
    anti = spec.affinity.pod_anti_affinity
    rules: list[tuple[SpreadConstraint | PodAffinityTerm, str, int]] = [
        *((each, "", index) for index, each in enumerate(spec.topology_spread_constraints)),
        *((each, REQUIRED, index) for index, each in enumerate(anti.required)),
        *((each.pod_affinity_term, PREFERRED, index) for index, each in enumerate(anti.preferred)),
    ]
    for written, group, index in rules:
        fault = _fault_in(cluster, workload, pods[0], written)
        if fault is None:
            continue
        what, mend = fault
        layout = Layout.of(cluster, pods, mend.get("topologyKey", written.topology_key))
        gap = written.max_skew + 1 if isinstance(written, SpreadConstraint) else 2
        if not (emptier := layout.emptier(cluster, pods, gap)):
            continue
        name = "pod anti-affinity term" if group else "topology spread constraint"
        return Cause(
            subject=workload.ref,
            symptom=str(layout),
            summary=fitted(
                f"The {name} of {workload.ref} {what}, so it has no effect: {layout}.",
                f"{listed(emptier)} could take some.",
            ),
            severity=Severity.WARNING,
            affected=[workload.ref],
            evidence=[_counts(workload, layout)],
            fixes=[_mending(cluster, workload, name, group, index, mend)],
            ruled_out=["Restarting the pods as they are: the rule would count nothing again."],
        )
    return None


@rule("replicas-piled")
def replicas_piled(inquiry: Inquiry, workload: Workload, pods: Sequence[Pod]) -> Cause | None:
    """A workload's replicas run on one node, or in one zone, although others could take them.

    They were placed while the other nodes were absent, drained or full, and the scheduler never moves a running pod.
    Even a spread constraint applies only when a pod is placed. One failure now takes out the whole workload.

    Move some with `kubefathom rebalance`, and add a spread constraint for later placements.
    """
    cluster, spec = inquiry.cluster, workload.template.spec
    named = inquiry.focus.names(workload.ref)
    if spec.affinity.pod_affinity.required or spec.affinity.pod_affinity.preferred or _share_a_claim(pods):
        return None
    constraints = {each.topology_key: each for each in spec.topology_spread_constraints}
    for key in dict.fromkeys((HOSTNAME_LABEL, *constraints)):
        layout, constraint = Layout.of(cluster, pods, key), constraints.get(key)
        if layout.most < max(2 if named else _FEWEST_PILED, len(pods) * _PILED_SHARE):
            continue
        if not (emptier := layout.emptier(cluster, pods, constraint.max_skew + 1 if constraint else 2)):
            continue
        if constraint is None:
            why_allowed = "" if constraints or not workload.knows("spec.template") else "It has no spread constraint."
        elif constraint.when_unsatisfiable == "ScheduleAnyway":
            why_allowed = "Its spread constraint is ScheduleAnyway, which is only a preference."
        else:
            why_allowed = "Its spread constraint is checked only when a pod is placed."
        could = counted(len(emptier), f"other {domain_noun(key)}")
        return Cause(
            subject=workload.ref,
            symptom=str(layout),
            summary=fitted(
                f"Of {workload.ref}, {layout}, although {could} could take some. {NEVER_MOVES}", why_allowed
            ),
            severity=Severity.WARNING if layout.most >= _FEWEST_PILED else Severity.INFO,
            affected=[workload.ref],
            evidence=[_counts(workload, layout), Evidence(workload.ref, f"would also fit {listed(emptier)}")],
            fixes=[rebalance([workload.namespace]), *_constraining(cluster, workload, key, constraint)],
            ruled_out=[REQUESTS_DO_NOT_MOVE],
        )
    return None


def _fault_in(
    cluster: Cluster, workload: Workload, pod: Pod, written: SpreadConstraint | PodAffinityTerm
) -> tuple[str, Document] | None:
    """Why the rule counts nothing, and the fields that would mend it."""
    selector, own = written.label_selector, workload.selector
    is_constraint = isinstance(written, SpreadConstraint)
    if own and own.match_labels and pod.knows("metadata.labels"):
        mend = {"labelSelector": {"matchLabels": dict(own.match_labels)}}
        if (selector is None or (is_constraint and selector == LabelSelector())) and not written.match_label_keys:
            return "has no labelSelector and therefore counts no pods", mend
        if (
            selector
            and not selects(selector, pod.labels)
            and (is_constraint or _is_aimed_at_nothing(cluster, pod, written))
        ):
            has = format_selector(own.match_labels)
            return f"has the labelSelector {format_selector(selector)}, which does not match its own pods ({has})", mend
    if meant := next(corrections(cluster, Requirement(written.topology_key, "Exists")), None):
        return f"has the topologyKey {written.topology_key}, a label that no node has", {"topologyKey": meant.key}
    return None


def _is_aimed_at_nothing(cluster: Cluster, pod: Pod, term: SpreadConstraint | PodAffinityTerm) -> bool:
    """Anti-affinity may rightly be about another workload's pods."""
    elsewhere = isinstance(term, PodAffinityTerm) and (term.namespaces or term.namespace_selector is not None)
    return not elsewhere and not cluster.pods_selected(pod.namespace, term.label_selector)


def _mending(cluster: Cluster, workload: Workload, name: str, group: str, index: int, mend: Document) -> Fix:
    def edit(template: Document) -> None:
        if group:
            term = items(nested(template, "spec", "affinity", "podAntiAffinity"), group)[index]
            (nested(term, "podAffinityTerm") if group == PREFERRED else term).update(mend)
        else:
            constraint = items(nested(template, "spec"), "topologySpreadConstraints")[index]
            constraint.update(_per_revision(cluster, workload) | constraint | mend)

    field, value = next(iter(mend.items()))
    shown = format_selector(value["matchLabels"]) if isinstance(value, dict) else value
    return Fix(f"Set the {field} of the {name} to {shown}.", patch_template(workload, edit), Risk.DISRUPTIVE)


def _constraining(cluster: Cluster, workload: Workload, key: str, existing: SpreadConstraint | None) -> list[Fix]:
    if not workload.selector or not workload.selector.match_labels:
        return []
    if existing and existing.when_unsatisfiable != "ScheduleAnyway":
        return []
    own = dict(workload.selector.match_labels)

    def edit(template: Document) -> None:
        constraints = items(nested(template, "spec"), "topologySpreadConstraints")
        if existing:
            next(each for each in constraints if each.get("topologyKey") == key)["whenUnsatisfiable"] = "DoNotSchedule"
            return
        soft = {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "ScheduleAnyway"}
        constraints.append(soft | {"labelSelector": {"matchLabels": own}} | _per_revision(cluster, workload))

    summary = (
        "Make the spread constraint DoNotSchedule. Pods then wait rather than pile up."
        if existing
        else "Add a topology spread constraint. The rollout that follows places the pods anew."
    )
    return [Fix(summary, patch_template(workload, edit), Risk.DISRUPTIVE)]


def _per_revision(cluster: Cluster, workload: Workload) -> Document:
    """Without it the old pods count during a rollout, and the new ones all avoid the place that those are leaving."""
    supported = isinstance(workload, Deployment) and (cluster.version or LABEL_KEYS_SINCE) >= LABEL_KEYS_SINCE
    return {"matchLabelKeys": [TEMPLATE_HASH_LABEL]} if supported else {}


def _share_a_claim(pods: Sequence[Pod]) -> bool:
    return bool(set(pods[0].claim_names.values()) & set(pods[-1].claim_names.values()))


def _domain(cluster: Cluster, node_name: str, key: str) -> str:
    node = cluster.node(node_name)
    return node_name if key == HOSTNAME_LABEL else node.labels.get(key, "") if node else ""


def _counts(workload: Workload, layout: Layout) -> Evidence:
    counts = listed((f"{count} in {domain}" for domain, count in layout.counts.most_common()), 5)
    return Evidence(workload.ref, f"pods by {layout.key}: {counts}")
