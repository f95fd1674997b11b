"""Whole renders against closed forms."""

import json
import math

import numpy as np
import pytest

from support import gltf
from support.bounce import render

EMISSION, ALBEDO = np.array([1.0, 2.0, 0.5]), np.array([0.5, 0.25, 0.8])
UNBIASED = "--gather", "off", "--env", "none"

# The same scene in metres, in millimetres, and far from the origin: (scale, offset).
PLACEMENTS = {"metres": (1, 0), "millimetres": (1000, 0), "far": (1, 500_000)}
placements = pytest.mark.parametrize("placement", PLACEMENTS.values(), ids=PLACEMENTS)


def place(scene, scale, offset):
    """Moves everything under one new root node."""
    roots = scene.json["scenes"][0]["nodes"]
    root = {"children": roots, "scale": [scale] * 3, "translation": [offset] * 3}
    scene.json["scenes"][0]["nodes"] = [scene.add("nodes", root)]
    return scene


def glowing_room(path, placement=(1, 0)):
    scene = gltf.Scene()
    scene.box((-2, -1, -3), (2, 1.5, 1), gltf.matte(ALBEDO.tolist(), EMISSION.tolist()))
    scene.camera((0.3, 0.2, 0), (1, 0, -3), 70)
    return place(scene, *placement).save(path)


def mean(picture):
    return picture.mean((0, 1))


@pytest.mark.parametrize("bounces", [0, 1, 3])
def test_a_glowing_room_sums_the_series_of_its_albedo(tmp_path, bounces):
    room = glowing_room(tmp_path / "room.glb")
    picture = render(room, "--size", "32x24", "--spp", 64, "--bounces", bounces, *UNBIASED)
    series = sum(ALBEDO**k for k in range(bounces + 2))
    assert mean(picture) == pytest.approx(EMISSION * series, rel=0.01)


@placements
def test_eight_bounces_hold_at_any_scale_and_place(tmp_path, placement):
    room = glowing_room(tmp_path / "room.glb", placement)
    picture = render(room, "--size", "32x24", "--spp", 128, "--workers", 1, *UNBIASED)
    assert mean(picture) == pytest.approx(EMISSION * sum(ALBEDO**k for k in range(10)), rel=0.01)


def test_the_direct_pass_is_emission_and_one_scattering(tmp_path):
    room = glowing_room(tmp_path / "room.glb")
    picture = render(room, "--size", "32x24", "--spp", 64, "--pass", "direct", *UNBIASED)
    assert mean(picture) == pytest.approx(EMISSION * (1 + ALBEDO), rel=0.01)


@pytest.mark.parametrize("gather", ["exact", "smooth"])
def test_a_gather_keeps_the_light_of_an_even_room(tmp_path, gather):
    room = glowing_room(tmp_path / "room.glb")
    picture = render(room, "--size", "96x64", "--spp", 4, "--bounces", 3, "--gather", gather)
    assert mean(picture) == pytest.approx(EMISSION * sum(ALBEDO**k for k in range(5)), rel=0.02)


SIDE, HEIGHT, CANDELA = 32, 2, 10


def floor_from_above():
    """A matte floor, and the points of it in the pixels' centres."""
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 9), (9, 0, 0), gltf.matte(ALBEDO.tolist()))
    scene.camera((0, 3, 0), (0, 0, 0), 2 * math.degrees(math.atan(0.5)), up=(0, 0, -1))
    across = (np.arange(SIDE) + 0.5) * 3 / SIDE - 1.5
    return scene, *np.meshgrid(across, across)


def lit_floor(kind, scale):
    """The floor under one lamp, and the lux on it."""
    scene, x, z = floor_from_above()
    distance = np.sqrt((x - 0.5) ** 2 + HEIGHT**2 + z**2)
    cosine = HEIGHT / distance
    if kind == "directional":
        scene.lamp(kind, 3, (3, 4, 0), (0, 0, 0))
        return scene, np.full_like(x, 3 * 4 / 5)
    lux = CANDELA * cosine / distance**2
    if kind == "point":
        scene.lamp(kind, CANDELA * scale**2, (0.5, HEIGHT, 0))
        return scene, lux
    cone = {"innerConeAngle": 0.2, "outerConeAngle": 0.7}
    scene.lamp(kind, CANDELA * scale**2, (0.5, HEIGHT, 0), (0.5, 0, 0), spot=cone)
    falloff = (cosine - math.cos(0.7)) / (math.cos(0.2) - math.cos(0.7))
    return scene, lux * falloff.clip(0, 1) ** 2


@placements
@pytest.mark.parametrize("kind", ["point", "spot", "directional"])
def test_a_lamp_over_a_floor(tmp_path, kind, placement):
    scene, lux = lit_floor(kind, placement[0])
    path = place(scene, *placement).save(tmp_path / "floor.glb")
    picture = render(path, "--size", f"{SIDE}x{SIDE}", "--spp", 32, *UNBIASED)
    want = lux[..., None] * ALBEDO / math.pi
    assert abs(picture - want).max() < 0.01 * want.max()


def test_illuminance_under_a_lamp_added_in_lumens(tmp_path):
    scene, x, z = floor_from_above()
    lamp = {"type": "point", "position": [0, HEIGHT, 0], "lumens": 800, "kelvin": 2700}
    edits = tmp_path / "edits.json"
    edits.write_text(json.dumps({"lamps": {"Bulb": lamp}}))
    options = "--size", f"{SIDE}x{SIDE}", "--spp", 16, "--pass", "illuminance", "--edits", edits
    lux = render(scene.save(tmp_path / "floor.glb"), *options, *UNBIASED)[..., 0]
    want = 800 / (4 * math.pi) * HEIGHT / (x**2 + HEIGHT**2 + z**2) ** 1.5
    assert lux == pytest.approx(want, rel=0.01)


def test_illuminance_counts_every_bounce(tmp_path):
    room = glowing_room(tmp_path / "room.glb")
    lux = render(room, "--size", "32x24", "--spp", 64, "--pass", "illuminance", *UNBIASED)
    radiance = EMISSION * sum(ALBEDO**k for k in range(9))
    assert lux.mean() == pytest.approx(math.pi * radiance @ (0.2126, 0.7152, 0.0722), rel=0.01)


def test_white_materials_vanish_in_a_white_furnace(tmp_path):
    kinds = {
        "metal": lambda roughness: gltf.shiny(metallic=1, roughness=roughness),
        "plastic": lambda roughness: gltf.shiny(roughness=roughness),
        "thin glass": lambda roughness: gltf.glass(roughness),
        "solid glass": lambda roughness: gltf.glass(roughness, solid=True),
    }
    roughnesses = 0, 0.2, 0.5, 0.8, 1
    scene = gltf.Scene()
    scene.box((-20, -20, -20), (20, 20, 20), gltf.matte((0, 0, 0), (1, 1, 1)))
    tilt = [*(math.sin(0.4) * np.array([0.6, 0.8, 0])), math.cos(0.4)]
    for row, make in enumerate(kinds.values()):
        for column, roughness in enumerate(roughnesses):
            centre = [column - 2, 1.5 - row, 0]
            scene.box([-0.3] * 3, [0.3] * 3, make(roughness), translation=centre, rotation=tilt)
    scene.camera((0, 0, 5), (0, 0, 0), ymag=2)
    path = scene.save(tmp_path / "furnace.glb")
    picture = render(path, "--size", "80x64", "--spp", 256, "--bounces", 64, *UNBIASED)
    cubes = picture.reshape(4, 16, 5, 16, 3)[:, 4:12, :, 4:12].mean((1, 3, 4))
    assert cubes == pytest.approx(np.ones_like(cubes), rel=0.02), dict(zip(kinds, cubes))
