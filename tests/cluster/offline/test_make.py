"""`make push` and `make deploy`, with stand-ins for the tools that record how they are called."""

import os
import shlex
import subprocess

import pytest

from support.kubernetes import CHART, HELM, output_of
from support.programs import ROOT

STAND_IN = """#!/bin/sh
echo "${0##*/} $*" >>"$CALLS"
case "$*" in
build*) [ "$BUILDX_NO_DEFAULT_ATTESTATIONS" ] || echo $$ >"$CALLS.provenance" ;;
*'{{.Id}}'*) echo "sha256:$(cat "$CALLS.provenance" 2>/dev/null)0123456789abcdef" ;;
*Architecture*) echo arm64 ;;
*current-context) echo "$CONTEXT" ;;
*get-contexts*) printf 'staging\\nproduction\\n' ;;
'get clusters') echo mine ;;
esac
"""


@pytest.fixture
def make(tmp_path):
    """Runs make, and returns its result with the stand-ins' command lines as `calls`."""
    for tool in "docker", "kind", "kubectl", "helm":
        (tmp_path / tool).write_text(STAND_IN)
        (tmp_path / tool).chmod(0o755)
    calls = tmp_path / "calls"
    calls.touch()

    def run(*arguments, context="production"):
        environment = {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "CALLS": calls,
            "CONTEXT": context,
        }
        result = subprocess.run(
            ["make", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
        )
        result.calls = calls.read_text()
        return result

    return run


def test_push_prints_values_that_select_what_it_pushed(make):
    result = make("push", "REGISTRY=registry.example.com:5000/team/")
    pushed = [
        line.split()[2] for line in result.calls.splitlines() if line.startswith("docker push")
    ]
    assert len(pushed) == 2 and all(name.endswith("-0123456789ab") for name in pushed)
    values = shlex.split(result.stdout.partition("charts/bounce")[2].replace("\\\n", ""))
    chart = output_of(HELM, "template", "bounce", CHART, *values)
    assert all(f'image: "{name}"' in chart for name in pushed)
    assert "kubernetes.io/arch: arm64" in chart


def test_an_unchanged_image_keeps_its_tag(make):
    """The stand-in gives each build a new id unless provenance is off, as Docker does."""
    first, second = (make("push", "REGISTRY=registry.example.com").stdout for _ in range(2))
    assert "image.tag" in first and first == second


@pytest.mark.parametrize("context, cluster", [("production", "bounce"), ("kind-mine", "mine")])
def test_deploy_without_a_registry_goes_only_to_kind(make, context, cluster):
    result = make("deploy", context=context)
    assert result.returncode == 0, result.stderr
    assert ("kind create cluster" in result.calls) == (cluster == "bounce")
    assert result.calls.count(f"kind load image-archive --name {cluster} ") == 2
    assert f"--kube-context kind-{cluster} " in result.calls and "push" not in result.calls


def test_deploy_with_a_registry_goes_to_the_current_context(make):
    calls = make("deploy", "REGISTRY=registry.example.com", "HELM_ARGS=--set roles=strict").calls
    assert calls.count("docker push registry.example.com/") == 2 and "kind" not in calls
    assert "--kube-context production " in calls and calls.endswith("--set roles=strict\n")


@pytest.mark.parametrize("target, missing", [("push", "REGISTRY"), ("cluster-test", "KUBECONFIG")])
def test_a_target_does_nothing_without_its_destination(make, target, missing):
    result = make(target)
    assert result.returncode and missing in result.stderr and not result.calls


def test_the_cluster_tests_do_not_choose_among_contexts(make, tmp_path):
    (tmp_path / "config").touch()
    config = f"KUBECONFIG={tmp_path / 'config'}"
    result = make("cluster-test", config, "PYTEST_ARGS=-x", "HELMS=helm")
    assert result.returncode and "KUBE_CONTEXT must name one of" in result.stdout
    assert all("get-contexts" in call for call in result.calls.splitlines())
