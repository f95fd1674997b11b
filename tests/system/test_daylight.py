"""Time zones, the sky's levels, and what may be called lux."""

import numpy as np
import pytest

from support import gltf
from support.bounce import Server
from support.images import encode_hdr
from support.measuring import DARK, measure, open_floor, plane, show

GROUND = {"planes": {"Ground": plane((0, 0, 0), 1, 1, 1)}}
NEW_YORK = {"latitude_deg": 40.71, "longitude_deg": -74.01, "date": "2030-06-21", "time": "20:00"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("demo", "--workers", 0, data=tmp_path_factory.mktemp("data")) as running:
        running.api("PATCH", "settings", {"width": 8, "height": 8, "target_spp": 1})
        yield running


def patch(server, **environment):
    server.api("PATCH", "edits", {"environment": environment})
    return server.api("GET", "lighting")["environment"]


def ground_lux(server, **environment):
    patch(server, **environment)
    return measure(server, bounces=0, error=0.02)["planes"]["Ground"]["mean_lux"]


def test_the_clock_follows_the_zone_and_its_summer_time(server):
    show(server, open_floor(), {})
    evening = patch(server, place=NEW_YORK)
    assert evening["clock"] == {"zone": "America/New_York", "utc_offset_h": -4}
    assert evening["sun"]["elevation_deg"] == pytest.approx(4.2, abs=0.3)
    for date, hours in ("2030-12-21", -5), ("2100-07-01", -4):
        assert patch(server, place={"date": date})["clock"]["utc_offset_h"] == hours
    assert patch(server, place={"utc_offset_h": 3})["clock"] == {"zone": None, "utc_offset_h": 3}
    assert patch(server, place={"zone": "Asia/Kolkata"})["clock"]["utc_offset_h"] == 5.5
    for zone in "Mars/Olympus", "/etc/localtime", "America/../UTC", "":
        answer = server.request(
            "PATCH", "/api/v1/edits", {"environment": {"place": {"zone": zone}}}
        )
        assert answer.status == 400 and "time zone" in answer.json()["error"]
    (sydney,) = [each for each in server.api("GET", "cities")["cities"] if each["name"] == "Sydney"]
    assert (sydney["country"], sydney["latitude_deg"]) == ("Australia", pytest.approx(-33.87))


def test_twilight_and_weather_have_their_observed_levels(server):
    show(server, open_floor(), GROUND)
    for elevation, lux in (0, 750), (-0.83, 480), (-6, 3.3):
        assert ground_lux(server, sun={"elevation_deg": elevation}) == pytest.approx(lux, rel=0.15)
    clear = ground_lux(server, sun={"elevation_deg": 30})
    overcast = ground_lux(server, cloud=1)
    assert overcast == pytest.approx(300 + 21000 / 2, rel=0.01)
    assert ground_lux(server, cloud=0.5) == pytest.approx((clear + overcast) / 2, rel=0.01)
    assert 0.6 * clear < ground_lux(server, cloud=0, haze=10) < 0.97 * clear


def test_a_map_gives_lux_only_once_it_has_a_level(server):
    sky = np.ones((32, 64, 3))
    sky[5, 20] = 3000
    report = server.api("PUT", "environments/noon.hdr", encode_hdr(sky))
    assert report["shows"] == "sun" and 80_000 < report["suggested_lux"] < 125_000
    show(server, open_floor(), GROUND | {"environment": {"map": "noon.hdr"}})
    assert not server.api("GET", "lighting")["calibrated"]
    assert server.api("GET", "pick?x=0.5&y=0.5&meter=true")["lux"] is None
    refusal = server.request("POST", "/api/v1/measurements", {})
    assert refusal.status == 409 and "environment.lux" in refusal.json()["error"]
    assert ground_lux(server, lux=50_000) == pytest.approx(50_000, rel=0.01)
    assert ground_lux(server, kind="studio", lux=300) == pytest.approx(300, rel=0.01)


def test_the_strength_of_a_map_does_not_reach_the_sky(server):
    server.api("PUT", "environments/grey.hdr", encode_hdr(np.ones((8, 16, 3))))
    strong = {"environment": {"map": "grey.hdr"}, "gains": {"environment": 400}}
    show(server, open_floor(), GROUND | strong)
    assert 50_000 < ground_lux(server, kind="sky") < 80_000
    server.api("PUT", "edits", strong)
    patch(server, map=None)
    assert server.api("GET", "edits") == {}


def test_a_bare_room_gets_daylight_and_a_bare_model_a_studio(server):
    for size, kind in (3, "sky"), (1, "studio"):
        scene = gltf.Scene()
        scene.box((0, 0, 0), [size] * 3, gltf.matte())
        show(server, scene, {})
        assert server.api("GET", "lighting")["environment"]["kind"] == kind


def test_the_meter_gives_its_error_also_along_a_ray(server):
    scene = gltf.Scene()
    scene.box((-2, 0, -2), (2, 3, 2), gltf.matte((0.5, 0.5, 0.5), (10, 10, 10)))
    scene.box((0.3, 0, -1), (1, 1, 1), gltf.matte((0.5, 0.5, 0.5), (10, 10, 10)))
    scene.camera((0, 2, 0), (0, 0, 0), up=(0, 0, -1))
    show(server, scene, DARK)
    server.api("PATCH", "settings", {"pass": "illuminance"})
    readings = []
    for seed, query in enumerate(["x=0.5&y=0.5", "origin=0,1,0&direction=0,-1,0"] * 3):
        server.api("PATCH", "settings", {"seed": seed})
        readings.append(server.api("GET", f"pick?{query}"))
    server.api("PATCH", "settings", {"pass": "beauty"})
    for each in readings:
        assert 0 < each["lux_error"] < 0.011 * each["lux"]
        assert each["lux"] == pytest.approx(np.pi * 20 * (1 - 0.5**9), abs=5 * each["lux_error"])
