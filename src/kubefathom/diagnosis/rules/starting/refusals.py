"""Containers that the kubelet or the runtime refuses to create."""

from kubefathom.cluster.model import Document
from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.clues.revisions import odd_ones_out, what_changed
from kubefathom.diagnosis.clues.testimony import culprit, quoted, reports, unwrapped
from kubefathom.diagnosis.fixes import manual, nested, patch_container
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import LAST, rule
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.messages import kubelet
from kubefathom.results.commands import kubectl_on, shell
from kubefathom.results.findings import Confidence, Fix

_USUAL_IDS = {"nonroot": 65532, "nobody": 65534, "node": 1000, "nginx": 101, "www-data": 33}
_ANY_USER = 10001


@rule("run-as-non-root-refused", Sign.CONFIG_ERROR, Sign.START_ERROR)
def run_as_non_root_refused(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """`runAsNonRoot` is set, and the kubelet cannot show that the container's user is not root.

    The setting only checks; it does not choose a user. The image either runs as root or names its user by a word, and
    the kubelet does not read the image's /etc/passwd. Set a numeric `runAsUser`, or a numeric `USER` in the image.
    """
    said = kubelet.ROOT_REFUSED.first(reports(inquiry, symptom))
    if not said:
        return None
    image = f"image {symptom.container.image}" if symptom.container.image else "its image"
    user = _USUAL_IDS.get((said["user"] or "").partition(":")[0], _ANY_USER)
    advice = "The image's files must be readable by that user."
    if said["explicit"]:
        why = "it also has runAsUser: 0, which is root"
    elif said["user"]:
        why = (
            f"{image} gives its user by the non-numeric name {said['user']}, which the kubelet cannot verify, and "
            "no runAsUser is set"
        )
        advice = f"Check the number with `{shell('id', '-u', said['user'])}` in the image."
    else:
        why = f"{image} runs as root and no runAsUser is set"

    def edit(container: Document) -> None:
        nested(container, "securityContext")["runAsUser"] = user

    return blame(
        inquiry,
        symptom,
        f"{culprit(symptom)} has runAsNonRoot: true, but {why}, so the kubelet refuses to start it.",
        Fix(f"Set a numeric runAsUser, such as {user}.", patch_container(symptom, edit, advice)),
        None if said["explicit"] else Fix("Or build the image with a numeric, non-root USER."),
        said=said.string,
        ruled_out=["Removing runAsNonRoot: the container would start, without the protection."],
    )


@rule("container-cannot-start", Sign.START_ERROR, Sign.CONFIG_ERROR, order=LAST)
def container_cannot_start(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """The kubelet or the runtime cannot start a container, for a reason of no known kind.

    The program never ran, so it has no log. The finding quotes the runtime and says what the last rollout changed.
    """
    messages = [message for message in reports(inquiry, symptom) if not message.lower().startswith("back-off")]
    if not messages:
        return None
    return blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} cannot be started: {quoted(unwrapped(messages[0]), 220).rstrip('.')}.",
            what_changed(inquiry.cluster, symptom),
            odd_ones_out(inquiry.cluster, symptom),
        ),
        Fix(
            "Correct what the message names.",
            (manual("Change the container.", kubectl_on(symptom.subject.ref, "edit")),),
        ),
        said=messages[0],
        confidence=Confidence.LIKELY,
    )
