"""Writes small OBJ, PLY, STL, COLLADA and FBX files, and zips."""

import base64
import io
import itertools
import struct
import zipfile
import zlib

import numpy as np

SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]


def save(folder, files):
    """Writes texts or bytes under their names, and returns the path of the first."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def words(numbers, between=" "):
    return between.join(map(repr, np.ravel(numbers).tolist()))


def box(size, at=(0, 0, 0)):
    """Its corners, and its faces, which look outwards."""
    corners = [[i >> axis & 1 for axis in range(3)] for i in range(8)] * np.array(size) + at
    faces = (0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)
    return corners, faces


def star(corners):
    """One face, half of whose corners are concave."""
    angles, radii = np.arange(corners) * 2 * np.pi / corners, 1 + np.arange(corners) % 2
    points = np.stack([radii * np.cos(angles), radii * np.sin(angles), 0 * angles], 1)
    return points, [range(corners)]


def obj(points=SQUARE, faces=(range(4),), heading=""):
    lines = [f"v {words(point)}" for point in points]
    lines += [f"f {words(np.array(face) - len(points))}" for face in faces]
    return heading + "\n".join(lines) + "\n"


def ply(points=SQUARE, faces=(range(4),), heading="", order=None):
    """As text or, given a byte order, binary."""
    form = {None: "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = f"ply\nformat {form} 1.0\n{heading}element vertex {len(points)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list int int vertex_indices\nend_header\n"
    rows = [[len(face), *face] for face in faces]
    if not order:
        return header + "".join(words(row) + "\n" for row in [*points, *rows])
    body = np.array(points, order + "f8").tobytes() + np.hstack(rows).astype(order + "i4").tobytes()
    return header.encode() + body


def stl(points=SQUARE, faces=(range(4),), name="Part"):
    """Turned so that Y arrives as up. Its faces must be convex."""
    points, text = np.array(points)[:, [0, 2, 1]] * (1, -1, 1), f"solid {name}\n"
    for face in faces:
        for pair in itertools.pairwise(face[1:]):
            corners = "".join(f"vertex {words(points[i])}\n" for i in (face[0], *pair))
            text += f"facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n"
    return text + f"endsolid {name}\n"


def dae_source(name, values, stride):
    return (
        f'<source id="{name}"><float_array id="{name}-array">{words(values)}</float_array>'
        f'<technique_common><accessor source="#{name}-array" stride="{stride}"/>'
        "</technique_common></source>"
    )


def dae_geometry(points=SQUARE, faces=(range(4),), name="mesh", kind="polygons", lists=None):
    """Its UVs are its x and y. `lists` replaces the faces."""
    lists = lists or "".join(f"<p>{words(face)}</p>" for face in faces)
    return (
        f'<geometry id="{name}"><mesh>{dae_source(name + "-p", points, 3)}'
        f'<vertices id="{name}-v"><input semantic="POSITION" source="#{name}-p"/></vertices>'
        f'<{kind} material="slot"><input semantic="VERTEX" source="#{name}-v" offset="0"/>'
        f'<input semantic="TEXCOORD" source="#{name}-p" offset="0"/>{lists}</{kind}>'
        "</mesh></geometry>"
    )


def dae_material(shader, name="Paint", image="a.png"):
    """`shader` is what the <phong> holds, with MAP for a texture of the image."""
    shader = shader.replace("MAP", f'<texture texture="{name}-sampler" texcoord="UV"/>')
    return (
        f'<image id="{name}-image"><init_from>{image}</init_from></image>'
        f'<effect id="{name}-effect"><profile_COMMON><newparam sid="{name}-surface"><surface>'
        f'<init_from>{name}-image</init_from></surface></newparam><newparam sid="{name}-sampler">'
        f"<sampler2D><source>{name}-surface</source></sampler2D></newparam>"
        f"<technique><phong>{shader}</phong></technique></profile_COMMON></effect>"
        f'<material id="{name}"><instance_effect url="#{name}-effect"/></material>'
    )


def dae_use(material="Paint", mesh="mesh"):
    return (
        f'<instance_geometry url="#{mesh}"><bind_material><technique_common>'
        f'<instance_material symbol="slot" target="#{material}"/>'
        "</technique_common></bind_material></instance_geometry>"
    )


def dae(library=dae_geometry(), nodes=f'<node name="Panel">{dae_use()}</node>', tool="", asset=""):
    """All that has an id lies in one library, since the reader goes by ids alone."""
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<COLLADA version="1.4.1">\n<asset><contributor>'
        f"<authoring_tool>{tool}</authoring_tool></contributor>{asset}</asset>\n"
        f"<library_nodes>{library}</library_nodes>\n"
        f'<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene>'
        '</library_visual_scenes>\n<scene><instance_visual_scene url="#scene"/></scene></COLLADA>\n'
    )


def record(name, *values, children=()):
    return name, values, children


def properties(values):
    rows = [record("P", key, "", "", "A", *np.ravel(each).tolist()) for key, each in values.items()]
    return record("Properties70", children=rows)


class Fbx:
    """In metres, unless the settings say otherwise."""

    def __init__(self, creator="FBX SDK", **settings):
        self.creator, self.settings = creator, {"UnitScaleFactor": 100} | settings
        self.objects, self.links = [], []

    def add(self, kind, name, subtype="", values=None, to=None, plug=None, **fields):
        """Returns the object's id. It is linked `to` another, at the property `plug`."""
        number = (1 << 60) + len(self.objects)
        children = [properties(values or {})]
        for key, value in fields.items():
            nested = isinstance(value, dict) and [record(*pair) for pair in value.items()]
            children.append(record(key, 0, children=nested) if nested else record(key, value))
        self.objects.append(record(kind, number, (kind, name), subtype, children=children))
        if to is not None:
            self.link(number, to, plug)
        return number

    def link(self, source, to, plug=None):
        self.links.append(
            record("C", "OP", source, to, plug) if plug else record("C", "OO", source, to)
        )

    def model(self, name, values=None, to=0, subtype="Mesh"):
        return self.add("Model", name, subtype, values, to)

    def geometry(self, to, points=SQUARE, faces=(range(4),), **layers):
        """Its UVs are its x and y."""
        indices = np.hstack([[*face[:-1], ~face[-1]] for face in faces]).astype("<i4")
        points = np.array(points, "<f8")
        uvs = {"MappingInformationType": "ByVertice", "UV": points[:, :2]}
        return self.add(
            "Geometry",
            "",
            "Mesh",
            to=to,
            Vertices=points,
            PolygonVertexIndex=indices,
            LayerElementUV=uvs,
            **layers,
        )

    def panel(self, values=None, maps=(), name="Paint"):
        """A square in a material that has a.png plugged into each of `maps`."""
        self.geometry(model := self.model(name))
        material = self.add("Material", name, "", values, model)
        for plug in maps:
            self.add("Texture", "", to=material, plug=plug, RelativeFilename="a.png")
        return material

    def records(self):
        header = [record("FBXVersion", 7400), record("Creator", self.creator)]
        return [
            record("FBXHeaderExtension", children=header),
            record("GlobalSettings", children=[properties(self.settings)]),
            record("Objects", children=self.objects),
            record("Connections", children=self.links),
        ]

    def text(self):
        def value(x):
            if isinstance(x, np.ndarray):
                return f"*{x.size} {{\n a: {words(x, ',')}\n}}"
            if isinstance(x, bytes):
                return f', "{base64.b64encode(x).decode()}"'
            if isinstance(x, (str, tuple)):
                return f'"{x if isinstance(x, str) else "::".join(x)}"'
            return repr(x)

        def lines(name, values, children):
            inside = "{\n" + "".join(lines(*child) for child in children) + "}" if children else ""
            return f"{name}: {', '.join(map(value, values))} {inside}\n"

        return "; FBX 7.4.0 project file\n" + "".join(lines(*each) for each in self.records())

    def binary(self, version=7400):
        head, data = "<3QB" if version >= 7500 else "<3IB", bytearray(
            b"Kaydara FBX Binary  \0\32\0"
        )

        def value(x):
            if isinstance(x, np.ndarray):
                kind, packed = b"d" if x.dtype.kind == "f" else b"l", x.astype(f"<{x.dtype.kind}8")
                packed = zlib.compress(packed.tobytes())
                return kind + struct.pack("<3I", x.size, 1, len(packed)) + packed
            if isinstance(x, (int, float)):
                return (
                    b"L" + struct.pack("<q", x) if type(x) is int else b"D" + struct.pack("<d", x)
                )
            if isinstance(x, bytes):
                return b"R" + struct.pack("<I", len(x)) + x
            text = (x if isinstance(x, str) else "\0\1".join(x[::-1])).encode()
            return b"S" + struct.pack("<I", len(text)) + text

        def write(records):
            for name, values, children in records:
                start, body = len(data), b"".join(map(value, values))
                data.extend(bytes(struct.calcsize(head)) + name.encode() + body)
                if children:
                    write(children)
                struct.pack_into(head, data, start, len(data), len(values), len(body), len(name))
            data.extend(bytes(struct.calcsize(head)))

        data.extend(struct.pack("<I", version))
        write(self.records())
        return bytes(data)


def fbx(points=SQUARE, faces=(range(4),), **settings):
    scene = Fbx(**settings)
    scene.geometry(scene.model("Part"), points, faces)
    return scene


def posed_fbx():
    """A square that a shape key makes 1.6 high, and a bone 4 wide."""
    scene = Fbx()
    geometry = scene.geometry(scene.model("Blind"))
    keys = scene.add("Deformer", "", "BlendShape", to=geometry)
    channel = scene.add("Deformer", "", "BlendShapeChannel", to=keys, DeformPercent=60)
    scene.add(
        "Geometry",
        "",
        "Shape",
        to=channel,
        Indexes=np.array([2, 3]),
        Vertices=np.array([0.0, 1, 0] * 2),
    )
    to_bone = np.eye(4)
    to_bone[3, 0] = -2
    cluster = scene.add(
        "Deformer",
        "",
        "Cluster",
        to=scene.add("Deformer", "", "Skin", to=geometry),
        Indexes=np.array([1, 2]),
        Weights=np.ones(2),
        Transform=to_bone,
    )
    scene.link(scene.model("Bone", {"Lcl Translation": (5, 0, 0)}, subtype="LimbNode"), cluster)
    return scene


def posed_dae():
    """The same."""
    longer = dae_geometry(np.multiply(SQUARE, (1, 2, 1)), name="longer")
    controllers = f"""<controller id="morph"><morph source="#mesh">{dae_source("amounts", [0.6], 1)}
        <source id="shapes"><IDREF_array>longer</IDREF_array></source><targets>
        <input semantic="MORPH_TARGET" source="#shapes"/>
        <input semantic="MORPH_WEIGHT" source="#amounts"/></targets></morph></controller>
        <controller id="skin"><skin source="#morph">{dae_source("weights", [1], 1)}
        <source id="joints"><Name_array>bone</Name_array></source>
        {dae_source("binds", np.eye(4) - 2 * np.eye(4, k=3), 16)}
        <joints><input semantic="JOINT" source="#joints"/>
        <input semantic="INV_BIND_MATRIX" source="#binds"/></joints><vertex_weights>
        <input semantic="JOINT" offset="0"/><input semantic="WEIGHT" source="#weights" offset="1"/>
        <vcount>0 1 1 0</vcount><v>0 0 0 0</v></vertex_weights></skin></controller>"""
    nodes = """<node id="root" sid="bone"><translate>5 0 0</translate></node>
        <node><instance_controller url="#skin"><skeleton>#root</skeleton>
        </instance_controller></node>"""
    return dae(dae_geometry() + longer + controllers, nodes)


# Each takes corners and faces, and gives a file that names no unit, or names metres.
MESH_FILES = {
    "a.obj": obj,
    "text.ply": ply,
    "little.ply": lambda *mesh: ply(*mesh, order="<"),
    "big.ply": lambda *mesh: ply(*mesh, order=">"),
    "a.stl": stl,
    "a.dae": lambda *mesh: dae(dae_geometry(*mesh)),
    "text.fbx": lambda *mesh: fbx(*mesh).text(),
    "old.fbx": lambda *mesh: fbx(*mesh).binary(),
    "new.fbx": lambda *mesh: fbx(*mesh).binary(7500),
}
