"""The objects of a generated cluster, with the bulk that real ones carry."""

from datetime import timedelta

from tests import builders as b

DRIVER = "ebs.csi.aws.com"
ZONE = "topology.kubernetes.io/zone"
CLAIM_TEMPLATES = {
    "volumeClaimTemplates": [
        {
            "metadata": {"name": "data"},
            "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "20Gi"}}},
        }
    ]
}
_TOKEN_SOURCES = [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {
        "downwardAPI": {
            "items": [{"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}]
        }
    },
]
_POD_DEFAULTS = {
    "dnsPolicy": "ClusterFirst",
    "enableServiceLinks": True,
    "preemptionPolicy": "PreemptLowerPriority",
    "priority": 0,
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "securityContext": {},
    "serviceAccount": "default",
    "serviceAccountName": "default",
    "terminationGracePeriodSeconds": 30,
    "tolerations": [
        {"key": f"node.kubernetes.io/{state}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
        for state in ("not-ready", "unreachable")
    ],
}


def node(index, zone):
    name = f"ip-10-{index // 250}-{index % 250}-10.eu-west-1.compute.internal"
    labels = {
        "node.kubernetes.io/instance-type": "m6i.4xlarge",
        "eks.amazonaws.com/nodegroup": "general",
        "kubernetes.io/arch": "amd64",
    }
    made = b.node(
        name, cpu="15890m", memory="58Gi", zone=zone, labels=labels, providerID=f"aws:///{zone}/i-{index:017x}"
    )
    made["status"]["images"] = [
        {"names": [f"registry.example.com/app-{(index + step * 37) % 400}:1.4.2"], "sizeBytes": 10**8 + step * 10**7}
        for step in range(20)
    ]
    return made


def container(name, cpu, memory):
    probe = {
        "httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"},
        "periodSeconds": 10,
        "timeoutSeconds": 1,
        "failureThreshold": 3,
    }
    return b.container(
        "app",
        f"registry.example.com/{name}:1.4.2",
        cpu=cpu,
        memory=memory,
        limits={"memory": memory},
        env=[
            {"name": "SERVICE_NAME", "value": name},
            {"name": "PORT", "value": "8080"},
            {"name": "LOG_LEVEL", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "LOG_LEVEL"}}},
            {"name": "POD_NAME", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}},
        ],
        ports=[{"name": "http", "containerPort": 8080, "protocol": "TCP"}],
        livenessProbe=probe,
        readinessProbe=probe,
        volumeMounts=[],
        imagePullPolicy="IfNotPresent",
        terminationMessagePath="/dev/termination-log",
        terminationMessagePolicy="File",
    )


def placement_rules(name, chance):
    own = {"labelSelector": {"matchLabels": {"app": name}}}
    apart = own | {"topologyKey": "kubernetes.io/hostname"}
    if chance < 0.1:
        return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}}
    if chance < 0.3:
        preferred = [{"weight": 100, "podAffinityTerm": apart}]
        return {"affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}}
    if chance < 0.55:
        return {
            "topologySpreadConstraints": [
                own | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
            ]
        }
    return {"nodeSelector": {"kubernetes.io/arch": "amd64"}} if chance < 0.7 else {}


def break_down(fault, spec):
    """Puts the fault into a pod spec. Gives its pods' status, and their event's reason and message."""
    app = spec["containers"][0]
    refused = ("FailedScheduling", "0/5000 nodes are available.")
    backing_off = ("BackOff", "Back-off restarting failed container app")
    if fault == "oversized":
        app["resources"]["requests"]["cpu"] = "24"
        return b.unschedulable(), refused
    if fault == "selector":
        spec["nodeSelector"] = {"eks.amazonaws.com/nodegroup": "generall"}
        return b.unschedulable(), refused
    if fault == "image":
        message = f'failed to resolve reference "{app["image"]}": {app["image"]}: not found'
        return b.waiting("ImagePullBackOff"), ("Failed", f'Failed to pull image "{app["image"]}": {message}')
    if fault == "config":
        app["env"][2]["valueFrom"]["configMapKeyRef"]["key"] = "log_level"
        message = "couldn't find key log_level in ConfigMap settings"
        return b.waiting("CreateContainerConfigError", message), ("Failed", f"Error: {message}")
    if fault == "probe":
        app["livenessProbe"] = {"httpGet": {"path": "/healthz", "port": 8000}}
        message = "Liveness probe failed: dial tcp 10.1.2.3:8000: connect: connection refused"
        return b.crashing(137, ran=timedelta(seconds=60)), ("Unhealthy", message)
    return (b.crashing(137, "OOMKilled") if fault == "oom" else b.crashing()), backing_off


def storage_set_up():
    default = {"storageclass.kubernetes.io/is-default-class": "true"}
    yield b.resource(
        "StorageClass", "gp3", annotations=default, provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer"
    )
    yield b.resource("CSIDriver", DRIVER, spec={"attachRequired": True})


def csi_node(of):
    name = of["metadata"]["name"]
    return b.resource(
        "CSINode", name, spec={"drivers": [{"name": DRIVER, "nodeID": name, "allocatable": {"count": 26}}]}
    )


def volume(claim, namespace, home):
    name = f"pvc-{namespace}-{claim}"
    zone = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [home["metadata"]["labels"][ZONE]]}]}
    spec = {
        "capacity": {"storage": "20Gi"},
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": "gp3",
        "claimRef": {"namespace": namespace, "name": claim},
        "csi": {"driver": DRIVER, "volumeHandle": f"vol-{name}"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [zone]}},
    }
    attachment = {"attacher": DRIVER, "nodeName": home["metadata"]["name"], "source": {"persistentVolumeName": name}}
    yield b.claim(claim, namespace, size="20Gi", storageClassName="gp3", volumeName=name)
    yield b.resource("PersistentVolume", name, spec=spec, status={"phase": "Bound"})
    yield b.resource("VolumeAttachment", f"csi-{name}", spec=attachment, status={"attached": True})


def endpoint_slice(name, namespace, pods, *, ready):
    endpoints = [
        {
            "addresses": [pod["status"]["podIP"]],
            "conditions": {"ready": ready},
            "targetRef": {"kind": "Pod", "name": pod["metadata"]["name"]},
        }
        for pod in pods
        if "podIP" in pod["status"]
    ]
    labels = {"kubernetes.io/service-name": name}
    return b.resource(
        "EndpointSlice",
        f"{name}-x7k2p",
        namespace,
        labels=labels,
        addressType="IPv4",
        endpoints=endpoints,
        ports=[{"port": 8080}],
    )


def as_a_kubelet_leaves_it(pod, random):
    """Adds defaults, a token volume, addresses, ids and managedFields, all different from pod to pod."""
    spec, status = pod["spec"], pod["status"]
    token = f"kube-api-access-{random.getrandbits(20):05x}"
    mount = {"name": token, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "readOnly": True}
    spec |= _POD_DEFAULTS
    spec.setdefault("volumes", []).append({"name": token, "projected": {"defaultMode": 420, "sources": _TOKEN_SOURCES}})
    app = spec["containers"][0]
    app["volumeMounts"].append(mount)
    born = b.ago(seconds=random.randrange(3600, 30 * 86400))
    pod["metadata"]["creationTimestamp"] = born
    if "nodeName" in spec:
        address = f"10.{random.randrange(256)}.{random.randrange(256)}.{random.randrange(1, 255)}"
        status |= {
            "podIP": address,
            "podIPs": [{"ip": address}],
            "hostIP": "10.0.0.10",
            "qosClass": "Burstable",
            "startTime": born,
        }
        status["conditions"] += [
            {"type": kind, "status": "True"} for kind in ("PodReadyToStartContainers", "ContainersReady")
        ]
        for condition in status["conditions"]:
            condition |= {"lastProbeTime": None, "lastTransitionTime": born}
        ids = {
            "containerID": f"containerd://{random.getrandbits(256):064x}",
            "imageID": f"{app['image']}@sha256:{'ab' * 32}",
        }
        status["containerStatuses"][0] |= ids | {
            "image": app["image"],
            "resources": app["resources"],
            "volumeMounts": [mount],
        }
    pod["metadata"]["managedFields"] = [
        {
            "manager": manager,
            "operation": "Update",
            "apiVersion": "v1",
            "time": born,
            "fieldsType": "FieldsV1",
            "fieldsV1": _owned({key: pod[key]}),
        }
        for manager, key in (("kube-controller-manager", "spec"), ("kubelet", "status"))
    ]


def _owned(value):
    if isinstance(value, dict):
        return {f"f:{key}": _owned(item) for key, item in value.items() if key not in ("projected", "tolerations")}
    if isinstance(value, list):
        named = (item for item in value if isinstance(item, dict) and ("name" in item or "type" in item))
        return {f'k:{{"name":"{item.get("name") or item["type"]}"}}': _owned(item) for item in named}
    return {}
