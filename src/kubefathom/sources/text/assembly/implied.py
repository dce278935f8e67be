"""Objects and states that a paste implies without showing them."""

from datetime import timedelta

from kubefathom.cluster.cluster import grouped
from kubefathom.cluster.kinds import BY_KIND
from kubefathom.cluster.model import Document
from kubefathom.platforms.messages import pasted
from kubefathom.sources.text.assembly.events import container_of, distinct_events
from kubefathom.sources.text.assembly.merging import Listings, Objects, merged
from kubefathom.sources.text.names import workload_name
from kubefathom.sources.text.paste import EventView, Form, Paste, Place, Subject, View, dig, mapping, mappings
from kubefathom.sources.text.values import without_blanks

_RECENT = timedelta(minutes=30)
_BACK_OFF = timedelta(minutes=6)
"""A container that crashes is quiet for at most five minutes between events."""
_CREATION_FAILURES = (
    "FailedMount",
    "FailedAttachVolume",
    "FailedMapVolume",
    "FailedCreatePodSandBox",
    "NetworkNotReady",
)
_STATEFUL_REASONS = {
    "PersistentVolumeClaim": ("ProvisioningFailed", "ExternalProvisioning", "FailedBinding", "ProvisioningSucceeded"),
    "HorizontalPodAutoscaler": ("FailedGetResourceMetric", "FailedGetScale", "SuccessfulRescale"),
    **dict.fromkeys(
        ("ReplicaSet", "StatefulSet", "DaemonSet", "Job", "Deployment"), ("FailedCreate", "SuccessfulCreate")
    ),
}
"""The reasons of events that tell a kind's state. The last of each says that all is well."""


def add_event_subjects(paste: Paste, objects: Objects, listings: Listings) -> None:
    """Give the objects that events are about the state that they imply, where no view shows one."""
    events = [event for event in distinct_events(paste) if event.subject.kind in BY_KIND and event.source != "kubectl"]
    for key, told in grouped(events, lambda event: event.subject.key).items():
        told.sort(key=lambda event: -(event.age or timedelta()))
        view, last = objects.get(key), max(event.position for event in told)
        singled_out = any(event.singled_out for event in told)
        # A namespace's events outlive their objects, so any listing that lacks one shows that it is gone.
        if (view is None or view.form is Form.MANIFEST) and listings.last_checked(key) > (
            last.order if singled_out else -1
        ):
            continue
        implied = View(told[0].subject, Form.MENTION, last)
        current = [event for event in told if singled_out or event.age is None or event.age <= _RECENT]
        if key[0] != "Pod":
            _imply_state(implied, current)
        elif not (view and (view.get("status.phase") or view.get("status.containerStatuses"))):
            _imply_pod_state(implied, current)
        if implied.document or implied.known:
            if view is None or view.form is Form.MANIFEST:
                objects[key] = merged(view, implied) if view else implied
            elif key[0] == "Pod":
                objects[key] = merged(view, implied)
        if key[0] == "Pod" and key in objects:
            _add_pod_details(objects[key], told)


def add_named_nodes(paste: Paste, objects: Objects, listings: Listings) -> None:
    for pod in [view for key, view in objects.items() if key[0] == "Pod" and view.form is not Form.MANIFEST]:
        name = pod.get("spec.nodeName")
        if name and isinstance(name, str) and listings.last_checked(("Node", "", name)) < pod.position.order:
            objects.setdefault(("Node", "", name), View(Subject("Node", name, Place()), Form.MENTION, pod.position))


def settle_pod_states(objects: Objects) -> None:
    """Fill in the phase and the conditions that a pod's containers leave no doubt about."""
    pods = [view for key, view in objects.items() if key[0] == "Pod" and view.form not in (Form.MANIFEST, Form.SERVER)]
    youngest: dict[tuple[str, str], timedelta] = {}
    for pod in pods:
        _settle_state(pod)
        if isinstance(age := pod.get("metadata.creationTimestamp"), timedelta):
            family = pod.subject.key[1], workload_name(pod.subject.name)
            youngest[family] = min(age, youngest.get(family, age))
    for pod in pods:
        # A row does not say how long a pod has been Terminating. The age of its replacement does.
        age = youngest.get((pod.subject.key[1], workload_name(pod.subject.name)))
        if pod.get("metadata.deletionTimestamp") == "" and age is not None:
            pod.hint("metadata.deletionTimestamp", age)


def _settle_state(pod: View) -> None:
    statuses = mappings(pod.get("status.containerStatuses"))
    if not statuses and not pod.get("status.initContainerStatuses"):
        return
    if not pod.get("status.phase"):
        has_run = any(
            "waiting" not in mapping(each.get("state"))
            or each.get("lastState")
            or dig(each, "state.waiting.reason") == "CrashLoopBackOff"
            for each in statuses
        )
        pod.hint("status.phase", "Running" if has_run else "Pending")
    if not pod.get("status.conditions"):
        ready = bool(statuses) and all(status.get("ready") for status in statuses)
        pod.hint(
            "status.conditions", [{"type": "PodScheduled", "status": "True"}, {"type": "Ready", "status": str(ready)}]
        )


def _imply_state(view: View, events: list[EventView]) -> None:
    reasons = _STATEFUL_REASONS.get(view.subject.kind, ())
    last = next((event for event in reversed(events) if event.reason in reasons), None)
    if last is None or last.reason == reasons[-1]:
        return
    if view.subject.kind == "PersistentVolumeClaim":
        view.put("status.phase", "Pending")
    elif view.subject.kind == "HorizontalPodAutoscaler":
        name = "AbleToScale" if last.reason == "FailedGetScale" else "ScalingActive"
        view.hint(
            "status.conditions", [{"type": name, "status": "False", "reason": last.reason, "message": last.message}]
        )
    else:
        view.known.add("metadata.name")


def _imply_pod_state(view: View, events: list[EventView]) -> None:
    """Replays the events, oldest first. A pod that they leave well, or gone, gets no state."""
    state, cause = "", None
    for event in events:
        quiet_for = (cause.age or timedelta()) - (event.age or timedelta()) if cause else timedelta()
        if after := _state_after(event, state, still_looping=quiet_for < _BACK_OFF):
            state, cause = after, event
    if cause is None or state == "well":
        return
    if state == "unscheduled":
        view.put("status.phase", "Pending")
        view.put("spec.nodeName", "")
        view.hint("status.conditions", [{"type": "PodScheduled", "status": "False"}])
    elif state == "Evicted":
        view.put("status.phase", "Failed")
        view.put("status.reason", state)
        view.put("status.message", cause.message)
    else:
        detail: Document = {"running": {}} if state == "not ready" else {"waiting": {"reason": state}}
        name = next(filter(None, map(container_of, (cause, *reversed(events)))), "")
        view.hint("status.containerStatuses", [without_blanks({"name": name, "state": detail})])


def _state_after(event: EventView, state: str, *, still_looping: bool) -> str | None:
    if event.reason in ("FailedScheduling", "NotTriggerScaleUp"):
        # Some releases print no age for the scheduler's events.
        return "unscheduled" if event.age is not None or not state else None
    if event.reason == "Evicted":
        return "Evicted"
    if event.reason in _CREATION_FAILURES:
        return "ContainerCreating"
    if event.reason == "Killing" and event.message.startswith("Stopping container"):
        return None if state == "Evicted" else "well"
    if waiting := _waiting_reason(event):
        return state if (state, waiting) == ("RunContainerError", "CrashLoopBackOff") else waiting
    if event.reason == "Unhealthy" and state != "CrashLoopBackOff":
        if event.message.startswith("Liveness") and (event.singled_out or event.count > 5):
            return "CrashLoopBackOff"
        return "not ready" if event.singled_out or event.count > 5 else None
    if event.reason == "Started":
        return None if state == "CrashLoopBackOff" and still_looping else "well"
    if (event.reason, state) in (
        ("Scheduled", "unscheduled"),
        ("Pulling", "ContainerCreating"),
        ("Pulled", "ContainerCreating"),
    ):
        return "well"
    return None


def _waiting_reason(event: EventView) -> str | None:
    return next((reason for reason, message in pasted.WAITING_REASONS.items() if message.search(event.message)), None)


def _add_pod_details(pod: View, events: list[EventView]) -> None:
    """What `describe` and a row leave out of a pod, and its events say."""
    if pod.form is Form.MANIFEST or "" in pod.known:
        return
    statuses = mappings(pod.get("status.initContainerStatuses")) or mappings(pod.get("status.containerStatuses"))
    if statuses and "spec.nodeName" not in pod.known:
        assigned = pasted.ASSIGNED.first(event.message for event in reversed(events))
        pod.put(
            "spec.nodeName",
            assigned["node"]
            if assigned
            else next((event.host for event in events if event.host and event.source == "kubelet"), None),
        )
    refusal = next((event for event in reversed(events) if event.reason == "FailedScheduling"), None)
    for condition in mappings(pod.get("status.conditions")):
        if refusal and (condition.get("type"), condition.get("status")) == ("PodScheduled", "False"):
            condition |= {"reason": "Unschedulable", "message": refusal.message}
    if (
        statuses
        and not statuses[0].get("name")
        and (
            name := next(
                filter(None, (container_of(event) for event in reversed(events) if event.type == "Warning")), ""
            )
        )
    ):
        statuses[0]["name"] = name
        for container in mappings(pod.get("spec.containers"))[:1]:
            container.setdefault("name", name)
    pulling = statuses and "Image" in str(dig(statuses[0], "state.waiting.reason"))
    told = [
        event.message
        for event in reversed(events)
        if event.type == "Warning" or not pulling or event.reason == "BackOff"
    ]
    images = {match["image"] for match in pasted.IMAGE_NAMED.each(told)}
    containers = mappings(pod.get("spec.containers"))
    if len(images) == 1 and statuses and len(containers) <= 1 and not pod.get("status.initContainerStatuses"):
        only = without_blanks({"name": statuses[0].get("name"), "image": images.pop()})
        pod.hint("spec.containers", [only | (containers[0] if containers else {})])
