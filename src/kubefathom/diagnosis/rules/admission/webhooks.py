"""Admission webhooks that cannot be called."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kubefathom.cluster.model import Document, Namespace, Pod, Ref, Service
from kubefathom.cluster.owners import template_of
from kubefathom.diagnosis.cause import LONGEST_CAUSE, Cause
from kubefathom.diagnosis.fixes import Edit, delete, items, manual, nested, patch
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import rule, survey
from kubefathom.diagnosis.rules.admission.refusal import Refusal
from kubefathom.diagnosis.sentences import fitted
from kubefathom.platforms.admission.webhooks import CONFIGURATION_KINDS, NAME_LABEL, Hook, hooks, intercepts_pod
from kubefathom.platforms.credentials import masked
from kubefathom.platforms.messages.admission import (
    WEBHOOK_CERTIFICATE,
    WEBHOOK_FAILED,
    WEBHOOK_SERVICE_MISSING,
    WEBHOOK_TIMEOUT,
)
from kubefathom.platforms.services.backends import backends_of, ready_endpoints
from kubefathom.platforms.services.ports import target_of
from kubefathom.results.commands import kubectl, kubectl_on
from kubefathom.results.findings import Confidence, Evidence, Fix, Risk, Severity, Step
from kubefathom.wording import clipped, listed, near_miss


@dataclass(frozen=True)
class Call:
    """A call to a webhook that failed, or would."""

    name: str
    hook: Hook | None
    """None where the input lacks the configuration."""
    service: Ref | None
    error: str
    blocked: str
    """For a sentence: `the pods of deployment/web`."""
    victim: Ref
    evidence: tuple[Evidence, ...] = ()

    @property
    def subject(self) -> Ref:
        return self.hook.configuration.ref if self.hook else self.service or self.victim

    @property
    def title(self) -> str:
        found = self.hook and self.hook.configuration
        return f"Webhook {self.name} of {found.kind} {found.name}" if found else f"Admission webhook {self.name}"

    @property
    def effect(self) -> str:
        return f"With failurePolicy Fail, the API server refuses {self.blocked}."


def failed_webhook(inquiry: Inquiry, refusal: Refusal) -> Cause | None:
    for call in _calls(inquiry, refusal):
        explainers = (
            webhook_left_over,
            webhook_certificate_invalid,
            webhook_blocks_itself,
            _backend_fault,
            webhook_unreachable,
        )
        if cause := next(filter(None, (explain(inquiry, call) for explain in explainers)), None):
            return cause
    return None


@survey()
def webhooks_without_a_service(inquiry: Inquiry) -> Iterator[Cause]:
    """Reported before it has refused anything, because it will refuse the next pod that is replaced."""
    cluster = inquiry.cluster
    for hook in hooks(cluster):
        service, configuration = _service_of(hook), hook.configuration
        if hook.fails_closed and not configuration.is_manifest and service and _is_gone(inquiry, service):
            reach = any(
                intercepts_pod(cluster, hook.webhook, found.name, hook.webhook.object_selector.match_labels)
                for found in cluster.all(Namespace)
            )
            asked = inquiry.focus.names(configuration.ref)
            call = Call(hook.webhook.name, hook, service, "", "every request that it matches", configuration.ref)
            if (reach or asked) and (cause := webhook_left_over(inquiry, call)):
                severity = Severity.ERROR if asked else Severity.WARNING
                yield replace(cause, severity=severity, symptom="calls a Service that does not exist")


@rule("webhook-left-over")
def webhook_left_over(inquiry: Inquiry, call: Call) -> Cause | None:
    """An admission webhook calls a Service that does not exist.

    Webhook configurations are cluster-wide, so deleting an add-on's namespace leaves them behind. With
    failurePolicy Fail, every request that they match is then refused. Running pods are untouched, so it often
    shows only days later.

    If the add-on is gone for good, delete the configuration. Otherwise install it again, or correct the Service's
    name.
    """
    service, cluster = call.service, inquiry.cluster
    if service is None or not (WEBHOOK_SERVICE_MISSING.search(call.error) or _is_gone(inquiry, service)):
        return None
    home = service.namespace or ""
    moved = next(
        (found for found in cluster.all(Service) if found.name == service.name and found.namespace != home), None
    )
    meant = moved or cluster.get(
        Service, home, near_miss(service.name, (found.name for found in inquiry.all(Service, home))) or ""
    )
    fixes = []
    if meant:
        why = f"The Service is {meant.namespace}/{meant.name}."
        fixes += _edited(
            call,
            f"Point the webhook at Service {meant.namespace}/{meant.name}.",
            lambda webhook: nested(webhook, "clientConfig", "service").update(
                name=meant.name, namespace=meant.namespace
            ),
        )
    elif cluster.lacks(Namespace, None, home):
        why = f"Namespace {home} is gone too, so it is left over from an uninstall."
    else:
        why = "It is probably left over from an uninstall."
    removal = delete(call.subject) if call.hook else _finding_it(call)
    fixes.append(Fix("If its add-on is gone for good, delete the webhook configuration.", (removal,), Risk.DISRUPTIVE))
    fixes.append(
        Fix("Reinstall the add-on.", (manual(f"It must provide Service {service.name} in namespace {home}."),))
    )
    return Cause(
        subject=call.subject,
        summary=fitted(f"{call.title} calls Service {home}/{service.name}, which does not exist.", why, call.effect),
        evidence=[*call.evidence, Evidence(call.subject, f"webhook {call.name} calls Service {home}/{service.name}")],
        fixes=fixes,
    )


@rule("webhook-certificate-invalid")
def webhook_certificate_invalid(inquiry: Inquiry, call: Call) -> Cause | None:
    """The API server does not trust an admission webhook's certificate.

    The certificate has expired, is for another name, or is not signed by the caBundle in the webhook's
    configuration, as happens when a reinstall makes a new CA. The webhook's pods look healthy.

    Issue the certificate again, put its CA into caBundle, and restart the webhook's pods.
    """
    match = WEBHOOK_CERTIFICATE.search(call.error)
    if match is None:
        return None
    problem = clipped(match["problem"] or match["bundle"], 130)
    host = f"{call.service.name}.{call.service.namespace}.svc" if call.service else "its host name"
    if "expired" in problem:
        why, advice = "serves a TLS certificate that has expired", "Renew the webhook's serving certificate"
    elif "valid for" in problem or "SAN" in problem:
        why, advice = "serves a TLS certificate for the wrong name", f"Issue its certificate with the SAN {host}"
    else:
        why, advice = (
            "serves a TLS certificate that its caBundle does not vouch for",
            "Set caBundle to the CA that signed the webhook's certificate",
        )
    service = call.service and inquiry.cluster.find(call.service)
    servers = (
        [backend.workload.ref for backend in backends_of(inquiry.cluster, service)]
        if isinstance(service, Service)
        else []
    )
    restarts = (
        manual("Many webhooks issue or load their certificate only at start.", kubectl_on(ref, "rollout restart"))
        for ref in servers
        if ref.kind != "Pod"
    )
    step = manual("If cert-manager issues it, check its Certificate and that cainjector runs.", about=call.subject)
    return Cause(
        subject=call.subject,
        summary=fitted(f"{call.title} {why} (x509: {problem}).", call.effect),
        evidence=call.evidence,
        fixes=[Fix(f"{advice}.", (step, *restarts)), *_failing_open(call)],
    )


@rule("webhook-blocks-itself")
def webhook_blocks_itself(inquiry: Inquiry, call: Call) -> Cause | None:
    """An admission webhook has no running pod, and intercepts the creation of its own.

    Its pods cannot be created until it answers, and it cannot answer without them. This happens when every replica
    is lost at once, as when the nodes are replaced.

    Exempt the webhook's own namespace with a namespaceSelector.
    """
    service = inquiry.cluster.find(call.service) if call.service else None
    if not isinstance(service, Service) or call.hook is None:
        return None
    backends = backends_of(inquiry.cluster, service)
    if not backends or any(backend.pods or backend.at_zero or backend.workload.is_manifest for backend in backends):
        return None
    workload = backends[0].workload
    if not intercepts_pod(inquiry.cluster, call.hook.webhook, service.namespace, template_of(workload).metadata.labels):
        return None

    def exempt(webhook: Document) -> None:
        exemption = {"key": NAME_LABEL, "operator": "NotIn", "values": [service.namespace]}
        items(nested(webhook, "namespaceSelector"), "matchExpressions").append(exemption)

    return Cause(
        subject=call.subject,
        summary=fitted(
            f"{call.title} is deadlocked: its backend {workload.ref} has no pods, and the webhook also intercepts pods "
            f"in its own namespace {service.namespace}, so they cannot be created.",
            call.effect,
        ),
        affected=[workload.ref],
        evidence=[*call.evidence, Evidence(service.ref, f"has no endpoints: {workload.ref} has no pods")],
        fixes=[
            *_edited(call, f"Exclude namespace {service.namespace} with the webhook's namespaceSelector.", exempt),
            *_failing_open(call),
        ],
    )


@rule("webhook-unreachable")
def webhook_unreachable(inquiry: Inquiry, call: Call) -> Cause | None:
    """The API server cannot reach an admission webhook.

    When its pods are Ready and calls time out, a firewall, security group or NetworkPolicy usually blocks the way
    from the control plane to the pods' port. On EKS with an overlay network the control plane cannot reach pod
    addresses at all, and the webhook needs hostNetwork.

    Open the port to the control plane, or bring the webhook's pods back.
    """
    if not call.error:
        return None
    service = inquiry.cluster.find(call.service) if call.service else None
    backends = backends_of(inquiry.cluster, service) if isinstance(service, Service) else []
    where = f" at Service {call.service.namespace}/{call.service.name}" if call.service else ""
    hint, fix = (
        "",
        Fix(
            "Bring the webhook's backend back.",
            (
                manual(
                    "See what state it is in.",
                    kubectl(call.service.namespace if call.service else None, "get", "deployments,pods,endpoints"),
                ),
            ),
        ),
    )
    if isinstance(service, Service) and any(backend.ready for backend in backends):
        asked = call.hook.webhook.client_config.service if call.hook else None
        port = next((port for port in service.spec.ports if not asked or port.port == asked.port), None)
        if port is None and asked and service.spec.ports:
            right = service.spec.ports[0].port
            hint = (
                f"It calls port {asked.port}, but the Service has only port "
                f"{listed(each.port for each in service.spec.ports)}."
            )
            fix = _edited(
                call,
                f"Call port {right}.",
                lambda webhook: nested(webhook, "clientConfig", "service").update(port=right),
            )[0]
        elif port and WEBHOOK_TIMEOUT.search(call.error):
            hint = (
                "Its pods are Ready, so a firewall, security group or NetworkPolicy probably blocks the control "
                f"plane from their port {target_of(port)}."
            )
            advice = "Check the nodes' security group or firewall, and the NetworkPolicies of its namespace."
            fix = Fix(f"Allow traffic from the control plane to the pods' port {target_of(port)}.", (manual(advice),))
    return Cause(
        subject=call.subject,
        summary=fitted(f"{call.title} does not answer{where}: {clipped(masked(call.error), 90)}.", hint, call.effect),
        confidence=Confidence.LIKELY,
        evidence=call.evidence,
        fixes=[fix, *_failing_open(call)],
    )


def _backend_fault(inquiry: Inquiry, call: Call) -> Cause | None:
    service = inquiry.cluster.find(call.service) if call.service else None
    cause = inquiry.cause_of(service) if service else None
    if cause is None or cause.severity is not Severity.ERROR:
        return None
    lead = f"Webhook {call.name} (failurePolicy Fail) is down, so {call.blocked} cannot be created."
    link = Evidence(call.subject, f"webhook {call.name} calls {call.service}")
    return replace(
        cause.through(*call.evidence, link),
        summary=clipped(f"{lead} {cause.summary}", LONGEST_CAUSE),
        fixes=[*cause.fixes, *_failing_open(call)],
    )


def _calls(inquiry: Inquiry, refusal: Refusal) -> Iterator[Call]:
    match = WEBHOOK_FAILED.search(refusal.message)
    if not (match or (refusal.foreseen and refusal.pod)):
        return
    for kind in CONFIGURATION_KINDS:
        inquiry.sees(kind)
    blocked = refusal.pods if refusal.workload else str(refusal.victim)
    if match:
        name, _, rest = (match["host"] or "").partition(".")
        namespace, _, suffix = rest.partition(".")
        called = Service.ref_to(namespace, name) if suffix == "svc" else None
        named = [hook for hook in hooks(inquiry.cluster) if hook.webhook.name == match["webhook"]]
        hook = min(named, key=lambda hook: (_service_of(hook) != called, not hook.fails_closed), default=None)
        service = called or (_service_of(hook) if hook else None)
        if service:
            inquiry.sees(Service, service.namespace)
        yield Call(match["webhook"], hook, service, match["error"], blocked, refusal.victim, tuple(refusal.evidence))
        return
    assert refusal.pod
    for hook in hooks(inquiry.cluster):
        if intercepts_pod(inquiry.cluster, hook.webhook, refusal.namespace, refusal.pod.labels):
            inquiry.not_checked(f"what webhook {hook.webhook.name} would change or deny", "webhooks are not called")
            service = _service_of(hook)
            if service and hook.fails_closed and not hook.webhook.match_conditions and _is_down(inquiry, service):
                yield Call(hook.webhook.name, hook, service, "", blocked, refusal.victim)


def _service_of(hook: Hook) -> Ref | None:
    service = hook.webhook.client_config.service
    return Service.ref_to(service.namespace, service.name) if service else None


def _is_gone(inquiry: Inquiry, service: Ref) -> bool:
    cluster = inquiry.cluster
    absent = cluster.lacks(Service, service.namespace, service.name) or cluster.lacks(
        Namespace, None, service.namespace or ""
    )
    return absent and cluster.find(service) is None


def _is_down(inquiry: Inquiry, ref: Ref) -> bool:
    service = inquiry.get(Service, ref.namespace, ref.name)
    if service is None:
        return _is_gone(inquiry, ref)
    backends = backends_of(inquiry.cluster, service)
    alive = ready_endpoints(inquiry.cluster, service) or any(
        backend.ready or backend.workload.is_manifest for backend in backends
    )
    return not alive and inquiry.sees(Pod, ref.namespace)


def _edited(call: Call, summary: str, edit: Edit, risk: Risk = Risk.SAFE) -> list[Fix]:
    """The same change to every webhook of the configuration that calls this Service."""
    hook = call.hook
    if hook is None:
        return []

    def edit_all(document: Document) -> None:
        for written, webhook in zip(items(document, "webhooks"), hook.configuration.webhooks, strict=False):
            if webhook.client_config == hook.webhook.client_config:
                edit(written)

    return [Fix(summary, (patch(hook.configuration, edit_all),), risk)]


def _failing_open(call: Call) -> list[Fix]:
    summary = "As a stopgap, set the webhook's failurePolicy to Ignore. Pods then pass without its checks or sidecars."
    edited = _edited(call, summary, lambda webhook: webhook.update(failurePolicy="Ignore"), Risk.DISRUPTIVE)
    return edited or [Fix(summary, (_finding_it(call),), Risk.DISRUPTIVE)]


def _finding_it(call: Call) -> Step:
    kinds = ",".join(kind.PLURAL for kind in CONFIGURATION_KINDS)
    columns = "custom-columns=KIND:.kind,NAME:.metadata.name,WEBHOOKS:.webhooks[*].name"
    return manual(f"Find the configuration that holds {call.name}.", kubectl(None, "get", kinds, "-o", columns))
