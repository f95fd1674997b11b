"""What the gather and the display make of real samples, and what an EXR holds."""

import json
import struct
import zlib

import numpy as np
import pytest

from support import gltf
from support.bounce import render
from support.images import decode_bitmap
from support.programs import run
from training.rooms import write_room


def render_file(scene, path, *arguments):
    result = run("bounce", "render", scene, "-o", path, *arguments)
    assert result.returncode == 0, result.stderr
    return path.read_bytes()


def decode_exr(data, width, height):
    """The attributes and the channels of a file of floats in ZIP's chunks."""
    attributes, rest = {}, data[8:]
    while rest[0]:
        name, _, rest = rest.split(b"\0", 2)
        (size,) = struct.unpack_from("<i", rest)
        attributes[name.decode()], rest = rest[4:4 + size], rest[4 + size:]
    names, listed = [], attributes["channels"]
    while listed[0]:
        name, listed = listed.split(b"\0", 1)
        names, listed = [*names, name.decode()], listed[16:]
    pixels = b""
    for index, offset in enumerate(np.frombuffer(rest, "<u8", -(-height // 16), 1).tolist()):
        (size,) = struct.unpack_from("<i", data, offset + 4)
        chunk = data[offset + 8:offset + 8 + size]
        if size < 4 * width * len(names) * min(16, height - 16 * index):
            steps = np.frombuffer(zlib.decompress(chunk), "u1") - 128
            chunk = (steps.cumsum() + 128).astype("u1").reshape(2, -1).T.tobytes()
        pixels += chunk
    planes = np.frombuffer(pixels, "<f4").reshape(height, len(names), width)
    return attributes, {name: planes[:, index] for index, name in enumerate(names)}


def test_window_bars_are_sharp_from_the_first_sample(tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, -3), (9, 0, 0), (0, 9, 0), gltf.matte((0, 0, 0), emission=(1, 1, 1)))
    for x in np.linspace(-0.8, 0.8, 6):
        scene.quad((x, 0, -2), (0.04, 0, 0), (0.4, 2, 0), gltf.matte((0, 0, 0)))
    scene.camera((0, 0, 0), (0, 0, -1))
    common = scene.save(tmp_path / "bars.glb"), "--size", "64x48", "--env", "none", "--gather"
    want = render(*common, "off", "--spp", 256)
    errors = {mode: (render(*common, mode, "--spp", 1) - want).std() for mode in ("off", "smooth")}
    assert errors["smooth"] < 0.025 and errors["off"] > 0.1


@pytest.mark.unsanitized
def test_a_clean_picture_spends_samples_unevenly_whatever_the_workers(tmp_path):
    room, stats = gltf.small_room().save(tmp_path / "room.glb"), tmp_path / "stats.json"
    common = "--size", "96x80", "--spp", 256, "--clean", "--gather", "smooth", "--stats", stats
    alone = render(room, *common)
    paths = json.loads(stats.read_text())["indirect_paths"]
    assert 16 < paths / (96 * 80) < 200
    np.testing.assert_allclose(render(room, *common, "--workers", 2), alone, rtol=0.002, atol=1e-5)
    assert json.loads(stats.read_text())["indirect_paths"] == paths


def test_an_unlit_surface_shows_its_colour_under_the_sky(tmp_path):
    scene = gltf.Scene()
    unlit = gltf.shiny((0.216, 0.05, 0.6), extensions={"KHR_materials_unlit": {}})
    scene.quad((0, 1, -2), (0.5, 0, 0), (0, 0.5, 0), unlit)
    scene.camera((0, 1, 0), (0, 1, -1))
    arguments = "--size", "32x32", "--spp", 2, "--env", "sky"
    png = render_file(scene.save(tmp_path / "scan.glb"), tmp_path / "a.png", *arguments)
    np.testing.assert_allclose(decode_bitmap(png)[16, 16], (128, 63, 203), atol=1)


def test_an_exr_has_alpha_depth_its_unit_and_a_layer_for_each_group(tmp_path):
    scene, edits = gltf.Scene(), tmp_path / "edits.json"
    scene.quad((0, 1, -2), (0.5, 0, 0), (0, 0.5, 0), gltf.matte())
    scene.camera((0, 1, 0), (0, 1, -1))
    lamp = {"type": "point", "position": [0, 1, -1], "lumens": 1e5, "group": "Desk 1.5"}
    edits.write_text(json.dumps({"lamps": {"Bulb": lamp}, "groups": {"Desk 1.5": {"dimmer": 0.5}}}))
    arguments = "--size", "33x33", "--spp", 4, "--env", "sky", "--edits", edits, "--gather", "off"
    file = render_file(scene.save(tmp_path / "a.glb"), tmp_path / "a.exr", *arguments, "--layers")
    attributes, channels = decode_exr(file, 33, 33)
    assert struct.unpack("<f", attributes["whiteLuminance"]) == (1,)
    assert (channels["A"][16, 16], channels["A"][0, 0], channels["Z"][0, 0]) == (1, 0, 0)
    assert channels["Z"][16, 16] == pytest.approx(2)
    groups = {name: plane for name, plane in channels.items() if name[:5] + name[-1] == "lightG"}
    (desk,) = (plane for name, plane in groups.items() if name.endswith("_Desk 1_5.G"))
    assert desk[16, 16] == pytest.approx(0.5 * 1e5 / (4 * np.pi) * 0.5 / np.pi, rel=0.03)
    np.testing.assert_allclose(sum(groups.values()), channels["G"], rtol=1e-5)


@pytest.mark.unsanitized
def test_a_generated_room_follows_from_its_seed_and_is_lit(tmp_path):
    first = write_room(tmp_path, 7).read_bytes()
    room = write_room(tmp_path, 7)
    assert room.read_bytes() == first != write_room(tmp_path, 8).read_bytes()
    picture = render(room, "--size", "32x18", "--spp", 4, "--env", "sky", "--gather", "smooth")
    assert np.median(picture) > 0
