"""The parts of the benchmark that need a real control plane."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

from kubefathom.cluster.cluster import grouped
from tests.lab.client import Refused, path_of, wait_for
from tests.lab.control_plane import background

_FIRST = ("Namespace", "ServiceAccount")
_BOUND = re.compile(r"^I\d{4} (\d\d):(\d\d):([\d.]+) .*Successfully bound pod", re.MULTILINE)


def store(lab, documents):
    """Puts objects, with their status, into a control plane that runs no controllers."""
    by_kind = grouped(documents, lambda document: document["kind"])
    with ThreadPoolExecutor(8) as pool:
        for kind in sorted(by_kind, key=lambda kind: _FIRST.index(kind) if kind in _FIRST else len(_FIRST)):
            list(pool.map(lambda document: _store(lab, document), by_kind[kind]))


def binding_rate(lab, pod_count):
    """Starts the real scheduler on waiting pods. Pods a second from its first binding to its last."""
    flags = (f"--kubeconfig={lab.kubeconfig}", "--leader-elect=false", "--secure-port=0", "-v=2")
    with background(lab.folder, "kube-scheduler", *flags, "--kube-api-qps=5000", "--kube-api-burst=5000"):

        def bindings():
            time.sleep(2)
            found = _BOUND.findall((lab.folder / "kube-scheduler.log").read_text())
            return found if len(found) >= pod_count else None

        moments = [
            int(hour) * 3600 + int(minute) * 60 + float(second)
            for hour, minute, second in wait_for(bindings, seconds=1800)
        ]
    return (len(moments) - 1) / ((moments[-1] - moments[0]) % 86400)


def _store(lab, document):
    metadata = document["metadata"]
    for assigned in ("uid", "resourceVersion", "managedFields"):
        metadata.pop(assigned, None)
    try:
        stored = lab.create(document)
    except Refused as refusal:
        if refusal.status != 409:
            raise
        return
    if "status" in document and document["kind"] != "Node":
        path = path_of(document["kind"], metadata["name"], metadata.get("namespace"))
        lab.request("PUT", f"{path}/status", stored | {"status": stored["status"] | document["status"]})
