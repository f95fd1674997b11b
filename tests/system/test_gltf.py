"""glTF, in small files that the tests write; and every public scene, if they are at hand."""

import base64
import json
import math

import numpy as np
import pytest

from support import gltf
from support.bounce import render
from support.compiled import Compiled, refusal
from support.images import encode_bitmap
from support.programs import run

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], float)
QUADRANTS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]


def triangle(material=None, corners=TRIANGLE, indices=(0, 1, 2), **attributes):
    scene = gltf.Scene()
    scene.node(mesh=scene.mesh(corners, indices, material or gltf.matte(), **attributes))
    return scene, scene.json["meshes"][0]["primitives"][0]


@pytest.fixture
def load(tmp_path):
    return lambda scene, *options: Compiled(scene.save(tmp_path / "scene.glb"), *options)


def test_separate_and_embedded_data_give_what_a_glb_does(tmp_path, load):
    scene, _ = triangle()
    (tmp_path / "Dätä 1.BIN").write_bytes(scene.buffer)
    embedded = "data:application/octet-stream;base64," + base64.b64encode(scene.buffer).decode()
    for uri in "D%C3%A4t%C3%A4%201.BIN", "dätä 1.bin", embedded:
        text = json.dumps(scene.json | {"buffers": [{"uri": uri}]}, indent=1)
        (tmp_path / "Scene.GLTF").write_text("\ufeff" + text, newline="\r\n")
        assert Compiled(tmp_path / "Scene.GLTF").report == load(scene).report


def test_interleaved_quantized_and_sparse_accessors(load):
    scene, primitive = triangle()
    padded = np.array([(0, 0, 0, 9), (32767, 0, 0, 9), (5, 5, 5, 9)], "<i2")
    view = scene.view(padded.tobytes())
    scene.json["bufferViews"][view]["byteStride"] = 8
    where = {"bufferView": scene.view(b"\2"), "componentType": 5121}
    values = {"bufferView": scene.view(np.array([0, 32767, 0], "<i2").tobytes())}
    accessor = {"bufferView": view, "componentType": 5122, "normalized": True, "count": 3}
    accessor |= {"type": "VEC3", "sparse": {"count": 1, "indices": where, "values": values}}
    primitive["attributes"]["POSITION"] = scene.add("accessors", accessor)
    assert load(scene).triangles()[0] == pytest.approx(TRIANGLE)


@pytest.mark.parametrize("mode, order", [(5, (0, 1, 3, 2)), (6, (0, 1, 2, 3))])
def test_strips_and_fans_keep_their_winding(load, mode, order):
    scene, primitive = triangle(corners=[(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], indices=order)
    primitive["mode"] = mode
    a, b, c = load(scene).triangles().transpose(1, 0, 2)
    assert np.cross(b - a, c - a) == pytest.approx(np.array([(0, 0, 1)] * 2))


def test_morphs_skins_and_instances_stand_in_their_rest_pose(load):
    scene, primitive = triangle(JOINTS_0=np.zeros((3, 4)), WEIGHTS_0=[(1, 0, 0, 0)] * 3)
    primitive["targets"] = [{"POSITION": scene.accessor([(0, 0, 2)] * 3)}]
    scene.json["meshes"][0]["weights"] = [0.5]
    joint = scene.node(translation=[10, 0, 0])
    scene.json["nodes"][0]["skin"] = scene.add("skins", {"joints": [joint]})
    copies = {"attributes": {"TRANSLATION": scene.accessor([(0, 5, 0), (0, 7, 0)])}}
    scene.node(mesh=0, extensions={"EXT_mesh_gpu_instancing": copies})
    offsets = (load(scene).triangles() - TRIANGLE).mean(1)
    assert offsets == pytest.approx(np.array([(10, 0, 1), (0, 5, 1), (0, 7, 1)]))


def seen_from_the_front(tmp_path, scene, render_pass="albedo"):
    """The square from -1 to 1 as four quadrants."""
    scene.camera((0, 0, 2), (0, 0, 0), ymag=1)
    options = "--size", "8x8", "--spp", 4, "--gather", "off", "--pass", render_pass
    return render(scene.save(tmp_path / "front.glb"), *options)[1::5, 1::5]


def painted_square(kind="PNG", texture_fields=(), **node):
    scene, material = gltf.Scene(), gltf.matte((1, 1, 1), doubleSided=False)
    pixels = np.kron(QUADRANTS, np.ones((16, 16, 1)))
    texture = scene.texture(encode_bitmap(pixels, kind, lossless=True, quality=100, subsampling=0))
    material["pbrMetallicRoughness"]["baseColorTexture"] = texture | dict(texture_fields)
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), material, **node)
    return scene


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_texture_is_the_right_way_up(tmp_path, kind):
    got = seen_from_the_front(tmp_path, painted_square(kind))
    assert got == pytest.approx(np.divide(QUADRANTS, 255), abs=0.03)


def test_a_mirrored_node_still_shows_its_front(tmp_path):
    got = seen_from_the_front(tmp_path, painted_square(scale=[-1, 1, 1]))
    assert got == pytest.approx(np.divide(QUADRANTS, 255)[:, ::-1], abs=0.01)


def test_a_texture_transform_and_vertex_colours(tmp_path):
    shifted = {"extensions": {"KHR_texture_transform": {"offset": [0, 0.5]}}}
    scene = painted_square(texture_fields=shifted)
    scene.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = scene.accessor(
        [(0.5, 1, 1)] * 4
    )
    want = np.divide(QUADRANTS, 255)[::-1] * (0.5, 1, 1)
    assert seen_from_the_front(tmp_path, scene) == pytest.approx(want, abs=0.01)


def test_a_normal_map_needs_no_tangents(tmp_path):
    scene = gltf.Scene()
    bumps = scene.texture(encode_bitmap([[(128, 204, 230)]]))
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), gltf.matte(normalTexture=bumps))
    normal = seen_from_the_front(tmp_path, scene, "normal")[0, 0]
    assert normal == pytest.approx((0, 0.6, 0.8), abs=0.01)


@pytest.mark.parametrize(
    "mode, cutoff, through",
    [("OPAQUE", 1, 0), ("MASK", 0.2, 0), ("MASK", 0.3, 1), ("BLEND", 1, 0.75)],
)
def test_alpha_modes(tmp_path, mode, cutoff, through):
    scene, veil = gltf.Scene(), gltf.matte(alphaMode=mode, alphaCutoff=cutoff)
    veil["pbrMetallicRoughness"]["baseColorFactor"] = [0, 0, 0, 0.25]
    scene.quad((0, 0, 1), (1, 0, 0), (0, 1, 0), veil)
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), gltf.matte((0, 0, 0), (1, 1, 1)))
    assert seen_from_the_front(tmp_path, scene, "beauty") == pytest.approx(through, abs=1e-4)


def test_a_bare_model_is_framed_and_lit_and_that_is_said(tmp_path, load):
    scene = gltf.Scene()
    scene.box((100, 0, 0), (101, 3, 1), gltf.matte((0.8, 0.1, 0.1)))
    assert "no camera" in load(scene).notes and "no lights" in load(scene).notes
    picture = render(tmp_path / "scene.glb", "--size", "32x32", "--spp", 4)
    model = picture[..., 0] > 2 * picture[..., 1]
    assert model.mean() > 0.1 and model.sum() == model[1:-1, 1:-1].sum()


def test_the_unit_and_the_up_axis_can_be_changed(load):
    scene = gltf.Scene()
    scene.box((0, 0, 0), (100, 200, 300), gltf.matte())
    assert load(scene, "--unit", "cm", "--up", "z").report["size_m"] == pytest.approx([1, 3, 2])


def test_extensions_are_refused_or_listed_by_name(tmp_path, load):
    scene, _ = triangle()
    scene.json["extensionsUsed"] = ["ACME_glitter"]
    assert "ACME_glitter" in load(scene).notes
    assert "ACME_glitter" in run("bounce", "info", tmp_path / "scene.glb").stdout
    scene.json["extensionsRequired"] = ["ACME_glitter"]
    assert "ACME_glitter" in refusal(scene.save(tmp_path / "scene.glb"))


def test_broken_triangles_are_dropped_with_a_note(load):
    corners = [*TRIANGLE, (math.nan, 0, 0)]
    indices = 0, 1, 2, 0, 1, 3, 0, 1, 1, 0, 1, 99
    compiled = load(triangle(None, corners, indices, NORMAL=[(math.nan, 0, 0)] * 4)[0])
    assert compiled.mesh()["normals"] == pytest.approx(np.array([(0, 0, 1)] * 3))
    assert all(cause in compiled.notes for cause in ("NaN", "degenerate", "out of range"))


@pytest.mark.parametrize(
    "table, fields, cause",
    [
        ("nodes", {"children": [0]}, "cycle"),
        ("nodes", {"mesh": 7}, "out of range"),
        ("nodes", {"scale": [0, 0, 0]}, "no triangles"),
        ("accessors", {"count": 1000}, "past the end"),
        ("accessors", {"count": 10**12}, "BOUNCE_MAX_TRIANGLES"),
        ("bufferViews", {"byteOffset": 10**9}, "truncated"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, table, fields, cause):
    scene, _ = triangle()
    scene.json[table][0] |= fields
    assert cause in refusal(scene.save(tmp_path / "scene.glb"))


@pytest.mark.parametrize("limit", ["triangles", "instances", "texture-side", "nesting", "file-mb"])
def test_each_limit_is_named_when_it_is_passed(tmp_path, limit):
    scene = painted_square()
    scene.node(children=[scene.add("nodes", {"mesh": 0})])
    scene.view(bytes(2 << 20))
    message = refusal(scene.save(tmp_path / "scene.glb"), f"--max-{limit}", 1)
    assert "BOUNCE_MAX_" + limit.upper().replace("-", "_") in message


def test_textures_are_halved_to_fit_and_a_scene_that_cannot_is_refused(tmp_path, load):
    scene, material = gltf.Scene(), gltf.matte()
    big = scene.texture(encode_bitmap(np.zeros((1024, 2048, 3))))
    material["pbrMetallicRoughness"]["baseColorTexture"] = big
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), material)
    compiled = load(scene, "--memory-mb", 8)
    assert compiled.texels(compiled.manifest.materials[0].color_texture).shape == (512, 1024, 4)
    assert "halved" in compiled.notes
    assert "limits.memory" in refusal("demo", "--memory-mb", 2)


def test_every_public_scene_opens(scenes):
    files = [p for p in scenes.rglob("*") if p.suffix in (".glb", ".gltf", ".obj")]
    assert len(files) > 40
    for path in files:
        result = run("bounce-import", path)
        assert result.returncode == 0 and "The texture" not in result.stdout, result.stdout
    for path in (scenes / "env").iterdir():
        report = json.loads(run("bounce-import", "--environment", path).stdout)
        assert report["width"] == 2 * report["height"] == (128 if "overcast" in path.name else 1024)


def test_draco_gives_the_box_that_it_was_made_from(scenes):
    files = "glTF-Draco/Box.gltf", "glTF-Binary/Box.glb"
    packed, plain = (Compiled(scenes / "gltf/Box" / name).triangles().round(2) for name in files)
    assert sorted(map(tuple, packed.sum(1))) == sorted(map(tuple, plain.sum(1)))


@pytest.mark.parametrize(
    "nits, painted, camera, studio",
    [
        (1, True, True, True),
        (1, False, False, True),
        (1, False, True, False),
        (9, True, False, False),
    ],
)
def test_an_ornament_that_glows_is_not_the_scenes_light(tmp_path, nits, painted, camera, studio):
    scene, material = gltf.Scene(), gltf.matte(emission=[nits] * 3)
    if painted:
        material["emissiveTexture"] = scene.texture(encode_bitmap(np.full((2, 2, 3), 255)))
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), material)
    if camera:
        scene.camera((0, 0, 3), (0, 0, 0))
    assert ("studio" in Compiled(scene.save(tmp_path / "s.glb")).notes) == studio
