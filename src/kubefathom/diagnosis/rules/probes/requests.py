"""Probes that reach their container, and ask for something that it will never grant."""

import re

from msgspec.structs import replace

from kubefathom.cluster.model import Document
from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.clues.revisions import regression_of, what_changed
from kubefathom.diagnosis.clues.settings import settings_of
from kubefathom.diagnosis.clues.testimony import culprit, log_lines, quoted
from kubefathom.diagnosis.fixes import manual, nested, patch_container
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import link, rule
from kubefathom.diagnosis.rules.probes.failures import Failure, check_of, failing_probe, port_of, probes_of, retargeted
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.patterns import regex
from kubefathom.platforms.messages import kubelet, programs
from kubefathom.results.commands import kubectl_on
from kubefathom.results.findings import Fix

_THE_NODE_ITSELF = ("localhost", "127.0.0.1", "::1")
_SIGNS = (Sign.CRASHING, Sign.NOT_READY)
_MANAGEMENT = regex(r"(?i)manage|mgmt|admin|health|actuator")


@link(*_SIGNS, order=38)
def redirected_to_https(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    failure = failing_probe(inquiry, symptom)
    check = failure.probe.http_get if failure else None
    if not failure or not check or check.scheme != "HTTP" or not re.match(r'Get "?https://', failure.answer):
        return None
    step = manual("Or send the header X-Forwarded-Proto: https.", kubectl_on(symptom.subject.ref, "edit"))
    cause = blame(
        inquiry,
        symptom,
        f"The {failure.kind} probe of {culprit(symptom, opening=False)} asks for path {quoted(check.path or '/', 80)}, "
        f"which redirects to HTTPS. The kubelet follows the redirect and fails there, {failure.outcome}.",
        Fix("Point the probe at a health path that does not redirect.", (step,)),
        said=failure.said,
        ruled_out=failure.ruled_out,
    )
    return replace(cause, code="probe-wrong-path")


@rule("probe-wrong-host", *_SIGNS, order=38)
def probe_wrong_host(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A probe sets `host` to localhost, or names a host that its program rejects.

    The kubelet probes from the node, so `host: localhost` is the node and not the pod: leave `host` out. Without a
    Host header the probe names the pod's IP, which Django's ALLOWED_HOSTS and Rails's `config.hosts` reject: send
    a header that they permit, rather than allowing every host.
    """
    failure = failing_probe(inquiry, symptom)
    if not failure or not failure.check:
        return None
    if failure.check.host not in _THE_NODE_ITSELF or symptom.pod.spec.host_network:
        return _host_rejected(inquiry, symptom, failure)

    def edit(container: Document) -> None:
        for kind in probes_of(symptom.container):
            for handler in ("httpGet", "tcpSocket"):
                check = nested(container, f"{kind}Probe").get(handler) or {}
                if check.get("host") in _THE_NODE_ITSELF:
                    del check["host"]

    return blame(
        inquiry,
        symptom,
        f"The {failure.kind} probe of {culprit(symptom, opening=False)} sets host: {failure.check.host}. The kubelet "
        f"probes from the node, where that is the node itself and not the pod, {failure.outcome}.",
        Fix("Remove host from the probe; it defaults to the pod's IP.", patch_container(symptom, edit)),
        said=failure.said,
        ruled_out=failure.ruled_out,
    )


def _host_rejected(inquiry: Inquiry, symptom: ContainerSymptom, failure: Failure) -> Cause | None:
    status = kubelet.PROBE_STATUS.search(failure.answer)
    if not status or status["status"] not in ("400", "403"):
        return None
    said = programs.HOST_REJECTED.first(log_lines(inquiry, symptom))
    if not said:
        return None
    header = {"httpHeaders": [{"name": "Host", "value": "ALLOWED-HOST"}]}
    step = manual("Add this under each probe's httpGet.", kubectl_on(symptom.subject.ref, "edit"), body=header)
    return blame(
        inquiry,
        symptom,
        f"The {failure.kind} probe of {culprit(symptom, opening=False)} sends the pod's IP as its Host header, which "
        f"is not among the program's allowed hosts (HTTP {status['status']}), {failure.outcome}.",
        Fix("Send a Host header that the program allows, or add the pod's IP to its allowed hosts.", (step,)),
        said=[failure.said, said.string],
        ruled_out=failure.ruled_out,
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
    other = _other_port(inquiry, symptom, failure) if status["status"] == "404" and not meant else None
    by_hand = (manual("Change the probe's path, or use a tcpSocket probe.", kubectl_on(symptom.subject.ref, "edit")),)
    return blame(
        inquiry,
        symptom,
        fitted(
            f"The {failure.kind} probe of {culprit(symptom, opening=False)} asks for "
            f"{f'path {quoted(path, 80)}' if path else 'a path'}, which {why} "
            f"(HTTP {status['status']}), {failure.outcome}.",
            f"{source} {meant}." if meant else "",
            f"The program also listens on port {other}, where its health endpoints may be." if other else "",
            what_changed(inquiry.cluster, symptom),
        ),
        Fix(f"Point the probe at port {other}.", retargeted(symptom, "port", failure.check.port, other))
        if other and failure.check
        else None,
        Fix(f"Point the probe at path {meant}.", retargeted(symptom, "path", path, meant))
        if meant and path
        else Fix("Point the probe at a health path that answers 200 without a login.", by_hand),
        said=failure.said,
        ruled_out=[
            *failure.ruled_out,
            f"{'A' if other else 'The port or a'} longer delay: the server is up and answers.",
        ],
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


def _other_port(inquiry: Inquiry, symptom: ContainerSymptom, failure: Failure) -> int | None:
    """The one other port that it is known to serve, as with a separate management port."""
    ports = {int(said["port"]) for said in programs.LISTENING.each(log_lines(inquiry, symptom))}
    ports |= {port.container_port for port in symptom.container.ports if _MANAGEMENT.search(port.name)}
    ports |= {
        int(each.value)
        for each in settings_of(inquiry, symptom)
        if _MANAGEMENT.search(each.variable) and each.variable.endswith("PORT") and each.value.isdecimal()
    }
    others = ports - {port_of(symptom.container, failure.check) if failure.check else None}
    return others.pop() if len(others) == 1 else None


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
