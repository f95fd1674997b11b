"""Light through solid glass, solids in solids, and surfaces that share a place."""

import json
import math

import numpy as np
import pytest

from support import gltf
from support.bounce import render

PLAIN = "--gather", "off", "--env", "none", "--threads", 1
BLACK, TINT = (0, 0, 0), np.array([0.3, 0.6, 0.9])


def solid(ior=1.5, tint=None, distance=0.01, roughness=0):
    material = gltf.glass(roughness, solid=True)
    material["extensions"]["KHR_materials_ior"] = {"ior": ior}
    if tint is not None:
        volume = {"attenuationColor": list(tint), "attenuationDistance": distance}
        material["extensions"]["KHR_materials_volume"] |= volume
    return material


def fresnel(cosine, ior=1.5):
    """The reflectance, and the cosine of the refracted light."""
    inside = np.sqrt(1 - (1 - cosine**2) / ior**2)
    across = (cosine - ior * inside) / (cosine + ior * inside)
    along = (ior * cosine - inside) / (ior * cosine + inside)
    return (across**2 + along**2) / 2, inside


def pane_passes(cosine, tint=1.0):
    reflected, inside = fresnel(cosine)
    kept = tint ** (1 / inside)
    return (1 - reflected) ** 2 * kept / (1 - (reflected * kept) ** 2)


def mean_of(scene, tmp_path, *options, spp=16, size="8x8"):
    path = scene.save(tmp_path / "scene.glb")
    return render(path, *PLAIN, "--size", size, "--spp", spp, *options).mean((0, 1))


def spot_on_the_floor():
    """A small white patch, which sends next to nothing back to itself, seen from close by."""
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 0.01), (0.01, 0, 0), gltf.matte((1, 1, 1)))
    scene.camera((0, 0.1, 0), (0, 0, 0), 1, up=(0, 0, -1))
    return scene


def roof(scene, material, height=1):
    scene.box((-99, height, -99), (99, height + 0.01, 99), material)


@pytest.mark.parametrize("degrees", [0, 50, 80])
def test_a_tinted_pane_passes_the_sun_exactly_at_any_angle(tmp_path, degrees):
    scene, cosine = spot_on_the_floor(), math.cos(math.radians(degrees))
    roof(scene, solid(tint=TINT))
    scene.lamp("directional", math.pi, (math.sin(math.radians(degrees)), cosine, 0), (0, 0, 0))
    got = mean_of(scene, tmp_path, "--pass", "direct", spp=1)
    assert got == pytest.approx(cosine * pane_passes(cosine, TINT), rel=0.003)


@pytest.mark.parametrize("roughness", [0, 0.1])
def test_triple_glazing_passes_a_lamp_with_the_light_between_its_panes(tmp_path, roughness):
    scene = spot_on_the_floor()
    for height in 1, 1.02, 1.04:
        roof(scene, solid(roughness=roughness), height)
    scene.lamp("point", 4 * math.pi, (0, 2, 0))
    assert mean_of(scene, tmp_path, spp=1) == pytest.approx([0.96 / (1 + 5 * 0.04)] * 3, rel=0.003)


def test_an_even_sky_through_a_pane_is_counted_once(tmp_path):
    scene = spot_on_the_floor()
    roof(scene, solid())
    scene.quad((0, 2, 0), (999, 0, 0), (0, 0, 999), gltf.matte(BLACK, (1, 1, 1)))
    cosines = np.sqrt((np.arange(1000) + 0.5) / 1000)
    want = pane_passes(cosines).mean()
    assert mean_of(scene, tmp_path, spp=256) == pytest.approx([want] * 3, rel=0.01)


def test_glass_of_any_shape_neither_adds_nor_takes_light_in_a_furnace(tmp_path):
    scene = spot_on_the_floor()
    scene.box((-9, -9, -9), (9, 9, 9), gltf.matte(BLACK, (1, 1, 1)))
    turn = [*(math.sin(0.5) * np.array([0.6, 0, 0.8])), math.cos(0.5)]
    scene.box([-0.5] * 3, [0.5] * 3, solid(), translation=(0.2, 1.1, 0), rotation=turn)
    assert mean_of(scene, tmp_path, "--bounces", 32, spp=128) == pytest.approx([1] * 3, rel=0.01)


def test_a_white_thing_under_water_vanishes_in_a_furnace(tmp_path):
    scene = gltf.Scene()
    scene.box((-9, -9, -9), (9, 9, 9), gltf.matte(BLACK, (1, 1, 1)))
    scene.box((-1, -0.2, -1), (1, 0.2, 1), solid(1.33))
    scene.box((-0.8, -0.1, -0.8), (0.8, 0.1, 0.8), gltf.matte((1, 1, 1)))
    scene.camera((0.2, 2, 0), (0, 0, 0), 10, up=(0, 0, -1))
    assert mean_of(scene, tmp_path, "--bounces", 64, spp=256) == pytest.approx([1] * 3, rel=0.02)


def before_a_panel():
    scene = gltf.Scene()
    scene.quad((0, 0, -1), (3, 0, 0), (0, 3, 0), gltf.matte(BLACK, (1, 1, 1)))
    scene.camera((0.013, 0.021, 5), (0.013, 0.021, 0), 1)
    return scene


def slab(scene, near, far, material, half=1):
    scene.box((-half, -half, far), (half, half, near), material)


def test_ten_panes_use_up_no_bounce(tmp_path):
    scene = before_a_panel()
    for pane in range(10):
        slab(scene, pane / 10 + 0.01, pane / 10, solid())
    got = mean_of(scene, tmp_path, "--bounces", 1, spp=256)
    assert got == pytest.approx([0.96 / (1 + 19 * 0.04)] * 3, rel=0.03)


@pytest.mark.parametrize("overlap", [0, 0.001], ids=["touching", "overlapping"])
@pytest.mark.parametrize("by_shadow_rays", [False, True])
def test_water_keeps_its_colour_in_its_glass(tmp_path, overlap, by_shadow_rays):
    scene = before_a_panel()
    slab(scene, 0.31, 0.3, solid())
    slab(scene, 0, -0.01, solid())
    slab(scene, 0.3 + overlap, -overlap, solid(1.33, TINT, 0.3), half=0.9)
    if by_shadow_rays:
        scene.quad((0, 0, -0.5), (3, 0, 0), (0, 3, 0), gltf.matte((1, 1, 1)))
        scene.lamp("directional", math.pi, (0, 0, 1), (0, 0, 0))
        scene.json["nodes"][1]["matrix"] = gltf.looking((0, 0, -0.2), (0, 0, -1))
    options = ("--pass", "direct") if by_shadow_rays else ()
    want = TINT * (0.96 * (1 - (0.17 / 2.83) ** 2)) ** 2
    assert mean_of(scene, tmp_path, *options, spp=64) == pytest.approx(want, rel=0.015)


def test_glass_in_glass_has_no_boundary_and_an_emitter_in_it_is_dimmed(tmp_path):
    scene = before_a_panel()
    slab(scene, 1, 0, solid())
    slab(scene, 0.8, 0.2, solid(), half=0.5)
    assert mean_of(scene, tmp_path, spp=64) == pytest.approx([0.96 / 1.04] * 3, rel=0.01)
    scene.quad((0, 0, 0.5), (0.3, 0, 0), (0, 0.3, 0), gltf.matte(BLACK, (1, 1, 1)))
    assert mean_of(scene, tmp_path, spp=64) == pytest.approx([0.96 / 1.5**2] * 3, rel=0.01)


def test_hundreds_of_clear_cut_outs_stop_neither_sight_nor_sun(tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, -1), (3, 0, 0), (0, 3, 0), gltf.matte((1, 1, 1)))
    scene.camera((0, 0, 5), (0, 0, 0), 1)
    scene.lamp("directional", math.pi, (0, 0, 1), (0, 0, 0))
    leaf = gltf.matte(alphaMode="MASK")
    leaf["pbrMetallicRoughness"]["baseColorFactor"][3] = 0
    mesh = scene.json["nodes"][scene.quad((0, 0, 0), (1, 0, 0), (0, 1.1, 0), leaf)]["mesh"]
    for card in range(1, 300):
        scene.node(mesh=mesh, translation=(0, 0, card / 100))
    assert mean_of(scene, tmp_path, spp=1) == pytest.approx([1] * 3, rel=0.001)


TILTS = {"level": (0, 0, 0, 1), "tilted": (0.2, 0.4, 0.4, 0.8)}
tilts = pytest.mark.parametrize("tilt", TILTS.values(), ids=TILTS)


def tilted(scene, tilt):
    root = {"children": scene.json["scenes"][0]["nodes"], "rotation": tilt}
    scene.json["scenes"][0]["nodes"] = [scene.add("nodes", root | {"translation": (3, 1, -7)})]
    return scene


@tilts
@pytest.mark.parametrize("decal_first", [False, True])
def test_a_decal_in_its_wall_shows_whole_and_is_lit(tmp_path, tilt, decal_first):
    scene = gltf.Scene()
    for half, color in sorted([(0.4, (1, 0, 0)), (9, (0, 0, 1))], reverse=not decal_first):
        scene.quad((0, 0, 0), (half, 0, 0), (0, half, 0), gltf.matte(color))
    scene.camera((1, 0.3, 1), (0, 0, 0), 10)
    scene.lamp("directional", math.pi, (0, 0, 1), (0, 0, 0))
    assert mean_of(tilted(scene, tilt), tmp_path) == pytest.approx((1, 0, 0), abs=1e-4)


@tilts
def test_no_light_gets_through_a_table_under_glass(tmp_path, tilt):
    scene = before_a_panel()
    scene.quad((0, 0, 0), (2, 0, 0), (0, 2, 0), gltf.matte(BLACK))
    slab(scene, 0.01, 0, solid())
    assert not mean_of(tilted(scene, tilt), tmp_path).any()


def test_a_table_under_glass_is_about_as_bright_as_beside_it(tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (2, 0, 0), (0, 2, 0), gltf.matte((0.3, 0.3, 0.3)))
    slab(scene, 0.01, 0, solid())
    scene.camera((0.3, 0, 2), (0, 0, 0), 10)
    scene.lamp("directional", math.pi, (0, 0, 1), (0, 0, 0))
    assert mean_of(scene, tmp_path, spp=64) == pytest.approx([0.3 * 0.92] * 3, rel=0.05)


def test_no_light_gets_through_the_seams_of_a_closed_mesh(tmp_path):
    scene = gltf.Scene()
    scene.box((-1, -1, -1), (1, 1, 1), gltf.matte((0.9, 0.9, 0.9)))
    scene.camera((0.2, 0.5, 0.4), (1, 1, 1), 0.01)
    edits = tmp_path / "edits.json"
    edits.write_text(json.dumps({"environment": {"kind": "sky"}}))
    path = tilted(scene, TILTS["tilted"]).save(tmp_path / "scene.glb")
    options = "--gather", "off", "--size", "32x32", "--spp", 32, "--edits", edits
    assert not render(path, *options).any()


def smooth_prism(scene, sides, material):
    angles = (np.arange(sides) * 2 * math.pi / sides).repeat(2)
    normals = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], 1)
    positions = normals + [(0, -3, 0), (0, 3, 0)] * sides
    quads = (2 * np.arange(sides)[:, None] + [0, 2, 3, 0, 3, 1]) % (2 * sides)
    scene.node(mesh=scene.mesh(positions, quads, material, NORMAL=normals))


def test_light_fades_over_a_coarse_column_without_a_step(tmp_path):
    scene, sun = gltf.Scene(), math.radians(70)
    smooth_prism(scene, 8, gltf.matte((1, 1, 1)))
    scene.camera((0, 0, 5), (0, 0, 0), ymag=0.5)
    scene.lamp("directional", math.pi, (math.sin(sun), 0, math.cos(sun)), (0, 0, 0))
    options = scene.save(tmp_path / "scene.glb"), *PLAIN, "--size", "32x32", "--spp", 4
    normals = render(*options, "--pass", "normal")[16]
    want = (normals @ (math.sin(sun), 0, math.cos(sun))).clip(0)
    assert render(*options)[16, :, 0] == pytest.approx(want, abs=0.02)


def test_smooth_normals_let_no_sun_into_a_round_room(tmp_path):
    scene = gltf.Scene()
    smooth_prism(scene, 8, gltf.matte((1, 1, 1)))
    scene.camera((0, 0, 0), (0, 0, 1), 100)
    scene.lamp("directional", math.pi, (1, 0, 0.2), (0, 0, 0))
    assert not mean_of(scene, tmp_path, size="32x8").any()
