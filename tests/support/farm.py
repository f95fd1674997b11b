"""One picture that tests render again and again, under one disturbance or another."""

import functools
import os
import tempfile
from pathlib import Path

import numpy as np

from support import gltf
from support.bounce import render

SECRET = "a test's secret"
WITH_SECRET = os.environ | {"BOUNCE_SECRET": SECRET}
SAMPLES = int(os.environ.get("BOUNCE_TEST_SAMPLES", 192))
SETTINGS = {"width": 64, "height": 48, "quality": "final", "gather": "off", "target_spp": SAMPLES}


@functools.cache
def undisturbed():
    """The small room, by the direct process alone."""
    with tempfile.TemporaryDirectory() as folder:
        room = gltf.small_room().save(Path(folder) / "room.glb")
        return render(room, "--size", "64x48", "--spp", SAMPLES, "--gather", "off")


def assert_finishes_undisturbed(server):
    status = server.wait_converged()
    assert status["spp"] == status["direct_spp"] == SAMPLES
    np.testing.assert_allclose(server.picture(), undisturbed(), rtol=1e-4, atol=1e-6)


def settle(server, workers):
    """Leaves a server of the small room idle, with that many workers."""
    server.api("PATCH", "settings", SETTINGS | {"target_spp": 1})
    server.wait_for_status(lambda status: status["workers"] == workers, f"{workers} workers")
    return server


def begin(server):
    """Starts the picture, and returns once jobs are out."""
    server.api("PATCH", "settings", SETTINGS)
    server.wait_for_status(lambda status: status["state"] != "loading", "the picture to begin")
