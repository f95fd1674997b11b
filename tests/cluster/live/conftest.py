"""One namespace and one release for the whole run, since pods are slow to start."""

import os
import secrets
from pathlib import Path

import pytest

from support import gltf
from support.kubernetes import Namespace, Release, given_context

SMALL_PICTURE = {"width": 160, "height": 90, "target_spp": 4, "quality": "final", "gather": "off"}


@pytest.fixture(scope="session")
def namespace():
    space = Namespace(*given_context(os.environ), f"bounce-test-{secrets.token_hex(3)}")
    space.kubectl("create", "namespace", space.name)
    try:
        level = "pod-security.kubernetes.io/enforce=restricted"
        space.kubectl("label", "namespace", space.name, level)
        yield space
    finally:
        space.kubectl("delete", "namespace", space.name, "--wait=false")


@pytest.fixture(scope="session")
def scene_file(tmp_path_factory):
    """A real interior where the public scenes are at hand, and a generated room elsewhere."""
    if folder := os.environ.get("BOUNCE_SCENES"):
        return Path(folder) / "interiors/white-room.glb"
    return gltf.small_room().save(tmp_path_factory.mktemp("scene") / "room.glb")


@pytest.fixture(scope="session")
def installed(namespace, scene_file):
    release = Release(namespace, "bounce", {"roles": "strict"})
    release.settings(**SMALL_PICTURE)
    release.upload(scene_file)
    release.api("PUT", "scene", {"name": scene_file.name})
    return release


@pytest.fixture
def release(installed, namespace):
    """The release, with strict roles, one worker and a small picture of the uploaded scene."""
    installed.scale(1)
    installed.wait_for_workers(1)
    yield installed
    # Shown when the test fails.
    print(namespace.kubectl("get", "pods"))
    everything = "--selector=app.kubernetes.io/name=bounce", "--all-containers", "--prefix"
    print(namespace.kubectl("logs", *everything, "--tail=30", "--ignore-errors", check=False))
    installed.wait_for_status(bool, "the gateway")
    installed.settings(**SMALL_PICTURE)
