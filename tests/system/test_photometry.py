"""IES and EULUMDAT files: what the importer reads from them, and the light that they give."""

import json
import math

import numpy as np
import pytest

from support.bounce import render
from support.measuring import DARK, column, measure, open_floor, plane, show
from support.photometry import ies, ldt, wall_washer
from support.programs import run

ALL_ROUND = range(0, 360, 15)


def imported(tmp_path, content):
    path = tmp_path / "lamp.ies"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return json.loads(run("bounce-import", "--profile", path).stdout)


def at_30_degrees(report):
    """The candela towards C0, C90, C180 and C270."""
    polar = report["polar"]
    step = 30 // polar["step_deg"]
    return [polar["c0"][step], polar["c90"][step], polar["c0"][-step], polar["c90"][-step]]


def washer_at(*planes):
    return pytest.approx([wall_washer(c, 30) for c in planes], abs=0.1)


@pytest.mark.parametrize(
    "text, planes",
    [
        (ies(wall_washer), (0, 90, 180, 270)),
        (ies(wall_washer, ALL_ROUND), (0, 90, 180, 270)),
        (ies(wall_washer, range(-180, 181, 15)), (0, 90, 180, 270)),
        (ies(wall_washer, range(0, 181, 15)), (0, 90, 180, 90)),
        (ies(wall_washer, range(90, 271, 15)), (180, 90, 180, 270)),
        (ies(wall_washer, range(0, 91, 15)), (0, 90, 0, 90)),
        (ies(wall_washer, [0]), (0, 0, 0, 0)),
        (ldt(wall_washer), (0, 90, 180, 270)),
        (ldt(wall_washer, 1, [0]), (0, 0, 0, 0)),
        (ldt(wall_washer, 2, range(0, 181, 15)), (0, 90, 180, 90)),
        (ldt(wall_washer, 3, range(270, 451, 15)), (0, 90, 0, 270)),
        (ldt(wall_washer, 4, range(0, 91, 15)), (0, 90, 0, 90)),
        (ldt(wall_washer, 2, ALL_ROUND), (0, 90, 180, 270)),
        (ldt(wall_washer, sets=(2000, 3000)), (0, 90, 180, 270)),
    ],
    ids=lambda value: "" if isinstance(value, str) else str(value),
)
def test_each_symmetry_unfolds_into_all_directions(tmp_path, text, planes):
    assert at_30_degrees(imported(tmp_path, text)) == washer_at(*planes)


@pytest.mark.parametrize(
    "edition, factors, gain",
    [
        ("A 1986 file has only free text", "0.9 0.8", 1.44),
        ("IESNA91", "0.9 0.8", 1.44),
        ("IESNA:LM-63-1995", "0.9 1", 1.8),
        ("IES:LM-63-2019", "0.9 1.10100", 1.8),
    ],
)
def test_each_edition_has_its_own_factors(tmp_path, edition, factors, gain):
    report = imported(tmp_path, ies(wall_washer, edition=edition, factors=factors, multiplier=2))
    assert report["lumens"] == pytest.approx(gain * 600 * 2 * math.pi / 3, rel=0.003)


@pytest.mark.parametrize("kind", [2, 3], ids=["B", "A"])
def test_a_floodlight_is_turned_to_shine_along_the_lamp(tmp_path, kind):
    def flood(horizontal, vertical):
        return 1000 + 2 * horizontal + 5 * vertical

    angles = range(-90, 91, 10)
    report = imported(tmp_path, ies(flood, angles, angles, type=kind))
    assert at_30_degrees(report) == pytest.approx([1150, 940, 850, 1060], abs=1)


@pytest.mark.parametrize("text", [ies(wall_washer), ldt(wall_washer)], ids=["ies", "ldt"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    text = text.replace("Example", "Süd")
    clean = imported(tmp_path, text)
    assert (clean["manufacturer"], clean["luminaire"]) == ("Süd Lights", "Washer")
    saved = [
        text.replace("\n", "\r\n").encode("cp1252") + b"\x1a",
        text.replace("\n", "\r").encode("utf-8-sig"),
        text.replace("\n", " \t\n").encode("utf-16"),
        text.rstrip(),
        text.replace(".", ",") if "TILT" not in text else text.replace("TILT=NONE", "tilt = none"),
    ]
    assert [imported(tmp_path, each) for each in saved] == [clean] * len(saved)


def test_the_opening_and_the_watts_are_read(tmp_path):
    def facts(text):
        report = imported(tmp_path, text)
        return pytest.approx([report[key] for key in ("width", "height", "round", "watts")])

    assert facts(ies(wall_washer, size="1 1 4 0")) == [1.2192, 0.3048, False, 18]
    assert facts(ies(wall_washer, size="2 -0.1 0 0")) == [0.1, 0.1, True, 18]
    assert facts(ldt(wall_washer, opening_mm=(1200, 60))) == [0.06, 1.2, False, 18.5]


def with_line(text, number, line):
    lines = text.split("\n")
    return "\n".join([*lines[: number - 1], line, *lines[number:]])


@pytest.mark.parametrize(
    "text, words",
    [
        (" \n", "line 1: the file is empty"),
        ("<xml/>", "line 1: this is not a photometric file"),
        (ies(wall_washer).replace("TILT=NONE\n", ""), "ends before its TILT= line"),
        (ies(wall_washer, tilt="lamp.tlt"), "line 5: TILT names a second file"),
        (ies(wall_washer, type=4), "line 6: the photometric type is 4"),
        (ies(wall_washer, gammas=[0, 20, 10]), "line 8: a vertical angle of 10 follows one of 20"),
        (ies(wall_washer, range(0, 211, 15)), "line 9: the horizontal angles run from 0 to 210"),
        (
            with_line(ies(wall_washer), 12, "7 NaN"),
            'line 12: an intensity must be a number, not "NaN"',
        ),
        (with_line(ies(wall_washer), 12, "-50"), "line 12: an intensity is -50"),
        (ies(wall_washer).replace(".", ","), "decimals need a point"),
        (ies(wall_washer)[:900], "the file is truncated"),
        (
            ies(wall_washer).replace(" 19 25 ", " 9999999 25 "),
            "line 6: the number of vertical angles",
        ),
        (ies(lambda *_: 0), "gives no light"),
        (with_line(ldt(wall_washer), 3, "7"), "line 3: the symmetry is 7"),
        (with_line(ldt(wall_washer), 29, "bright"), "line 29: the lamps' flux must be a number"),
        (ldt(wall_washer, 0, range(0, 181, 15)), "the file is truncated"),
    ],
    ids=lambda value: value if len(value) < 70 else "",
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, text, words):
    assert words in imported(tmp_path, text)["error"]


def test_a_profile_is_aimed_turned_scaled_and_kept(serve):
    server = serve("demo", "--workers", 0)
    tilt = "INCLUDE\n1\n3\n0 45 90\n1 0.8 0.6"
    server.api("PUT", "profiles/washer.ies", ies(wall_washer, tilt=tilt).encode())
    lamp = {"type": "spot", "position": [0, 2, 0], "profile": "washer.ies"}
    show(
        server,
        open_floor(),
        DARK | {"lamps": {"A": lamp}, "planes": {"P": plane((2, 0, 0), 1, 1, 1)}},
    )

    def candela(**change):
        server.api("PATCH", "edits", {"lamps": {"A": change}})
        return column(measure(server, bounces=0)["planes"]["P"])[0] * 8 * math.sqrt(2)

    assert candela(spin_deg=0) == pytest.approx(wall_washer(0, 45), rel=0.002)
    assert candela(spin_deg=90) == pytest.approx(wall_washer(90, 45), rel=0.002)
    assert candela(direction=[1, -1, 0]) == pytest.approx(0.8 * 600, rel=0.002)
    assert candela(lumens=2 * math.pi / 3 * 100) == pytest.approx(100, rel=0.005)
    assert server.request("DELETE", "/api/v1/profiles/washer.ies").status == 409
    missing = server.request("PATCH", "/api/v1/edits", {"lamps": {"A": {"profile": "other.ies"}}})
    assert missing.status >= 400 and "other.ies" in missing.json()["error"]


def test_the_command_finds_a_profile_beside_its_edits_and_shows_the_fitting(tmp_path):
    (tmp_path / "Fittings").mkdir()
    (tmp_path / "Fittings/LAMP.IES").write_text(ies(wall_washer, size="2 0.4 0.8 0"))
    lamp = {
        "type": "point",
        "position": [0, 1, 0],
        "direction": [0, 1, 0],
        "profile": "fittings\\lamp.ies",
    }
    (tmp_path / "edits.json").write_text(json.dumps({"lamps": {"A": lamp}}))
    options = "--edits", tmp_path / "edits.json", "--env", "none", "--size", "64x64", "--spp", 16
    picture = render(open_floor().save(tmp_path / "floor.glb"), *options, "--gather", "off")[..., 1]
    assert picture[31:33, 31:33].mean() == pytest.approx(600 / (0.4 * 0.8), rel=0.01)
    pixel_m = 2 * 2 * math.tan(math.radians(30)) / 64
    sides = [np.count_nonzero(line > 900) * pixel_m for line in (picture[32], picture[:, 32])]
    assert sides == pytest.approx([0.8, 0.4], abs=2 * pixel_m)
