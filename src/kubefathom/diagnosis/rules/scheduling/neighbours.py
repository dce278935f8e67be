"""Other pods that keep a pod away, or that it must be near: host ports, anti-affinity and affinity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kubefathom.cluster.model import (
    HOSTNAME_LABEL,
    PREFERRED,
    REQUIRED,
    Deployment,
    Document,
    LabelSelector,
    Node,
    Pod,
    PodAffinityTerm,
    Requirement,
    StatefulSet,
    Workload,
)
from kubefathom.cluster.owners import pods_of, workload_of
from kubefathom.cluster.selectors import format_selector, selects
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.fixes import Edit, items, nested, patch
from kubefathom.diagnosis.registry import rule
from kubefathom.diagnosis.rules.scheduling.labels import corrections
from kubefathom.diagnosis.rules.scheduling.obstacles import Case, Change, Cost, Distance, Obstacle, agreeing, named
from kubefathom.diagnosis.sentences import fitted
from kubefathom.placement.blockers import AffinityBlocker, AffinityRule, PortBlocker
from kubefathom.results.findings import Evidence, Risk
from kubefathom.wording import capitalised, counted, listed, near_miss


@dataclass(frozen=True)
class PortTaken(Obstacle):
    ports: tuple[int, ...]
    yields_to_departure = True

    def brief(self) -> str:
        return f"host port {listed(self.ports)} taken"

    def explain(self, case: Case, nodes: Sequence[Node]) -> Cause | None:
        return host_port_taken(case, self, nodes)

    def changes(self, case: Case, nodes: Sequence[Node]) -> Iterator[Change]:
        ports = listed(self.ports)
        what = "turn off hostNetwork" if case.pod.spec.host_network else f"remove hostPort {ports}"
        yield Change(
            f"{what} and reach the pods through a Service", Cost.CONCESSION, self._release, risk=Risk.DISRUPTIVE
        )
        if rivals := [owner for owner in _owners(case, self.holders(case, nodes)) if owner is not case.subject]:
            summary = f"move {case.subject.ref} or {rivals[0].ref} to another port than {ports}, or remove one of them"
            yield Change(summary, Cost.CAPACITY, is_advice=True)
        else:
            yield from _one_each(case, "node")

    def holders(self, case: Case, nodes: Sequence[Node]) -> list[Pod]:
        return [pod for blocker in case.blockers_on(nodes, PortBlocker) for pod in blocker.pods]

    def _release(self, template: Document) -> None:
        spec = nested(template, "spec")
        shared_network = spec.pop("hostNetwork", False)
        for container in (*(spec.get("containers") or ()), *(spec.get("initContainers") or ())):
            for port in container.get("ports") or ():
                if shared_network or port.get("hostPort") in self.ports:
                    port.pop("hostPort", None)


@dataclass(frozen=True)
class Repelled(Obstacle):
    term: PodAffinityTerm = field(compare=False)
    index: int
    is_own: bool
    """The term is the pod's, rather than that of the pods already there."""
    yields_to_departure = True

    def brief(self) -> str:
        return "barred by anti-affinity"

    def explain(self, case: Case, nodes: Sequence[Node]) -> Cause | None:
        return anti_affinity_unmet(case, self, nodes)

    def changes(self, case: Case, nodes: Sequence[Node]) -> Iterator[Change]:
        owners = _owners(case, self.rivals(case, nodes))
        if not self.is_own:
            summary = f"narrow the anti-affinity of {owners[0].ref}, or make it preferred, and recreate its pods"
            yield Change(summary, Cost.TUNING, is_advice=True)
            return
        if case.subject not in owners and not selects(self.term.label_selector, case.pod.labels):
            yield Change(
                f"add a {domain_noun(self.term.topology_key)} without such pods", Cost.CAPACITY, is_advice=True
            )
        elif owners != [case.subject] and isinstance(case.subject, Workload) and (own := case.subject.selector):
            summary = f"narrow the anti-affinity's selector to its own pods, {format_selector(own)}"
            selector = {"labelSelector": {"matchLabels": dict(own.match_labels)}}
            if own.match_labels:
                yield Change(summary, Cost.TUNING, _updating("podAntiAffinity", self.index, selector))
        if case.subject in owners:
            yield from _one_each(case, domain_noun(self.term.topology_key))
        summary = "make the anti-affinity preferred instead of required"
        yield Change(summary, Cost.TUNING + 5, _softening("podAntiAffinity", self.index))

    def rivals(self, case: Case, nodes: Sequence[Node]) -> list[Pod]:
        rule = AffinityRule.ANTI_AFFINITY if self.is_own else AffinityRule.THEIR_ANTI_AFFINITY
        found = [
            each for each in case.blockers_on(nodes, AffinityBlocker) if (each.rule, each.index) == (rule, self.index)
        ]
        return [pod for pods in {each.domain: each.pods for each in found}.values() for pod in pods]


@dataclass(frozen=True)
class NoCompanion(Obstacle):
    term: PodAffinityTerm = field(compare=False)
    index: int

    def brief(self) -> str:
        return f"no pod {_selector(self.term)} near, as its pod affinity requires"

    def explain(self, case: Case, nodes: Sequence[Node]) -> Cause | None:
        return pod_affinity_unmet(case, self, nodes)

    def changes(self, case: Case, nodes: Sequence[Node]) -> Iterator[Change]:
        if self.distance < Distance.ELSEWHERE and (mend := _mended(case, self.term)):
            yield Change(mend.advice, Cost.CORRECTION, _updating("podAffinity", self.index, mend.fields))
        summary = "make the pod affinity preferred instead of required"
        yield Change(summary, Cost.CONCESSION, _softening("podAffinity", self.index))


@rule("host-port-taken")
def host_port_taken(case: Case, taken: PortTaken, nodes: Sequence[Node]) -> Cause | None:
    """A pod needs a host port that another pod holds on every node that would take it.

    One pod per node can have a given hostPort. With `hostNetwork: true` every containerPort is a hostPort, though
    the manifest does not say so. Two ingress controllers, two node exporters, or more replicas than nodes all end
    here.

    Drop the host port in favour of a Service, move one side to another port, or run no more replicas than nodes.
    """
    holders = taken.holders(case, nodes)
    owners = _owners(case, holders)
    how = " (hostNetwork makes every containerPort a hostPort)" if case.pod.spec.host_network else ""
    by = "its own replicas" if owners == [case.subject] else _listed_owners(case, owners)
    return Cause(
        subject=case.subject.ref,
        summary=fitted(
            f"A pod of {case.subject.ref} needs hostPort {listed(taken.ports)}{how}, which only one pod per node can "
            f"have. On {case.these(nodes)} it is already held by {by}.",
            _too_many_replicas(case, len(nodes), "node") if owners == [case.subject] else "",
        ),
        evidence=[Evidence(pod.ref, f"holds the port on node {pod.spec.node_name}") for pod in holders[:3]],
    )


@rule("anti-affinity-unmet")
def anti_affinity_unmet(case: Case, repelled: Repelled, nodes: Sequence[Node]) -> Cause | None:
    """Required pod anti-affinity leaves a pod no node.

    A term that selects the workload's own pods allows one replica for each node or zone, so there must be as many
    of those as replicas. The rule also works in reverse: a running pod's term keeps out every pod that it selects,
    even one with no affinity of its own.

    Add nodes or zones, run fewer replicas, narrow the selector, or make the term preferred.
    """
    rivals, term = repelled.rivals(case, nodes), repelled.term
    owners, noun = _owners(case, rivals), domain_noun(term.topology_key)
    domains = {node.labels.get(term.topology_key) for node in nodes}
    places = case.these(nodes) if noun == "node" else f"the {counted(len(domains), noun)} open to it"
    hold = agreeing(nodes if noun == "node" else list(domains), "holds", "hold")
    if not repelled.is_own:
        summary = (
            f"The required pod anti-affinity of {_listed_owners(case, owners)} bars every pod labelled "
            f"{_selector(term)} from its {noun}, and that selects the pods of {case.subject.ref}. "
            f"{capitalised(places)} {hold} such a repelling pod."
        )
    elif owners == [case.subject]:
        summary = fitted(
            f"The required pod anti-affinity of {case.subject.ref} allows one pod per {noun} ({term.topology_key}), "
            f"and {places} already {hold} one.",
            _too_many_replicas(case, len(domains), noun),
        )
    else:
        others = _listed_owners(case, [owner for owner in owners if owner is not case.subject])
        summary = (
            f"The required pod anti-affinity of {case.subject.ref} bars any {noun} with a pod labelled "
            f"{_selector(term)}. That selector also matches the pods of {others}, and {places} {hold} a matching pod."
        )
    return Cause(
        subject=case.subject.ref,
        summary=summary,
        evidence=[Evidence(pod.ref, f"runs on node {pod.spec.node_name}") for pod in rivals[:3]],
    )


@rule("pod-affinity-unmet")
def pod_affinity_unmet(case: Case, lonely: NoCompanion, nodes: Sequence[Node]) -> Cause | None:
    """A pod must run near another pod, and none matches.

    A required pod affinity term looks only in the pod's own namespace unless it names others, and only on nodes
    that have its topologyKey.

    Correct the term, start the pods that it waits for, or make it preferred.
    """
    term, cluster = lonely.term, case.cluster
    needs = (
        f"The required pod affinity of {case.subject.ref} needs a pod labelled {_selector(term)} in the same "
        f"{domain_noun(term.topology_key)}"
    )
    evidence = [Evidence(case.pod.ref, blocker.detail) for blocker in case.blockers_on(nodes[:1], AffinityBlocker)]
    companions = [pod for name in _namespaces(case, term) for pod in cluster.pods_selected(name, term.label_selector)]
    for owner in _owners(case, [pod for pod in companions if not pod.spec.node_name])[:1]:
        if owner is not case.subject and (root := case.inquiry.cause_of(owner)):
            return root.through(*evidence, lead=f"{capitalised(str(case.subject.ref))} must run beside {owner.ref}.")
    if mend := _mended(case, term):
        summary = f"{needs}, but {mend.fault}."
    elif placed := [pod for pod in companions if pod.spec.node_name and not pod.finished]:
        summary = f"{needs}, and {named(nodes)} {agreeing(nodes, 'has', 'have')} none: {placed[0].ref} runs elsewhere."
    else:
        summary = f"{needs}, and no running pod in namespace {listed(_namespaces(case, term))} has those labels."
    return Cause(subject=case.subject.ref, summary=summary, evidence=evidence)


def domain_noun(topology_key: str) -> str:
    name = topology_key.rpartition("/")[2]
    return "node" if topology_key == HOSTNAME_LABEL else name if name in ("zone", "region") else f"{name} value"


@dataclass(frozen=True)
class _Mend:
    fault: str
    advice: str
    fields: Document


def _mended(case: Case, term: PodAffinityTerm) -> _Mend | None:
    """The slip in an affinity term that selects no pod."""
    cluster, selector, key = case.cluster, term.label_selector, term.topology_key
    if meant := next(corrections(cluster, Requirement(key, "Exists")), None):
        return _Mend(
            f"no node has its topologyKey {key}", f"set topologyKey to {meant.key}", {"topologyKey": meant.key}
        )
    namespaces = _namespaces(case, term)
    if selector is None or any(cluster.pods_selected(name, selector) for name in namespaces):
        return None
    if abroad := sorted({pod.namespace for pod in cluster.all(Pod) if pod.active and selects(selector, pod.labels)}):
        fault = f"it looks only in namespace {listed(namespaces)}, and those pods run in namespace {listed(abroad)}"
        return _Mend(fault, f"add namespaces: [{abroad[0]}] to the pod affinity term", {"namespaces": abroad[:1]})
    written = selector.match_labels | {each.key: each.values[0] for each in selector.match_expressions if each.values}
    candidates = [pod for name in namespaces for pod in cluster.all(Pod, name) if pod.spec.node_name]
    for pod in {workload_of(cluster, pod): pod for pod in candidates}.values():
        near = dict(filter(None, (_near_label(key, value, pod) for key, value in written.items())))
        if len(near) == len(written) > 0 and near != written and workload_of(cluster, pod) is not case.subject:
            fault = f"no pod has that label: the pods of {workload_of(cluster, pod).ref} have {format_selector(near)}"
            advice = f"make the pod affinity select {format_selector(near)}"
            return _Mend(fault, advice, {"labelSelector": {"matchLabels": near}})
    return None


def _near_label(key: str, value: str, pod: Pod) -> tuple[str, str] | None:
    held = pod.labels.get(key, "")
    if held and (value in held or held in value or near_miss(value, [held])):
        return key, held
    return next(((other, value) for other in pod.labels if pod.labels[other] == value), None)


def _namespaces(case: Case, term: PodAffinityTerm) -> list[str]:
    if term.namespace_selector is not None:
        return sorted({pod.namespace for pod in case.cluster.all(Pod)})
    return list(term.namespaces or [case.pod.namespace])


def _selector(term: PodAffinityTerm) -> str:
    return format_selector(term.label_selector or LabelSelector()) or "in any way"


def _owners(case: Case, pods: Sequence[Pod]) -> list[Workload | Pod]:
    return list(dict.fromkeys(workload_of(case.cluster, pod) for pod in pods))


def _listed_owners(case: Case, owners: Sequence[Workload | Pod]) -> str:
    return listed(
        (f"{each.ref}{'' if each.namespace == case.pod.namespace else f' in {each.namespace}'}" for each in owners), 2
    )


def _too_many_replicas(case: Case, places: int, noun: str) -> str:
    subject = case.subject
    if not isinstance(subject, Deployment | StatefulSet) or subject.desired <= places:
        return ""
    return f"It wants {subject.desired:,} replicas and has only {counted(places, noun)} to use."


def _one_each(case: Case, noun: str) -> Iterator[Change]:
    """For replicas that exclude one another: more places, or fewer replicas."""
    subject = case.subject
    yield Change(f"add a {noun}, so that there is one for each pod", Cost.CAPACITY, is_advice=True)
    placed = sum(bool(pod.spec.node_name) and pod.active for pod in pods_of(case.cluster, subject))
    if isinstance(subject, Deployment | StatefulSet) and 0 < placed < subject.desired:
        step = patch(subject, lambda document: nested(document, "spec").update(replicas=placed))
        yield Change(f"scale it to {counted(placed, 'replica')}", Cost.CONCESSION + 1, steps=(step,), is_advice=True)


def _required_terms(template: Document, group: str) -> list[Document]:
    return ((nested(template, "spec").get("affinity") or {}).get(group) or {}).get(REQUIRED) or []


def _updating(group: str, index: int, fields: Document) -> Edit:
    def edit(template: Document) -> None:
        for term in _required_terms(template, group)[index : index + 1]:
            term.update(fields)

    return edit


def _softening(group: str, index: int) -> Edit:
    def edit(template: Document) -> None:
        required = _required_terms(template, group)
        if not required:
            return
        affinity = nested(template, "spec", "affinity", group)
        # An earlier change of the same fix may have taken a term out.
        term = required.pop(min(index, len(required) - 1))
        items(affinity, PREFERRED).append({"weight": 100, "podAffinityTerm": term})
        if not required:
            del affinity[REQUIRED]

    return edit
