"""Materials, as each program that writes OBJ, COLLADA, FBX and PLY means them."""

import numpy as np
import pytest

from support import gltf
from support.compiled import Compiled
from support.exports import Fbx, dae, dae_geometry, dae_material, dae_use, obj, ply, save
from support.images import encode_bitmap

ORANGE, LEAVES = encode_bitmap([[(200, 90, 40)]]), encode_bitmap([[(9, 99, 9, 255), (9, 9, 9, 0)]])
SKETCHUP, BLENDER = "SketchUp 21.0", "Blender 4.3 'from SketchUp.blend'"
MAX, MAYA = "3ds Max Wavefront OBJ Exporter", "This file uses centimeters as units for "
MAYA += "non-parametric coordinates."


def rgb(color):
    return pytest.approx((color.r, color.g, color.b), abs=1e-3)


def mtl_file(statements, tool=""):
    geometry = obj(heading=f"# {tool}\nmtllib a.mtl\nusemtl Paint\n")
    return {"a.obj": geometry, "a.mtl": f"newmtl Paint\n{statements}\n"}


def dae_file(shader, tool=""):
    return {"a.dae": dae(dae_geometry() + dae_material(shader), tool=tool)}


def fbx_file(values, maps=(), tool=""):
    scene = Fbx(tool)
    scene.panel(values, maps)
    return {"a.fbx": scene.binary()}


def painted(kind, tool, mapped=False):
    """Paint of (180, 100, 60) over 255, perhaps beside a map."""
    if kind == "obj":
        return mtl_file("Kd 0.70588 0.39216 0.23529\n" + "map_Kd a.png" * mapped, tool)
    if kind == "dae":
        color = "<color>0.70588 0.39216 0.23529 1</color>"
        return dae_file(f"<diffuse>{color}{'MAP' * mapped}</diffuse>", tool)
    return fbx_file({"DiffuseColor": (0.70588, 0.39216, 0.23529)}, ["DiffuseColor"] * mapped, tool)


@pytest.fixture
def paint(tmp_path):
    def read(files, image=ORANGE):
        read.compiled = Compiled(save(tmp_path, files | ({"a.png": image} if image else {})))
        return read.compiled.materials["Paint"]

    return read


@pytest.mark.parametrize("kind", ["obj", "dae", "fbx"])
def test_paint_is_srgb_from_sketchup_and_linear_from_blender(paint, kind):
    assert (0.4564, 0.1274, 0.0452) == rgb(paint(painted(kind, SKETCHUP)).color)
    for tool in BLENDER, "":
        assert (0.7059, 0.3922, 0.2353) == rgb(paint(painted(kind, tool)).color)


@pytest.mark.parametrize("kind", ["obj", "dae", "fbx"])
def test_a_map_replaces_its_swatch_which_stands_in_if_it_is_missing(paint, kind):
    assert (0.7059, 0.3922, 0.2353) == rgb(paint(painted(kind, MAX, True), image=None).color)
    assert paint.compiled.report["missing"] == ["a.png"]
    assert (1, 1, 1) == rgb(paint(painted(kind, MAX, True)).color)


@pytest.mark.parametrize("kind", ["obj", "dae", "fbx"])
def test_the_alpha_of_a_colour_map_cuts_out(paint, kind):
    hedge = paint(painted(kind, SKETCHUP, True), LEAVES)
    assert hedge.alpha_mode == hedge.BLEND
    assert paint.compiled.texels(hedge.color_texture)[0, :, 3].tolist() == [255, 0]
    spare_channel = encode_bitmap([[(9, 9, 9, 0)]])
    for tool, image in (SKETCHUP, ORANGE), (SKETCHUP, spare_channel), (BLENDER, LEAVES):
        assert paint(painted(kind, tool, True), image).alpha_mode == hedge.OPAQUE


def test_one_image_for_colour_and_opacity_means_its_alpha(paint):
    files = mtl_file("map_Kd a.png\nmap_d a.png", BLENDER)
    assert paint(files, LEAVES).alpha_mode != paint(files).alpha_mode == paint(files).OPAQUE
    masked = paint(mtl_file("map_d a.png"))
    assert paint.compiled.texels(masked.color_texture).tolist() == [[[255, 255, 255, 90]]]


def transparent(mode, color, amount):
    mode = mode and f' opaque="{mode}"'
    return (
        f"<transparent{mode}><color>{color}</color></transparent>"
        f"<transparency><float>{amount}</float></transparency>"
    )


OPACITIES = {
    "d": (mtl_file("d 0.3"), 0.3),
    "Maya's Tf": (mtl_file("illum 4\nTf 0.3 0.3 0.3", MAYA), 0.3),
    "a stranger's Tf": (mtl_file("illum 4\nTf 0.3 0.3 0.3"), 1),
    "Blender's nothing": (mtl_file("d 0", BLENDER), 0),
    "A_ONE": (dae_file(transparent("A_ONE", "0 0 0 0.6", 0.5)), 0.3),
    "A_ZERO": (dae_file(transparent("A_ZERO", "0 0 0 0.7", 1)), 0.3),
    "RGB_ZERO": (dae_file(transparent("RGB_ZERO", "0.7 0.7 0.7 1", 1)), 0.3),
    "RGB_ONE": (dae_file(transparent("RGB_ONE", "0.6 0.6 0.6 1", 0.5)), 0.3),
    "early SketchUp": (dae_file(transparent("", "1 1 1 1", 0.7), "Google SketchUp 6.0"), 0.3),
    "no mode": (dae_file(transparent("", "1 1 1 1", 0)), 1),
    "Opacity": (fbx_file({"Opacity": 0.3}), 0.3),
    "Maya's colour": (fbx_file({"TransparentColor": [0.7] * 3, "TransparencyFactor": 1}), 0.3),
    "Maya's black": (fbx_file({"TransparentColor": [0] * 3, "TransparencyFactor": 1}), 1),
    "upside down": (fbx_file({"Opacity": 0, "TransparencyFactor": 0}), 1),
}


@pytest.mark.parametrize("files, opacity", OPACITIES.values(), ids=OPACITIES)
def test_opacity(paint, files, opacity):
    material = paint(files)
    assert (material.alpha, material.transmission) == pytest.approx((opacity, 0), abs=1e-6)


PHYSICAL, VRAY = "3dsMax|Parameters|", "3dsMax|basic|"
GLASS = {
    "d": (mtl_file("Kd 0 0 1\nd 0"), False),
    "COLLADA": (dae_file(transparent("A_ONE", "1 1 1 0", 1)), False),
    "FBX": (fbx_file({"Opacity": 0, "TransparencyFactor": 1, "TransparentColor": [1] * 3}), False),
    "Physical": (fbx_file({PHYSICAL + "transparency": 1, "Opacity": 0.5}), True),
    "thin": (fbx_file({PHYSICAL + "transparency": 1, PHYSICAL + "thin_walled": 1}), False),
    "V-Ray": (fbx_file({VRAY + "refraction": [1] * 3, VRAY + "reflection_glossiness": 1}), True),
    "Arnold": (fbx_file({"Maya|transmission": 1, "Maya|specularIOR": 1.5}), True),
}


@pytest.mark.parametrize("files, solid", GLASS.values(), ids=GLASS)
def test_what_is_wholly_clear_is_glass(paint, files, solid):
    glass = paint(files)
    assert (glass.transmission, glass.alpha, glass.roughness, glass.metallic) == (1, 1, 0, 0)
    assert glass.solid == solid and (1, 1, 1) == rgb(glass.color)


@pytest.mark.parametrize(
    "files",
    [
        mtl_file("Ks 0 0 0\nNs 128"),
        dae_file(
            "<specular><color>0 0 0 1</color></specular><shininess><float>99</float></shininess>"
        ),
        fbx_file({"SpecularColor": [0] * 3, "ShininessExponent": 128}),
        fbx_file({"SpecularColor": [1] * 3, "SpecularFactor": 0, "ShininessExponent": 128}),
        fbx_file({VRAY + "reflection": [0] * 3, VRAY + "reflection_glossiness": 1}),
    ],
)
def test_a_black_highlight_is_none(paint, files):
    assert paint(files).specular == 0


@pytest.mark.parametrize(
    "prefix, color, roughness, normal, green",
    [
        (PHYSICAL, "base_color_map", "roughness_map", "bump_map", 90),
        ("3dsMax|main|", "baseColorMap", "roughnessMap", "normalMap", 90),
        ("3dsMax|maps|", "texmap_diffuse", "texmap_reflectionGlossiness", "texmap_bump", 255 - 90),
        ("Maya|", "TEX_color_map", "TEX_roughness_map", "TEX_normal_map", 90),
    ],
)
def test_the_maps_of_a_program_s_own_material(paint, prefix, color, roughness, normal, green):
    material = paint(fbx_file({}, [prefix + name for name in (color, roughness, normal)]))
    assert paint.compiled.texels(material.color_texture).tolist() == [[[200, 90, 40, 255]]]
    assert paint.compiled.texels(material.metallic_roughness_texture)[0, 0, 1] == green
    assert material.HasField("normal_texture")
    switched_off = paint(fbx_file({prefix + color + "_on": 0}, [prefix + color]))
    assert not switched_off.HasField("color_texture")


def test_a_turned_texture_and_one_inside_the_file(paint):
    scene = Fbx()
    mapping = {"Rotation": (0, 0, 90), "Scaling": (2, 3, 1), "Translation": (0.25, 0, 0)}
    texture = scene.add("Texture", "", "", mapping, scene.panel(), "DiffuseColor")
    scene.add("Video", "", "Clip", to=texture, RelativeFilename="C:\\a.png", Content=ORANGE)
    turned = "<extra><rotateUV>90</rotateUV><repeatU>2</repeatU><repeatV>3</repeatV>"
    turned += "<offsetU>0.25</offsetU></extra>"
    shader = f'<diffuse><texture texture="Paint-image">{turned}</texture></diffuse>'
    for files, image in [
        ({"a.fbx": scene.text()}, None),
        ({"a.fbx": scene.binary()}, None),
        (dae_file(shader), ORANGE),
    ]:
        use = paint(files, image).color_texture
        assert paint.compiled.texels(use).tolist() == [[[200, 90, 40, 255]]]
        # (1, 1) is scaled to (2, 3), turned to (-3, 2) and moved; here v counts from the top.
        assert np.reshape(use.transform, (2, 3)) @ (1, 0, 1) == pytest.approx((-2.75, -1))


def test_instances_share_a_mesh_and_keep_their_own_materials(tmp_path):
    scene = Fbx()
    geometry = scene.geometry(None)
    for name in "Red", "Blue":
        scene.link(geometry, model := scene.model(name))
        scene.add("Material", name, to=model)
    library = dae_geometry() + dae_material("", "Red") + dae_material("", "Blue")
    nodes = "".join(f'<node name="{name}">{dae_use(name)}</node>' for name in ("Red", "Blue"))
    for files in {"a.fbx": scene.text()}, {"a.dae": dae(library, nodes)}:
        manifest = Compiled(save(tmp_path, files)).manifest
        pairs = [
            (manifest.objects[each.object], manifest.materials[each.material].name)
            for each in manifest.instances
        ]
        assert len(manifest.meshes) == 1 and pairs == [("Red", "Red"), ("Blue", "Blue")]


def with_face_properties(header, *rows, heading=""):
    text = ply(faces=[(0, 1, 2), (0, 2, 3)], heading=heading)
    text = text.replace("end_header", f"{header}\nend_header")
    return text.replace("3 0 1 2", f"3 0 1 2 {rows[0]}").replace("3 0 2 3", f"3 0 2 3 {rows[1]}")


def test_a_ply_s_faces_have_colours_or_a_texture(tmp_path):
    header = "\n".join(f"property uchar {name}" for name in ("red", "green", "blue"))
    colored = with_face_properties(header, "255 0 0", "0 0 255")
    mesh = Compiled(save(tmp_path, {"a.ply": colored})).mesh()
    assert mesh["colors"][mesh["indices"]][..., 0].tolist() == [[65535] * 3, [0] * 3]

    scan = with_face_properties(
        "property list uchar float texcoord",
        "6 0 0 1 0 1 1",
        "6 0 0 1 1 0 1",
        heading="comment TextureFile my scan.png\n",
    )
    compiled = Compiled(save(tmp_path, {"a.ply": scan, "my scan.png": ORANGE}))
    mesh = compiled.mesh()
    assert mesh["uvs"].tolist() == (mesh["positions"][:, :2] * (1, -1) + (0, 1)).tolist()
    assert compiled.report["textures"] == 1


def test_a_material_variant_is_chosen_by_name(tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), gltf.matte(name="Grey"))
    mappings = [{"material": scene.add("materials", gltf.matte(name="Red")), "variants": [1]}]
    scene.json["extensions"] = {
        "KHR_materials_variants": {"variants": [{"name": "Ash"}, {"name": "Ruby"}]}
    }
    primitive = scene.json["meshes"][0]["primitives"][0]
    primitive["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    path = scene.save(tmp_path / "a.glb")
    for wanted, used, material in (
        ("Ruby", "Ruby", "Red"),
        ("Ash", "Ash", "Grey"),
        ("X", None, "Grey"),
    ):
        compiled = Compiled(path, "--variant", wanted)
        assert (compiled.report["variants"], compiled.report["variant"]) == (["Ash", "Ruby"], used)
        assert list(compiled.materials) == [material]


@pytest.mark.parametrize(
    "generator, candela, emission, gain",
    [
        ("Khronos glTF Blender I/O v4.3", 60 * 683 / (4 * np.pi), (1, 1, 1), 683),
        ("Khronos glTF Blender I/O v4.3", 1000 / (4 * np.pi), (1, 1, 1), 1),  # its unitless mode
        ("Khronos glTF Blender I/O v4.3", 1000, (1, 1, 1), 1),  # its raw mode
        ("Khronos glTF Blender I/O v4.3", 60 * 683 / (4 * np.pi), None, 1),
        ("Another", 60 * 683 / (4 * np.pi), (1, 1, 1), 1),
    ],
)
def test_blender_s_emission_is_balanced_with_its_lamps(
    tmp_path, generator, candela, emission, gain
):
    scene = gltf.Scene()
    scene.json["asset"]["generator"] = generator
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), gltf.matte(emission=emission))
    scene.lamp("point", candela, (0, 0, 1))
    compiled = Compiled(scene.save(tmp_path / "a.glb"))
    assert compiled.manifest.emission_gain == gain and ("683" in compiled.notes) == (gain > 1)
