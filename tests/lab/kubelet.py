"""A one-node cluster whose containers really run and fail. Its only image is builders.IMAGE: busybox, as root."""

import contextlib
import hashlib
import io
import json
import platform
import subprocess
import tarfile
from pathlib import Path

from tests.builders import IMAGE
from tests.lab.client import wait_for
from tests.lab.control_plane import background, control_plane
from tests.lab.programs import CNI_PLUGINS, program, require_kubelet
from tests.lab.sandbox import Sandbox

NODE = "node-1"
_ADDRESS = "10.250.0.1"
# The kubelet writes to these machine-wide settings as it starts.
_SHARED_SETTINGS = (
    "vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/panic_on_oops",
    "kernel/keys/root_maxkeys", "kernel/keys/root_maxbytes",
)  # fmt: skip


@contextlib.contextmanager
def kubelet_cluster(folder):
    """Yields a Lab with the node NODE."""
    require_kubelet()
    with contextlib.ExitStack() as stack:
        sandbox = Sandbox(stack)
        _furnish(sandbox, folder)
        stack.enter_context(
            background(folder, "containerd", f"--config={_containerd_config(folder)}", enter=sandbox.enter)
        )
        lab = stack.enter_context(control_plane(folder, enter=sandbox.enter, relay=sandbox.relay))
        wait_for(lambda: sandbox.run("ctr", "version", check=False), "containerd")
        sandbox.run("ctr", "--namespace=k8s.io", "images", "import", _image_archive(folder))
        flags = (
            f"--config={_kubelet_config(folder)}",
            f"--kubeconfig={folder}/components.kubeconfig",
            f"--node-ip={_ADDRESS}",
        )
        stack.enter_context(background(folder, "kubelet", *flags, enter=sandbox.enter))
        wait_for(lambda: _is_ready(lab.get("Node", NODE)), f"the kubelet (logs in {folder})", seconds=180)
        yield lab


def _is_ready(node):
    conditions = node["status"].get("conditions", ()) if node else ()
    return any((condition["type"], condition["status"]) == ("Ready", "True") for condition in conditions)


def _furnish(sandbox, folder):
    sandbox.run("hostname", NODE)
    for words in (
        "link set lo up",
        "link add lab0 type bridge",
        f"address add {_ADDRESS}/24 dev lab0",
        "link set lab0 up",
    ):
        sandbox.run("ip", *words.split())
    for private in ("/run", "/var/log", "/var/lib/cni"):
        sandbox.run("mount", "--mkdir", "--types=tmpfs", "tmpfs", private)
    (folder / "kubelet").mkdir(parents=True)
    sandbox.run("mount", "--mkdir", "--bind", "--make-rshared", folder / "kubelet", "/var/lib/kubelet")
    stand_ins = {path: path.read_text() for name in _SHARED_SETTINGS if (path := Path("/proc/sys", name)).exists()}
    for path, text in (stand_ins | {Path("/etc/resolv.conf"): ""}).items():
        (folder / path.name).write_text(text)
        sandbox.run("mount", "--bind", folder / path.name, path)


def _containerd_config(folder):
    addresses = {"type": "host-local", "subnet": "10.250.1.0/24", "routes": [{"dst": "10.250.0.0/16"}]}
    (folder / "cni").mkdir()
    (folder / "cni" / "lab.conflist").write_text(
        json.dumps({"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "ptp", "ipam": addresses}]})
    )
    lines = [
        "version = 2",
        f'root = "{folder}/containerd"',
        '[plugins."io.containerd.grpc.v1.cri"]',
        f'sandbox_image = "{IMAGE}"',
        "restrict_oom_score_adj = true",
        f'cni.bin_dir = "{CNI_PLUGINS}"',
        f'cni.conf_dir = "{folder}/cni"',
    ]
    path = folder / "containerd.toml"
    path.write_text("\n".join(lines))
    return path


def _kubelet_config(folder):
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": _ADDRESS,
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "clusterDNS": ["10.96.0.10"],
        "makeIPTablesUtilChains": False,
        "oomScoreAdj": 0,
        "evictionHard": {"memory.available": "1Mi"},
        "imageGCHighThresholdPercent": 100,
        "volumePluginDir": f"{folder}/flex",
    }
    path = folder / "kubelet.json"
    path.write_text(json.dumps(config))
    return path


def _image_archive(folder):
    busybox = Path(program("busybox"))
    applets = set(subprocess.run([busybox, "--list"], capture_output=True, text=True, check=True).stdout.split()) - {
        "busybox"
    }
    files = {"bin/busybox": busybox.read_bytes(), "etc/ssl/certs/ca-certificates.crt": b"placeholder\n"}
    layer = _tar(
        files,
        folders=("bin", "tmp", "etc", "etc/ssl", "etc/ssl/certs"),
        links={f"bin/{name}": "busybox" for name in applets},
    )
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        "config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "86400"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["layer.tar"]}]
    path = folder / "image.tar"
    path.write_bytes(
        _tar(
            {
                "layer.tar": layer,
                "config.json": json.dumps(config).encode(),
                "manifest.json": json.dumps(manifest).encode(),
            }
        )
    )
    return path


def _tar(files, folders=(), links=None):
    def entry(name, **fields):
        info = tarfile.TarInfo(name)
        for field, value in ({"mode": 0o755} | fields).items():
            setattr(info, field, value)
        return info

    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name in folders:
            archive.addfile(entry(name, type=tarfile.DIRTYPE))
        for name, content in files.items():
            archive.addfile(entry(name, size=len(content)), io.BytesIO(content))
        for name, target in (links or {}).items():
            archive.addfile(entry(name, type=tarfile.SYMTYPE, linkname=target))
    return buffer.getvalue()
