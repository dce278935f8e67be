"""Private network, mount and PID namespaces with no route out, and a relay into them."""

import contextlib
import ctypes
import socket
import subprocess
import threading
from pathlib import Path

from tests.lab.client import wait_for

_CLONE_NEWNET = 0x40000000


class Sandbox:
    def __init__(self, stack):
        self._stack = stack
        # As process 1, the shell reaps orphans; when it dies, so does everything inside.
        flags = ("--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc")
        outer = subprocess.Popen(
            ["unshare", *flags, "bash", "-c", "echo; read -r"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        stack.callback(outer.communicate)
        outer.stdout.readline()
        children = Path(f"/proc/{outer.pid}/task/{outer.pid}/children")
        self._pid = wait_for(lambda: children.read_text().strip(), "the sandbox")
        self.enter = ("nsenter", f"--target={self._pid}", "--net", "--mount", "--uts", "--pid")

    def run(self, *command, check=True):
        done = subprocess.run([*self.enter, *map(str, command)], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0 or not check, done.stderr
        return done.returncode == 0

    def relay(self, inner_port):
        """A loopback port out here that leads to a loopback port in there."""
        listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._stack.callback(listener.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=self._accept, args=(listener, inner_port), daemon=True).start()
        return listener.getsockname()[1]

    def _accept(self, listener, inner_port):
        # Only this thread moves: the sockets that it opens belong to the sandbox.
        with Path(f"/proc/{self._pid}/ns/net").open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), _CLONE_NEWNET) == 0
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=_bridge, args=(listener.accept()[0], inner_port), daemon=True).start()


def _bridge(outer, inner_port):
    with outer, contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", inner_port)) as inner:
        replies = threading.Thread(target=_copy, args=(inner, outer), daemon=True)
        replies.start()
        _copy(outer, inner)
        replies.join()


def _copy(source, sink):
    with contextlib.suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)
