"""Downloads, images and maps in their rarer forms, files as Windows saves them, and the limits."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from support import gltf
from support.compiled import Compiled, refusal
from support.exports import (
    MESH_FILES,
    Fbx,
    box,
    dae,
    dae_geometry,
    dae_material,
    dae_use,
    fbx,
    obj,
    ply,
    save,
    zipped,
)
from support.images import encode_bitmap, encode_exr, encode_hdr
from support.programs import run

PNG = encode_bitmap([[(200, 90, 40)]])
PANEL = {
    "a.obj": obj(heading="mtllib a.mtl\nusemtl Oak\n"),
    "a.mtl": "newmtl Oak\nmap_Kd old oak.tga",
}
SKY, GROUND = (0.25, 0.5, 1.5), (0.75, 0.375, 0.125)
QUARTERS = np.array([[SKY, (1, 1, 1)], [GROUND, (2, 0, 0)]]).repeat(2, 0).repeat(4, 1)


def texels(path, *flags):
    compiled = Compiled(path, *flags)
    return compiled.texels(compiled.materials["Oak"].color_texture).tolist()


@pytest.mark.parametrize(
    "files",
    [
        {"source/model.zip": zipped(PANEL), "textures/old oak.tga": PNG},
        PANEL | {"textures.zip": zipped({"Old Oak.TGA": PNG})},
        PANEL | {"textures/old_oak.jpeg": PNG},
        PANEL | {"textures/old oak.tga.png": PNG},
        {"new.obj": PANEL["a.obj"], "new.mtl": PANEL["a.mtl"], "old oak.tga": PNG},
    ],
    ids=["zip in a zip", "textures in a zip", "converted", "extension added", "renamed"],
)
def test_a_download_finds_its_texture(tmp_path, files):
    assert texels(save(tmp_path, {"a.zip": zipped(files)})) == [[[200, 90, 40, 255]]]


def test_a_missing_texture_is_named_and_can_be_added(tmp_path):
    path = save(tmp_path, {"a.zip": zipped(PANEL), "added/old oak.tga": PNG})
    assert Compiled(path).report["missing"] == ["old oak.tga"]
    assert texels(path, "--files", tmp_path / "added") == [[[200, 90, 40, 255]]]
    nameless = {"a.dae": dae(dae_geometry() + dae_material("<diffuse>MAP</diffuse>", image=""))}
    assert "names no file" in Compiled(save(tmp_path, nameless)).notes


def test_one_of_several_models_is_chosen(tmp_path):
    models = {"chair.obj": obj(), "low/table.obj": obj(*box((2, 1, 1))), "z.ply": ply()}
    path = save(tmp_path, {"Table.zip": zipped(models)})
    report = Compiled(path).report
    assert (report["models"], report["model"]) == (list(models), "low/table.obj")
    assert Compiled(path, "--model", "z.ply").report["format"] == "PLY"
    assert "unpack" in refusal(save(tmp_path, {"a.zip": zipped({"source/a.rar": "Rar!"})}))


def tiff(pixels, dtype, **options):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, dtype)).save(file, "TIFF", **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "image, expected",
    [
        (
            tiff([[(200, 90, 40)], [(1, 2, 3)]], "u1", compression="tiff_lzw"),
            [[[200, 90, 40, 255]], [[1, 2, 3, 255]]],
        ),
        (tiff([[(200, 100, 50, 51)]], "u1"), [[[200, 100, 50, 51]]]),
        (tiff([[0x8080]], "u2"), [[[128, 128, 128, 255]]]),
        (encode_exr(np.array([[(0.2159, 1, 0)]])), [[[128, 255, 0, 255]]]),
    ],
    ids=["LZW", "alpha", "16 bits", "EXR"],
)
def test_tiff_and_exr_textures(tmp_path, image, expected):
    assert texels(save(tmp_path, PANEL | {"old oak.tga": image})) == expected


@pytest.mark.parametrize(
    "image, cause", [(tiff([[0.5]], "f4"), "16 bits"), (b"DDS " * 40, "DDS")], ids=["floats", "DDS"]
)
def test_a_rare_image_is_named_and_not_called_damaged(tmp_path, image, cause):
    notes = Compiled(save(tmp_path, PANEL | {"old oak.tga": image})).notes
    assert cause in notes and "PNG" in notes and "damaged" not in notes


def map_of(folder, data):
    result = run("bounce-import", "--environment", save(folder, {"map": data}), "--store", folder)
    assert result.returncode == 0, result.stdout
    report = json.loads(result.stdout)
    pixels = np.fromfile(folder / report["hash"], "<f4", offset=16)
    return pixels.reshape(report["height"], report["width"], 3)


@pytest.mark.parametrize(
    "resolution, stored",
    [
        (b"+Y 4 +X 8", QUARTERS[::-1]),
        (b"-Y 4 -X 8", QUARTERS[:, ::-1]),
        (b"+X 8 -Y 4", QUARTERS.swapaxes(0, 1)),
        (b"-X 8 +Y 4", QUARTERS.swapaxes(0, 1)[::-1, ::-1]),
    ],
    ids=["from the bottom", "from the right", "in columns", "all three"],
)
def test_radiance_in_any_orientation(tmp_path, resolution, stored):
    data = encode_hdr(stored).replace(b"-Y %d +X %d" % stored.shape[:2], resolution)
    assert map_of(tmp_path, data) == pytest.approx(QUARTERS)


def test_radiance_exposure_and_both_kinds_of_runs(tmp_path):
    header = b"#?RGBE\r\nEXPOSURE=0.5\r\nEXPOSURE= 0.25\r\nCOLORCORR=1 2 4\r\n\r\n-Y 2 +X 300\r\n"
    old = bytes([128, 128, 128, 129, 1, 1, 1, 43, 1, 1, 1, 1])
    new = bytes([2, 2, 1, 44]) + b"".join(
        bytes([228, v] * 2 + [100] + [v] * 100) for v in (128, 128, 128, 129)
    )
    assert map_of(tmp_path, header + old + new) == pytest.approx(np.full((2, 300, 3), (8, 4, 2)))


def exr_with(name, kind, value, picture=QUARTERS):
    """The reader finds the scan lines again, although the attribute has moved them."""
    data, attribute = (
        encode_exr(picture),
        name + b"\0" + kind + struct.pack("<xi", len(value)) + value,
    )
    table = data.index(b"screenWindowWidth") + 33
    data = data[:table] + bytes(8 * len(picture)) + data[table + 8 * len(picture):]
    return data[: table - 1] + attribute + data[table - 1:]


def test_exr_luminance_primaries_and_windows(tmp_path):
    nits = exr_with(b"whiteLuminance", b"float", struct.pack("<f", 1000))
    assert map_of(tmp_path, nits) == pytest.approx(1000 * QUARTERS)

    aces = struct.pack("<8f", 0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767)
    wide = exr_with(b"chromaticities", b"chromaticities", aces, np.array([[(0.319, 0.34, 0.819)]]))
    assert map_of(tmp_path, wide)[0, 0] == pytest.approx((0.1, 0.3, 0.9), abs=0.005)

    upper_half = exr_with(b"displayWindow", b"box2i", struct.pack("<4i", 0, 0, 7, 7))
    assert map_of(tmp_path, upper_half) == pytest.approx(np.vstack([QUARTERS, 0 * QUARTERS]))


def test_an_exr_cube_becomes_latitude_and_longitude(tmp_path):
    faces = np.arange(6.0).repeat(4)[:, None, None] * np.ones((24, 4, 3))
    latlong = map_of(tmp_path, exr_with(b"envmap", b"envmap", b"\1", faces))[..., 0]
    assert (latlong[0] == 2).all() and (latlong[-1] == 3).all()
    assert latlong[4, ::4].tolist() == [5, 0, 4, 1]


def test_the_finished_picture_is_chosen_among_an_exr_s_layers(tmp_path):
    names = [b"View.%s.%c" % (layer, c) for layer in (b"AO", b"Combined") for c in b"BGR"]
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in names) + b"\0"
    header = exr_with(b"a", b"string", b"", np.zeros((1, 1, 3)))[:-20]
    rest = header[header.index(b"compression"):]
    data = header[:8] + b"channels\0chlist" + struct.pack("<xi", len(channels)) + channels + rest
    data += struct.pack("<2i6f", 0, 24, 9, 9, 9, *SKY[::-1])
    assert map_of(tmp_path, data)[0, 0] == pytest.approx(SKY)


def named_texts():
    scene = Fbx()
    scene.panel({"DiffuseColor": (0.5, 0.25, 1)}, name="Chêne")
    paint = dae_material("<diffuse><color>0.5 0.25 1 1</color></diffuse>", "Chêne")
    return {
        "a.dae": dae(dae_geometry() + paint, f"<node>{dae_use('Chêne')}</node>"),
        "a.fbx": scene.text(),
        "a.ply": ply(heading="comment Chêne\n"),
        "a.stl": MESH_FILES["a.stl"](name="Chêne"),
    }


@pytest.mark.parametrize("name", named_texts())
def test_text_as_windows_saves_it_gives_the_same_scene(tmp_path, name):
    text = named_texts()[name]
    windows = text.replace("\n", "\r\n")
    spellings = [windows.encode(each) for each in ("utf-8-sig", "utf-16", "cp1252")]
    spellings += [("\ufeff" + text).encode("utf-16-be"), text.replace("\n", "\r"), f"\n {text}\n\n"]
    clean = Compiled(save(tmp_path, {name: text})).report
    for spelling in spellings:
        assert Compiled(save(tmp_path, {name: spelling})).report == clean


def test_xml_may_be_careless_but_fetches_and_expands_nothing(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    entities = f'<!DOCTYPE a [<!ENTITY x SYSTEM "file://{tmp_path}/secret"><!ENTITY y "laugh">]>'
    nodes = f'<node name="Tom & Co&y;">&x;{dae_use()}</node>'
    text = dae(nodes=nodes).replace("<COLLADA", entities + "<COLLADA")
    (name,) = Compiled(save(tmp_path, {"a.dae": text})).manifest.objects
    assert name.startswith("Tom") and "laugh" not in name and "hidden" not in name


@pytest.mark.parametrize("name", MESH_FILES)
def test_the_limits_on_triangles_and_size_and_a_cut_in_every_format(tmp_path, name):
    content = MESH_FILES[name](*box((1, 1, 1)))
    path = save(tmp_path, {name: content})
    assert Compiled(path, "--max-triangles", 12).report["triangles"] == 12
    assert "BOUNCE_MAX_TRIANGLES" in refusal(path, "--max-triangles", 11)
    large = save(tmp_path, {"a.zip": zipped({name: path.read_bytes() + bytes(1 << 20)})})
    assert "BOUNCE_MAX_FILE_MB" in refusal(large, "--max-file-mb", 1)
    assert "truncated" in refusal(save(tmp_path, {name: content[: len(content) * 2 // 5]}))


def nested_fbx(depth):
    scene, parent = Fbx(), 0
    for _ in range(depth):
        parent = scene.model("", to=parent)
    scene.geometry(parent)
    return scene.text()


def nested_dae(depth):
    return dae(nodes="<node>" * depth + dae_use() + "</node>" * depth)


@pytest.mark.parametrize("name, nested", [("a.dae", nested_dae), ("a.fbx", nested_fbx)])
def test_the_limit_on_nesting(tmp_path, name, nested):
    assert Compiled(save(tmp_path, {name: nested(1000)})).report["triangles"] == 2
    for depth in 1001, 50_000 if name == "a.dae" else 6000:
        assert "BOUNCE_MAX_NESTING" in refusal(save(tmp_path, {name: nested(depth)}))
    assert Compiled(save(tmp_path, {name: nested(5000)}), "--max-nesting", 5000)


def test_components_that_multiply_or_hold_themselves_meet_a_limit(tmp_path):
    twice = "".join(
        f'<node id="n{i}">' + f'<instance_node url="#n{i + 1}"/>' * 2 + "</node>" for i in range(60)
    )
    start = '<node><instance_node url="#n0"/></node>'
    for last in '<node id="n60"/>', f'<node id="n60">{dae_use()}</node>':
        path = save(tmp_path, {"a.dae": dae(dae_geometry() + twice + last, start)})
        assert "BOUNCE_MAX_INSTANCES" in refusal(path, "--max-instances", 1000)
    circle = save(
        tmp_path, {"a.dae": dae('<node id="n0"><instance_node url="#n0"/></node>', start)}
    )
    assert "BOUNCE_MAX_NESTING" in refusal(circle)


def test_the_limits_on_instances_images_and_unpacking(tmp_path):
    scene = fbx()
    scene.panel()
    twins = {
        "a.fbx": scene.text(),
        "a.obj": f"o a\n{obj()}o b\n{obj()}",
        "a.stl": MESH_FILES["a.stl"]() * 2,
    }
    for name, content in twins.items():
        assert "MAX_INSTANCES" in refusal(save(tmp_path, {name: content}), "--max-instances", 1)
    for image in tiff(np.zeros((1, 9)), "u1"), encode_exr(np.zeros((9, 1, 3))):
        path = save(tmp_path, PANEL | {"old oak.tga": image})
        assert "MAX_TEXTURE_SIDE" in refusal(path, "--max-texture-side", 8)
    packed = {
        "a.fbx": fbx(np.zeros((50_000, 3))).binary(),
        "a.zip": zipped({"inner.zip": zipped(PANEL | {"pad": bytes(2 << 20)})}),
    }
    for name, content in packed.items():
        assert "MAX_UNPACKED_MB" in refusal(save(tmp_path, {name: content}), "--max-unpacked-mb", 1)


@pytest.mark.unsanitized
def test_the_kernel_refuses_memory_past_the_limit_whoever_asks(tmp_path):
    """A limit that was only watched would let in memory
    that is never touched, as the map's is; and a library that is refused must not cry damage."""
    scene, material = gltf.Scene(), gltf.matte()
    image = encode_bitmap(np.zeros((2400, 2400, 4)), compress_level=1)
    material["pbrMetallicRoughness"]["baseColorTexture"] = scene.texture(image)
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), material)
    attempts = [
        [save(tmp_path, {"a.hdr": b"#?RADIANCE\n\n-Y 4000 +X 8000\n"}), "--environment"],
        [scene.save(tmp_path / "a.glb")],
        [save(tmp_path, {"a.dae": dae(nodes="<node/>" * 600_000)})],
    ]
    for attempt in attempts:
        assert "MAX_IMPORT_MEMORY_MB" in refusal(*attempt, "--max-import-memory-mb", 40)
    assert Compiled("demo", "--max-import-memory-mb", 80)
