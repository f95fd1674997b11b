import json

from support.kubernetes import Release


def state_of(release, scene_file):
    release.wait_for_status(lambda status: status["scene"] == scene_file.name, "the scene")
    return {
        "secrets": release.namespace.get("secret", f"{release.name}-auth")["data"],
        "file": release.api("GET", f"scenes/{scene_file.name}") == scene_file.read_bytes(),
        "views": release.api("GET", "views")["views"],
        "replicas": release.replicas(),
    }


def revision_of(release):
    return json.loads(release.namespace.helm("status", release.name, "--output=json"))["version"]


def test_upgrade_and_rollback_lose_nothing(release, namespace, scene_file):
    release.api("PUT", "views/kept")
    release.scale(2)
    before, revision = state_of(release, scene_file), revision_of(release)
    assert before["file"] and before["views"] and before["replicas"] == 2

    release.upgrade({"indirect.maxReplicas": 9})
    release.wait_for_status(lambda status: status["workers_max"] == 9, "the upgraded gateway")
    assert state_of(release, scene_file) == before

    namespace.helm("rollback", release.name, revision, "--wait")
    release.wait_for_status(lambda status: status["workers_max"] == 32, "the earlier gateway")
    assert state_of(release, scene_file) == before
    release.wait_for_workers(2)
    release.wait_converged()


def test_the_replicas_value_applies_when_it_changes(release):
    direct = release.pods("direct")[0]["metadata"]["uid"]
    release.upgrade({"indirect.replicas": 0})
    assert release.replicas() == 0
    release.upgrade()
    assert release.replicas() == 1
    assert release.pods("direct")[0]["metadata"]["uid"] == direct


def test_uninstalling_keeps_the_scenes(release, namespace, scene_file):
    namespace.helm("uninstall", release.name, "--wait")
    again = Release(namespace, release.name, release.values)
    release.url, release.token = again.url, again.token
    assert state_of(again, scene_file)["file"]
