"""Inputs that between them use most of what the readers of exported files know."""

import numpy as np

from support import exports
from support.images import encode_bitmap, encode_hdr

PNG = encode_bitmap(np.full((1, 2, 4), 128))

OBJ = """# SketchUp\n# File units = inches\nmtllib a.mtl\no A\ng B\nusemtl C\ns 1\nvt 0 1\nvn 0 0 1
v 1 2 3 1 0 0\nv 1 2 4 2\nv 4e1 2 -3,5\nf 1/1/1 2//1 3/1\nl 1 2\n""" + exports.obj(
    *exports.star(8)
)
MTL = """newmtl Paint\nKd 1 0 0\nKs 1\nKe 2 2 2\nTf 0.5\nKa 1\nNs 9\nNi 2\nd 0.5\nPr 1\nillum 7
map_Kd -s 2 2 -o 1 -clamp on a.png\nbump -bm 2 "b.png"\nmap_d a.mtl\n"""
PLY = """ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment units mm\nelement vertex 3
property float x\nproperty float y\nproperty float z\nproperty uchar red\nproperty uchar green
property uchar blue\nelement face 1\nproperty list uchar int vertex_indices
property list uchar float texcoord\nproperty int texnumber\nelement tristrips 1
property list int int vertex_indices\nend_header\n0 0 0 1 2 3\n1 0 0 1 2 3\n0 1 0 1 2 3
3 0 1 2 6 0 0 1 0 0 1 0\n5 0 1 2 0 -1\n"""


def collada():
    shader = "<diffuse>MAP</diffuse>"
    shader += '<transparent opaque="RGB_ZERO"><color>1 1 1 1</color></transparent>'
    holed = exports.dae_geometry(
        [*np.multiply(exports.SQUARE, 3), *np.add(exports.SQUARE, 1)],
        lists="<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>",
    )
    fixtures = """<light id="l"><technique_common><spot><color>1 1 1</color></spot>
        </technique_common></light><camera id="c"><optics><technique_common><perspective>
        <xfov>9</xfov><znear>1</znear></perspective></technique_common></optics></camera>
        <node id="n"><scale>1 2 3</scale><lookat>0 0 1 0 0 0 0 1 0</lookat>
        <instance_light url="#l"/><instance_camera url="#c"/></node>"""
    nodes = f'<node><rotate>0 1 0 9</rotate><instance_node url="#n"/>{exports.dae_use()}</node>'
    yield exports.dae(holed + exports.dae_material(shader) + fixtures, nodes, "SketchUp")
    yield exports.dae(exports.dae_geometry(kind="polylist", lists="<vcount>3</vcount><p>0 1 2</p>"))
    yield exports.posed_dae()


def fbx():
    scene = exports.Fbx("Blender")
    values = {"DiffuseColor": (1, 0, 0), "Shininess": 9, "3dsMax|Parameters|transparency": 0.5}
    texture = scene.add(
        "Texture", "", "", {"Scaling": (2, 2, 1)}, scene.panel(values), "DiffuseColor"
    )
    scene.add("Video", "", "Clip", to=texture, RelativeFilename="a.png", Content=PNG)
    normals = {
        "MappingInformationType": "ByPolygon",
        "ReferenceInformationType": "IndexToDirect",
        "Normals": np.ones(3),
        "NormalsIndex": np.zeros(1, int),
    }
    slots = {"MappingInformationType": "AllSame", "Materials": np.ones(1, int)}
    model = scene.model("A", {"Lcl Rotation": (1, 2, 3), "InheritType": 2, "RotationOrder": 1})
    scene.geometry(model, *exports.star(6), LayerElementNormal=normals, LayerElementMaterial=slots)
    scene.add("NodeAttribute", "", "Light", {"LightType": 2}, model)
    scene.add("NodeAttribute", "", "Camera", {"FieldOfView": 9, "NearPlane": 1}, model)
    scene.link(scene.model("Target", {"Lcl Translation": (0, 0, 1)}), model, "LookAtProperty")
    for each in scene, exports.posed_fbx():
        yield from (each.text(), each.binary(), each.binary(7500))


SEEDS = {
    "obj": [OBJ, exports.zipped({"a.zip": exports.zipped({"a.obj": OBJ}), "a.mtl": MTL})],
    "mtl": [MTL, "# Blender\n" + MTL, "# Maya\nnewmtl Paint\nTf 0.5 0.5 0.5\n"],
    "ply": [PLY, exports.ply(order="<"), exports.ply(*exports.star(6), order=">")],
    "stl": [exports.stl(), b"COLOR=abcd".ljust(80) + b"\1\0\0\0" + bytes(range(50))],
    "collada": list(collada()),
    "fbx": list(fbx()),
    "radiance": [
        encode_hdr(np.ones((2, 3, 3))),
        b"#?\nEXPOSURE=2\nPRIMARIES=.7 .3 0 1 0 0 .3 .3\n\n+X 1 -Y 8\n\2\2\0\10" + b"\210\200" * 4,
    ],
}
