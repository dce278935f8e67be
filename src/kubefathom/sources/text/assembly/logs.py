"""Finds the pod that each pasted log belongs to."""

from dataclasses import replace

from kubefathom.cluster.cluster import grouped
from kubefathom.sources.text.assembly.merging import Objects
from kubefathom.sources.text.assembly.subjects import UNNAMED
from kubefathom.sources.text.names import workload_name
from kubefathom.sources.text.paste import Form, LogView, Paste, Subject, View, mapping, mappings
from kubefathom.sources.text.values import parse_labels


def attributed_logs(paste: Paste, objects: Objects) -> list[LogView]:
    """Every log with a pod as its subject. A pod that only its log speaks of is added to the objects."""
    pods = sorted((view for key, view in objects.items() if key[0] == "Pod"), key=lambda pod: not _is_unwell(pod))
    by_workload = grouped(pods, lambda pod: (pod.subject.key[1], workload_name(pod.subject.name)))
    by_label = {
        (pod.subject.key[1], label, str(value)): pod
        for pod in reversed(pods)
        for label, value in mapping(pod.get("metadata.labels")).items()
    }
    unwell = [same[0] for same in by_workload.values() if _is_unwell(same[0])]
    logs: list[LogView] = []
    for log in paste.logs:
        kind, namespace, name = log.subject.key
        label, value = next(iter(parse_labels(log.selector.split(",")).items()), ("", ""))
        if kind != "Pod" or not name:
            pod = by_label.get((namespace, label, value)) or next(
                iter(by_workload.get((namespace, name or value), [])), None
            )
            pod = pod or (unwell[0] if len(unwell) == 1 and not (name or value) else None)
            log = replace(
                log,
                subject=pod.subject
                if pod
                else Subject("Pod", f"{name or value}-{UNNAMED}".lstrip("-"), log.subject.place),
            )
        elif (
            log.subject.key not in objects
            and (siblings := by_workload.get((namespace, workload_name(name))))
            and _is_unwell(siblings[0])
        ):
            # The pod was replaced between two commands. Its log still speaks for the workload, unless its heir has one.
            logs.insert(0, replace(log, subject=siblings[0].subject))
            continue
        if log.text and log.subject.key not in objects:
            objects[log.subject.key] = View(log.subject, Form.MENTION, log.position)
        logs.append(log)
    if paste.stray_log_lines and len(unwell) == 1 and not any(log.text for log in logs):
        logs.append(LogView(unwell[0].subject, unwell[0].position, "\n".join(paste.stray_log_lines)))
        paste.understood["log"] += 1
    return logs


def _is_unwell(pod: View) -> bool:
    """Whether it has run and is not ready, so that its log is the one to ask about."""
    statuses = mappings(pod.get("status.initContainerStatuses")) + mappings(pod.get("status.containerStatuses"))
    return pod.get("status.phase") != "Succeeded" and any(
        not status.get("ready")
        and (
            status.get("restartCount")
            or mapping(mapping(status.get("state")).get("waiting")).get("reason") in (None, "CrashLoopBackOff")
        )
        for status in statuses
    )
