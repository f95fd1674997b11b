import base64
import re

import pytest

from support.kubernetes import NodePortClient
from support.programs import wait_for

WORKER_PORTS, GATEWAY_LINK_PORTS = [5550, 5551], [5553, 5554]
# The login page in place of the first two, and the files of the client's page.
PAGES = "/", "/start", "/c/{secret}", "/c/{secret}/icon.svg", "/c/{secret}/{folder}/{file}"


def open_ports(namespace, pod, host, ports):
    attempts = [f"timeout 2 bash -c '</dev/tcp/{host}/{port}' && echo {port} &" for port in ports]
    return sorted(map(int, namespace.shell(pod, "\n".join([*attempts, "wait"])).split()))


@pytest.fixture
def stranger(release, namespace):
    namespace.start_pod("stranger", like=release.pods("direct")[0], command=["sleep", "600"])
    yield "stranger"
    namespace.kubectl("delete", "pod", "stranger")


def test_only_workers_reach_the_workers_ports(release, namespace, stranger):
    direct = release.pods("direct")[0]["status"]["podIP"]
    ports = [*WORKER_PORTS, *GATEWAY_LINK_PORTS, 8080, 9090]
    assert open_ports(namespace, stranger, direct, ports) == [8080, 9090]
    assert open_ports(namespace, release.workers, direct, ports) == WORKER_PORTS
    metrics = namespace.shell(stranger, f"curl -fsS http://{release.name}-metrics:9090/metrics")
    assert re.search(r"^bounce_workers\w* 1$", metrics, re.MULTILINE)


def test_a_worker_with_the_right_labels_and_the_wrong_secret_is_refused(release, namespace):
    worker = release.pods("indirect")[0]
    labels = {key: value for key, value in worker["metadata"]["labels"].items() if "/" in key}
    arguments = [f"--direct={release.name}-direct:5550"]
    secret = {"name": "BOUNCE_SECRET", "value": "wrong"}
    namespace.start_pod("impostor", like=worker, labels=labels, args=arguments, env=[secret])
    try:
        wait_for(lambda: "BOUNCE_SECRET" in namespace.kubectl("logs", "impostor"), "a refusal")
        assert release.status()["workers"] == 1
    finally:
        namespace.kubectl("delete", "pod", "impostor")


@pytest.mark.parametrize("token", [None, "not-the-right-token"])
def test_every_route_is_refused_without_the_token(release, token):
    described = release.api("GET", "openapi.json")
    prefix = described.get("servers", [{}])[0].get("url", "").strip("./")
    routes = {
        (method.upper(), "/" + f"{prefix}{re.sub('{.*?}', '1', path)}".lstrip("/"))
        for path, methods in described["paths"].items()
        for method in methods.keys() & {"get", "put", "post", "patch", "delete"}
        if not path.endswith(("/healthz", "/readyz", "/metrics", "/login", "/logout"))
        and path not in PAGES
    }
    assert ("PUT", "/api/v1/workers") in routes
    outsider = NodePortClient(release.url, token)
    for method, path in routes | {("GET", "/stream.mjpg")}:
        refusal = 410 if path.startswith("/c/") else 401  # A client is never asked for a token.
        assert outsider.request(method, path).status == refusal, (method, path)
    assert b"Log in" in outsider.request("GET", "/start").body
    assert outsider.request("GET", "/metrics").status in (401, 404)
    for probe in "/healthz", "/readyz":
        assert outsider.request("GET", probe).status == 200


def test_secrets_are_in_no_log_or_pod_description(release, namespace):
    assert release.request("GET", f"/?token={release.token}").status in (302, 303)
    everything = "--selector=app.kubernetes.io/name=bounce"
    seen = namespace.kubectl("logs", everything, "--all-containers", "--tail=-1")
    assert "bounce-gateway" in seen
    seen += namespace.kubectl("get", "pods", "--output=yaml") + release.notes
    for secret in namespace.get("secret", f"{release.name}-auth")["data"].values():
        assert base64.b64decode(secret).decode() not in seen
