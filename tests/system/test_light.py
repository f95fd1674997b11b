"""Environments, glass, sides of surfaces, and the preview's shortcuts."""

import json
import math

import numpy as np
import pytest

from support import gltf
from support.bounce import render
from support.images import encode_exr, encode_hdr

ALBEDO = 0.5
PLAIN = "--gather", "off", "--size", "16x16"


def open_floor():
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 9), (9, 0, 0), gltf.matte([ALBEDO] * 3))
    scene.camera((0, 0.5, 0), (0, 0, 0), up=(0, 0, -1))
    return scene


def with_edits(tmp_path, edits):
    path = tmp_path / "edits.json"
    path.write_text(json.dumps(edits))
    return "--edits", path


def floor_under(tmp_path, name, data, *options):
    (tmp_path / name).write_bytes(data)
    floor = open_floor().save(tmp_path / "floor.glb")
    return render(floor, *PLAIN, "--spp", 64, "--env", tmp_path / name, *options)


@pytest.mark.parametrize("name, encode", [("map.hdr", encode_hdr), ("MAP.EXR", encode_exr)])
def test_a_sun_brighter_than_a_half_float_lights_a_floor_without_noise(tmp_path, name, encode):
    sky, nits = np.zeros((64, 128, 3)), 2.0**22
    sky[15, 40] = nits
    zenith, texel = 15.5 / 64 * math.pi, (math.pi / 64) ** 2
    want = nits * texel * math.sin(zenith) * math.cos(zenith) * ALBEDO / math.pi
    picture = floor_under(tmp_path, name, encode(sky))
    assert picture.mean() == pytest.approx(want, rel=0.02)
    assert picture.std() < 0.1 * want


def test_negative_pixels_are_black_and_a_black_map_gives_no_light(tmp_path):
    sky = np.full((8, 16, 3), (2, -1, float("nan")))
    picture = floor_under(tmp_path, "a.exr", encode_exr(sky))
    assert picture.mean((0, 1)) == pytest.approx((2 * ALBEDO, 0, 0), rel=0.01)
    assert not floor_under(tmp_path, "b.hdr", encode_hdr(np.zeros((8, 16, 3)))).any()


def test_a_map_turns_clockwise_and_takes_a_gain(tmp_path):
    sky = np.zeros((16, 32, 3))
    sky[:, 12:20] = 1  # towards -Z
    (tmp_path / "map.hdr").write_bytes(encode_hdr(sky))
    scene = gltf.Scene()
    scene.quad((-5, 0, 0), (0, 0, 1), (0, 1, 0), gltf.matte())
    scene.camera((0, 0, 0), (1, 0, 0), 20)
    options = scene.save(tmp_path / "s.glb"), *PLAIN, "--spp", 1, "--env", tmp_path / "map.hdr"
    edits = {"environment": {"rotation_deg": 90}, "gains": {"environment": 3}}
    assert not render(*options).any()
    assert render(*options, *with_edits(tmp_path, edits)) == pytest.approx(3, rel=0.01)


def test_daylight_has_its_lux_and_comes_through_window_glass_as_direct_light(tmp_path):
    noon = with_edits(tmp_path, {"environment": {"sun": {"elevation_deg": 70, "azimuth_deg": 0}}})
    scene, options = open_floor(), (*PLAIN, "--spp", 32, "--pass", "direct", *noon)
    outside = render(scene.save(tmp_path / "a.glb"), *options).mean()
    scene.quad((0, 1, 0), (0, 0, 99), (99, 0, 0), gltf.glass())
    inside = render(scene.save(tmp_path / "b.glb"), *options).mean()
    assert 80_000 < outside * math.pi / ALBEDO < 130_000
    assert 0.85 < inside / outside < 0.97


def test_many_lamps_and_many_glowing_triangles_add_up(tmp_path):
    scene, rng, lux = open_floor(), np.random.default_rng(1), 0
    scene.json["cameras"][0]["perspective"]["yfov"] = 0.01
    for x, height, z, candela in rng.uniform((-5, 1, -5, 0), (5, 3, 5, 2), (300, 4)):
        scene.lamp("point", candela, (x, height, z))
        lux += candela * height / math.hypot(x, height, z) ** 3
    ring = [(4 * math.cos(a), 4, 4 * math.sin(a)) for a in np.linspace(0, 2 * math.pi, 501)]
    fan = [(0, i + 1, i + 2) for i in range(500)]
    scene.node(mesh=scene.mesh([(0, 4, 0), *ring], fan, gltf.matte((0, 0, 0), (3, 3, 3))))
    lux += 3 * math.pi / 2  # a disc that reaches 45 degrees from the zenith
    picture = render(scene.save(tmp_path / "s.glb"), *PLAIN, "--spp", 128)
    assert picture.mean() == pytest.approx(lux * ALBEDO / math.pi, rel=0.01)


def test_a_single_sided_wall_hides_from_the_camera_but_still_stops_light(tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 9), (9, 0, 0), gltf.matte(emission=(0, 1, 0)))
    scene.quad((0, 1, 0), (9, 0, 0), (0, 0, 9), gltf.matte((0, 0, 0), doubleSided=False))
    scene.lamp("point", 100, (0, 2, 0))
    scene.camera((0, 3, 0), (0, 0, 0), up=(0, 0, -1))
    picture = render(scene.save(tmp_path / "s.glb"), *PLAIN, "--spp", 4)
    assert picture.mean((0, 1)) == pytest.approx((0, 1, 0))


@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("side", [1, -1])
def test_doubled_faces_show_the_paint_of_the_side_in_view(tmp_path, side, double_sided):
    scene, corners = gltf.Scene(), [(-9, -9, 0), (9, -9, 0), (0, 9, 0)]
    for color, winding in ((1, 0, 0), (0, 1, 2)), ((0, 0, 1), (2, 1, 0)):
        scene.node(mesh=scene.mesh(corners, winding, gltf.matte(color, doubleSided=double_sided)))
    scene.camera((0.3, 0.2, 2 * side), (0, 0, 0))
    albedo = render(scene.save(tmp_path / "s.glb"), *PLAIN, "--spp", 4, "--pass", "albedo")
    assert albedo.mean((0, 1)) == pytest.approx((1, 0, 0) if side > 0 else (0, 0, 1))


@pytest.mark.threads
def test_a_preview_is_about_as_bright_as_the_final_picture(room):
    final = render(room, "--size", "96x64", "--spp", 16, "--gather", "off")
    preview = render(room, "--size", "96x64", "--spp", 4, "--quality", "preview")
    assert preview.mean() == pytest.approx(final.mean(), rel=0.05)


def test_a_preview_leaks_no_light_through_a_thin_wall(tmp_path):
    scene = gltf.Scene()
    scene.box((-2, 0, -2), (2, 2, 2), gltf.matte((0.8, 0.8, 0.8)))
    scene.quad((0.03, 1, 0), (0.2, 0, 3), (0, 2, 0), gltf.matte((0.8, 0.8, 0.8)))
    scene.lamp("point", 1000, (-1, 1, 0), color=[1, 0, 0])
    scene.lamp("point", 1, (1, 1, 0), color=[0, 1, 0])
    scene.camera((0, 1.9, 0), (0, 0, 0), up=(0, 0, -1), ymag=1.9)
    options = "--size", "64x64", "--spp", 16, "--gather", "off", "--quality", "preview"
    picture = render(scene.save(tmp_path / "s.glb"), *options, "--pass", "indirect")
    assert picture[:, :26, 0].min() > 1 and picture[:, 38:, 1].mean() > 0.01
    assert not picture[:, 38:, 0].any()


def test_a_preview_spends_its_samples_where_the_noise_is(tmp_path):
    scene = gltf.Scene()
    scene.box((-3, -2, -2), (0, 2, 2), gltf.matte(emission=(1, 1, 1)))
    scene.quad((-2, 0, 1), (1, 0, 0), (0, 2, 0), gltf.matte())
    scene.quad((3, 0, 1), (3, 0, 0), (0, 3, 0), gltf.matte((0, 0, 0), (1, 1, 1)))
    scene.camera((0, 0, 1.5), (0, 0, 0), ymag=1)
    options = "--size", "64x32", "--spp", 2048, "--gather", "off", "--pass", "samples"
    samples = render(scene.save(tmp_path / "s.glb"), *options, "--quality", "preview")
    assert samples[:, :32].max() == 2048 and samples[:, 32:].max() < 1024


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_closed_object_lit_from_outside_shows_its_outside(tmp_path, inside_out):
    scene, (low, high) = gltf.Scene(), (1, -1) if inside_out else (-1, 1)
    scene.box([low] * 3, [high] * 3, gltf.matte([ALBEDO] * 3, doubleSided=False))
    scene.lamp("directional", 10, (0, 0, 5), (0, 0, 0))
    scene.camera((0, 0, 2), (0, 0, 0))
    picture = render(scene.save(tmp_path / "s.glb"), *PLAIN, "--spp", 4)
    assert picture.mean() == pytest.approx(10 * ALBEDO / math.pi, rel=0.01)


def test_a_closed_room_with_a_lamp_inside_is_seen_into(tmp_path):
    scene = gltf.Scene()
    scene.box([1] * 3, [-1] * 3, gltf.matte([ALBEDO] * 3, doubleSided=False))
    scene.lamp("point", 10, (0, 0, 0))
    scene.camera((0, 0, 3), (0, 0, 0), yfov_deg=1)
    picture = render(scene.save(tmp_path / "s.glb"), *PLAIN, "--spp", 4, "--pass", "direct")
    assert picture.mean() == pytest.approx(10 * ALBEDO / math.pi, rel=0.01)
