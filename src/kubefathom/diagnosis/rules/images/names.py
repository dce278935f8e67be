"""Pulls that fail because of the name that was asked for."""

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster, grouped
from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.clues.revisions import odd_ones_out, regression_of
from kubefathom.diagnosis.clues.testimony import culprit
from kubefathom.diagnosis.fixes import patch_container
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import EARLY, rule
from kubefathom.diagnosis.rules.images.pulls import Pull, choose_image, pull_of, pulled_images, set_image
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.images import DOCKER_HUB, Image, flaw_in, parse_image
from kubefathom.platforms.messages import registries
from kubefathom.results.findings import Confidence, Fix
from kubefathom.wording import near_miss

_MOVES = {
    "k8s.gcr.io/": ("registry.k8s.io/", "k8s.gcr.io was frozen in 2023; newer tags are on registry.k8s.io."),
    "docker.io/bitnami/": ("docker.io/bitnamilegacy/", "Bitnami moved its versioned tags to bitnamilegacy in 2025."),
}


@rule("image-name-invalid", Sign.IMAGE_PULL, order=EARLY)
def image_name_invalid(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """An image reference is malformed, so no pull is even tried.

    The API server accepts any text as an image. The usual slips are a template variable that was never filled in,
    an empty tag, capital letters and a leading `https://`. Correct it where the manifest is generated.
    """
    waiting, written = symptom.status.state.waiting, symptom.container.image
    if not waiting or waiting.reason != "InvalidImageName":
        return None
    flaw = flaw_in(written) if written else None
    mended = _tidied(written)
    summary = "Correct the image name where the manifest is generated."
    return blame(
        inquiry,
        symptom,
        f"{culprit(symptom)} names image {written!r}, which is not a valid reference{f': it {flaw}' if flaw else ''}.",
        set_image(symptom, mended, f"Use image {mended}.")
        if flaw and not flaw_in(mended)
        else choose_image(symptom, summary),
        said=waiting.message,
    )


def _tidied(written: str) -> str:
    """Without white space, a URL scheme or capitals. A tag keeps its capitals: without them it is another tag."""
    reference = "".join(written.split()).rpartition("://")[2]
    name, at, digest = reference.partition("@")
    tag = parse_image(name).tag
    return name.removesuffix(tag).lower() + tag + at + digest.lower()


@rule("image-never-pulled", Sign.IMAGE_PULL, order=EARLY)
def image_never_pulled(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """`imagePullPolicy: Never` forbids pulling an image that the node does not hold.

    The policy suits images that are built or loaded on the node itself. On any other node, or once the kubelet has
    collected the image as garbage, the container cannot start. Allow the pull, or load the image on every node.
    """
    waiting = symptom.status.state.waiting
    if not waiting or waiting.reason != "ErrImageNeverPull":
        return None
    steps = patch_container(symptom, lambda container: container.update(imagePullPolicy="IfNotPresent"))
    return blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} has imagePullPolicy: Never, and {pull_of(inquiry, symptom)} is not present on node "
            f"{symptom.pod.spec.node_name or 'it runs on'}, so the kubelet does not pull it.",
            odd_ones_out(inquiry.cluster, symptom),
        ),
        Fix("Set imagePullPolicy: IfNotPresent if a registry has the image; otherwise load it on the node.", steps),
        said=waiting.message,
    )


@rule("image-not-found", Sign.IMAGE_PULL)
def image_not_found(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """The registry answers, and has no such repository or tag.

    The name is mistyped, the build never pushed the tag, or a retention rule deleted it; nodes that still hold a
    deleted image keep running it. Docker Hub answers `pull access denied` for a repository that does not exist, and a
    name without a registry always means Docker Hub.

    List the tags with `crane ls REPOSITORY`, then name one that exists or push the one that is missing.
    """
    pull = pull_of(inquiry, symptom)
    image, said = pull.image, registries.NOT_FOUND.first(pull.errors)
    if not said or registries.NO_PLATFORM.search(said.string) or registries.NO_SUCH_HOST.search(said.string):
        return None
    previous = previous_image(inquiry.cluster, symptom)
    sources = (_indexed({parse_image(previous): previous} if previous else {}), inquiry.cluster.derived(_pulled))
    tags = {each.tag: name for known in sources for each, name in known.by_location.get(image.location, ())}
    guesses = (_other_repository(pull, known) for known in sources if pull.written and not tags)
    meant = next(filter(None, guesses), None)
    denied = registries.DENIED.search(said.string)
    official = image.registry == DOCKER_HUB and image.repository.startswith("library/")
    if denied and not official and not meant:
        return None
    who, confidence = culprit(symptom), Confidence.LIKELY if denied else Confidence.CONFIRMED
    if meant or denied:
        implied = "A name without a registry means Docker Hub." if official and "/" not in pull.written else ""
        summary = fitted(
            f"{who} names {pull}, but repository {image.repository} does not exist on {image.registry}.",
            f"The name is probably a mistake for {meant}, which this cluster has pulled." if meant else implied,
        )
        advice = "Correct the image name, with its registry in front."
        fix = set_image(symptom, meant, f"Use image {meant}.") if meant else choose_image(symptom, advice)
    else:
        what = f"digest {image.digest[:19]}" if image.digest else f"tag {image.tag or 'latest'}"
        hint, other = _other_tag(image, tags, previous)
        summary = fitted(f"{who} names {pull}, but {what} does not exist in the registry.", hint)
        advice = f"Use an image tag that the registry has, or push {what}."
        fix = (
            set_image(symptom, other, f"Use image {other}, or push {what}.") if other else choose_image(symptom, advice)
        )
    ruled_out = "" if denied else "Pull credentials or the network: the registry answered, with not found."
    return blame(inquiry, symptom, summary, fix, said=said.string, ruled_out=[ruled_out], confidence=confidence)


class _Pulled(Struct, frozen=True):
    """The images that have been pulled, as they were written."""

    by_location: dict[str, list[tuple[Image, str]]]
    by_folder: dict[str, list[Image]]
    by_name: dict[str, list[Image]]


def _indexed(images: dict[Image, str]) -> _Pulled:
    by_location = grouped(images.items(), lambda pair: pair[0].location)
    firsts = [pairs[0][0] for pairs in by_location.values()]
    return _Pulled(by_location, grouped(firsts, _folder), grouped(firsts, lambda image: image.name))


def _pulled(cluster: Cluster) -> _Pulled:
    return _indexed(cluster.derived(pulled_images))


def _folder(image: Image) -> str:
    return image.location.rpartition("/")[0]


def previous_image(cluster: Cluster, symptom: ContainerSymptom) -> str:
    regression = regression_of(cluster, symptom)
    container = regression.good.container(symptom.container.name) if regression else None
    return container.image if container and container.image != symptom.container.image else ""


def _other_repository(pull: Pull, known: _Pulled) -> str | None:
    """The reference with a repository that was pulled before and that its own is a slip for."""
    image = pull.image
    names = {each.name: each for each in known.by_folder.get(_folder(image), ())}
    namesakes = known.by_name.get(image.name, [])
    siblings = {each.repository: each for each in namesakes if each.registry == image.registry}
    meant = (
        names.get(near_miss(image.name, names, 0.8) or "")
        or siblings.get(near_miss(image.repository, siblings, 0.8) or "")
        or next((each for each in namesakes if image.repository.startswith("library/")), None)
    )
    if meant is None:
        return None
    written = known.by_location[meant.location][0][1].removesuffix(f":{meant.tag}")
    return written + (f":{image.tag}" if image.tag else "")


def _other_tag(image: Image, tags: dict[str, str], previous: str) -> tuple[str, str]:
    """A sentence on the tags that did work, and the reference to go back to, if any."""
    for old, (new, story) in _MOVES.items():
        if str(image).startswith(old) and not previous:
            return story, new + str(image).removeprefix(old)
    if image.tag in tags and not image.digest:
        return "Some nodes still hold it, so the tag was deleted from the registry or never pushed.", ""
    if previous:
        return f"The previous revision ran {parse_image(previous).tag or previous}.", previous
    if closest := near_miss(image.tag, tags, 0.6):
        return f"This cluster has pulled tag {closest}.", tags[closest]
    return "" if image.tag or image.digest else "No tag is written, which means latest.", ""
