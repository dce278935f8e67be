import os

import pytest

from kubefathom.errors import ClusterError
from kubefathom.sources.live import kubeconfig as module
from kubefathom.sources.live.kubeconfig import Kubeconfig
from tests.sources.live.scripted_server import kubeconfig


def test_the_first_file_wins_as_in_kubectl(tmp_path, monkeypatch):
    files = [
        tmp_path / "absent",
        kubeconfig(tmp_path / "one", "https://one.test", name="a", namespace="shop"),
        kubeconfig(tmp_path / "two", "https://shadowed.test", name="a"),
        kubeconfig(tmp_path / "three", "https://three.test", name="b"),
    ]
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(map(str, files)))
    config = Kubeconfig()
    assert (config.context().server, config.context().namespace) == ("https://one.test", "shop")
    assert (config.context("b").server, config.context("b").namespace) == ("https://three.test", "default")


def test_relative_paths_start_at_the_file(tmp_path):
    user = {"tokenFile": "token", "exec": {"command": "bin/login"}}
    found = Kubeconfig(str(kubeconfig(tmp_path / "config", "https://a.test", user))).context().user
    assert (found["tokenFile"], found["exec"]["command"]) == (str(tmp_path / "token"), str(tmp_path / "bin/login"))


def test_a_pod_uses_its_service_account(tmp_path, monkeypatch):
    (tmp_path / "token").write_text("t")
    (tmp_path / "namespace").write_text("tools\n")
    monkeypatch.setattr(module, "ACCOUNT_FOLDER", tmp_path)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "::1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "443")
    context = Kubeconfig().context()
    assert (context.server, context.namespace) == ("https://[::1]:443", "tools")


def test_a_misspelt_context_gets_a_suggestion(tmp_path):
    with pytest.raises(ClusterError, match="Did you mean production"):
        Kubeconfig(str(kubeconfig(tmp_path / "config", "https://a.test", name="production"))).context("prodution")


@pytest.mark.parametrize("text", ["users:\n- name: a\n  user: {token: hunter2", "- hunter2", "users: hunter2"])
def test_a_broken_file_is_named_but_never_quoted(tmp_path, text):
    (tmp_path / "config").write_text(text)
    with pytest.raises(ClusterError, match=str(tmp_path)) as raised:
        Kubeconfig(str(tmp_path / "config"))
    assert "hunter2" not in str(raised.value)


def test_no_configuration_says_what_to_try():
    with pytest.raises(ClusterError, match="kubefathom demo"):
        Kubeconfig().context()
