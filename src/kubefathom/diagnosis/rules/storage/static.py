"""Claims that should bind to a volume which somebody made by hand, and why the nearest one does not match."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from kubefathom.cluster.model import Document, Node, PersistentVolume, PersistentVolumeClaim, StorageClass
from kubefathom.cluster.quantity import amount
from kubefathom.cluster.selectors import format_selector, selects
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.fixes import Edit, manual, nested, patch
from kubefathom.diagnosis.registry import rule
from kubefathom.diagnosis.rules.storage.reach import reaches, whereabouts
from kubefathom.diagnosis.rules.storage.request import Request, default_classes
from kubefathom.diagnosis.sentences import fitted
from kubefathom.platforms.messages import storage as messages
from kubefathom.results.commands import kubectl
from kubefathom.results.findings import Confidence, Evidence, Fix, Risk
from kubefathom.wording import capitalised, listed, near_miss

_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
_LIST_VOLUMES = manual("See which exist.", kubectl(None, "get", "persistentvolumes"))


@dataclass(frozen=True)
class _Mismatch:
    clause: str
    """Follows the volume's name."""
    advice: str
    in_claim: Edit | None = None
    """Changes the claim's spec."""
    in_volume: Edit | None = None
    """Changes the volume."""
    weight: int = 1
    risk: Risk = Risk.SAFE


@rule("volume-does-not-match")
def volume_does_not_match(request: Request) -> Cause | None:
    """A claim needs an existing PersistentVolume, and the nearest one does not match.

    A volume must be at least as large, offer every access mode, and have the same class and volume mode. Its labels
    must satisfy the claim's selector. It serves one claim, and once that is deleted it is Released and binds no
    more until its `claimRef` is cleared.

    The finding lists every difference. Change the claim or the volume, or add another volume.
    """
    claim, inquiry = request.claim, request.inquiry
    if (request.driver and not claim.spec.volume_name and not claim.spec.selector) or not _may_bind(request):
        return None
    volumes = list(filter(_is_candidate(request), inquiry.all(PersistentVolume)))
    scored = [(list(_mismatches(request, volume)), volume) for volume in volumes]
    if not scored or any(not mismatches for mismatches, _ in scored):
        return None
    mismatches, volume = min(
        scored, key=lambda pair: (sum(each.weight for each in pair[0]), -_likeness(claim, pair[1]))
    )
    related = claim.spec.volume_name or volume.class_name == request.class_name or _likeness(claim, volume) >= 0.6
    if len(mismatches) > 1 and not related:
        return None
    only = claim.spec.volume_name or len(volumes) == 1
    which = f"PersistentVolume {volume.name}" if only else f"the nearest PersistentVolume, {volume.name},"
    others = [f"{other.name} {found[0].clause}" for found, other in scored if other is not volume and len(volumes) <= 4]
    return Cause(
        subject=request.origin,
        summary=fitted(
            f"{request.named} cannot bind: {which} {'; and it '.join(each.clause for each in mismatches)}.",
            *(f"Volume {other}." for other in others),
            "" if claim.spec.volume_name else _why_not_dynamic(request),
        ),
        evidence=[*request.evidence, *(Evidence(volume.ref, each.clause) for each in mismatches)],
        fixes=[*_aligned(request, volume, mismatches), Fix("Or create another PersistentVolume that fits the claim.")],
    )


def _may_bind(request: Request) -> bool:
    """False where the input hides whether a provisioner would serve the claim."""
    claim = request.claim
    if claim.class_name and not request.storage_class and not claim.spec.volume_name:
        return request.cluster.lists(StorageClass) or not claim.is_manifest
    return True


def _is_candidate(request: Request) -> Callable[[PersistentVolume], bool]:
    claim = request.claim

    def is_candidate(volume: PersistentVolume) -> bool:
        if claim.spec.volume_name:
            return volume.name == claim.spec.volume_name
        bound = volume.spec.claim_ref
        if bound and (bound.namespace, bound.name) == (claim.namespace, claim.name):
            return True
        if volume.class_name == request.class_name:
            return not (_PROVISIONED_BY in volume.annotations and request.storage_class is None and bound)
        return bound is None

    return is_candidate


def _likeness(claim: PersistentVolumeClaim, volume: PersistentVolume) -> float:
    bound = volume.spec.claim_ref
    return 2.0 if bound and bound.name == claim.name else SequenceMatcher(None, claim.name, volume.name).ratio()


def _mismatches(request: Request, volume: PersistentVolume) -> Iterator[_Mismatch]:
    claim, wanted, offered = request.claim, request.claim.spec, volume.spec
    yield from _taken(request, volume)
    size, capacity = wanted.resources.requests.get("storage"), offered.capacity.get("storage")
    if capacity and amount("storage", capacity) < amount("storage", size):
        yield _Mismatch(
            f"is too small, with a capacity of {capacity} where the claim requests {size}",
            f"request {capacity} of storage",
            lambda spec: nested(spec, "resources", "requests").update(storage=capacity),
        )
    if offered.access_modes and (lacking := [mode for mode in wanted.access_modes if mode not in offered.access_modes]):
        yield _Mismatch(
            f"offers only access mode {listed(offered.access_modes)} where the claim asks for {listed(lacking)}",
            f"set its accessModes to {offered.access_modes[0]}",
            lambda spec: spec.update(accessModes=[offered.access_modes[0]]),
        )
    if volume.class_name != request.class_name and volume.knows("spec.storageClassName"):
        theirs = f"storageClassName {volume.class_name}" if volume.class_name else "no storageClassName"
        is_default = request.storage_class is not None and request.storage_class.is_default
        ours = f"the default class {request.class_name}" if is_default else request.class_name or "none"
        yield _Mismatch(
            f"has {theirs} where the claim has {ours}",
            f'set its storageClassName to "{volume.class_name}"',
            lambda spec: spec.update(storageClassName=volume.class_name),
            weight=2,
        )
    if offered.volume_mode != wanted.volume_mode and volume.knows("spec.volumeMode") and claim.knows("spec.volumeMode"):
        yield _Mismatch(
            f"has volumeMode {offered.volume_mode} where the claim has {wanted.volume_mode}",
            f"set its volumeMode to {offered.volume_mode}",
            lambda spec: spec.update(volumeMode=offered.volume_mode),
        )
    selector = wanted.selector
    if selector and not wanted.volume_name and volume.knows("metadata.labels") and not selects(selector, volume.labels):
        labels = f"the labels {format_selector(volume.labels)}" if volume.labels else "no labels"
        clause = f"has {labels}, which the claim's selector {format_selector(selector)} does not match"
        if selector.match_expressions:
            yield _Mismatch(clause, "remove the selector", lambda spec: spec.pop("selector", None))
        else:
            yield _Mismatch(
                clause,
                f"add the label {format_selector(selector)} that the selector asks for",
                in_volume=lambda document: nested(document, "metadata", "labels").update(selector.match_labels),
            )
    nodes = request.cluster.all(Node)
    if request.awaits_consumer and request.cluster.lists(Node) and not any(reaches(volume, node) for node in nodes):
        yield _Mismatch(
            f"has a nodeAffinity for {whereabouts(volume)}, which matches no node",
            "create it again with the nodeAffinity of an existing node",
        )


def _taken(request: Request, volume: PersistentVolume) -> Iterator[_Mismatch]:
    claim, bound = request.claim, volume.spec.claim_ref
    if volume.terminating:
        yield _Mismatch("is being deleted", "create it again once it is gone", weight=3)
    if bound is None or not bound.name:
        return
    is_namesake = (bound.namespace, bound.name) == (claim.namespace, claim.name)
    is_stale = bool(bound.uid and claim.metadata.uid and bound.uid != claim.metadata.uid)
    holder = f"{bound.namespace}/{bound.name}"

    def reserve(document: Document) -> None:
        nested(document, "spec")["claimRef"] = {"namespace": claim.namespace, "name": claim.name}

    if volume.status.phase in ("Released", "Failed") or (is_namesake and is_stale):
        earlier = f"an earlier, deleted claim {holder}" if is_namesake else f"the deleted claim {holder}"
        yield _Mismatch(
            f"is {volume.status.phase or 'Released'}: its claimRef still names {earlier}, and a retained volume is "
            "not bound again until that is cleared",
            "clear the old claimRef, which hands its old data to this claim",
            in_volume=reserve,
            risk=Risk.SAFE if is_namesake else Risk.DISRUPTIVE,
        )
    elif not is_namesake and volume.status.phase == "Available":
        advice = "point its claimRef at this claim"
        yield _Mismatch(f"is reserved by its claimRef for claim {holder}", advice, in_volume=reserve, weight=2)
    elif not is_namesake:
        clause = f"is already bound to claim {holder}, and a volume serves only one claim"
        yield _Mismatch(clause, "create a separate PersistentVolume for this claim, or use that claim", weight=3)


def _aligned(request: Request, volume: PersistentVolume, mismatches: list[_Mismatch]) -> Iterator[Fix]:
    def applied(edits: list[Edit]) -> Edit:
        return lambda document: [edit(document) for edit in edits]

    in_volume = [each.in_volume for each in mismatches if each.in_volume]
    in_claim = [each.in_claim for each in mismatches if each.in_claim]
    parts = [
        f"{where} {listed(advice, 5)}"
        for where, advice in (
            (f"for {volume.name},", [each.advice for each in mismatches if not each.in_claim]),
            ("in the claim,", [each.advice for each in mismatches if each.in_claim]),
        )
        if advice
    ]
    steps = [patch(volume, applied(in_volume))] if in_volume else []
    steps += request.changed(applied(in_claim)) if in_claim else ()
    doable = all(each.in_claim or each.in_volume for each in mismatches)
    risk = Risk.DISRUPTIVE if any(each.risk is Risk.DISRUPTIVE for each in mismatches) else Risk.SAFE
    yield Fix(f"{capitalised('; '.join(parts))}.", tuple(steps) if doable else (), risk)


def _why_not_dynamic(request: Request) -> str:
    if request.driver:
        return "A claim with a selector is never provisioned dynamically."
    if request.storage_class:
        return f"Class {request.class_name} has no provisioner to make another."
    if request.class_name:
        return f"No StorageClass {request.class_name} exists to provision one."
    if request.claim.class_name is None and not default_classes(request.inquiry):
        return "There is no default StorageClass to provision one."
    return ""


@rule("no-volume-to-bind")
def no_volume_to_bind(request: Request) -> Cause | None:
    """A claim needs an existing PersistentVolume, and there is none.

    It names one in `volumeName`, has a selector, or uses a class with no provisioner, such as one for local disks.
    Create the volume, or use a class that provisions volumes. A claim that is `Lost` had its volume deleted.
    """
    claim, inquiry = request.claim, request.inquiry
    volumes, wanted = inquiry.all(PersistentVolume), claim.spec.volume_name
    size = claim.spec.resources.requests.get("storage", "the size that it asks for")
    fixes = [Fix(f'Create a PersistentVolume of class "{request.class_name}" with at least {size}.', (_LIST_VOLUMES,))]
    if wanted:
        if not inquiry.lacks(PersistentVolume, None, wanted) and claim.status.phase != "Lost":
            return None
        why = f"names PersistentVolume {wanted} in volumeName, which does not exist"
        fixes = [Fix(f"Create PersistentVolume {wanted}, pointing at the disk if that still exists.", (_LIST_VOLUMES,))]
        if claim.status.phase == "Lost":
            why = f"is Lost: its PersistentVolume {wanted} was deleted, or bound to another claim"
        elif meant := near_miss(wanted, (volume.name for volume in volumes if volume.spec.claim_ref is None)):
            why += f". It probably means {meant}"
            fixes.insert(
                0, Fix(f"Set volumeName to {meant}.", request.changed(lambda spec: spec.update(volumeName=meant)))
            )
    elif any(not list(_mismatches(request, volume)) for volume in volumes):
        return None
    elif claim.spec.selector:
        why = f"has the selector {format_selector(claim.spec.selector)}, which no free PersistentVolume matches, "
        why += "and a claim with a selector is never provisioned dynamically"
        fixes.insert(0, Fix("Remove the selector.", request.changed(lambda spec: spec.pop("selector", None))))
    elif request.storage_class and not request.driver:
        refused = messages.NO_VOLUME_TO_BIND.first(request.scheduler_said)
        if (request.awaits_consumer or claim.is_manifest) and not (inquiry.sees(PersistentVolume) or refused):
            return None
        why = f"uses StorageClass {request.class_name}, which has no provisioner (kubernetes.io/no-provisioner), and "
        why += "no free PersistentVolume of that class exists: they must be created by hand"
    else:
        return None
    return Cause(
        subject=request.origin,
        summary=f"{request.named} {why}.",
        confidence=Confidence.CONFIRMED if inquiry.sees(PersistentVolume) else Confidence.LIKELY,
        evidence=request.evidence,
        fixes=fixes,
    )
