"""Exposure and white balance: whom they belong to, and that stills match what the designer saw."""

import contextlib

import numpy as np
import pytest

from support.delivery import DOOR, SMALL, WALL, prepare_job, still_pixels
from support.images import decode_bitmap

DIMMED = {"gains": {"lamps": 0.2, "emission": 0.2}}


@pytest.fixture
def server(serve, room):
    return prepare_job(serve(room, "--workers", 0))


def live(server):
    server.wait_converged()
    return decode_bitmap(server.api("GET", "image.png"))


def assert_alike(a, b):
    assert np.abs(a - b).mean() < 1


def test_each_set_up_is_exposed_for_itself_and_brings_its_own_white(server):
    with server.stream():
        day = live(server)
        server.api("POST", "setups/Evening/apply")
        assert live(server).mean() == pytest.approx(day.mean(), rel=0.3)
        server.api("PATCH", "settings", {"white_balance_k": 3200, "exposure_compensation": -1})
        server.api("PUT", "setups/Evening")
        evening = live(server)
        server.api("POST", "setups/Day/apply")
        assert_alike(live(server), day)
    assert_alike(still_pixels(server, setup="Evening"), evening)
    server.api("PATCH", "settings", {"white_balance_k": 3200})
    server.api("PUT", "scene", {"name": "demo"})
    assert server.api("GET", "settings")["white_balance_k"] == 6500


def test_a_dimmed_room_gives_one_still_whether_or_not_it_is_watched(server):
    stills = []
    for watching in server.stream, contextlib.nullcontext:
        server.api("POST", "setups/Day/apply")
        with watching():
            bright = live(server)
            server.api("PATCH", "edits", DIMMED)
            stills.append(still_pixels(server))
            assert_alike(stills[-1], live(server))
        server.wait_for_status(lambda status: status["viewers"] == 0, "the viewer to go")
    assert_alike(*stills)
    assert stills[0].mean() < 0.7 * bright.mean()


def test_a_still_keeps_no_other_views_exposure(server):
    server.api("PUT", "camera", WALL)
    expected = live(server)
    with server.stream():
        server.api("PUT", "camera", {"position": [0, 2, -0.5], "target": [0.01, 2.5, -0.5]})
        live(server)
        server.api("PUT", "camera", WALL)
        assert_alike(still_pixels(server), expected)
        server.api("PATCH", "settings", {"pass": "illuminance"})
        server.wait_converged()
        assert_alike(still_pixels(server, **{"pass": "beauty"}), expected)


def test_a_view_remembers_its_option_set_up_look_and_shape(server):
    server.api("PUT", "scene", {"name": "room.glb", "option": "Green"})
    server.api("POST", "setups/Evening/apply")
    server.api("PATCH", "settings", {"width": 36, "white_balance_k": "auto", "tone_map": "neutral"})
    server.api("PUT", "camera", WALL)
    saved = server.api("PUT", "views/Tall")["views"][-1]
    assert (saved["option"], saved["setup"], saved["width"]) == ("Green", "Evening", 36)
    expected = live(server)

    server.api("POST", "views/Door/apply")
    assert server.api("GET", "camera")["position"] == DOOR["position"]
    assert live(server).shape[1] == SMALL["width"] and server.status()["option"] == "main"
    assert_alike(still_pixels(server, view="Tall"), expected)
    assert still_pixels(server, view="Tall", width=18).shape == (24, 18, 3)
    thumbnail = decode_bitmap(server.api("GET", "views/Tall/thumbnail.jpg"))
    assert thumbnail.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), abs=15)
    server.api("POST", "views/Tall/apply")
    assert_alike(live(server), expected)
