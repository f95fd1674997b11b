"""The lens: shift, level, focal length, depth of field, clipping and panoramas."""

import io

import numpy as np
import pytest
from PIL import Image

from support import gltf
from support.bounce import render
from support.programs import run

PLAIN = "--gather", "off", "--bounces", 0, "--env", "none"


def cards(path, *shapes):
    """Glowing rectangles: a colour, a centre and two half sides for each."""
    scene = gltf.Scene()
    for color, *shape in shapes:
        scene.quad(*shape, gltf.matte((0, 0, 0), emission=color))
    scene.camera((0, 0, 0), (0, 0, -1))
    return scene.save(path / "cards.glb")


def centre_of(plane):
    rows, columns = np.indices(plane.shape) + 0.5
    return np.average(columns, weights=plane), np.average(rows, weights=plane)


def test_focal_length_and_shift_put_a_point_where_a_full_frame_camera_would(tmp_path):
    scene = cards(tmp_path, ((1, 1, 1), (0.6, 0.3, -5), (0.1, 0, 0), (0, 0.1, 0)))
    lens = "--focal-length", 50, "--shift", "0.1,-0.2"
    picture = render(scene, "--size", "96x48", "--spp", 32, *PLAIN, *lens)
    per_metre = 50 / 24 / 5 * 48
    expected = 48 + 0.6 * per_metre - 0.1 * 48, 24 - 0.3 * per_metre - 0.2 * 48
    assert centre_of(picture[..., 0]) == pytest.approx(expected, abs=0.1)


def test_level_keeps_a_post_upright_under_a_raised_camera(tmp_path):
    scene = cards(tmp_path, ((1, 1, 1), (1.5, 0, -4), (0.1, 0, 0), (0, 20, 0)))

    def lean(*more):
        picture = render(scene, "--size", "96x48", "--spp", 16, *PLAIN, "--target", "0,2,-4", *more)
        return centre_of(picture[:4, :, 0])[0] - centre_of(picture[-4:, :, 0])[0]

    assert lean() < -3 and lean("--level") == pytest.approx(0, abs=0.1)


def test_depth_of_field_blurs_by_the_thin_lens_formula_and_keeps_the_light(tmp_path):
    scene = cards(tmp_path, ((1, 1, 1), (0, 0, -0.5), (0.0005, 0, 0), (0, 1, 0)))
    lens = "--size", "96x96", "--spp", 256, "--focal-length", 100, "--f-stop", 2, *PLAIN
    sharp, blurred = (render(scene, *lens, "--focus", m)[..., 0].mean(0) for m in (0.5, 1))
    diameter_px = 0.050 * (1 / 0.5 - 1 / 1) * 100 / 24 * 96
    spread = np.sqrt(np.average((np.arange(96) - 47.5) ** 2, weights=blurred))
    assert spread == pytest.approx(diameter_px / 4, rel=0.03)  # that of a uniform disc
    assert (sharp > 0).sum() == 2 and blurred.sum() == pytest.approx(sharp.sum(), rel=0.03)


def test_clipping_hides_what_is_too_near_or_too_far(tmp_path):
    sides = (9, 0, 0), (0, 9, 0)
    scene = cards(tmp_path, ((1, 0, 0), (0, 0, -1), *sides), ((0, 1, 0), (0, 0, -3), *sides))
    options = "--size", "16x16", "--spp", 1, *PLAIN
    assert np.allclose(render(scene, *options, "--near", 1.01), (0, 1, 0))
    assert not render(scene, *options, "--near", 1.01, "--far", 2.99).any()


def test_a_panorama_is_level_has_its_right_to_the_right_and_says_what_it_is(tmp_path):
    scene = cards(
        tmp_path,
        ((1, 0, 0), (0, 0, -3), (0.5, 0, 0), (0, 0.5, 0)),
        ((0, 1, 0), (3, 0, 0), (0, 0, 0.5), (0, 0.5, 0)),
    )
    options = "--size", "96x48", "--spp", 16, "--projection", "panorama", *PLAIN
    picture = render(scene, *options, "--position", "0,0,0", "--target", "0,1,-1")
    assert centre_of(picture[..., 0]) == pytest.approx((48, 24), abs=0.1)
    assert centre_of(picture[..., 1]) == pytest.approx((72, 24), abs=0.1)
    for name, mark in ("a.jpg", b"GPano"), ("a.png", b"GPano"), ("a.exr", b"envmap\0"):
        assert run("bounce", "render", scene, "-o", tmp_path / name, *options).returncode == 0
        assert mark in (tmp_path / name).read_bytes()
    png = Image.open(io.BytesIO((tmp_path / "a.png").read_bytes()))
    assert 'FullPanoWidthPixels="96"' in png.info["XML:com.adobe.xmp"]
    assert [name for name, _ in Image.open(tmp_path / "a.jpg").applist] == ["APP0", "APP1"]


def test_the_api_takes_a_focal_length_and_names_a_wrong_value_plainly(serve, room):
    server = serve(room, "--workers", 0)
    assert server.api("PUT", "camera", {"focal_mm": 12})["yfov_deg"] == pytest.approx(90)
    for change, words in (
        ({"focal_mm": 20, "yfov_deg": 30}, "not both"),
        ({"f_stop": -1}, "f-stop"),
        ({"near_m": 2, "far_m": 1}, "beyond the near"),
    ):
        response = server.request("PUT", "/api/v1/camera", change)
        assert response.status == 400 and words in response.json()["error"]
