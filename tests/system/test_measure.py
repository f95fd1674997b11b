"""Measurements: their grids, errors and reports, by the command and by the API."""

import csv
import html.parser
import json
import math
import os
import signal

import numpy as np
import pytest

from support import gltf
from support.measuring import BLACK, DARK, column, measure, open_floor, plane, show
from support.photometry import ies, wall_washer
from support.programs import run, wait_for

NAMES = '=HYPERLINK("x"),<script>alert(1)</script>', "Küche & <b>Bad</b>"
BULB = {"type": "point", "position": [0, 2, 0], "lumens": 1000}


@pytest.fixture
def office(tmp_path):
    """The arguments that measure a floor and a desk on it, under two fittings and a bulb."""
    keywords = "[MANUFAC] <img src=x onerror=alert(1)>\n[LUMINAIRE] Washer"
    (tmp_path / "washer.ies").write_text(ies(wall_washer, keywords=keywords))
    lamps = {
        f"<i>{x}": {"type": "point", "position": [x, 2, 0], "profile": "washer.ies"}
        for x in (-1, 1)
    }
    planes = {
        NAMES[0]: plane((0, 0, 0), 4, 3, 1, target_lux=20),
        NAMES[1]: plane((1, 0.8, 0), 1, 0.5, 0.5, target_lux=5000, rotation_deg=90),
    }
    edits = {"lamps": lamps | {"Bulb": BULB}, "planes": planes}
    (tmp_path / "edits.json").write_text(json.dumps(edits))
    scene = open_floor(gltf.matte()).save(tmp_path / "floor.glb")
    return scene, "--edits", tmp_path / "edits.json", "--env", "none"


def written(office, name, *more):
    output = office[0].with_name(name)
    result = run("bounce", "measure", *office, "-o", output, *more)
    assert result.returncode == 0, result.stderr
    return output


def test_the_json_and_the_csv_hold_the_same_points(office):
    result = json.loads(
        written(office, "out.json", "--workers", 1, "--roles", "strict").read_text()
    )
    floor, desk = (result["planes"][name] for name in NAMES)
    assert column(desk, "position").tolist() == [[1, 0.8, -0.25], [1, 0.8, 0.25]]
    assert column(floor, "position")[[0, 1, -1]].tolist() == [
        [-1.5, 0, -1],
        [-0.5, 0, -1],
        [1.5, 0, 1],
    ]
    lux = column(floor)
    summary = [floor[key] for key in ("mean_lux", "min_lux", "max_lux", "uniformity")]
    assert summary == pytest.approx(
        [lux.mean(), lux.min(), lux.max(), lux.min() / lux.mean()], rel=1e-4
    )
    assert (floor["meets_target"], desk["meets_target"]) == (True, False)
    assert [(line["count"], line["watts"]) for line in result["fittings"]] == [(2, 18), (1, None)]
    assert (result["area_m2"], result["watts_per_m2"], result["lamps_without_watts"]) == (12, 3, 1)

    with written(office, "OUT.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["plane"] for row in rows] == ["'" + NAMES[0]] * 12 + [NAMES[1]] * 2
    assert [float(row["lux"]) for row in rows] == pytest.approx([*lux, *column(desk)], rel=1e-4)


class Page(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.unsanitized
def test_a_running_installation_measures_the_same(office, serve):
    def means(path):
        return [each["mean_lux"] for each in json.loads(path.read_text())["planes"].values()]

    server = serve("--workers", 0)
    here, there = written(office, "here.json"), written(office, "sent.json", "--server", server.url)
    assert means(there) == pytest.approx(means(here), rel=0.02)


def test_the_report_is_one_file_in_which_names_stay_text(office):
    page = Page(written(office, "out.html", "--daylight-factor").read_text())
    text = " ".join(page.texts)
    for words in *NAMES, "<img src=x onerror=alert(1)>: Washer", "<i>-1", "3.00 W/m²", "Not met":
        assert words in text
    sources = [each["src"] for _, each in page.tags if "src" in each]
    assert len(sources) == 2 and all(
        each.startswith("data:image/jpeg;base64,/9j/") for each in sources
    )
    tags = [tag for tag, _ in page.tags]
    assert not {"script", "link", "a"} & set(tags) and tags.count("rect") == 2 * (12 + 2)


def test_the_stated_errors_are_the_true_ones(serve):
    server, scene = serve("demo", "--workers", 0), gltf.Scene()
    scene.box((-2, 0, -2), (2, 3, 2), gltf.matte((0.5, 0.5, 0.5), (10, 10, 10)))
    show(server, scene, DARK | {"planes": {"Floor": plane((0, 0.5, 0), 3, 3, 0.15)}})
    floor = measure(server, error=0.05)["planes"]["Floor"]
    assert (
        0.85
        < np.sqrt(np.mean(((column(floor) - 20 * math.pi) / column(floor, "error_lux")) ** 2))
        < 1.3
    )
    assert floor["mean_lux"] == pytest.approx(20 * math.pi, abs=4 * floor["mean_error_lux"])


def test_hours_of_sun_end_at_a_wall_and_follow_north(serve):
    """At the equinox on the equator the sun passes overhead, 15 degrees an hour."""
    server, scene = serve("demo", "--workers", 0), open_floor()
    scene.quad((1, 0.5, 0), (0, 0.5, 0), (0, 0, 9), BLACK)
    place = {"latitude_deg": 0, "longitude_deg": 30, "date": "2030-01-01", "time": "12:00"}
    planes = {
        "Yard": plane((0, 0, 0), 1, 1, 1),
        "West": plane((0, 2, 0), 1, 1, 1, normal=[-1, 0, 0]),
    }
    show(server, scene, {"environment": {"place": place}, "planes": planes})

    def hours():
        result = measure(server, sun_date="2030-03-20", error=0.1, bounces=0)
        return [each["sun_hours"]["mean"] for each in result["planes"].values()]

    assert hours() == pytest.approx([9, 6], abs=0.1)
    server.api("PATCH", "edits", {"environment": {"north_deg": 90}})
    assert hours()[0] == pytest.approx(12, abs=0.1)


@pytest.mark.threads
def test_a_measurement_outlasts_the_direct_process_and_can_be_cancelled(serve):
    server, scene = serve("demo"), gltf.Scene()
    scene.box((-2, 0, -2), (2, 4, 2), gltf.matte((0.5, 0.5, 0.5)))
    show(
        server,
        scene,
        DARK | {"lamps": {"Bulb": BULB}, "planes": {"Floor": plane((0, 0, 0), 4, 4, 0.5)}},
    )
    (direct,) = server.pids("bounce-direct")
    os.kill(direct, signal.SIGSTOP)
    routes = [
        f"measurements/{server.api('POST', 'measurements', {'error': 0.05})['id']}" for _ in "ab"
    ]
    assert server.request("GET", f"/api/v1/{routes[0]}/report.csv").status == 409
    server.api("DELETE", routes[1])
    server.api("PATCH", "edits", {"lamps": {"Bulb": {"on": False}}})
    os.kill(direct, signal.SIGKILL)
    result = wait_for(
        lambda: (now := server.api("GET", routes[0]))["state"] != "measuring" and now,
        "the end",
        timeout=300,  # Tracing is very slow under ThreadSanitizer.
    )
    assert result["planes"]["Floor"]["mean_lux"] == pytest.approx(1000 / 96 / 0.5, rel=0.02)
    assert [each["id"] for each in server.api("GET", "measurements")["measurements"]] == [
        result["id"]
    ]


@pytest.mark.parametrize(
    "edits, words",
    [
        ({}, "nothing to measure"),
        ({"planes": {"P": plane((0, 0, 0), 100, 100, 0.01)}}, "the limit is 20000"),
        ({"lamps": {"A": BULB | {"profile": "../absent.ies"}}}, "absent.ies"),
    ],
)
def test_what_cannot_be_measured_is_refused_and_writes_nothing(office, edits, words):
    office[2].write_text(json.dumps(edits))
    result = run("bounce", "measure", *office, "-o", office[0].with_name("out.json"))
    assert result.returncode == 1 and words in result.stderr, result.stderr
    assert not office[0].with_name("out.json").exists()
