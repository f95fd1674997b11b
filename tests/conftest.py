"""Fixtures for every Python test."""

import contextlib
import os
from pathlib import Path

import pytest

from support import gltf
from support.bounce import Server


@pytest.fixture
def serve(tmp_path):
    """Starts `bounce serve` with the given arguments, and stops it after the test."""
    with contextlib.ExitStack() as stack:
        servers = []

        def start(*arguments, data=tmp_path / "data", **options):
            servers.append(stack.enter_context(Server(*arguments, data=data, **options)))
            return servers[-1]

        yield start
        for server in servers:
            print(server.log())  # shown when the test fails


@pytest.fixture
def room(tmp_path):
    return gltf.small_room().save(tmp_path / "room.glb")


@pytest.fixture
def scenes():
    """The folder of public scenes."""
    if not os.environ.get("BOUNCE_SCENES"):
        pytest.skip("BOUNCE_SCENES does not name the folder of public scenes")
    return Path(os.environ["BOUNCE_SCENES"])
