"""Finishes and uploaded maps, judged by the picture of two twin panels, each 1 m square."""

import json

import numpy as np
import pytest

from support import gltf
from support.bounce import render
from support.images import decode_bitmap, encode_bitmap

RED, GREEN, WHITE = (1, 0, 0), (0, 1, 0), (1, 1, 1)
STRIPES = encode_bitmap(np.repeat([[(255, 0, 0), (0, 255, 0)]], 32, 1).repeat(64, 0))
SETTINGS = {"width": 64, "height": 32, "target_spp": 2, "quality": "final", "gather": "off"}


def twins(folder, uv_scale=(1, 1)):
    """They have a blue texture. Unless its UVs are stretched, a finish can follow them."""
    scene, material = gltf.Scene(), gltf.matte(WHITE, name="Top")
    blue = scene.texture(encode_bitmap([[(0, 0, 255)]]))
    material["pbrMetallicRoughness"]["baseColorTexture"] = blue
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    uvs = corners[:, :2] * (0.1, -0.1) * uv_scale
    mesh = scene.mesh(corners, [0, 1, 2, 0, 2, 3], material, TEXCOORD_0=uvs)
    scene.node(mesh=mesh, name="Left")
    scene.node(mesh=mesh, name="Right", translation=[1, 0, 0])
    scene.camera((1, 0.5, 3), (1, 0.5, 0), ymag=0.5)
    scene.lamp("directional", 3, (0, 0, 3), (0, 0, 0))
    return scene.save(folder / "twins.glb")


@pytest.fixture
def start(serve, tmp_path):
    def started(**options):
        server = serve(twins(tmp_path, **options))
        server.api("PATCH", "settings", SETTINGS)
        server.api("PUT", "textures/stripes.png", STRIPES)
        return server

    return started


def after(server, patch, render_pass="albedo"):
    server.api("PATCH", "edits", patch)
    server.wait_converged()
    return server.picture(render_pass)


def top(**fields):
    return {"materials": {"Top": fields}}


def stripes_along(line):
    return 1 + np.count_nonzero(np.diff(line[:, 0] > line[:, 1]))


@pytest.mark.parametrize("uv_scale", [(1, 1), (1, 5), (0, 0)], ids=["even", "stretched", "none"])
def test_a_map_has_its_size_in_metres_and_its_turn(start, uv_scale):
    server = start(uv_scale=uv_scale)
    picture = after(server, top(color_map="stripes.png", size_m=0.5))
    assert (stripes_along(picture[16]), stripes_along(picture[:, 4])) == (8, 1)
    assert picture[16, [4, 12]] == pytest.approx(np.array([RED, GREEN]), abs=0.02)
    picture = after(server, top(size_m=1, rotation_deg=90))
    assert (stripes_along(picture[16]), stripes_along(picture[:, 4])) == (1, 2)


def test_a_textured_top_is_made_white_and_one_twin_painted(start):
    server = start()
    assert after(server, top(textures=False)).mean((0, 1)) == pytest.approx(WHITE, abs=0.02)
    picture = after(server, {"objects": {"Right": top(color=RED)}})
    assert picture[16, [16, 48]] == pytest.approx(np.array([WHITE, RED]), abs=0.02)
    (painted,) = server.api("GET", "lighting")["painted"]
    assert (painted["object"], painted["color"], painted["textured"]) == ("Right", [1, 0, 0], False)
    picture = after(server, top(textures=True))
    assert picture[16, [16, 48]] == pytest.approx(np.array([(0, 0, 1), (0, 0, 0)]), abs=0.02)


def test_maps_of_normals_and_roughness_leave_the_colour_texture(start):
    server = start()
    server.api("PUT", "textures/tilt.png", encode_bitmap([[(204, 128, 230)]]))
    server.api("PUT", "textures/white.png", encode_bitmap([[(255, 255, 255)]]))
    flat = after(server, top(color=WHITE), "beauty").mean((0, 1))
    tilted = after(server, top(normal_map="tilt.png"), "beauty").mean((0, 1))
    assert flat[2] > 0.9 and tilted == pytest.approx(0.8 * flat, abs=0.02)
    # The camera looks along the light, so a smoother surface throws more of it back.
    server.api("PUT", "textures/grey.png", encode_bitmap([[(100, 100, 100)]]))
    rough = after(server, top(normal_map=None, roughness_map="white.png"), "beauty")
    smooth = after(server, top(roughness_map="grey.png"), "beauty")
    assert smooth[..., 0].mean() > 10 * rough[..., 0].mean() > 0


@pytest.mark.unsanitized
def test_each_built_in_finish_looks_like_its_swatch(start):
    server, means = start(), {}
    server.api("PATCH", "edits", top(color=RED))  # which a finish must not keep
    for finish in server.api("GET", "finishes")["finishes"]:
        picture = after(server, top(finish=finish["name"]))
        means[finish["name"]] = picture.mean((0, 1))
        if finish["swatch"]:
            swatch = decode_bitmap(server.request("GET", "/api/v1/" + finish["swatch"]).body) / 255
            assert picture.mean((0, 1)) == pytest.approx((swatch**2.2).mean((0, 1)), abs=0.07)
    assert list(means) == ["paint", "oak", "stone", "tile", "steel", "fabric", "glass"]
    assert means["paint"] == pytest.approx((0.8, 0.79, 0.76), abs=0.04)
    assert means["oak"][0] > 2 * means["oak"][2] and means["glass"].max() < 0.2


def test_a_texture_must_be_an_image_and_stays_while_it_is_used(start):
    server = start()
    refused = server.request("PUT", "/api/v1/textures/notes.png", b"not an image")
    assert refused.status == 422 and "notes.png" in refused.json()["error"]
    for name in "absent.png", "finishes/../../etc/passwd":
        assert server.request("PATCH", "/api/v1/edits", top(color_map=name)).status == 400
    server.api("PATCH", "edits", {"objects": {"Left": top(normal_map="stripes.png")}})
    assert server.request("DELETE", "/api/v1/textures/stripes.png").status == 409
    swatch = decode_bitmap(server.request("GET", "/api/v1/textures/stripes.png/swatch.jpg").body)
    assert swatch[32, [8, 56]] == pytest.approx(255 * np.array([RED, GREEN]), abs=6)


def test_the_command_line_finds_maps_beside_its_edits(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/Stripes.png").write_bytes(STRIPES)
    edits = tmp_path / "edits.json"
    edits.write_text(json.dumps({"objects": {"Left": top(color_map="maps\\stripes.png")}}))
    options = "--size", "64x32", "--spp", 1, "--pass", "albedo", "--edits", edits
    picture = render(twins(tmp_path), *options)
    assert picture[16, [8, 24, 48]] == pytest.approx(np.array([RED, GREEN, (0, 0, 1)]), abs=0.02)
