"""One small cluster, and ways to write it down."""

import io
import json
import tarfile
import zipfile

import yaml

from kubefathom.sources.files import read_bytes
from tests.builders import as_stored, crashing, deployment, flattened, node, resource, with_pods


def stored(*documents):
    return [as_stored(document) for document in flattened(documents)]


OBJECTS = stored(
    node("worker-1"),
    resource("ConfigMap", "settings", "shop", data={"greeting": "grüß dich"}),
    with_pods(deployment("web", "shop"), "worker-1", status=crashing()),
)


def as_list(items, kind="List", **fields):
    return {"apiVersion": "v1", "items": items, "kind": kind, "metadata": {}, **fields}


def typed_list(kind, items):
    items = [item for item in items if item["kind"] == kind]
    bare = [{key: value for key, value in item.items() if key not in ("apiVersion", "kind")} for item in items]
    return as_list(bare, f"{kind}List", apiVersion=resource(kind, "x")["apiVersion"])


def as_json(*documents):
    return "".join(json.dumps(document, indent=4, ensure_ascii=False) + "\n" for document in documents).encode()


def as_yaml(*documents):
    return yaml.safe_dump_all(documents, allow_unicode=True).encode()


def as_tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def as_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_folder(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def log_block(pod, text, container="app"):
    title = f"logs for container {container} of pod {pod} ===="
    return f"==== START {title}\n{text}==== END {title}\n".encode()


def contents(reading):
    """What was read, whatever form it came in."""
    return {
        found.ref: (found.origin.form, {key: value for key, value in found.document().items() if key != "apiVersion"})
        for found in reading.objects
    }


CLEAN = contents(read_bytes(as_json(as_list(OBJECTS))))
