"""Works out who owns a pod whose owner is not shown, and lends it its workload's template."""

from kubefathom.cluster.cluster import grouped
from kubefathom.cluster.kinds import BY_KIND
from kubefathom.cluster.model import Workload
from kubefathom.cluster.owners import TEMPLATE_HASH_LABEL
from kubefathom.sources.text.assembly.merging import Objects, overlaid
from kubefathom.sources.text.assembly.subjects import UNNAMED, WORKLOADS
from kubefathom.sources.text.describe.workloads import REVISION
from kubefathom.sources.text.names import without_hash, without_ordinal, without_schedule, without_suffix
from kubefathom.sources.text.paste import Form, Key, View, mapping, mappings

_NODE_AGENTS = (
    "kube-proxy", "aws-node", "calico-node", "cilium", "canal", "weave-net", "kube-flannel-ds", "node-local-dns",
    "ebs-csi-node", "efs-csi-node", "eks-pod-identity-agent", "node-exporter", "fluent-bit", "fluentd",
)  # fmt: skip
_ALWAYS_RESTARTED = ("ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "ReplicationController")


def infer_owners(objects: Objects) -> None:
    orphans = [
        view
        for view in objects.values()
        if view.form is not Form.MANIFEST
        and not view.known & {"", "metadata", "metadata.ownerReferences"}
        and not view.get("metadata.ownerReferences")
    ]
    for view in orphans:
        kind, namespace, name = view.subject.key
        stem = name.rpartition("-")[0]
        if kind == "ReplicaSet" and (without_hash(name) or ("Deployment", namespace, stem) in objects):
            view.set_controller("Deployment", stem)
        elif kind == "Job" and (without_schedule(name) or ("CronJob", namespace, stem) in objects):
            view.set_controller("CronJob", stem)
    pods = [view for view in orphans if view.subject.kind == "Pod"]
    for siblings in grouped(pods, lambda pod: (pod.subject.key[1], pod.subject.name.rpartition("-")[0])).values():
        suffixed = [pod for pod in siblings if without_suffix(pod.subject.name) and not _host_in_name(pod, objects)]
        by_shape = _kind_by_shape(suffixed) if suffixed else ""
        for pod in siblings:
            if owner := _shown_owner(pod, objects) or (
                by_shape and without_suffix(pod.subject.name) and (by_shape, without_suffix(pod.subject.name))
            ):
                pod.set_controller(*owner)


def borrow_templates(objects: Objects) -> None:
    """What is borrowed stays unknown: the pod may be of an older template, or have been changed on admission."""
    owned = [
        (view, owner)
        for key, view in objects.items()
        if key[0] in ("Pod", "ReplicaSet", "Job") and "" not in view.known and (owner := _owner(view))
    ]
    newest = _newest_replica_sets(objects, owned)
    for view, owner in sorted(owned, key=lambda pair: pair[0].subject.kind == "Pod"):
        is_pod = view.subject.kind == "Pod"
        replica_set = owner if is_pod else view.subject.key
        deployment = ("Deployment", replica_set[1], replica_set[2].rpartition("-")[0])
        if replica_set[0] == "ReplicaSet":
            lender = (objects.get(owner) if is_pod else None) or (
                objects.get(deployment) if newest.get(deployment) == replica_set else None
            )
        else:
            lender = objects.get(owner) or objects.get(("CronJob", owner[1], without_schedule(owner[2])))
        if lender and lender.subject.kind in WORKLOADS:
            _borrow(
                view,
                lender,
                replica_set[2].rpartition("-")[2]
                if replica_set[0] == "ReplicaSet" and lender.subject.kind == "Deployment"
                else "",
            )
        if is_pod and owner[0] in _ALWAYS_RESTARTED:
            view.known.add("spec.restartPolicy")
    for key, view in objects.items():
        if key[0] == "Pod":
            _name_containers(view)


def _host_in_name(pod: View, objects: Objects) -> str:
    """The node whose name ends a static pod's."""
    name = pod.subject.name
    endings = (name[at + 1 :] for at, letter in enumerate(name) if letter == "-")
    return next(
        (node for node in endings if ("Node", "", node) in objects and pod.get("spec.nodeName") in (None, node)), ""
    )


def _shown_owner(pod: View, objects: Objects) -> tuple[str, str] | None:
    _, namespace, name = pod.subject.key
    stem = name.rpartition("-")[0]
    if name.endswith(f"-{UNNAMED}"):
        return next(((kind, stem) for kind in sorted(WORKLOADS) if (kind, namespace, stem) in objects), None)
    if (
        (node := _host_in_name(pod, objects))
        and ("StatefulSet", namespace, stem) not in objects
        and namespace == "kube-system"
    ):
        return "Node", node
    if without_ordinal(name):
        return "StatefulSet", stem
    if len(name) - len(stem) != 6:
        return None
    for kind in ("ReplicaSet", "DaemonSet", "Job", "ReplicationController"):
        if (kind, namespace, stem) in objects:
            return kind, stem
    for parent, kind in (("Deployment", "ReplicaSet"), ("CronJob", "Job")):
        if (parent, namespace, stem.rpartition("-")[0]) in objects:
            return kind, stem
    return None


def _kind_by_shape(siblings: list[View]) -> str:
    """The kind of controller behind pods whose names differ only in their random suffix."""
    stem, labels = without_suffix(siblings[0].subject.name), mapping(siblings[0].get("metadata.labels"))
    if without_schedule(stem) or "job-name" in labels:
        return "Job"
    if without_hash(stem) or TEMPLATE_HASH_LABEL in labels:
        return "ReplicaSet"
    if "pod-template-generation" in labels or stem.endswith(_NODE_AGENTS):
        return "DaemonSet"
    if all(pod.get("status.phase") in ("Succeeded", "Failed") for pod in siblings):
        return "Job"
    nodes = [node for pod in siblings if (node := pod.get("spec.nodeName"))]
    return "DaemonSet" if len(nodes) > 1 and len(set(map(str, nodes))) == len(nodes) else ""


def _owner(view: View) -> Key | None:
    owner = next(iter(mappings(view.get("metadata.ownerReferences"))), None)
    return (str(owner.get("kind")), view.subject.key[1], str(owner.get("name"))) if owner else None


def _newest_replica_sets(objects: Objects, owned: list[tuple[View, Key]]) -> dict[Key, Key]:
    """For each Deployment, the ReplicaSet that has its template: by revision, else the one with the youngest member."""
    ranks: dict[Key, tuple[tuple[int, float], Key]] = {}
    for view, owner in owned:
        replica_set = owner if view.subject.kind == "Pod" else view.subject.key
        if replica_set[0] == "ReplicaSet":
            revision, age = (
                str(mapping(view.get("metadata.annotations")).get(REVISION)),
                view.get("metadata.creationTimestamp"),
            )
            seconds = age.total_seconds() if hasattr(age, "total_seconds") else 0
            rank = (int(revision) if revision.isdecimal() and len(revision) < 10 else 0, -seconds), replica_set
            deployment = ("Deployment", replica_set[1], replica_set[2].rpartition("-")[0])
            ranks[deployment] = max(rank, ranks.get(deployment, rank))
    return {deployment: replica_set for deployment, (_, replica_set) in ranks.items()}


def _borrow(view: View, lender: View, template_hash: str) -> None:
    model = BY_KIND[lender.subject.kind]
    template = mapping(lender.get(".".join(model.TEMPLATE_PATH))) if issubclass(model, Workload) else {}
    labels = mapping(mapping(template.get("metadata")).get("labels"))
    if labels and template_hash:
        labels = labels | {TEMPLATE_HASH_LABEL: template_hash}
    lent = {"metadata": {"labels": labels}, "spec": mapping(template.get("spec"))}
    if not labels and not lent["spec"]:
        return
    if view.subject.kind != "Pod":
        lent = {"spec": {"template": lent}}
    elif lender.subject.kind == "StatefulSet":
        claims = [
            name
            for each in mappings(lender.get("spec.volumeClaimTemplates"))
            if (name := mapping(each.get("metadata")).get("name"))
        ]
        own = [{"name": name, "persistentVolumeClaim": {"claimName": f"{name}-{view.subject.name}"}} for name in claims]
        shared = [volume for volume in mappings(lent["spec"].get("volumes")) if volume.get("name") not in claims]
        lent["spec"] = lent["spec"] | {"volumes": own + shared}
    view.document = overlaid(lent, view.document, set() if view.form is Form.MENTION else view.known)


def _name_containers(pod: View) -> None:
    """A row's status belongs to the pod's only container."""
    for specs, statuses in (("containers", "containerStatuses"), ("initContainers", "initContainerStatuses")):
        containers, shown = mappings(pod.get(f"spec.{specs}")), mappings(pod.get(f"status.{statuses}"))
        if len(containers) == len(shown) == 1 and not shown[0].get("name") and containers[0].get("name"):
            shown[0]["name"] = containers[0]["name"]
