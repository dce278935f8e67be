"""A Lease that keeps two runs that move pods or nodes apart. A killed holder's claim lapses by itself."""

import contextlib
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from kubefathom.cluster.model import Document, Lease
from kubefathom.errors import ClusterError
from kubefathom.sources.live.client import ApiClient, ApiError, collection_path, object_path

LEASE = Lease.ref_to("kube-system", "kubefathom")
DURATION_SECONDS = 15


class Busy(ClusterError):
    """Another run holds the Lease."""


class Hold:
    """Call `check` before each change."""

    def __init__(self, client: ApiClient, purpose: str) -> None:
        self._client = client
        self._identity = f"{purpose} on {socket.gethostname()} ({secrets.token_hex(3)})"
        self._lease: Document = {}
        self._renewed = 0.0

    def check(self) -> None:
        if time.monotonic() - self._renewed > DURATION_SECONDS:
            raise ClusterError(
                "the Lease that keeps runs apart could not be renewed, so this run stopped", "Run it again."
            )

    def acquire(self, on_wait: Callable[[str], None]) -> None:
        seen, since = None, time.monotonic()
        while True:
            lease = self._read()
            spec = lease.get("spec", {})
            holder = spec.get("holderIdentity")
            # Expiry is judged by our own clock, from when we first saw this version, since clocks disagree.
            if holder and seen not in (None, lease["metadata"]["resourceVersion"]):
                raise Busy(f"another run is at work: {holder}", "Try again when it has finished.")
            if not holder or time.monotonic() - since > spec.get("leaseDurationSeconds", DURATION_SECONDS):
                return self._take(lease)
            seen = lease["metadata"]["resourceVersion"]
            on_wait(f"waiting to see whether {holder} is still alive")
            time.sleep(0.5)

    def renew(self) -> None:
        self._write(self._lease, self._identity)

    def release(self) -> None:
        with contextlib.suppress(ClusterError):
            self._write(self._lease, "")

    def _read(self) -> Document:
        try:
            return self._client.document(object_path(LEASE))
        except ApiError as error:
            if error.status != 404:
                raise
        return {"apiVersion": LEASE.api_version, "kind": "Lease", "metadata": {"name": LEASE.name}}

    def _take(self, lease: Document) -> None:
        try:
            self._write(lease, self._identity)
        except ApiError as error:
            if error.status == 409:
                raise Busy("another run has just started", "Try again when it has finished.") from None
            raise

    def _write(self, lease: Document, holder: str) -> None:
        started = time.monotonic()
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        body = lease | {"spec": {"holderIdentity": holder, "leaseDurationSeconds": DURATION_SECONDS, "renewTime": now}}
        if "resourceVersion" in lease["metadata"]:
            self._lease = self._client.change("PUT", object_path(LEASE), body)
        else:
            self._lease = self._client.change("POST", collection_path(Lease, LEASE.namespace), body)
        self._renewed = started


@contextlib.contextmanager
def exclusive(client: ApiClient, purpose: str, on_wait: Callable[[str], None]) -> Iterator[Hold]:
    """Hold the Lease for the block. Raises Busy while another run is alive."""
    hold = Hold(client, purpose)
    hold.acquire(on_wait)
    finished = threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(DURATION_SECONDS / 5):
            with contextlib.suppress(ClusterError):
                hold.renew()

    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        yield hold
    finally:
        finished.set()
        renewer.join()
        hold.release()
