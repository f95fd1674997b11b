"""The chart as `helm template` renders it, which is also how GitOps tools see it."""

import base64
import re
import subprocess

import pytest
import yaml

from support.kubernetes import CHART, HELM, output_of, set_flags
from support.programs import ROOT

EVERYTHING = {
    "ingress.enabled": True,
    "ingress.host": "bounce.example.com",
    "httpRoute.enabled": True,
    "httpRoute.parentRefs": [{"name": "public"}],
    "metrics.serviceMonitor.enabled": True,
    "indirect.disruptionBudget.enabled": True,
}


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
def test_replicas_go_to_the_gateway_and_never_into_the_deployment(replicas):
    resources = render({"indirect.replicas": replicas})
    assert "replicas" not in resources["Deployment/bounce-indirect"]["spec"]
    count = "" if replicas is None else str(replicas)
    assert resources["ConfigMap/bounce-indirect"]["data"] == {"configured": count, "initial": count}


def test_two_releases_share_no_name_and_select_only_their_own_pods():
    first, second = render(EVERYTHING, "one"), render(EVERYTHING, "two")
    assert not first.keys() & second.keys()
    selectors = re.findall(r"'(?:matchLabels|selector)': ({[^{}]*})", str(first))
    assert len(selectors) > 8
    assert all("'app.kubernetes.io/instance': 'one'" in selector for selector in selectors)


def test_the_longest_release_name_fits():
    assert all(len(name.split("/")[1]) <= 63 for name in render(EVERYTHING, "x" * 53))


def test_the_dockerfiles_need_no_buildkit():
    for name in "direct", "indirect":
        text = (ROOT / f"Dockerfile.{name}").read_text()
        assert not re.search(r"^RUN --|^COPY .*--(link|chmod)|<<|^# *syntax", text, re.MULTILINE)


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


@pytest.mark.parametrize(
    "values, mb", [({}, 6144), ({"persistence.size": "1000Mi"}, 600), ({"gateway.stillsMb": 7}, 7)]
)
def test_stills_leave_room_on_the_volume(values, mb):
    assert f"--stills-mb={mb}" in gateway_of(values)["args"]


def test_importer_limits_become_variables():
    variables = gateway_of({"importer.limits.maxTriangles": 50_000_000})["env"]
    assert {"name": "BOUNCE_MAX_TRIANGLES", "value": "50000000"} in variables


@pytest.mark.parametrize("minutes, more", [(0, []), (5, ["deployments"])])
def test_only_parking_may_touch_more_than_the_scale(minutes, more):
    rules = render({"indirect.parkAfterMinutes": minutes})["Role/bounce-gateway"]["rules"]
    assert [rule["resources"] for rule in rules] == [["deployments/scale", *more], ["configmaps"]]
    assert all(rule["resourceNames"] == ["bounce-indirect"] for rule in rules)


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


def test_the_route_leads_to_the_service_and_never_times_out():
    values = {"service.port": 81, "httpRoute.hostnames": ["bounce.example.com"]}
    spec = render(EVERYTHING | values)["HTTPRoute/bounce"]["spec"]
    assert (spec["parentRefs"], spec["hostnames"]) == ([{"name": "public"}], ["bounce.example.com"])
    (rule,) = spec["rules"]
    assert rule["backendRefs"] == [{"name": "bounce", "port": 81}]
    assert rule["timeouts"] == {"request": "0s", "backendRequest": "0s"}


def test_idle_connections_outlast_a_load_balancers():
    assert "--idle-timeout=620" in gateway_of({})["args"]


def test_the_monitor_selects_the_metrics_service_alone():
    resources = render(EVERYTHING | {"metrics.serviceMonitor.labels.release": "prometheus"})
    monitor = resources["ServiceMonitor/bounce-metrics"]
    wanted = monitor["spec"]["selector"]["matchLabels"].items()
    (service,) = (
        each
        for each in resources.values()
        if each["kind"] == "Service" and wanted <= each["metadata"]["labels"].items()
    )
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"


@pytest.mark.parametrize("most", [2, "10%"])
def test_the_disruption_budget_covers_the_workers(most):
    resources = render(EVERYTHING | {"indirect.disruptionBudget.maxUnavailable": most})
    selector = resources["Deployment/bounce-indirect"]["spec"]["selector"]
    budget = resources["PodDisruptionBudget/bounce-indirect"]["spec"]
    assert budget == {"maxUnavailable": most, "selector": selector}


def test_nothing_that_needs_a_custom_resource_is_on_by_default():
    assert not [name for name in render() if name.startswith(("HTTPRoute", "ServiceMonitor"))]


def test_workers_reach_dns_on_openshift_too():
    dns = render()["NetworkPolicy/bounce-indirect"]["spec"]["egress"][-1]
    allowed = {(each["port"], each["protocol"]) for each in dns["ports"]}
    assert "to" not in dns and allowed == {(p, k) for p in (53, 5353) for k in ("UDP", "TCP")}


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
        ("httpRoute.enabled=true", "httpRoute.parentRefs"),
        ("indirect.disruptionBudget.maxUnavailable=0", "maxUnavailable"),
        ("auth.token=0123456789abcdef,auth.existingSecret=mine", "not both"),
    ],
)
def test_a_bad_value_is_refused_by_name(setting, named):
    command = [HELM, "template", "bounce", CHART, "--set", setting]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and named in result.stderr
