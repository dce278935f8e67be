"""Init containers that never end, when nothing that they wait for is known to be at fault."""

from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.clues.revisions import what_changed
from kubefathom.diagnosis.clues.testimony import complaints, culprit, gist, log_command, telling_lines
from kubefathom.diagnosis.fixes import manual, patch_container
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import LAST, rule
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.messages import programs
from kubefathom.results.findings import Confidence, Fix
from kubefathom.wording import duration


@rule("init-container-never-ends", Sign.STUCK_INIT, order=LAST)
def init_container_never_ends(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """An init container keeps running, and the pod's other containers wait for it.

    Init containers have no time limit and raise no warning. One that waits for something shows what in its log. One
    that is meant to keep running, such as a proxy, needs `restartPolicy: Always`, which makes it a sidecar.
    """
    if symptom.quiet:
        return None
    running, lines = symptom.status.state.running, telling_lines(inquiry, symptom)
    age = inquiry.cluster.age(running.started_at) if running else None
    serves = symptom.container.ports or programs.LISTENING.first(complaints(inquiry, symptom))
    if symptom.container.restart_policy:
        why = "It is a sidecar whose startup probe has not passed."
    elif serves:
        why = "It is a long-running server, but lacks restartPolicy: Always, which would make it a sidecar."
    else:
        why = f'Its log ends with "{gist(lines[0], 180)}".' if lines else ""
    sidecar = Fix(
        "Make it a sidecar with restartPolicy: Always (Kubernetes 1.29 or later), or move it to containers.",
        patch_container(symptom, lambda container: container.update(restartPolicy="Always")),
    )
    return blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} has run {f'for {duration(age)} ' if age else ''}without ending, and nothing after "
            "it starts until it does.",
            why,
            what_changed(inquiry.cluster, symptom),
        ),
        sidecar if serves and not symptom.container.restart_policy else None,
        Fix("Provide what it waits for, or give its wait an end.", (manual("Read its log.", log_command(symptom)),)),
        said=lines,
        confidence=Confidence.LIKELY if serves else Confidence.POSSIBLE,
    )
