"""The chart as `helm template` renders it, which is also how GitOps tools see it."""

import base64
import re
import subprocess

import pytest
import yaml

from support.kubernetes import CHART, HELM, output_of, set_flags
from support.programs import ROOT

EVERYTHING = {"ingress.enabled": True, "ingress.host": "bounce.example.com"}


def render(values=None, release="bounce"):
    """The resources, by "KIND/NAME"."""
    text = output_of(HELM, "template", release, CHART, *set_flags(values or {}))
    documents = filter(None, yaml.safe_load_all(text))
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in documents}


def pod_of(resources, component):
    return resources[f"Deployment/bounce-{component}"]["spec"]["template"]["spec"]


def gateway_of(values):
    return pod_of(render(values), "direct")["containers"][0]


def test_the_chart_has_the_programs_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert f'"{chart["appVersion"]}"' in (ROOT / "shared/base/version.h").read_text()


def test_the_dockerfiles_share_their_build_stage():
    direct, indirect = (
        (ROOT / f"Dockerfile.{name}").read_text().split("FROM")[1]
        for name in ("direct", "indirect")
    )
    assert direct == indirect


def test_with_an_existing_secret_two_renders_are_identical():
    values = {"auth.existingSecret": "mine", "auth.existingSecretKeys.workers": "inner"}
    resources = render(values)
    assert resources == render(values)
    assert not [name for name in resources if name.startswith("Secret/")]
    references = [
        each.get("valueFrom") for each in pod_of(resources, "indirect")["containers"][0]["env"]
    ]
    assert {"secretKeyRef": {"name": "mine", "key": "inner"}} in references


def test_the_token_is_random_unless_given():
    def secrets(values):
        data = render(values)["Secret/bounce-auth"]["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    first, second = secrets({}), secrets({})
    assert len({*first.values(), *second.values()}) == 4 and len(first["token"]) >= 32
    given = {"auth.token": 'a "quoted" token: {{ }} & more'}
    assert secrets(given) == secrets(given) and secrets(given)["token"] == given["auth.token"]


def test_a_new_token_replaces_the_direct_pod():
    first, second = (render({"auth.token": token * 16}) for token in "ab")
    assert first["Deployment/bounce-direct"] != second["Deployment/bounce-direct"]


@pytest.mark.parametrize("replicas", [None, 0, 7])
def test_replicas_are_as_given_or_left_out(replicas):
    spec = render({"indirect.replicas": replicas})["Deployment/bounce-indirect"]["spec"]
    assert spec.get("replicas", "absent") == ("absent" if replicas is None else replicas)


def test_two_releases_share_no_name_and_select_only_their_own_pods():
    first, second = render(EVERYTHING, "one"), render(EVERYTHING, "two")
    assert not first.keys() & second.keys()
    selectors = re.findall(r"'(?:matchLabels|selector)': ({[^{}]*})", str(first))
    assert len(selectors) > 8
    assert all("'app.kubernetes.io/instance': 'one'" in selector for selector in selectors)


def test_the_longest_release_name_fits():
    assert all(len(name.split("/")[1]) <= 63 for name in render(EVERYTHING, "x" * 53))


def test_a_rendered_chart_holds_no_rollback_hook():
    assert not [name for name in render() if "rollback" in name]


@pytest.mark.parametrize(
    "direct, indirect, flag",
    [
        ("2Gi", "1Gi", 1024),
        ("1.5Gi", "8G", 1536),
        (None, "1000M", 953),
        (2**32, None, 4096),
        (None, None, None),
    ],
)
def test_the_lower_memory_limit_bounds_scenes(direct, indirect, flag):
    limits = {
        "direct.resources.limits.memory": direct,
        "indirect.resources.limits.memory": indirect,
    }
    found = [each for each in gateway_of(limits)["args"] if each.startswith("--scene-memory-mb")]
    assert found == ([f"--scene-memory-mb={flag}"] if flag else [])


def test_importer_limits_become_variables():
    variables = gateway_of({"importer.limits.maxTriangles": 50_000_000})["env"]
    assert {"name": "BOUNCE_MAX_TRIANGLES", "value": "50000000"} in variables


@pytest.mark.parametrize("minutes, resource", [(0, "deployments/scale"), (5, "deployments")])
def test_only_parking_may_touch_more_than_the_scale(minutes, resource):
    (rule,) = render({"indirect.parkAfterMinutes": minutes})["Role/bounce-gateway"]["rules"]
    assert (rule["resources"], rule["resourceNames"]) == ([resource], ["bounce-indirect"])


def test_each_deployment_is_placed_by_its_own_values():
    spot = {"key": "spot", "operator": "Exists"}
    zones = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    resources = render(
        {
            "architecture": "arm64",
            "imagePullSecrets": [{"name": "registry"}],
            "direct.nodeSelector.pool": "steady",
            "indirect.tolerations": [spot],
            "indirect.topologySpreadConstraints": [zones],
        }
    )
    direct, worker = pod_of(resources, "direct"), pod_of(resources, "indirect")
    for pod in direct, worker:
        assert pod["nodeSelector"]["kubernetes.io/arch"] == "arm64"
        assert pod["imagePullSecrets"] == [{"name": "registry"}]
    assert direct["nodeSelector"]["pool"] == "steady" and "pool" not in worker["nodeSelector"]
    assert worker["tolerations"] == [spot] and "tolerations" not in direct
    selector = resources["Deployment/bounce-indirect"]["spec"]["selector"]
    assert worker["topologySpreadConstraints"] == [zones | {"labelSelector": selector}]


def test_an_existing_claim_is_used_and_none_is_made():
    resources = render({"persistence.existingClaim": "mine"})
    assert "PersistentVolumeClaim/bounce-data" not in resources
    assert pod_of(resources, "direct")["volumes"][0]["persistentVolumeClaim"]["claimName"] == "mine"


def test_the_ingress_leads_to_the_service_unbuffered():
    resources = render(EVERYTHING | {"ingress.tlsSecretName": "tls", "service.annotations.a": "b"})
    ingress, service = resources["Ingress/bounce"], resources["Service/bounce"]
    assert (
        ingress["metadata"]["annotations"]["nginx.ingress.kubernetes.io/proxy-buffering"] == "off"
    )
    assert ingress["spec"]["tls"] == [{"hosts": ["bounce.example.com"], "secretName": "tls"}]
    backend = ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]
    assert backend == {"name": "bounce", "port": {"name": service["spec"]["ports"][0]["name"]}}
    assert service["metadata"]["annotations"] == {"a": "b"}


@pytest.mark.parametrize(
    "setting, named",
    [
        ("replicas=3", "replicas"),
        ("indirect.replica=3", "replica"),
        ("direct.replicas=2", "replicas"),
        ("indirect.replicas=-1", "replicas"),
        ("indirect.replicas=many", "replicas"),
        ("indirect.maxReplicas=513", "maxReplicas"),
        ("indirect.parkAfterMinutes=soon", "parkAfterMinutes"),
        ("indirect.resources.limits.memory=2GB", "memory"),
        ("importer.limits.triangles=5", "triangles"),
        ("roles=mixed", "roles"),
        ("ingress.enabled=true", "ingress.host"),
        ("auth.token=0123456789abcdef,auth.existingSecret=mine", "not both"),
    ],
)
def test_a_bad_value_is_refused_by_name(setting, named):
    command = [HELM, "template", "bounce", CHART, "--set", setting]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and named in result.stderr
