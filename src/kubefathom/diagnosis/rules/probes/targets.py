"""Probes that ask in the wrong place or the wrong way, and so can never pass."""

import re

from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.fixes import manual
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import rule
from kubefathom.diagnosis.revisions import regression_of, what_changed, working_siblings
from kubefathom.diagnosis.rules.probes.failures import Failure, check_of, failing_probe, port_of, probes_of, retargeted
from kubefathom.diagnosis.sentences import fitted
from kubefathom.diagnosis.settings import Setting, holding, rewritten, settings_of
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.diagnosis.testimony import culprit, log_lines, quoted
from kubefathom.platforms.messages import kubelet, programs
from kubefathom.results.commands import kubectl_on
from kubefathom.results.findings import Confidence, Fix
from kubefathom.wording import listed

_SIGNS = (Sign.CRASHING, Sign.NOT_READY)
_LOOPBACK = ("127.0.0.1", "localhost", "::1", "[::1]")
_OWN_PORT_VARIABLE = re.compile(r"(?:(?:HTTP|SERVER|APP|LISTEN|WEB)_)?PORT")
_OWN_PORT_FLAG = re.compile(r"--?(?:(?:server|http|web)[.-])?(?:port|listen|bind|addr)[\w-]*[= ](?:\S*:)?(\d{2,5})\b")


@rule("probe-refused-by-loopback", *_SIGNS, order=40)
def listens_on_loopback(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A program listens on 127.0.0.1, where neither probes nor Services can reach it.

    The kubelet connects to the pod's own IP. `kubectl exec` and `port-forward` do reach loopback, so the program
    seems well when tested that way. Bind to 0.0.0.0.
    """
    failure = _unanswered(inquiry, symptom)
    port = port_of(symptom.container, failure.check) if failure and failure.check and not failure.check.host else None
    if not failure or not port:
        return None
    listeners = [said for said in programs.LISTENING.each(log_lines(inquiry, symptom)) if int(said["port"]) == port]
    if not listeners or any(said["host"] not in _LOOPBACK for said in listeners):
        return None
    host = listeners[0]["host"]
    candidates = [
        each for each in settings_of(inquiry, symptom) if not re.search(r"(?i)db|sql|redis|url", each.variable)
    ]
    setting = holding(candidates, f"{host}:{port}") or holding(candidates, host)
    return blame(
        inquiry,
        symptom,
        f"{culprit(symptom)} listens only on loopback, {host}:{port}{f' ({setting})' if setting else ''}. Its "
        f"{failure.kind} probe connects to the pod's IP and is refused, {failure.outcome}.",
        Fix("Make it listen on 0.0.0.0.", rewritten(symptom, setting, {host: "0.0.0.0"}) if setting else ()),
        said=[failure.said, listeners[0].string],
        ruled_out=failure.ruled_out,
    )


@rule("probe-wrong-port", *_SIGNS, order=40)
def probe_wrong_port(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A probe checks a port on which the container does not listen.

    The log is the best witness of the real port, then the container's settings, then its `containerPort`, which only
    documents. A probe's named port must be declared by the same container. More time will not help.
    """
    failure, container = failing_probe(inquiry, symptom), symptom.container
    if not failure or not failure.check or not failure.check.port or working_siblings(inquiry.cluster, symptom):
        return None
    written, port = failure.check.port, port_of(container, failure.check)
    if port is None and container.ports:
        first = container.ports[0]
        actual, proof, said = (
            first.container_port,
            f"declares no port of that name, only {first.name or 'port'} ({first.container_port})",
            "",
        )
    elif port and _unanswered(inquiry, symptom) and (found := _real_port(inquiry, symptom, port)):
        actual, proof, said = found
    else:
        return None
    named = f"{written} ({port})" if port and str(written) != str(port) else written
    declared = any(each.container_port == port for each in container.ports)
    steps = retargeted(symptom, "port", written, actual)
    if declared:
        steps += (manual(f"Correct containerPort {port} too, and any Service targetPort that uses it."),)
    return blame(
        inquiry,
        symptom,
        fitted(
            f"The {failure.kind} probe of {culprit(symptom, opening=False)} checks port {named}, but the container "
            f"{proof}. The probe "
            f"cannot pass, {failure.outcome}.",
            what_changed(inquiry.cluster, symptom, 1),
        ),
        Fix(f"Point the probe at port {actual}.", steps),
        said=[failure.said, said],
        ruled_out=[*failure.ruled_out, "A longer delay: nothing will ever answer on that port."],
        confidence=Confidence.CONFIRMED if said or port is None else Confidence.LIKELY,
    )


@rule("probe-wrong-scheme", *_SIGNS, order=40)
def probe_wrong_scheme(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A probe speaks HTTP to a TLS port, or HTTPS to a plain one.

    The scheme defaults to HTTP. A TLS server answers that with status 400, garbage or a closed connection. With
    `scheme: HTTPS` the kubelet does not verify the certificate, so a self-signed one will do.
    """
    failure = failing_probe(inquiry, symptom)
    check = failure.probe.http_get if failure else None
    if not failure or not check:
        return None
    port, lines = port_of(symptom.container, check), log_lines(inquiry, symptom)
    if check.scheme == "HTTPS":
        said, right = kubelet.SERVER_SPEAKS_HTTP.first(failure.answers), "HTTP"
        if not said:
            return None
    else:
        said, right = kubelet.SERVER_SPEAKS_TLS.first([*failure.answers, *lines[:200]]), "HTTPS"
        status = kubelet.PROBE_STATUS.search(failure.answer)
        rebuffed = (status and status["status"] == "400") or kubelet.PROBE_CUT_OFF.search(failure.answer)
        names = [each.name for each in symptom.container.ports if each.container_port == port]
        announced = [each.string for each in programs.LISTENING.each(lines) if int(each["port"]) == port]
        looks_secure = programs.MENTIONS_TLS.first([*names, *announced]) or str(port).endswith("443")
        if (failure.answer and not rebuffed and not kubelet.SERVER_SPEAKS_TLS.search(failure.answer)) or not (
            said or (rebuffed and looks_secure)
        ):
            return None
    return blame(
        inquiry,
        symptom,
        f"The {failure.kind} probe of {culprit(symptom, opening=False)} uses scheme {check.scheme}, but port "
        f"{port or check.port} "
        f"serves {'TLS (HTTPS)' if right == 'HTTPS' else 'plain HTTP'}. The probe cannot pass, {failure.outcome}.",
        Fix(f"Set scheme: {right} on the probe.", retargeted(symptom, "scheme", check.scheme, right)),
        said=[failure.said, said.string if said and said.string not in failure.answers else ""],
        ruled_out=failure.ruled_out,
        confidence=Confidence.CONFIRMED if said else Confidence.LIKELY,
    )


@rule("probe-wrong-path", *_SIGNS, order=40)
def probe_wrong_path(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A probe asks for a path that the server does not have, or does not serve to strangers.

    Only statuses from 200 to 399 pass. 404 means that the path is mistyped or moved with a new version or a context
    path; 401 and 403 mean that it needs a login, which the kubelet does not send.
    """
    failure = failing_probe(inquiry, symptom)
    status = kubelet.PROBE_STATUS.search(failure.answer) if failure else None
    if not failure or not status or status["status"] not in ("401", "403", "404", "405"):
        return None
    path = failure.probe.http_get.path if failure.probe.http_get else ""
    meant, source = _real_path(inquiry, symptom, failure, path)
    why = (
        "requires authentication, which the kubelet does not send"
        if status["status"] in ("401", "403")
        else "does not exist on the server"
    )
    by_hand = (manual("Change the probe's path, or use a tcpSocket probe.", kubectl_on(symptom.subject.ref, "edit")),)
    return blame(
        inquiry,
        symptom,
        fitted(
            f"The {failure.kind} probe of {culprit(symptom, opening=False)} asks for "
            f"{f'path {quoted(path, 80)}' if path else 'a path'}, which {why} "
            f"(HTTP {status['status']}), {failure.outcome}.",
            f"{source} {meant}." if meant else "",
            what_changed(inquiry.cluster, symptom),
        ),
        Fix(f"Point the probe at path {meant}.", retargeted(symptom, "path", path, meant))
        if meant and path
        else Fix("Point the probe at a health path that answers 200 without a login.", by_hand),
        said=failure.said,
        ruled_out=[*failure.ruled_out, "The port or a longer delay: the server is up and answers."],
    )


@rule("probe-command-missing", *_SIGNS, order=40)
def probe_command_missing(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """An exec probe runs a program that the image does not have.

    Slim and distroless images lack curl, wget and often a shell. An `httpGet`, `tcpSocket` or `grpc` probe needs
    nothing in the image.
    """
    failure = failing_probe(inquiry, symptom)
    said = failure and (kubelet.EXEC_FAILED.first(failure.answers) or programs.SHELL_CANNOT_RUN.first(failure.answers))
    if not failure or not said:
        return None
    step = manual("Change the probe.", kubectl_on(symptom.subject.ref, "edit"))
    return blame(
        inquiry,
        symptom,
        fitted(
            f"The {failure.kind} probe of {culprit(symptom, opening=False)} runs {quoted(said['program'], 80)}, "
            "which is "
            f"{'not executable' if 'denied' in said['why'] else 'not found'} in its image, {failure.outcome}.",
            what_changed(inquiry.cluster, symptom),
        ),
        Fix("Use an httpGet or tcpSocket probe, or a command that the image has.", (step,)),
        said=failure.said,
        ruled_out=failure.ruled_out,
    )


def _unanswered(inquiry: Inquiry, symptom: ContainerSymptom) -> Failure | None:
    failure = failing_probe(inquiry, symptom)
    return failure if failure and (not failure.answer or kubelet.PROBE_REFUSED.search(failure.answer)) else None


def _real_port(inquiry: Inquiry, symptom: ContainerSymptom, probed: int) -> tuple[int, str, str] | None:
    """The port that it listens on instead, a clause that says how that is known, and the log line if there is one."""
    container, settings = symptom.container, settings_of(inquiry, symptom)
    declared = [port.container_port for port in container.ports]
    logged = {int(said["port"]): said.string for said in programs.LISTENING.each(log_lines(inquiry, symptom))}
    beside = any(
        port.container_port == probed
        for other in symptom.pod.spec.containers
        if other is not container
        for port in other.ports
    )
    if probed in logged or beside:
        return None
    configured = _configured_port(settings)
    # A program with several ports may open the probed one last.
    opens_later = probed in declared and set(logged) <= set(declared) and not (configured and configured[0] in logged)
    if logged and not opens_later and not (configured and configured[0] == probed):
        port = next((each for each in logged if each in declared), next(iter(logged)))
        setting = holding(settings, port)
        return port, f"listens on {port}, as its log shows{f' and {setting} sets' if setting else ''}", logged[port]
    if holding(settings, probed):
        return None
    if configured and len(declared) < 2:
        return configured[0], f"is set to listen on {configured[0]} by {configured[1]}", ""
    if declared and probed not in declared:
        return declared[0], f"declares only port {listed(declared)}", ""
    return None


def _configured_port(settings: list[Setting]) -> tuple[int, Setting] | None:
    for setting in settings:
        if _OWN_PORT_VARIABLE.fullmatch(setting.variable) and re.fullmatch(r"[0-9]{2,5}", setting.value):
            return int(setting.value), setting
        if not setting.variable and not setting.config_map and (flag := _OWN_PORT_FLAG.search(setting.value)):
            return int(flag[1]), setting
    return None


def _real_path(inquiry: Inquiry, symptom: ContainerSymptom, failure: Failure, wrong: str) -> tuple[str, str]:
    """A path that may be the right one, and the words that introduce it."""
    regression = regression_of(inquiry.cluster, symptom)
    before = regression.good.container(symptom.container.name) if regression else None
    earlier = probes_of(before).get(failure.kind) if before else None
    lines = [line for line in log_lines(inquiry, symptom) if not re.search(r"\b40[1345]\b", line)]
    prefixes = [
        each.value
        for each in settings_of(inquiry, symptom)
        if re.search(r"CONTEXT_?PATH|(?:BASE|ROOT)_PATH|PREFIX$", each.variable)
    ]
    candidates = [
        *((check.path, "The last good revision probed") for check in [earlier and check_of(earlier)] if check),
        *(
            (prefix.rstrip("/") + wrong, "Its path prefix setting makes that")
            for prefix in prefixes
            if re.fullmatch(r"/[\w/-]+", prefix)
        ),
        *((said["path"], "Its log names") for said in programs.HEALTH_PATH.each(lines)),
        *(
            (each.http_get.path, f"Its {kind} probe uses")
            for kind, each in probes_of(symptom.container).items()
            if each.http_get
        ),
    ]
    return next(((path, source) for path, source in candidates if path and path != wrong), ("", ""))
