import msgspec

from benchmarks.clusters import Generator
from kubefathom.cluster.decoding import decode_json
from kubefathom.cluster.sharing import Replicas


def values(pod):
    return pod.api_version, pod.metadata, pod.spec, pod.status


def test_replicas_share_their_equal_parts_and_no_value_changes():
    written = [msgspec.json.encode(document) for document in Generator(12) if document["kind"] == "Pod"]
    pods, replicas = list(map(decode_json, written)), Replicas()
    for pod in pods:
        replicas.share(pod)
    assert list(map(values, pods)) == [values(decode_json(each)) for each in written]
    tokens = {id(volume.projected) for pod in pods for volume in pod.spec.volumes if volume.projected}
    assert len(tokens) == len({pod.controller.name for pod in pods}) < len(pods)
