"""Probes that ask in the right place, but too soon, too impatiently, or of a program that is unwell."""

from kubefathom.cluster.model import Document
from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.clues.revisions import odd_ones_out, regression_of, what_changed
from kubefathom.diagnosis.clues.testimony import culprit, gist, is_error, log_command, log_lines, quoted, telling_lines
from kubefathom.diagnosis.fixes import manual, nested, patch_container
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import LAST, LATE, rule
from kubefathom.diagnosis.rules.probes.failures import Failure, allowance, failing_probe, port_of
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.credentials import masked
from kubefathom.platforms.messages import kubelet, programs
from kubefathom.results.commands import compact_json, kubectl_on
from kubefathom.results.findings import Confidence, Evidence, Fix

_STARTUP_SECONDS = 600
_STARTUP_PERIOD = 10
_HANDLERS = ("httpGet", "tcpSocket", "grpc", "exec")


@rule("probe-kills-during-start", Sign.CRASHING, order=LATE)
def probe_kills_during_start(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A liveness or startup probe kills a container that is still starting.

    The probe allows `initialDelaySeconds` plus `failureThreshold` times `periodSeconds`. A start that takes longer is
    cut short and begins again, for ever. A startup probe holds the liveness probe back until the program has answered
    once, and costs nothing when the start is quick.
    """
    failure = failing_probe(inquiry, symptom)
    if not failure or not failure.at_first_chance or (failure.kind == "liveness" and symptom.container.startup_probe):
        return None
    lines, errors = log_lines(inquiry, symptom), telling_lines(inquiry, symptom)
    busy = programs.STILL_STARTING.first(lines[:5])
    unanswered = not failure.answer or kubelet.PROBE_REFUSED.search(failure.answer)
    in_error = any(map(is_error, errors))
    if not (unanswered or (busy and not in_error)):
        return None
    probe, seconds = failure.probe, allowance(failure.probe)
    port = port_of(symptom.container, failure.check) if failure.check else None
    vouched = bool(busy) or port is None or any(each.container_port == port for each in symptom.container.ports)
    arithmetic = (
        f"initialDelaySeconds {probe.initial_delay_seconds} + {probe.failure_threshold} failures x "
        f"{probe.period_seconds}s"
    )
    is_known = bool(failure.check or probe.exec)
    return blame(
        inquiry,
        symptom,
        fitted(
            f"The {failure.kind} probe kills {culprit(symptom, opening=False)} before it has finished starting"
            + (f": it allows only about {seconds}s ({arithmetic})" if is_known else "")
            + (", and there is no startup probe." if failure.kind == "liveness" else "."),
            "" if vouched else f"Or else nothing ever listens on port {port}.",
            f'Its log had got to "{gist(busy.string if busy else lines[0], 110)}".' if lines else "",
            what_changed(inquiry.cluster, symptom),
        ),
        _more_time(symptom, failure),
        said=[failure.said, *lines[:1]],
        ruled_out=failure.ruled_out,
        confidence=Confidence.CONFIRMED if busy and failure.answer else Confidence.LIKELY,
    )


@rule("probe-times-out", Sign.CRASHING, Sign.NOT_READY, order=LATE)
def probe_times_out(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A container answers its probe more slowly than `timeoutSeconds`, which defaults to 1.

    A low CPU limit, a garbage collection or a health check that calls other services is enough. Restarts then push
    the load onto the other replicas. Give the probe more time, and keep the liveness check cheap.
    """
    failure = failing_probe(inquiry, symptom)
    if not failure or symptom.quiet or not kubelet.PROBE_TIMED_OUT.search(failure.answer):
        return None
    timeout, cpu = failure.probe.timeout_seconds, symptom.container.resources.limits.get("cpu")
    longer, lines = max(5, 3 * timeout), telling_lines(inquiry, symptom)

    def edit(container: Document) -> None:
        nested(container, f"{failure.kind}Probe")["timeoutSeconds"] = longer

    return blame(
        inquiry,
        symptom,
        fitted(
            f"The {failure.kind} probe of {culprit(symptom, opening=False)} times out: the container takes longer to "
            f"answer than timeoutSeconds: {timeout}, {failure.outcome}.",
            f"Its CPU limit of {cpu} may be throttling it." if cpu else "",
            f'It logs "{gist(lines[0], 120)}".' if lines else "",
            what_changed(inquiry.cluster, symptom),
        ),
        Fix(f"Raise the probe's timeoutSeconds to {longer}.", patch_container(symptom, edit)),
        Fix("Raise or remove the CPU limit.") if cpu else None,
        said=[failure.said, *lines[:1]],
        ruled_out=failure.ruled_out,
        confidence=Confidence.LIKELY,
    )


@rule("probe-fails", Sign.CRASHING, Sign.NOT_READY, order=80)
def probe_fails(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A container fails its probe, and nothing shows that the probe is wrong.

    The program reports itself unwell, or never opens its port. The finding quotes its answer and its log, and says
    what changed since the last good revision. A liveness probe should not test other services: a restart cannot
    mend them.
    """
    failure = failing_probe(inquiry, symptom)
    if not failure or symptom.quiet:
        return None
    cluster, lines = inquiry.cluster, telling_lines(inquiry, symptom)
    regression, check = regression_of(cluster, symptom), failure.check
    target = f" on {quoted(check.path, 60) or 'port'} {'port ' * bool(check.path)}{check.port}" if check else ""
    refused = kubelet.PROBE_REFUSED.search(failure.answer)
    answer = "nothing listens there" if refused else quoted(failure.answer, 110)
    in_error = any(map(is_error, lines))
    return blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} fails its {failure.kind} probe{target}{f' ({answer})' if answer else ''}, "
            f"{failure.outcome}.",
            f'{"It logs" if in_error else "Its log ends with"} "{gist(lines[0], 150)}".' if lines else "",
            what_changed(cluster, symptom),
            odd_ones_out(cluster, symptom),
        ),
        regression.rollback if regression else None,
        Fix(
            "Correct what its log names." if in_error else "Find out why it fails the check, or correct the probe.",
            (manual("Read the log.", log_command(symptom)),),
        ),
        said=[failure.said, *lines],
        evidence=[] if failure.answer or lines else [Evidence(symptom.pod.ref, symptom.text)],
        ruled_out=failure.ruled_out,
        confidence=Confidence.LIKELY if in_error or regression else Confidence.POSSIBLE,
    )


@rule("readiness-gate-unmet", Sign.NOT_READY, order=LAST)
def readiness_gate_unmet(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A pod's containers are ready, but a readiness gate is not.

    A gate is a pod condition that some controller must set to True, most often a load balancer's once its health
    check passes. If the condition is absent, that controller is not running or does not know the pod.
    """
    pod = symptom.pod
    gate = next(
        (each.condition_type for each in pod.spec.readiness_gates if not pod.status.holds(each.condition_type)), None
    )
    if gate is None or symptom.quiet:
        return None
    condition = pod.status.condition(gate)
    why = (
        f"is False: {quoted(condition.message or condition.reason, 160)}"
        if condition
        else "was never set by the controller that owns it"
    )
    return blame(
        inquiry,
        symptom,
        f"The pods of {symptom.subject.ref} are not Ready because their readiness gate {gate} {why}.",
        Fix(
            "Mend the controller or the health check behind the gate, or remove the gate.",
            (manual("See the gate.", kubectl_on(pod.ref, "describe")),),
        ),
        evidence=[Evidence(pod.ref, f"has readiness gate {gate}")],
    )


def _more_time(symptom: ContainerSymptom, failure: Failure) -> Fix:
    seconds = max(_STARTUP_SECONDS, 3 * allowance(failure.probe))

    def edit(container: Document) -> None:
        probe = container.get(f"{failure.kind}Probe") or {}
        same = {key: probe[key] for key in (*_HANDLERS, "timeoutSeconds") if key in probe}
        period = failure.probe.period_seconds if failure.kind == "startup" else _STARTUP_PERIOD
        nested(container, "startupProbe").update(same, periodSeconds=period, failureThreshold=seconds // max(period, 1))

    action = (
        "Raise the startupProbe's failureThreshold"
        if failure.kind == "startup"
        else "Add a startupProbe with the same check,"
    )
    summary, steps = f"{action} to allow {seconds // 60} minutes for the start.", patch_container(symptom, edit)
    command = " ".join(failure.probe.exec.command) if failure.probe.exec else ""
    # The copy would print the probe's headers or command, which may hold a credential.
    if masked(command) != command or "httpHeaders" in compact_json([step.body for step in steps]):
        detail = "Leave its check as it is." if failure.kind == "startup" else "Copy the check from the livenessProbe."
        steps = (manual(detail, kubectl_on(symptom.subject.ref, "edit")),)
    return Fix(summary, steps)
