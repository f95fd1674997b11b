"""One server and one installed add-on for all these tests, since Blender is slow to start."""

import os
import re

import pytest

from support import blender as blenders
from support.bounce import Server
from support.relay import Relay

TOKEN = "the-studio's-own-token"


@pytest.fixture(scope="session")
def command():
    if not os.environ.get("BOUNCE_BLENDER"):
        pytest.skip("BOUNCE_BLENDER does not give the command of Blender 4.2 or later")
    return os.environ["BOUNCE_BLENDER"]


@pytest.fixture(scope="session")
def server(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "token").write_text(TOKEN)
    with Server("--workers", 1, "--token-file", folder / "token", data=folder / "data",
                token=TOKEN) as running:
        yield running


@pytest.fixture(scope="session")
def home(command, server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    blenders.install(command, folder, server)
    return folder


@pytest.fixture(scope="session")
def headless(command, home):
    with blenders.Blender(command, home, "--online-mode") as running:
        yield running


@pytest.fixture
def relay(server):
    with Relay(server.url) as running:
        yield running


@pytest.fixture
def connect(relay):
    """Points a Blender at the server, through the relay. It must print no traceback."""
    connected = []

    def point(blender):
        blender(f"os.environ.update(BOUNCE_URL={relay.url!r}, BOUNCE_TOKEN={TOKEN!r})")
        connected.append((blender, len(blender.log())))
        return blender

    yield point
    for blender, start in connected:
        log = blender.log()[start:]
        assert "Traceback" not in log, re.sub(r"(?m)^Fra:.*\n", "", log)


@pytest.fixture
def blender(headless, connect):
    return connect(headless)
