"""Containers that run out of memory."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from kubefathom.cluster.model import Container, Document
from kubefathom.cluster.owners import template_of
from kubefathom.cluster.quantity import amount, format_amount
from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.fixes import manual, nested, patch_container, patch_pod_spec
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import FIRST, link, rule
from kubefathom.diagnosis.revisions import regression_of, what_changed
from kubefathom.diagnosis.rules.probes.failures import failing_probe
from kubefathom.diagnosis.sentences import fitted
from kubefathom.diagnosis.settings import Setting, rewritten, settings_of
from kubefathom.diagnosis.symptom import ContainerSymptom, PodSymptom, Sign
from kubefathom.diagnosis.testimony import complaints, culprit, exit_code, last_run, log_lines, reports, unwrapped
from kubefathom.platforms.messages import kubelet, programs
from kubefathom.results.commands import kubectl
from kubefathom.results.findings import Confidence, Evidence, Fix
from kubefathom.wording import duration

MEBIBYTE = 2**20
HEAP_SHARE = 0.7
"""Of the limit. The rest is for class metadata, threads, buffers and code."""
_SLOW_GROWTH = timedelta(minutes=10)
_TOO_TIGHT = 0.88
_LEAST_WORKABLE = 6 * MEBIBYTE
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
_RAM_PERCENTAGE = re.compile(r"-XX:MaxRAMPercentage=(\d{1,3})(?:\.\d+)?")
_INITIAL_HEAP = re.compile(r"-Xms(\d{1,15})([kKmMgG]?)")


@dataclass(frozen=True)
class _Heap:
    flag: str
    size: int
    setting: Setting | None
    """None when only the log shows it."""


@rule("memory-limit-too-low-to-start", Sign.START_ERROR, Sign.STUCK_CREATING, Sign.CRASHING, order=FIRST)
def limit_too_low_to_start(inquiry: Inquiry, symptom: PodSymptom) -> Cause | None:
    """A memory limit is too small even to start a process, usually because of its unit.

    `512m` is 512 millibytes and `512` is 512 bytes; mebibytes are written `512Mi`. The runtime itself needs about 6Mi.
    """
    messages = reports(inquiry, symptom)
    said = kubelet.TOO_LITTLE_TO_START.first(messages)
    limited = [each for each in symptom.pod.spec.all_containers if _limit(each)]
    container = min(limited, key=_limit, default=None)
    if container is None or not messages or _limit(container) >= (4 * _LEAST_WORKABLE if said else MEBIBYTE):
        return None
    written = str(container.resources.limits["memory"])
    slip = re.fullmatch(r"(\d{1,5})m?", written)
    unit = (
        f" That is {slip[1]} {'millibytes' if written.endswith('m') else 'bytes'}: the unit should be Mi."
        if slip
        else ""
    )
    limit = f"{slip[1]}Mi" if slip else "64Mi"

    def edit(spec: Document) -> None:
        for each in (*(spec.get("initContainers") or ()), *(spec.get("containers") or ())):
            if each.get("name") == container.name:
                nested(each, "resources", "limits")["memory"] = limit

    return blame(
        inquiry,
        symptom,
        f"Container {container.name} of {symptom.subject.ref} has a memory limit of {written}, too little for the "
        f"runtime to start any process.{unit}",
        Fix(f"Set the memory limit to {limit}.", patch_pod_spec(symptom, edit)),
        said=unwrapped(said.string if said else messages[0]),
    )


@rule("heap-above-memory-limit", Sign.CRASHING, order=FIRST)
def heap_above_limit(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A JVM's or Node.js's heap may grow past the container's memory limit.

    The runtime collects garbage in earnest only near its own maximum, so the kernel kills it first, with no
    OutOfMemoryError in the log. It also needs memory beside the heap. Keep the heap to about 70% of the limit, with
    `-Xmx` or `-XX:MaxRAMPercentage`, or raise the limit.
    """
    limit = _limit(symptom.container)
    # Under cgroup v1 the kernel may kill only the JVM, and its start script then passes on the code.
    is_certain = _was_oom_killed(symptom)
    was_killed = is_certain or (exit_code(symptom.status) == 137 and not failing_probe(inquiry, symptom))
    heap = _heap(inquiry, symptom, limit) if limit and was_killed else None
    if heap is None or heap.size < limit * _TOO_TIGHT:
        return None
    relation = "is larger than" if heap.size > limit else "leaves no room for non-heap memory within"
    where = f" in {heap.setting}" if heap.setting else ""
    return blame(
        inquiry,
        symptom,
        f"{culprit(symptom)} is OOMKilled because its heap setting {heap.flag}{where} {relation} its memory limit of "
        f"{symptom.container.resources.limits['memory']}. The kernel kills it before the heap is full.",
        _resized(symptom, heap, int(limit * HEAP_SHARE)),
        _raised(inquiry, symptom, int(heap.size / HEAP_SHARE)),
        evidence=[_how_it_ended(symptom)],
        ruled_out=_not_the_probes(symptom) if is_certain else (),
        confidence=Confidence.CONFIRMED if is_certain else Confidence.LIKELY,
    )


@rule("out-of-memory", Sign.CRASHING, order=FIRST)
def out_of_memory(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """The kernel kills a container for using more memory than it may.

    With a limit, the container's own use counts, files in a memory-backed emptyDir included; free memory on the node
    does not help. Without one, the node itself ran out. A probe's kill also exits with 137, but its reason is Error.

    Raise the limit. If each run lasts long and then dies, look for a leak: a higher limit only delays it.
    """
    if not _was_oom_killed(symptom):
        return None
    container, pod, ran = symptom.container, symptom.pod, last_run(symptom.status)
    limit, when = _limit(container), f" {duration(ran)} after it starts" if ran else ""
    watch = manual("Measure what it needs.", kubectl(pod.namespace, "top", "pod", pod.name, "--containers"))
    if limit:
        why = f"it needs more than its memory limit of {container.resources.limits['memory']}"
        fix = _raised(inquiry, symptom, max(2 * limit, _earlier_limit(inquiry, symptom)))
    elif container.image and pod.knows("spec.containers.resources"):
        request = container.resources.requests.get("memory", "nothing")
        why = f"it has no memory limit and requests {request}, so node {pod.spec.node_name} itself ran out of memory"
        fix = Fix(
            "Set a memory request and limit that match its real use, so that it lands on a node with room.", (watch,)
        )
    else:
        why, fix = "it needs more memory than its limit allows", Fix("Raise its memory limit.", (watch,))
    declared = template_of(symptom.subject).spec.container(container.name)
    defaulted = "limit" in pod.annotations.get("kubernetes.io/limit-ranger", "") and not (
        declared and _limit(declared) and symptom.subject is not pod
    )
    in_memory = [
        mount.name
        for mount in container.volume_mounts
        if (volume := pod.spec.volume(mount.name)) and volume.empty_dir and volume.empty_dir.medium == "Memory"
    ]
    return blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} is OOMKilled{when}: {why}.",
            "That limit is the default of the namespace's LimitRange." if limit and defaulted else "",
            "Its use grows as it runs, which may be a leak." if ran and ran > _SLOW_GROWTH else "",
            f"Files in emptyDir {in_memory[0]} (medium: Memory) count against it." if limit and in_memory else "",
            what_changed(inquiry.cluster, symptom),
        ),
        fix,
        Fix(f"Or drop medium: Memory from emptyDir {in_memory[0]}, so that it uses disk.") if in_memory else None,
        evidence=[_how_it_ended(symptom)],
        ruled_out=_not_the_probes(symptom),
    )


@link(Sign.CRASHING, order=82)
def worker_killed(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """Under cgroup v1 the kernel kills only the largest process, and the container's reason is then a plain Error."""
    said, limit = programs.CHILD_KILLED.first(complaints(inquiry, symptom)[:5]), _limit(symptom.container)
    if not said or not limit:
        return None
    cause = blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} loses a process to SIGKILL and then exits. That is how the kernel's OOM killer "
            f"enforces its memory limit of {symptom.container.resources.limits['memory']} on a child process.",
            what_changed(inquiry.cluster, symptom),
        ),
        _raised(inquiry, symptom, max(2 * limit, _earlier_limit(inquiry, symptom))),
        said=said.string,
        confidence=Confidence.LIKELY,
    )
    return replace(cause, code="out-of-memory")


@rule("heap-exhausted", Sign.CRASHING, Sign.NOT_READY, order=40)
def heap_exhausted(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A JVM or Node.js fills its own heap, within the container's limit.

    Without a heap setting a JVM takes a quarter of the limit. With one, a higher limit alone changes nothing.
    """
    said = programs.HEAP_EXHAUSTED.first(complaints(inquiry, symptom))
    if not said:
        return None
    limit = _limit(symptom.container)
    heap, room = _heap(inquiry, symptom, limit), int(limit * HEAP_SHARE)
    within = f" under a memory limit of {format_amount('memory', limit)}" if limit else ""
    cap = f"{heap.flag} caps it" if heap else "no heap size is set, so the runtime's small default applies"
    flag = "--max-old-space-size" if "JavaScript" in said[0] else "-Xmx or -XX:MaxRAMPercentage"
    has_room = heap and room > heap.size * 1.2
    return blame(
        inquiry,
        symptom,
        f"{culprit(symptom)} runs out of heap ({said[0]}): {cap}{within}.",
        _resized(symptom, heap, room)
        if heap and has_room
        else Fix(f"Raise the heap with {flag}, and the memory limit with it."),
        said=said.string,
        ruled_out=["An OOM kill: the process gave up by itself."],
        confidence=Confidence.CONFIRMED,
    )


def _was_oom_killed(symptom: ContainerSymptom) -> bool:
    return symptom.status.last_exit is not None and symptom.status.last_exit.reason == "OOMKilled"


def _limit(container: Container) -> int:
    return amount("memory", container.resources.limits.get("memory"))


def _earlier_limit(inquiry: Inquiry, symptom: ContainerSymptom) -> int:
    regression = regression_of(inquiry.cluster, symptom)
    before = regression.good.container(symptom.container.name) if regression else None
    return _limit(before) if before else 0


def _how_it_ended(symptom: ContainerSymptom) -> Evidence:
    return Evidence(
        symptom.pod.ref,
        f"last ended {'as OOMKilled' if _was_oom_killed(symptom) else 'with code 137'}; restarts: "
        f"{symptom.status.restart_count}",
    )


def _not_the_probes(symptom: ContainerSymptom) -> list[str]:
    probed = symptom.container.liveness_probe or symptom.container.readiness_probe
    return ["The probes: they fail because the process is gone. A probe's kill has reason Error."] if probed else []


def _heap(inquiry: Inquiry, symptom: ContainerSymptom, limit: int) -> _Heap | None:
    """The command line overrides variables, and those override files and what the log echoes."""
    settings = sorted(
        settings_of(inquiry, symptom), key=lambda each: (bool(each.variable or each.config_map), not each.variable)
    )
    texts: list[tuple[str, Setting | None]] = [
        (line, setting)
        for setting in settings
        for line in setting.value.splitlines()
        if not line.lstrip().startswith("#")
    ]
    texts += [(line, None) for line in log_lines(inquiry, symptom)]
    for text, setting in texts:
        if said := programs.HEAP_SIZE.search(text):
            unit = "m" if "old" in said["flag"] else said["unit"].lower()
            return _Heap(said[0], int(said["number"]) * _UNITS[unit], setting)
    shares = ((_RAM_PERCENTAGE.search(text), setting) for text, setting in texts)
    return next((_Heap(share[0], limit * int(share[1]) // 100, setting) for share, setting in shares if share), None)


def _resized(symptom: ContainerSymptom, heap: _Heap, size: int) -> Fix:
    said, mebibytes = programs.HEAP_SIZE.search(heap.flag), size // MEBIBYTE
    flag = (
        f"{said['flag']}{mebibytes}{'' if 'old' in said['flag'] else 'm'}"
        if said
        else f"-XX:MaxRAMPercentage={HEAP_SHARE * 100:.1f}"
    )
    summary = f"Set the heap to {flag}, {HEAP_SHARE:.0%} of the limit."
    if heap.setting is None:
        return Fix(summary, (manual(f"The image or its start script sets {heap.flag}: override it there."),))
    words, initial = {heap.flag: flag}, _INITIAL_HEAP.search(heap.setting.value)
    if initial and int(initial[1]) * _UNITS[initial[2].lower()] > size:
        words[initial[0]] = f"-Xms{mebibytes}m"
    return Fix(summary, rewritten(symptom, heap.setting, words))


def _raised(inquiry: Inquiry, symptom: ContainerSymptom, size: int) -> Fix:
    step = 32 * MEBIBYTE
    size = -(-size // step) * step
    limit, resources = format_amount("memory", size), symptom.container.resources
    guaranteed = amount("memory", resources.requests.get("memory")) == _limit(symptom.container)
    node = inquiry.cluster.node(symptom.pod.spec.node_name)
    allocatable = amount("memory", node.status.allocatable.get("memory")) if node else 0

    def edit(container: Document) -> None:
        for side in ("limits", "requests") if guaranteed else ("limits",):
            nested(container, "resources", side)["memory"] = limit

    detail = (
        f"Its node has only {format_amount('memory', allocatable)}, so it needs a larger one."
        if 0 < allocatable < size
        else ""
    )
    return Fix(
        f"Raise the memory limit to {limit}, then adjust it to what it uses.", patch_container(symptom, edit, detail)
    )
