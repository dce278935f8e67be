import json

import pytest
import yaml

from kubefathom.report.text.page import Style
from kubefathom.report.text.setup import render_setup
from kubefathom.results.setup import NotConverted, Setup
from tests.aws_builders import TEMPLATE, ec2_node, reported, status_map
from tests.builders import deployment
from tests.lab.client import wait_for

OFFLINE = ("autoscaler", "--cluster-name", "shop", "--kubernetes-version", "v1.31.4-eks-1", "--region", "cn-north-1")
READ = "get list watch"
RIGHTS = [
    ("", "events endpoints", "create patch", ""),
    ("", "pods/eviction", "create", ""),
    ("", "pods/status", "update", ""),
    ("", "endpoints", "get update", "cluster-autoscaler"),
    ("", "nodes", f"{READ} update", ""),
    ("", "namespaces pods services replicationcontrollers persistentvolumeclaims persistentvolumes", READ, ""),
    ("apps", "statefulsets replicasets daemonsets", READ, ""),
    ("extensions", "replicasets daemonsets", READ, ""),
    ("policy", "poddisruptionbudgets", "list watch", ""),
    ("batch", "jobs", f"{READ} patch", ""),
    ("storage.k8s.io", "storageclasses csinodes csidrivers csistoragecapacities volumeattachments", READ, ""),
    ("resource.k8s.io", "deviceclasses resourceslices resourceclaims", READ, ""),
    ("coordination.k8s.io", "leases", "create", ""),
    ("coordination.k8s.io", "leases", "get update", "cluster-autoscaler"),
    ("", "configmaps", "create list watch", ""),
    ("", "configmaps", "delete get update watch", "cluster-autoscaler-status"),
    ("", "configmaps", "delete get update watch", "cluster-autoscaler-priority-expander"),
]


def setup_of(result):
    assert result.exit_code == 0, result.stderr
    setup = json.loads(result.stdout)
    return setup, setup["manifests"][-1]["spec"]["template"]["spec"], "\n".join(setup["steps"])


def test_eks_needs_no_cluster_and_mounts_nothing_from_the_host(cli):
    setup, spec, steps = setup_of(cli(*OFFLINE, "--for", "eks", "-o", "json"))
    assert spec["containers"][0]["image"].startswith("registry.k8s.io/autoscaling/cluster-autoscaler:v1.31.")
    assert "volumes" not in spec
    writes = setup["iamPolicy"]["Statement"][1]
    assert writes["Condition"]["StringEquals"]["aws:ResourceTag/k8s.io/cluster-autoscaler/shop"] == "owned"
    assert "system:serviceaccount:kube-system:cluster-autoscaler" in steps and "arn:aws-cn:iam" in steps
    assert list(yaml.safe_load_all(cli(*OFFLINE, "--for", "eks").stdout)) == setup["manifests"]


def test_pod_identity_has_no_annotation_and_irsa_has(cli):
    role = (*OFFLINE, "--for", "eks", "--role-arn", "arn:aws:iam::123456789012:role/x", "-o", "json")
    assert "eks.amazonaws.com/role-arn" in setup_of(cli(*role))[0]["manifests"][0]["metadata"]["annotations"]
    setup, _, steps = setup_of(cli(*role, "--identity", "pod-identity"))
    assert "annotations" not in setup["manifests"][0]["metadata"] and "sts:TagSession" in steps


def test_kops_gets_the_addon_first_and_named_groups_limit_the_writes(cli):
    setup, spec, steps = setup_of(cli(*OFFLINE, "--for", "kops", "--nodes", "1:5:nodes.shop", "-o", "json"))
    assert yaml.safe_load(setup["steps"][0].partition("\n")[2])["spec"]["clusterAutoscaler"]["enabled"] is True
    assert "additionalPolicies" in steps and "node-role.kubernetes.io/control-plane" in spec["nodeSelector"]
    assert not any("discovery" in flag for flag in spec["containers"][0]["command"])
    assert setup["iamPolicy"]["Statement"][1]["Resource"][0].endswith("autoScalingGroupName/nodes.shop")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--kubernetes-version", "latest"], "not a Kubernetes version"),
        (["--kubernetes-version", "1.9"], "too old"),
        (["--region", "us-east-1a"], "not a region"),
        (["--cluster-name", "a,b"], "not a cluster name"),
        (["--cluster-name", ""], "Give --cluster-name"),
        (["--nodes", "5:1:a"], "MIN:MAX:GROUP"),
        (["--role-arn", "scaler"], "not a role ARN"),
        (["--for", "kops", "--identity", "pod-identity"], "only on EKS"),
        (["--region", ""], "which need no cluster"),
    ],
)
def test_bad_input_is_named(cli, flags, said):
    result = cli(*OFFLINE, "--for", "eks", *flags)
    assert (result.exit_code, result.stdout) == (2, "") and said in result.stderr


def test_no_note_can_break_out_of_its_comment():
    hostile = "a\nb\r---\x85kind: Pod\u2028x: \x1b[31m"
    text = render_setup(Setup(({"kind": "A"},), None, (hostile,), (NotConverted(hostile, hostile),)), Style())
    assert list(yaml.safe_load_all(text)) == [{"kind": "A"}] and "\x1b" not in text


@pytest.fixture(scope="module")
def installed(lab):
    lab.create(ec2_node("a", labels={"team": "ml"}, taints=["gpu=yes:NoSchedule"]))
    result = lab.run("autoscaler")
    assert result.exit_code == 0, result.stderr
    lab.kubectl("apply", "--validate=strict", "-f", "-", input=result.stdout)
    return result.stdout


def test_the_cluster_tells_all_that_the_installation_needs(lab, installed):
    pod = wait_for(lambda: lab.list("Pod", "kube-system"), "the autoscaler's pod")[0]
    [main] = pod["spec"]["containers"]
    assert f":v1.{lab.request('GET', '/version')['minor'].rstrip('+')}." in main["image"]
    assert main["env"] == [{"name": "AWS_REGION", "value": "us-west-2"}]
    assert f'{TEMPLATE}/label/team","Value":"ml"' in installed
    assert f'{TEMPLATE}/taint/gpu","Value":"yes:NoSchedule"' in installed
    kops = lab.run("autoscaler", "--for", "kops").stdout
    assert "deployment.apps" in lab.kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", input=kops)


def test_its_service_account_holds_the_rights_that_it_needs_and_no_more(lab, installed):
    def may(group, resource, verb, name=""):
        resource, _, subresource = resource.partition("/")
        asked = {"group": group, "resource": resource, "subresource": subresource, "verb": verb, "name": name}
        spec = {
            "user": "system:serviceaccount:kube-system:cluster-autoscaler",
            "resourceAttributes": asked | {"namespace": "kube-system" if resource == "configmaps" else ""},
        }
        review = lab.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})
        return review["status"]["allowed"]

    wanted = [
        (group, one, verb, name)
        for group, all_, verbs, name in RIGHTS
        for one in all_.split()
        for verb in verbs.split()
    ]
    assert [right for right in wanted if not may(*right)] == []
    assert not any(
        may(*right) for right in [("", "secrets", "get"), ("", "pods", "delete"), ("", "configmaps", "update")]
    )


def test_a_run_in_one_namespace_finds_the_autoscaler_in_another(lab, installed):
    lab.namespace("shop")
    tolerant = {"tolerations": [{"operator": "Exists"}], "cpu": "3"}
    lab.create(status_map(reported("main", 1, 1, 1)), deployment("web", "shop", replicas=2, **tolerant))
    lab.patch("Deployment", "cluster-autoscaler", {"spec": {"replicas": 0}}, "kube-system")
    wait_for(lambda: not lab.list("Pod", "kube-system"), "the autoscaler to stop")
    wait_for(lambda: any(one["reason"] == "FailedScheduling" for one in lab.list("Event", "shop")), "a refusal")
    assert lab.diagnose("-n", "shop")[0].code == "autoscaler-switched-off"
    described = lab.diagnose_described("shop", also=["describe deployments -n kube-system"])
    assert described[0].code == "autoscaler-switched-off"
