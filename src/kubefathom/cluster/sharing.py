"""Lets the replicas of a workload share their equal parts, which halves the memory that a large cluster takes."""

from msgspec.structs import force_setattr, replace

from kubefathom.cluster.model import Container, Metadata, Pod, PodSpec


class Replicas:
    """Remembers the first pod of each owner."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], Pod] = {}

    def share(self, pod: Pod) -> None:
        """Call it on a pod that was just decoded, so that the next one reuses the memory. No value changes."""
        metadata = pod.metadata
        if metadata.owner_references:
            twin = self._first.setdefault((metadata.namespace, metadata.owner_references[0].name), pod)
            if twin is not pod:
                _share_metadata(metadata, twin.metadata)
                force_setattr(pod, "spec", _shared_spec(pod.spec, twin.spec))


def _share_metadata(own: Metadata, twin: Metadata) -> None:
    if own.labels == twin.labels:
        force_setattr(own, "labels", twin.labels)
    if own.annotations == twin.annotations:
        force_setattr(own, "annotations", twin.annotations)
    if own.owner_references == twin.owner_references:
        force_setattr(own, "owner_references", twin.owner_references)


def _shared_spec(own: PodSpec, twin: PodSpec) -> PodSpec:
    # Replicas differ in their node, the name of their token volume, their claims and, in a DaemonSet, their affinity.
    shared = replace(
        twin,
        node_name=own.node_name,
        volumes=twin.volumes if own.volumes == twin.volumes else own.volumes,
        affinity=twin.affinity if own.affinity == twin.affinity else own.affinity,
        containers=_shared_containers(own.containers, twin.containers),
        init_containers=_shared_containers(own.init_containers, twin.init_containers),
    )
    return shared if shared == own else own


def _shared_containers(own: tuple[Container, ...], twin: tuple[Container, ...]) -> tuple[Container, ...]:
    """The twin's containers with this pod's mounts. The caller checks that they are equal to its own."""
    if not own or len(own) != len(twin):
        return own
    return tuple([replace(theirs, volume_mounts=mine.volume_mounts) for mine, theirs in zip(own, twin, strict=True)])
