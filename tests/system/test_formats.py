"""OBJ, PLY, STL, DAE, FBX and zip, as people really save them."""

import struct
import zipfile

import numpy as np
import pytest

from support.compiled import Compiled, refusal
from support.images import encode_bitmap

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0)], float)
OBJ = (
    "mtllib a b.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl Oak\nf 1/1 2/2 3/3\n"
)
MTL = "newmtl Oak\nKd 0.5 0.25 1\nKs 0.5 0.5 0.5\nNs 30\nmap_Kd -s 2 3 1 maps/Chêne 1.png\n"
PNG = encode_bitmap([[(10, 20, 30)]])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def obj(folder, geometry=OBJ, library=MTL):
    return write(folder, {"a.obj": geometry, "a b.mtl": library, "maps/Chêne 1.png": PNG})


def rgb(color):
    return pytest.approx((color.r, color.g, color.b))


def test_an_obj_with_its_material_and_texture(tmp_path):
    compiled = Compiled(obj(tmp_path))
    oak = compiled.materials["Oak"]
    assert compiled.triangles()[0] == pytest.approx(TRIANGLE)
    assert compiled.mesh()["uvs"].tolist() == [[0, 1], [1, 1], [0, 0]]
    assert (0.5, 0.25, 1) == rgb(oak.color) and oak.roughness == pytest.approx(0.5)
    assert compiled.texels(oak.color_texture).tolist() == [[[10, 20, 30, 255]]]
    assert oak.color_texture.transform == [2, 0, 0, 0, 3, -2]


SPELLINGS = {
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n").replace("maps/", "maps\\")),
    "old mac": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("cp1252"),
    "capitals": lambda text: text.upper().replace("OAK", "Oak"),
    "blanks": lambda text: "\t" + text.replace("\n", " \t\n\n  ").replace("v ", "v\t ").rstrip(),
    "author's path": lambda text: text.replace("maps/", "C:\\Users\\Me\\My Maps\\"),
    "mac's accents": lambda text: text.replace("ê", "e\u0302"),
    "zero bytes": lambda text: text.replace("\n", "\0\n"),
    "decimal commas": lambda text: text.replace("0.", "0,"),
}


@pytest.mark.parametrize("respell", SPELLINGS.values(), ids=SPELLINGS)
def test_other_spellings_give_the_same_scene(tmp_path, respell):
    clean = Compiled(obj(tmp_path)).report
    assert Compiled(obj(tmp_path, respell(OBJ), respell(MTL))).report == clean


def test_mtl_lights_mirrors_glass_and_maps_without_a_colour(tmp_path):
    library = {
        "lamp": "Kd 0 0 0\nKe 17 12 4",
        "mirror": "Kd 0 0 0\nKs 0.9 0.8 0.7\nillum 5",
        "glass": "Ni 1.33\nillum 7",
        "veil": "Kd 0 0 1\nd 0.25",
        "photo": "map_Kd -clamp on -bm 1 Chêne 1.png",
    }
    faces = "".join(f"usemtl {name}\nf 1 2 3\n" for name in library)
    path = obj(tmp_path, OBJ + faces, "".join(f"newmtl {n}\n{t}\n" for n, t in library.items()))
    lamp, mirror, glass, veil, photo = map(Compiled(path).materials.get, library)
    assert (17, 12, 4) == rgb(lamp.emission)
    assert (0.9, 0.8, 0.7) == rgb(mirror.color) and (mirror.metallic, mirror.roughness) == (1, 0)
    assert (glass.transmission, glass.solid, round(glass.ior, 2)) == (1, True, 1.33)
    assert (veil.alpha, veil.alpha_mode) == (0.25, veil.BLEND)
    assert (1, 1, 1) == rgb(photo.color) and photo.color_texture.wrap_u == photo.color_texture.CLAMP
    switched = Compiled(path, "--thin-glass", "--two-sided").materials
    assert switched["veil"].transmission == 1 and not switched["glass"].solid
    assert switched["lamp"].double_sided and not lamp.double_sided


def test_a_missing_or_damaged_file_beside_the_scene_is_only_a_note(tmp_path):
    path = obj(tmp_path)
    write(tmp_path, {"maps/Chêne 1.png": PNG[:45]})
    assert "Chêne 1.png is ignored" in Compiled(path).notes
    (tmp_path / "maps/Chêne 1.png").unlink()
    assert "Chêne 1.png is missing" in Compiled(path).notes
    (tmp_path / "a b.mtl").unlink()
    assert "a b.mtl is missing" in Compiled(path).notes


@pytest.mark.parametrize(
    "name", ["../outside.png", "{top}/outside.png", "link.png", "http://127.0.0.1:9/a"]
)
def test_nothing_outside_the_folder_is_read(tmp_path, name):
    write(tmp_path, {"outside.png": PNG, "scene/.keep": ""})
    (tmp_path / "scene/link.png").symlink_to(tmp_path / "outside.png")
    path = obj(tmp_path / "scene", OBJ, f"newmtl Oak\nmap_Kd {name.format(top=tmp_path)}\n")
    assert Compiled(path).report["textures"] == 0


def test_a_zip_opens_like_its_folder_and_a_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "Room.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        files = {"a.obj": OBJ, "A B.MTL": MTL, "textures/chêne 1.PNG": PNG, "pad": bytes(3 << 20)}
        for name, content in files.items():
            archive.writestr(f"My room/{name}", content)
        archive.writestr("__MACOSX/My room/._a.obj", b"\0\5\x16\7")
    assert Compiled(tmp_path / "Room.ZIP").report == Compiled(obj(tmp_path)).report
    assert "BOUNCE_MAX_UNPACKED_MB" in refusal(tmp_path / "Room.ZIP", "--max-unpacked-mb", 2)


PLY = """ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y
property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1
property list uchar int vertex_indices\nend_header
0 0 0 255 0 0\n1 0 0 255 0 0\n0 2 0 255 0 0\n3 0 1 2\n"""
STL = """solid a\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 2
endloop\nendfacet\nendsolid a\n"""
BINARY_STL = bytes(80) + struct.pack("<I12fH", 1, 0, -1, 0, *TRIANGLE[:, [0, 2, 1]].ravel(), 0)
BLENDER_PLY = PLY.replace("1.0\n", "1.0\ncomment Created in Blender\n").replace("0 2 0", "0 0 2")
DAE = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<diffuse><color>1 0 0 1</color></diffuse></lambert></technique></profile_COMMON></effect>
</library_effects>
<library_materials><material id="m" name="Red"><instance_effect url="#e"/></material>
</library_materials>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">0 0 0 100 0 0 0 0 200</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p>
</triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="s" target="#m"/></technique_common>
</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
FBX = """; FBX 7.4.0 project file
FBXHeaderExtension: {\n FBXVersion: 7400\n}
GlobalSettings: {\n Properties70: {
 P: "UpAxis", "int", "Integer", "",2\n P: "UnitScaleFactor", "double", "Number", "",10\n }\n}
Objects: {
 Geometry: 1, "Geometry::g", "Mesh" {
  Vertices: *9 {\n a: 0,0,0,10,0,0,0,0,20\n }\n PolygonVertexIndex: *3 {\n a: 0,1,-3\n }\n }
 Model: 2, "Model::n", "Mesh" {\n Version: 232\n }
}
Connections: {\n C: "OO",2,0\n C: "OO",1,2\n}
"""
FILES = {
    "a.ply": PLY,
    "b.ply": BLENDER_PLY,
    "a.stl": STL,
    "B.STL": BINARY_STL,
    "a.dae": DAE,
    "a.fbx": FBX,
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_arrives_in_metres_with_y_up(tmp_path, name):
    compiled = Compiled(write(tmp_path, {name: FILES[name]}))
    assert compiled.triangles()[0] == pytest.approx(TRIANGLE, abs=1e-6)


DAE_CAMERA = """<library_cameras><camera id="c" name="c"><optics><technique_common>
<perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio></perspective></technique_common>
</optics></camera></library_cameras><library_visual_scenes><visual_scene id="s">
<node id="eye" name="eye"><instance_camera url="#c"/></node>"""
FBX_CAMERA = """ Model: 3, "Model::eye", "Camera" {\n Version: 232\n }
 NodeAttribute: 4, "NodeAttribute::eye", "Camera" {\n Properties70: {
 P: "FieldOfView", "FieldOfView", "", "A",90
 P: "AspectWidth", "double", "Number", "",200\n P: "AspectHeight", "double", "Number", "",100
 }\n }
}
Connections: {\n C: "OO",3,0\n C: "OO",4,3"""
WITH_CAMERAS = {
    "a.dae": DAE.replace('<library_visual_scenes><visual_scene id="s">', DAE_CAMERA),
    "a.fbx": FBX.replace("}\nConnections: {", FBX_CAMERA),
}


@pytest.mark.parametrize("name", WITH_CAMERAS)
def test_a_camera_keeps_its_field_of_view(tmp_path, name):
    camera = Compiled(write(tmp_path, {name: WITH_CAMERAS[name]})).manifest.cameras[0]
    assert camera.name == "eye"
    assert np.tan(np.radians(camera.yfov_deg / 2)) == pytest.approx(0.5, abs=1e-4)


def test_ply_and_dae_keep_their_colours(tmp_path):
    assert Compiled(write(tmp_path, {"a.ply": PLY})).mesh()["colors"][0].tolist() == [
        65535,
        0,
        0,
        65535,
    ]
    assert (1, 0, 0) == rgb(Compiled(write(tmp_path, {"a.dae": DAE})).materials["Red"].color)


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_is_refused(tmp_path, name):
    assert name in refusal(write(tmp_path, {name: FILES[name][: len(FILES[name]) // 2]}))


@pytest.mark.parametrize(
    "name, program", [("a.skp", "SketchUp"), ("a.blend", "Blender"), ("a.MAX", "3ds Max")]
)
def test_a_modeller_s_own_file_gets_advice(tmp_path, name, program):
    message = refusal(write(tmp_path, {name: "anything"}))
    assert program in message and "Export" in message
