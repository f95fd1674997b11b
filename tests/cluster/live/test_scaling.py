import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import gltf
from support.browser import chromium, wait_for_frame
from support.kubernetes import NodePortClient, Release
from support.programs import wait_for

ENDLESS = 1 << 20


@contextlib.contextmanager
def unbroken_stream(release):
    """Reads one stream throughout, up to a frame that is asked for at the end."""

    def read(stream, epoch):
        while stream.frame().epoch <= epoch:
            pass

    epoch = release.status()["epoch"]
    with release.stream() as stream, ThreadPoolExecutor() as threads:
        reader = threads.submit(read, stream, epoch)
        try:
            yield
            assert not reader.done() and release.status()["epoch"] == epoch
        finally:
            release.settings(seed=release.api("GET", "settings")["seed"] + 1)
        reader.result()


def worker_rates(status):
    return [each["paths_per_second"] for each in status["processes"] if each["role"] == "worker"]


def restarts(release):
    return [
        (pod["metadata"]["uid"], container["restartCount"])
        for pod in release.pods("direct")
        for container in pod["status"]["containerStatuses"]
    ]


def rights_of(namespace, account):
    """What the account may do to Deployments, Secrets and Pods."""
    spec = {"namespace": namespace.name}
    review = {
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectRulesReview",
        "spec": spec,
    }
    user = f"--as=system:serviceaccount:{namespace.name}:{account}"
    flags = user, "--filename=-", "--output=json", "--validate=false"
    rules = json.loads(namespace.kubectl("create", *flags, input=json.dumps(review)))["status"]
    return [
        (rule["resources"], rule.get("resourceNames"), rule["verbs"])
        for rule in rules["resourceRules"]
        if {"", "apps", "*"} & set(rule["apiGroups"])
    ]


@pytest.mark.parametrize("by", ["kubectl", "api"])
def test_scaling_changes_who_samples_and_restarts_nothing(release, by):
    release.settings(target_spp=ENDLESS)
    before = restarts(release)
    with unbroken_stream(release):
        for count in 1, 3, 0, 2:
            if by == "kubectl":
                release.scale(count)
            else:
                release.api("PUT", "workers", {"requested": count})
            assert release.replicas() == count
            release.wait_for_workers(count)
            status = release.wait_for_status(
                lambda status: [rate > 0 for rate in worker_rates(status)] == [True] * count,
                f"samples from each of {count} workers",
            )
            if count:
                release.wait_for_status(lambda now: now["spp"] > status["spp"], "more samples")
            else:
                release.wait_for_status(lambda now: now["state"] == "waiting", "a standstill")
    assert restarts(release) == before


def test_the_api_stops_at_the_charts_maximum(release):
    most = release.api("GET", "workers")["max"]
    refusal = release.request("PUT", "/api/v1/workers", {"requested": most + 1})
    assert (most, refusal.status, release.replicas()) == (32, 400, 1)


def test_the_gateway_may_only_scale_its_own_workers(release, namespace):
    assert rights_of(namespace, "bounce-gateway") == [
        (["deployments/scale"], ["bounce-indirect"], ["get", "patch"]),
        (["configmaps"], ["bounce-indirect"], ["get", "patch"]),
    ]


def test_a_gateway_without_its_rights_says_so_and_recovers(release, namespace):
    binding = namespace.get("rolebinding", "bounce-gateway")
    del binding["metadata"]["resourceVersion"]
    namespace.kubectl("delete", "rolebinding", "bounce-gateway")
    try:
        status = release.wait_for_status(lambda status: status["workers_problem"], "a problem")
        assert "forbidden" in status["workers_problem"]
        refusal = release.request("PUT", "/api/v1/workers", {"requested": 2})
        assert refusal.status >= 500 and "forbidden" in refusal.json()["error"]
    finally:
        namespace.kubectl("create", "--filename=-", input=json.dumps(binding))
    release.wait_for_status(lambda status: not status["workers_problem"], "recovery")


def test_a_busy_worker_is_gone_within_two_seconds(release, namespace):
    release.settings(target_spp=ENDLESS)
    release.wait_for_status(lambda status: any(worker_rates(status)), "samples")
    namespace.shell(release.workers, "kill -TERM 1", check=False)
    start = time.monotonic()
    release.wait_for_status(lambda status: status["workers"] == 0, "the worker to leave")
    assert time.monotonic() - start < 2

    def ending():
        container = release.pods("indirect")[0]["status"]["containerStatuses"][0]
        return (container["lastState"] | container["state"]).get("terminated")

    assert wait_for(ending, "the worker's exit")["exitCode"] == 0


def test_a_second_release_parks_its_workers_and_wakes_them(release, namespace):
    values = {"roles": "strict", "indirect.replicas": 2, "indirect.parkAfterMinutes": 0.03}
    second = Release(namespace, "second", values | {"persistence.keep": False})

    def wait_until_parked(count):
        second.wait_until_parked(count)
        deployment = namespace.get(second.workers)
        assert deployment["spec"]["replicas"] == 0
        assert deployment["metadata"]["annotations"]["bounce/parked-replicas"] == str(count)

    try:
        assert second.token != release.token
        second.settings(width=64, height=36, target_spp=1)
        wait_until_parked(2)
        second.scale(3)
        wait_until_parked(3)

        # A new gateway has only the annotation to go by, and a picture to render again.
        second.settings(target_spp=ENDLESS)
        second.wait_for_workers(3)
        second.settings(target_spp=1)
        wait_until_parked(3)
        namespace.kubectl("delete", "pod", second.selector("direct"))
        wait_for(lambda: second.replicas() == 3, "the workers to be woken")
        assert release.status()["workers"] == release.replicas() == 1
    finally:
        namespace.helm("uninstall", second.name)
    wait_for(lambda: "second-data" not in namespace.kubectl("get", "pvc"), "its claim to go")


def test_two_designers_in_two_rooms_share_the_workers(release, namespace, tmp_path):
    room = gltf.small_room().save(tmp_path / "second.glb")
    release.upload(room)
    release.api("PUT", "workspaces/second", {"scene": room.name})
    second = NodePortClient(f"{release.url}/w/second", release.token)
    try:
        second.api("PATCH", "settings", {"width": 160, "height": 90, "target_spp": ENDLESS})
        release.settings(target_spp=ENDLESS)
        with chromium() as one, chromium() as other:
            for driver, client in (one, release), (other, second):
                driver.get(f"{client.url}/?token={release.token}")
                wait_for_frame(driver)
            release.api("PUT", "workers", {"requested": 1})
            second.api("PUT", "workers", {"requested": 2})
            wait_for(lambda: release.replicas() == 3, "the sum of the requests")
            # Under strict roles every indirect sample is a worker's.
            for client in release, second:
                spp = client.status()["spp"]
                client.wait_for_status(lambda status: status["spp"] > spp, "more samples")
            assert abs(wait_for_frame(one) - wait_for_frame(other)).mean() > 3
            assert release.status()["scene"] != second.status()["scene"] == room.name

        release.scale(2)  # It holds until a request next changes, and both go on under it.
        release.wait_for_status(lambda status: status["workers"] == 2, "two workers")
        for client in release, second:
            spp = client.status()["spp"]
            client.wait_for_status(lambda status: status["spp"] > spp, "more samples")
        assert release.replicas() == 2
    finally:
        release.api("DELETE", "workspaces/second")
    wait_for(lambda: release.replicas() == 1, "its workers to go")
