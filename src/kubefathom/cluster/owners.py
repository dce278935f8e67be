"""Who owns which pods. Where the input lacks an owner, one is inferred from its pods."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster, grouped, per_cluster
from kubefathom.cluster.kinds import CUSTOM_WORKLOAD_KINDS, WORKLOAD_KINDS, custom_workload_for, model_for
from kubefathom.cluster.model import (
    CronJob,
    Deployment,
    Job,
    JobTemplate,
    Metadata,
    Object,
    Origin,
    OwnerReference,
    Pod,
    PodTemplate,
    ReplicaSet,
    Rollout,
    Workload,
    WorkloadSpec,
)
from kubefathom.cluster.pod_summary import Siblings
from kubefathom.patterns import regex

TEMPLATE_HASH_LABEL = Deployment.HASH_LABEL
HASH_LABELS = (TEMPLATE_HASH_LABEL, Rollout.HASH_LABEL)
REVISION_LABEL = "controller-revision-hash"
POD_NAME_LABEL = "statefulset.kubernetes.io/pod-name"
POD_INDEX_LABEL = "apps.kubernetes.io/pod-index"
JOB_NAME_LABELS = ("batch.kubernetes.io/job-name", "job-name")
PER_POD_LABELS = (*HASH_LABELS, REVISION_LABEL, "pod-template-generation", POD_NAME_LABEL, POD_INDEX_LABEL)
_HASHED_NAME = regex(r"(.+)-([bcdfghjklmnpqrstvwxz0-9]{5,10})")


class _Ownership:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._inferred: dict[tuple[type[Workload], str, str], Workload] = {}
        self._tops: dict[tuple[str, tuple[OwnerReference, ...]], Workload | None] = {}
        self.siblings: dict[Workload, list[Siblings]] = {}
        bare: list[Pod] = []
        for siblings in cluster.pod_summary.siblings:
            if isinstance(top := self.top(siblings.pods[0]), Pod):
                bare += siblings.pods
            else:
                self.siblings.setdefault(top, []).append(siblings)
        controllers = [workload for kind in (*WORKLOAD_KINDS, *CUSTOM_WORKLOAD_KINDS) for workload in cluster.all(kind)]
        self.children = grouped(controllers, self.top)
        self.workloads: list[Workload | Pod] = sorted(
            {*self.children, *self.siblings, *bare}, key=lambda top: (top.namespace, top.kind, top.name)
        )
        self.by_namespace = grouped(self.workloads, lambda top: top.namespace)

    def top(self, owned: Pod | Workload) -> Workload | Pod:
        metadata = owned.metadata
        if not metadata.owner_references:
            return owned
        key = (metadata.namespace, metadata.owner_references)
        if key not in self._tops:
            self._tops[key] = None  # ends a cycle of owner references
            if owner := owned.controller:
                self._tops[key] = self._resolve(owned, owner)
        return self._tops[key] or owned

    def _resolve(self, owned: Pod | Workload, owner: OwnerReference) -> Workload | None:
        kind = model_for(owner.api_version, owner.kind) or custom_workload_for(owner.api_version, owner.kind)
        if kind is None or not issubclass(kind, Workload):
            return None
        if found := self._cluster.get(kind, owned.namespace, owner.name):
            top = self.top(found)
            return top if isinstance(top, Workload) else found
        hashed = _HASHED_NAME.fullmatch(owner.name)
        parent = Rollout if Rollout.HASH_LABEL in owned.labels else Deployment
        if kind is ReplicaSet and hashed and (parent.HASH_LABEL in owned.labels or not owned.knows("metadata.labels")):
            name = hashed[1]
            return self._cluster.get(parent, owned.namespace, name) or self._infer(parent, name, owned)
        return self._infer(kind, owner.name, owned)

    def _infer(self, kind: type[Workload], name: str, owned: Pod | Workload) -> Workload:
        if kind is Deployment and owned.unknown and self._cluster.find(Rollout.ref_to(owned.namespace, name)):
            kind = Rollout  # a table shows neither a ReplicaSet's owner nor its labels
            if found := self._cluster.get(kind, owned.namespace, name):
                return found
        template = template_of(owned)
        labels = {key: value for key, value in template.metadata.labels.items() if key not in PER_POD_LABELS}
        spec = replace(kind().spec, template=PodTemplate(Metadata(labels=labels), replace(template.spec, node_name="")))
        inferred = kind(
            metadata=Metadata(name=name, namespace=owned.namespace, labels=labels),
            spec=WorkloadSpec(job_template=JobTemplate(spec)) if kind is CronJob else spec,
            unknown=("metadata", "spec", "status"),
            origin=Origin("inferred"),
        )
        return self._inferred.setdefault((kind, owned.namespace, name), inferred)


_ownership = per_cluster(_Ownership)


def siblings_of(cluster: Cluster, workload: Workload) -> Sequence[Siblings]:
    """Its pods in every phase and of every revision."""
    ownership = _ownership(cluster)
    top = ownership.top(workload)
    found = ownership.siblings.get(top, ()) if isinstance(top, Workload) else ()
    return found if top is workload else [each for each in found if is_controlled_by(each.pods[0], workload)]


def workloads(cluster: Cluster, namespace: str | None = None) -> Sequence[Workload | Pod]:
    """Everything at the top of an ownership chain: controllers, inferred ones too, and bare pods."""
    ownership = _ownership(cluster)
    return ownership.workloads if namespace is None else ownership.by_namespace.get(namespace, ())


def workload_of(cluster: Cluster, owned: Pod | Workload) -> Workload | Pod:
    """The object to edit in order to change this one: a pod's Deployment, a Job's CronJob, a bare pod itself."""
    return _ownership(cluster).top(owned)


def pods_of(cluster: Cluster, workload: Workload | Pod) -> Sequence[Pod]:
    """Its pods in every phase and of every revision."""
    if isinstance(workload, Pod):
        return [workload]
    return _pods_of(cluster, workload)


@per_cluster
def _pods_of(cluster: Cluster, workload: Workload) -> list[Pod]:
    siblings = siblings_of(cluster, workload)
    return siblings[0].pods if len(siblings) == 1 else [pod for each in siblings for pod in each.pods]


def unsteady_pods_of(cluster: Cluster, workload: Workload | Pod) -> list[Pod]:
    """Those that are anything but Running and Ready without a restart, as `PodSummary` has it."""
    if isinstance(workload, Pod):
        return [workload] if workload in cluster.pod_summary.unsteady else []
    return [pod for each in siblings_of(cluster, workload) for pod in each.unsteady]


def by_workload(cluster: Cluster, runs: Iterable[Sequence[Pod]]) -> dict[Workload | Pod, list[Pod]]:
    """The pods of each run must have the same owners."""
    groups: dict[Workload | Pod, list[Pod]] = {}
    for pods in runs:
        if isinstance(top := workload_of(cluster, pods[0]), Workload):
            groups.setdefault(top, []).extend(pods)
        else:
            groups |= {pod: [pod] for pod in pods}
    return groups


def children_of(cluster: Cluster, workload: Workload) -> list[Workload]:
    """A Deployment's ReplicaSets or a CronJob's Jobs, newest first."""
    children = [child for child in _ownership(cluster).children.get(workload, []) if child is not workload]
    return sorted(children, key=_recency, reverse=True) if len(children) > 1 else children


def job_of(cluster: Cluster, pod: Pod) -> Job | None:
    owner = pod.controller
    return cluster.get(Job, pod.namespace, owner.name) if owner and owner.kind == "Job" else None


def borrowers_of(cluster: Cluster, deployment: Object) -> list[Rollout]:
    """The Rollouts that run its pod template in its place."""
    rollouts = cluster.all(Rollout, deployment.namespace) if type(deployment) is Deployment else ()
    return [each for each in rollouts if (lender := each.spec.workload_ref) and lender.name == deployment.name]


def is_controlled_by(owned: Object, owner: Object) -> bool:
    controller = owned.controller
    return controller is not None and (controller.kind, controller.name) == (owner.kind, owner.name)


def as_controller(owner: Workload) -> OwnerReference:
    """How the objects that it creates refer to it."""
    return OwnerReference(owner.API_VERSION, owner.kind, owner.name, owner.metadata.uid, controller=True)


def template_of(workload: Workload | Pod) -> PodTemplate:
    return PodTemplate(workload.metadata, workload.spec) if isinstance(workload, Pod) else workload.template


def pod_metadata(name: str, namespace: str, template: Metadata, *owners: OwnerReference) -> Metadata:
    """That of a new pod, which takes only the labels and the annotations of what it is made from."""
    labels, annotations = template.labels, template.annotations
    return Metadata(name, namespace=namespace, labels=labels, annotations=annotations, owner_references=owners)


def _recency(child: Workload) -> tuple[int, str]:
    return child.revision if isinstance(child, ReplicaSet) else 0, child.created_at
