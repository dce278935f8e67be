"""Mistakes that a manifest shows by itself."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.apiserver.limit_ranges import above_limit
from kubefathom.apiserver.validation import invalidities
from kubefathom.cluster.model import (
    Container,
    CronJob,
    Document,
    Job,
    Object,
    Pod,
    ReplicationController,
    Rollout,
    Workload,
)
from kubefathom.cluster.owners import pods_of, template_of
from kubefathom.cluster.quantity import parse_quantity
from kubefathom.cluster.reading import Undecodable
from kubefathom.cluster.selectors import format_selector, selects
from kubefathom.diagnosis.cause import Basis, Cause, join_within_limit
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.fixes import Edit, container_in, items, manual, nested, patch, patch_template
from kubefathom.diagnosis.registry import delegate, rule, survey
from kubefathom.messages.applying import INVALID
from kubefathom.packs.core.admission.refusal import Refusal
from kubefathom.results.findings import Evidence, Fix, Severity
from kubefathom.wording import capitalize, format_list, near_miss

_REFUSED = "would be refused"
_FIELDS = {"volume-not-declared": "volumeMounts", "request-above-limit": "resources.requests"}
"""The field that the API server names for each mistake."""
_PROBES = ("readiness", "liveness", "startup")


class WrittenManifest(Struct, frozen=True):
    """What is wrong with this manifest by itself?"""

    manifest: Object


class WrittenContainer(Struct, frozen=True):
    """What is wrong with this container of a pod template?"""

    workload: Workload | Pod
    container: Container

    def cause(self, predicate: str, fix: Fix, symptom: str = _REFUSED) -> Cause:
        return _cause(
            self.workload, f"Container {self.container.name} of {self.workload.ref} {predicate}", fix, symptom
        )

    def fix(self, summary: str, edit: Edit) -> Fix:
        name = self.container.name
        return Fix(summary, patch_template(self.workload, lambda template: edit(container_in(template["spec"], name))))


@delegate(Basis.OBJECTS, WrittenManifest)
def mistakes_in_containers(context: RuleContext, written: WrittenManifest) -> Iterator[Cause]:
    if isinstance(workload := written.manifest, Workload | Pod):
        for container in template_of(workload).spec.all_containers:
            yield from context.explain_all(WrittenContainer(workload, container))


@delegate(Basis.OBJECTS, Refusal)
def template_makes_invalid_pods(context: RuleContext, refusal: Refusal) -> Iterator[Cause]:
    """The API server stores a StatefulSet without validating all of its pod template."""
    workload = refusal.workload
    if isinstance(workload, Workload) and not workload.unknown and not refusal.is_apply_error:
        for cause in mistakes_in_containers(context, WrittenManifest(workload)) if refusal.search(INVALID) else ():
            if cause.code in _FIELDS and _FIELDS[cause.code] in refusal.message:
                yield replace(cause, evidence=refusal.evidence, symptom="", said=refusal.message)


@survey(Basis.OBJECTS, reads=[Pod])
def mistakes_in_manifests(context: RuleContext) -> Iterator[Cause]:
    """A manifest that comes with evidence of what runs is background: it may be old, abridged or never applied."""
    cluster = context.cluster
    manifests = [found for found in cluster.manifests if context.focus.covers(found.ref)]
    shows_pods = bool(manifests) and any(not pod.is_manifest for pod in cluster.all(Pod))
    for manifest in manifests:
        runs = isinstance(manifest, Workload) and bool(pods_of(cluster, manifest))
        for cause in context.explain_all(WrittenManifest(manifest)):
            certain = cause.code == "api-version-removed" and cluster.version is not None
            if runs and cause.code != "api-version-removed":
                continue
            if cause.severity is Severity.ERROR and (runs or (shows_pods and not certain)):
                cause = replace(cause, severity=Severity.WARNING, basis=Basis.INFERENCE)
            yield cause


@rule("selector-misses-template", Basis.OBJECTS, WrittenManifest)
def selector_misses_template(context: RuleContext, written: WrittenManifest) -> Cause | None:
    """A workload's selector is missing, or does not match the labels of its own pod template.

    The API server refuses it, since the controller could never find its pods.

    Make the template's labels include the selector's. The selector of an existing workload cannot be changed.
    """
    if not isinstance(workload := written.manifest, Workload):
        return None
    selector, labels = workload.spec.selector, workload.template.metadata.labels
    defaulted = isinstance(workload, Job | CronJob | ReplicationController) or "beta" in workload.api_version
    if selector is None or not (selector.match_labels or selector.match_expressions):
        if defaulted or not workload.template.spec.containers:
            return None
        wanted = labels or {"app": workload.name}

        def edit(document: Document) -> None:
            nested(document, "spec")["selector"] = {"matchLabels": wanted}
            nested(document, "spec", "template", "metadata", "labels").update(wanted)

        summary = f"{workload.ref} has no spec.selector, which apps/v1 requires, so the API server refuses it."
        return _cause(workload, summary, Fix(f"Add the selector {format_selector(wanted)}.", (patch(workload, edit),)))
    if selects(selector, labels):
        return None
    judge = "its controller" if isinstance(workload, Rollout) else "the API server"
    carried = f"is labelled {format_selector(labels)}" if labels else "has no labels"
    if selects(selector, labels | selector.match_labels):
        steps = patch_template(
            workload, lambda template: nested(template, "metadata", "labels").update(selector.match_labels)
        )
    else:
        steps = (manual("Change the labels or the selector's expressions.", about=workload.ref),)
    return _cause(
        workload,
        f"The selector of {workload.ref} asks for {format_selector(selector)}, but its pod template {carried}. The "
        f"selector must match the template, so {judge} refuses it.",
        Fix("Give the pod template the selector's labels.", steps),
    )


@rule("volume-not-declared", Basis.OBJECTS, WrittenContainer)
def volume_not_declared(context: RuleContext, written: WrittenContainer) -> Cause | None:
    """A container mounts a volume that its pod does not declare.

    Each volumeMount must name an entry of `volumes` or, in a StatefulSet, a volumeClaimTemplate. A StatefulSet is still
    accepted, but each of its pods is refused.

    Correct the name, or declare the volume.
    """
    workload, container = written.workload, written.container
    declared = [volume.name for volume in template_of(workload).spec.volumes]
    if isinstance(workload, Workload):
        declared += [claim.metadata.name for claim in workload.spec.volume_claim_templates]
    mount = next((mount for mount in container.volume_mounts if mount.name not in declared), None)
    if mount is None:
        return None
    mounted = {each.name for other in template_of(workload).spec.all_containers for each in other.volume_mounts}
    spare = [name for name in declared if name not in mounted]
    meant = near_miss(mount.name, declared) or (spare[0] if len(spare) == 1 else None)

    def rename(document: Document) -> None:
        for each in items(document, "volumeMounts"):
            if each.get("name") == mount.name:
                each["name"] = meant

    if meant:
        fix = written.fix(f"Mount volume {meant}.", rename)
    else:
        fix = Fix(f"Declare volume {mount.name}.", (manual("Add it under the pod's `volumes`.", about=workload.ref),))
    has = f"the pod declares {f'only {format_list(declared)}' if declared else 'no volumes'}"
    fault = f"mounts volume {mount.name} at {mount.mount_path}, but {has}, so the API server refuses it."
    return written.cause(fault, fix)


@rule("request-above-limit", Basis.OBJECTS, WrittenContainer)
def request_above_limit(context: RuleContext, written: WrittenContainer) -> Cause | None:
    """A container requests more of a resource than its own limit.

    The API server refuses the manifest. A wrong unit is the usual reason: 1G is less than 1Gi.

    Raise the limit or lower the request.
    """
    requests, limits = written.container.resources.requests, written.container.resources.limits
    resource = next((name for name in above_limit(written.container) if parse_quantity(limits[name]) is not None), None)
    if resource is None:
        return None
    request = requests[resource]
    return written.cause(
        f"requests {request} of {resource}, above its limit of {limits[resource]}, so the API server refuses it.",
        written.fix(
            f"Raise the {resource} limit to {request}.",
            lambda document: nested(document, "resources", "limits").update({resource: request}),
        ),
    )


@delegate(Basis.OBJECTS, WrittenContainer)
def memory_in_millibytes(context: RuleContext, written: WrittenContainer) -> Cause | None:
    """The API server accepts such a limit, and the container can never start."""
    limit = str(written.container.resources.limits.get("memory", ""))
    value = parse_quantity(limit)
    if not limit.endswith("m") or value is None or value >= 2**20:
        return None

    def edit(document: Document) -> None:
        for side in nested(document, "resources").values():
            if isinstance(side, dict) and str(side.get("memory", "")).endswith("m"):
                side["memory"] = side["memory"].removesuffix("m") + "Mi"

    cause = written.cause(
        f"has a memory limit of {limit}. The suffix m means thousandths of a byte, so the container cannot start.",
        written.fix(f"Change the limit to {limit[:-1]}Mi.", edit),
        symptom="its pods would not start",
    )
    return replace(cause, code="memory-limit-too-low-to-start")


@rule("probe-port-undeclared", Basis.OBJECTS, WrittenContainer)
def probe_port_undeclared(context: RuleContext, written: WrittenContainer) -> Cause | None:
    """A probe in a manifest uses a port that its container does not declare.

    A name that the container does not give to a port can never be probed. A number may be right, since a process
    can listen on a port without declaring it, so that is only a note, and only for a container with one port.

    Correct the probe, or declare the port.
    """
    for kind in _PROBES:
        probe = getattr(written.container, f"{kind}_probe")
        check = probe and (probe.http_get or probe.tcp_socket or probe.grpc)
        if check and not check.host and (cause := _probe_miss(written, kind, check.port)):
            return cause
    return None


@rule("manifest-invalid", Basis.OBJECTS, WrittenManifest)
def manifest_invalid(context: RuleContext, written: WrittenManifest) -> Cause | None:
    """The API server would refuse a manifest as invalid.

    Only the most common mistakes are looked for: names, unquoted numbers, quantities, restart policies and ports.
    `kubectl apply --dry-run=server` checks the whole schema.
    """
    manifest = written.manifest
    found = list(dict.fromkeys(invalidities(manifest)))
    if not found:
        return None
    summary = join_within_limit(
        f"The API server refuses {manifest.ref} as invalid: {found[0]}.", *(f"Also, {each}." for each in found[1:])
    )
    steps = tuple(manual(f"{capitalize(each)}.", about=manifest.ref) for each in found[:6])
    cause = _cause(manifest, summary, Fix("Correct the manifest.", steps))
    return replace(cause, evidence=[Evidence(manifest.ref, each) for each in found])


def manifest_undecodable(found: Undecodable) -> Cause:
    where, problem = f"{found.origin.file}:{found.origin.line}", found.problem.removesuffix(".")
    return Cause(
        code="manifest-invalid",
        subject=found.ref,
        summary=join_within_limit(f"The manifest of {found.ref} cannot be applied: {problem}."),
        symptom=_REFUSED,
        affected=[found.ref],
        evidence=[Evidence(found.ref, f"is written at {where}")],
        fixes=[Fix("Correct the manifest.", (manual("Look at its spelling and its indentation.", about=found.ref),))],
    )


def _probe_miss(written: WrittenContainer, kind: str, port: int | str) -> Cause | None:
    workload, container = written.workload, written.container
    named = isinstance(port, str) and not port.isdecimal()
    if named:
        if any(declared.name == port for declared in container.ports):
            return None
    else:
        neighbours = template_of(workload).spec.all_containers
        words = " ".join((*container.command_line, *(variable.value for variable in container.env)))
        known = any(declared.container_port == int(port) for each in neighbours for declared in each.ports)
        # With several ports, or a configuration file, it plainly may have one more.
        simple = len(container.ports) == 1 and not container.env_from and not container.volume_mounts
        if known or not simple or str(port) in words:
            return None
    declared = format_list(
        f"{each.container_port} ({each.name})" if each.name else each.container_port for each in container.ports
    )

    def edit(document: Document) -> None:
        for name in _PROBES:
            for check in (document.get(f"{name}Probe") or {}).values():
                if isinstance(check, dict) and check.get("port") == port:
                    check["port"] = container.ports[0].container_port

    if container.ports:
        fix = written.fix(f"Probe port {container.ports[0].container_port}.", edit)
    else:
        step = manual("Or give the probe the port's number.", about=workload.ref)
        fix = Fix(f"Declare a port named {port}.", (step,))
    effect = "An undeclared name cannot be probed." if named else f"Unless it also listens on {port}, the probe fails."
    summary = (
        f"The {kind} probe of container {container.name} of {workload.ref} uses port {port}, but the container "
        f"declares {f'only {declared}' if declared else 'no ports'}. {effect}"
    )
    cause = _cause(workload, summary, fix, symptom="its probe would not pass")
    return cause if named else replace(cause, severity=Severity.INFO, basis=Basis.GUESS)


def _cause(manifest: Object, summary: str, fix: Fix, symptom: str = _REFUSED) -> Cause:
    origin = manifest.origin
    where = Evidence(manifest.ref, f"is written at {origin.file}:{origin.line}" if origin.file else "is a manifest")
    return Cause(
        subject=manifest.ref, summary=summary, symptom=symptom, affected=[manifest.ref], evidence=[where], fixes=[fix]
    )
