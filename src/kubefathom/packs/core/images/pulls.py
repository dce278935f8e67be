"""What is known of a failing pull."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster, per_cluster
from kubefathom.cluster.images import Image, parse_image
from kubefathom.cluster.model import Node
from kubefathom.diagnosis.cause import Basis, Cause, Peer, join_within_limit
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.evidence.container_output import kubelet_messages
from kubefathom.diagnosis.evidence.revisions import compare_replicas
from kubefathom.diagnosis.fixes import manual, patch_container
from kubefathom.diagnosis.hooks import Hook
from kubefathom.diagnosis.symptom import ContainerSymptom
from kubefathom.diagnosis.workload_cause import describe_container, workload_cause
from kubefathom.messages import Message, programs, registries
from kubefathom.results.commands import kubectl_on
from kubefathom.results.findings import Fix, Step

_ANSWERS = (
    registries.RATE_LIMITED,
    registries.NO_PLATFORM,
    registries.NO_SUCH_HOST,
    registries.UNTRUSTED,
    registries.PLAIN_HTTP,
    registries.UNREACHABLE,
    programs.DISK_FULL,
    registries.KUBELET_THROTTLED,
    registries.DENIED,
    registries.NOT_FOUND,
)
"""Runtimes wrap one error in the words of another, so an error is of the first of these that it matches."""


class FailedPull(Struct, frozen=True):
    context: RuleContext
    symptom: ContainerSymptom
    written: str
    """The reference as the pod spells it; empty where pasted text shows none."""
    image: Image
    errors: list[str]
    """The runtime's and the registry's words, newest first, without the kubelet's bare `ErrImagePull`."""

    def __str__(self) -> str:
        return f"image {self.written}" if self.written else "its image"

    def answered(self, answer: Message) -> re.Match[str] | None:
        return answer.first(error for error in self.errors if _kind_of(error) is answer)

    def basis_of(self, said: str) -> Basis:
        """An answer that a different one has followed may no longer hold."""
        latest = next(filter(None, map(_kind_of, self.errors)), None)
        return Basis.COMPONENT if _kind_of(said) in (latest, None) else Basis.INFERENCE

    def cause(self, why: str, *fixes: Fix | None, said: str, hints: Sequence[str] = (), ruled_out: str = "") -> Cause:
        context, symptom = self.context, self.symptom
        opening = f"{describe_container(symptom)} cannot pull {self}: {why}."
        summary = join_within_limit(opening, *hints, compare_replicas(context.cluster, symptom))
        cause = workload_cause(context, symptom, summary, *fixes, most_changes=0, said=said, ruled_out=[ruled_out])
        return cause.at_most(self.basis_of(said)).about(self.written.rpartition("/")[2])

    def against_registry(self, cause: Cause, failure: str, *remarks: str) -> Cause:
        """For a failure that any pull from the registry would meet."""
        return replace(cause, peer=Peer("registry", self.image.registry, failure, remarks)) if self.written else cause


def _kind_of(error: str) -> Message | None:
    return next((answer for answer in _ANSWERS if answer.search(error)), None)


@Hook
def provider_login(pull: FailedPull, said: str) -> tuple[str, Fix] | None:
    """Why a cloud's own registry denies the pull, and the fix, where it differs from other registries."""
    return None


@Hook
def provider_route(image: Image) -> str:
    """A way to the registry for nodes without access to the internet."""
    return "a proxy or a mirror"


def pull_of(context: RuleContext, symptom: ContainerSymptom) -> FailedPull:
    written, errors = symptom.container.image, []
    for message in kubelet_messages(context, symptom):
        said = registries.PULL_FAILED.search(message)
        if said and written and parse_image(said["image"]).name != parse_image(written).name:
            continue
        written = written or (said["image"] if said else "")
        is_status = symptom.status.state.waiting and message == symptom.status.state.waiting.message
        if error := said["said"] if said else message if is_status else "":
            errors.append(_best_answer(error))
    return FailedPull(context, symptom, written, parse_image(written), errors)


def _best_answer(error: str) -> str:
    """The kubelet tries each credential and lists every answer. One that got in knows better than those refused."""
    answers = re.split(r", (?=rpc error: )", error[1:].removesuffix("]")) if error.startswith("[") else []
    return next((answer for answer in answers if _kind_of(answer) is registries.NOT_FOUND), error)


def set_image(symptom: ContainerSymptom, image: str) -> Fix:
    return Fix(f"Use image {image}.", patch_container(symptom, lambda container: container.update(image=image)))


def pull_if_not_present(symptom: ContainerSymptom) -> tuple[Step, ...]:
    return patch_container(symptom, lambda container: container.update(imagePullPolicy="IfNotPresent"))


def choose_image(symptom: ContainerSymptom, summary: str) -> Fix:
    command = kubectl_on(symptom.subject.ref, "set image", f"{symptom.container.name or 'CONTAINER'}=IMAGE")
    if symptom.subject.kind == "Job":
        return Fix(summary, (manual("A Job's template cannot be changed: correct its manifest and create it again."),))
    steps = [manual("Name the right image.", command)]
    if symptom.subject.kind == "StatefulSet":
        steps.append(manual("The pod keeps its old spec until it is deleted.", kubectl_on(symptom.pod.ref, "delete")))
    return Fix(summary, tuple(steps))


@per_cluster
def pulled_images(cluster: Cluster) -> dict[Image, str]:
    """Images that some node holds or some Ready pod runs, each with its spelling."""
    names = {name for node in cluster.all(Node) for image in node.status.images for name in image.names}
    examples = (siblings.pods[0] for siblings in cluster.pod_summary.siblings if siblings.ready)
    running = {container.image for pod in examples for container in pod.spec.containers}
    return {parse_image(name): name for name in (*sorted(names), *sorted(running)) if name and "@" not in name}
