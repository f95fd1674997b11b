import contextlib
import os
from pathlib import Path

import pytest

from support import gltf
from support.kubernetes import CHART, HELMS, Release
from support.programs import wait_for

# A second release must fit beside the first on a two-core node.
SMALL_PODS = {f"{part}.resources.requests.cpu": "10m" for part in ("direct", "gateway", "indirect")}
each_helm = pytest.mark.parametrize("helm", HELMS, ids=lambda path: Path(path).parent.parent.name)


@contextlib.contextmanager
def other_release(namespace, values, **options):
    name = f"other-{os.urandom(2).hex()}"
    try:
        values = SMALL_PODS | {"persistence.keep": False} | values
        other = Release(namespace, name, values, **options)
        other.settings(width=64, height=36, target_spp=1)
        yield other
    finally:
        namespace.helm("uninstall", name, program=options["helm"])


def state_of(release, scene_file):
    release.wait_for_status(lambda status: status["scene"] == scene_file.name, "the scene")
    return {
        "secrets": release.namespace.get("secret", f"{release.name}-auth")["data"],
        "file": release.api("GET", f"scenes/{scene_file.name}") == scene_file.read_bytes(),
        "views": release.api("GET", "views")["views"],
        "replicas": release.replicas(),
    }


def test_upgrade_and_rollback_lose_nothing(release, scene_file):
    release.api("PUT", "views/kept")
    release.scale(2)
    before, revision = state_of(release, scene_file), release.revision()
    assert before["file"] and before["views"] and before["replicas"] == 2

    release.upgrade({"indirect.maxReplicas": 9})
    release.wait_for_status(lambda status: status["workers_max"] == 9, "the upgraded gateway")
    assert state_of(release, scene_file) == before

    release.helm("rollback", revision, "--wait")
    release.wait_for_status(lambda status: status["workers_max"] == 32, "the earlier gateway")
    assert state_of(release, scene_file) == before
    release.wait_for_workers(2)
    release.wait_converged()


@each_helm
def test_the_replicas_value_applies_when_it_changes_and_only_then(namespace, helm):
    with other_release(namespace, {"indirect.replicas": 2}, helm=helm) as other:
        direct, first = other.pods("direct")[0]["metadata"]["uid"], other.revision()
        assert other.settled_replicas() == 2
        other.api("PUT", "workers", {"requested": 3})
        other.upgrade()
        assert other.settled_replicas() == 3
        other.scale(1)
        other.helm("rollback", first)
        assert other.settled_replicas() == 1
        other.upgrade({"indirect.replicas": 0})
        assert other.settled_replicas() == 0
        other.helm("rollback", first)
        assert other.settled_replicas() == 2
        other.upgrade({"indirect.replicas": None})
        assert other.settled_replicas() == 2
        assert other.pods("direct")[0]["metadata"]["uid"] == direct


@each_helm
def test_parked_workers_outlast_upgrades_and_the_end_of_parking(namespace, helm):
    parking = {"indirect.parkAfterMinutes": 0.03}
    with other_release(namespace, parking, helm=helm) as other:
        other.api("PUT", "workers", {"requested": 2})
        other.wait_until_parked(2)
        other.upgrade({"indirect.podLabels.round": "two"})
        other.wait_until_parked(2)
        other.upgrade({"indirect.parkAfterMinutes": 0})
        other.wait_for_workers(2)


@each_helm
def test_an_upgrade_from_the_last_release_keeps_the_work(namespace, helm, tmp_path):
    if not (tree := os.environ.get("BOUNCE_RELEASE_TREE")):
        pytest.skip("BOUNCE_RELEASE_TREE does not name the sources of the last release")
    room = gltf.small_room().save(tmp_path / "room.glb")
    lamp = {"type": "point", "position": [0, 1, 0], "lumens": 321}
    pose = {"position": [0.1, 1, 1.5], "target": [0, 1, 0]}
    with other_release(namespace, {}, helm=helm, chart=Path(tree) / "charts/bounce") as other:
        other.upload(room)
        other.api("PUT", "scene", {"name": room.name})
        other.api("PATCH", "edits", {"lamps": {"Bulb": lamp}})
        other.api("PUT", "camera", pose)
        other.api("PUT", "views/Door")
        other.api("PUT", "setups/Evening")
        other.api("PUT", "workers", {"requested": 2})
        other.wait_for_workers(2)
        other.settings(target_spp=16, quality="final")
        other.wait_converged()
        brightness = other.picture().mean()

        # A worker that the upgrade does not replace: it has the labels, but no Deployment's hash.
        worker = other.pods("indirect")[0]
        labels = {key: value for key, value in worker["metadata"]["labels"].items() if "/" in key}
        like = {key: worker["spec"]["containers"][0][key] for key in ("args", "env")}
        old = f"{other.name}-old"
        namespace.start_pod(old, like=worker, labels=labels, **like)
        try:
            other.wait_for_status(lambda status: status["workers"] == 3, "the extra worker")
            other.chart = CHART
            other.upgrade()
            assert other.settled_replicas() == 2
            wait_for(lambda: "protocol" in namespace.kubectl("logs", old), "its refusal")
            other.wait_for_status(lambda status: status["workers"] == 2, "the new workers")
            assert other.wait_converged()["scene"] == room.name
        finally:
            namespace.kubectl("delete", "pod", old)

        assert other.api("GET", f"scenes/{room.name}") == room.read_bytes()
        assert other.api("GET", "edits")["lamps"]["Bulb"].items() >= lamp.items()
        (view,) = other.api("GET", "views")["views"]
        assert view["name"] == "Door" and view["camera"].items() >= pose.items()
        assert [each["name"] for each in other.api("GET", "setups")["setups"]] == ["Evening"]
        assert brightness > 0 and other.picture().mean() == pytest.approx(brightness, rel=0.05)


def test_uninstalling_keeps_the_scenes(release, namespace, scene_file):
    namespace.helm("uninstall", release.name, "--wait")
    again = Release(namespace, release.name, release.values)
    release.url, release.token = again.url, again.token
    assert state_of(again, scene_file)["file"]
