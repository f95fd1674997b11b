"""Shapes, sizes, poses, cameras and lamps in every format."""

import numpy as np
import pytest

from support import gltf
from support.compiled import Compiled, refusal
from support.exports import (
    MESH_FILES,
    SQUARE,
    Fbx,
    box,
    dae,
    dae_geometry,
    dae_use,
    fbx,
    obj,
    ply,
    posed_dae,
    posed_fbx,
    save,
    star,
    stl,
    words,
)

PANEL = f'<node name="Panel">{dae_use()}</node>'


@pytest.fixture
def read(tmp_path):
    return lambda name, content, *flags: Compiled(save(tmp_path, {name: content}), *flags)


def areas(compiled):
    """Of its triangles, as seen from +Z: negative for those that face away."""
    a, b, c = np.moveaxis(compiled.triangles(), 1, 0)
    return np.cross(b - a, c - a)[:, 2] / 2


def bounds(compiled):
    corners = compiled.triangles().reshape(-1, 3)
    return np.array([corners.min(0), corners.max(0)])


def vector(message):
    return np.array([message.x, message.y, message.z])


def sight(camera):
    towards = vector(camera.target) - vector(camera.position)
    return towards / np.linalg.norm(towards)


@pytest.mark.parametrize("name", MESH_FILES)
def test_a_block_at_survey_coordinates_keeps_its_millimetres(read, name):
    size, at = (1.234, 0.567, 0.812), (512345.678, 231.5, -5412345.678)
    compiled = read(name, MESH_FILES[name](*box(size, at)))
    assert compiled.report["size_m"] == pytest.approx(size, abs=1e-4)
    assert bounds(compiled) == pytest.approx(np.array([at, np.add(at, size)]), abs=1e-4)


@pytest.mark.parametrize("name", [name for name in MESH_FILES if name != "a.stl"])
def test_a_concave_face_is_covered_once(read, name):
    covered = areas(read(name, MESH_FILES[name](*star(50))))
    assert covered.min() > 0 and covered.sum() == pytest.approx(50 * np.sin(2 * np.pi / 50))


def test_a_wall_keeps_its_openings(read):
    square = np.array(SQUARE)
    points = [*square * (5, 3, 0), *square + (1, 1, 0), *square + (3, 1, 0)]
    lists = "<ph><p>0 1 2 3</p><h>7 6 5 4</h><h>8 9 10 11</h></ph>"
    covered = areas(read("a.dae", dae(dae_geometry(points, lists=lists))))
    assert covered.min() > 0 and covered.sum() == pytest.approx(13)


@pytest.mark.parametrize(
    "kind, lists",
    [
        ("triangles", "<p>0 1 2 0 2 3</p>"),
        ("polylist", "<vcount>3 3</vcount><p>0 1 2 0 2 3</p>"),
        ("tristrips", "<p>0 1 3 2</p>"),
        ("trifans", "<p>0 1 2 3</p>"),
    ],
)
def test_every_kind_of_collada_face(read, kind, lists):
    assert areas(read("a.dae", dae(dae_geometry(kind=kind, lists=lists)))).tolist() == [0.5, 0.5]


ROOM_MM = box((4200, 2700, 3600))
DECLARED = {
    "sketchup.obj": obj(*ROOM_MM, "# Exported from SketchUp\n# File units = millimeters\n"),
    "maya.obj": obj(*box((420, 270, 360)), "# This file uses centimeters as units for ...\n"),
    "a.ply": ply(*ROOM_MM, "comment Units: mm\n"),
    "a.dae": dae(dae_geometry(*ROOM_MM), asset='<unit meter="0,001"/>'),
    "a.fbx": fbx(*ROOM_MM, UnitScaleFactor=0.1).text(),
}


@pytest.mark.parametrize("name", DECLARED)
def test_a_declared_unit(read, name):
    report = read(name, DECLARED[name]).report
    assert (
        report["size_m"] == pytest.approx((4.2, 2.7, 3.6)) and report["unit_origin"] == "declared"
    )
    assert ("to_world_format_1" in report) == name.endswith((".obj", ".ply"))


def test_maya_s_centimetres_are_not_believed_of_a_tiny_model(read):
    heading = "# This file uses centimeters as units for non-parametric coordinates.\n"
    for size in (100, 75, 60), (1, 0.75, 0.6):
        assert read("a.obj", obj(*box(size), heading)).report["size_m"] == [1, 0.75, 0.6]


@pytest.mark.parametrize(
    "size, unit",
    [
        ((4200, 2700, 3600), "mm"),
        ((420, 270, 360), "cm"),
        ((165, 106, 142), "in"),
        ((1600, 750, 900), "mm"),
        ((200, 85, 90), "cm"),
        ((4.2, 2.7, 3.6), "m"),
        ((400, 30, 300), "m"),
        ((60, 200, 60), "m"),
    ],
)
def test_a_size_that_is_absurd_in_metres_gets_a_likely_unit(read, size, unit):
    compiled = read("a.obj", obj(*box(size)))
    guessed = unit != "m"
    assert compiled.report["unit"] == unit and ("taken to be" in compiled.notes) == guessed
    assert compiled.report["unit_origin"] == ("guessed" if guessed else "assumed")
    chosen = read("a.obj", obj(*box(size)), "--unit", "m").report
    assert chosen["size_m"] == pytest.approx(size) and chosen["unit_origin"] == "chosen"
    assert chosen["own_unit_m"] == compiled.report["unit_m"]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("sign", (1, -1))
def test_every_up_axis(read, axis, sign):
    size = np.ones(3)
    size[axis] = 3 * sign
    files = [
        ("a.fbx", fbx(*box(size), UpAxis=axis, UpAxisSign=sign).text()),
        ("a.obj", obj(*box(size)), "--up=" + "-"[: sign < 0] + "xyz"[axis]),
    ]
    if sign > 0:
        asset = f"<up_axis>{'XYZ'[axis]}_UP</up_axis>"
        files.append(("a.dae", dae(dae_geometry(*box(size)), asset=asset)))
    for file in files:
        compiled = read(*file)
        assert bounds(compiled)[:, 1] == pytest.approx((0, 3))
        assert np.linalg.det(np.reshape(compiled.report["to_world"], (3, 4))[:, :3]) > 0


def test_an_fbx_s_front_comes_to_face_the_viewer(read):
    compiled = read("a.fbx", fbx(*box((1, 2, 3)), UpAxis=0, FrontAxis=1, CoordAxis=2).text())
    assert bounds(compiled) == pytest.approx(np.array([(0, 0, 0), (3, 1, 2)]))
    assert compiled.report["to_world_format_1"] == np.eye(4)[:3].ravel().tolist()


def test_the_size_of_a_turned_object_is_that_of_its_vertices(read):
    diamond = [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]
    turned = dae(dae_geometry(diamond), f"<node><rotate>0 0 1 45</rotate>{dae_use()}</node>")
    assert read("a.dae", turned).report["size_m"] == pytest.approx(
        (2**0.5, 2**0.5, 0), abs=1e-6
    )


def test_fbx_pivots_orders_and_geometric_transforms(read):
    scene = Fbx()
    parent = scene.model("Parent", {"Lcl Translation": (10, 0, 0), "GeometricScaling": (9, 9, 9)})
    values = {
        "Lcl Rotation": (90, 0, 90),
        "RotationOrder": 5,
        "RotationPivot": (1, 0, 0),
        "Lcl Scaling": (2, 1, 1),
        "GeometricTranslation": (0, 0, 1),
    }
    scene.geometry(scene.model("Child", values, parent))
    # (0, 0, 0) is lifted to z = 1, turned about Z and then X around x = 1, and moved.
    assert read("a.fbx", scene.text()).triangles()[0, 0] == pytest.approx((11, -1, -1))


def test_hidden_objects_are_left_out(read):
    scene = fbx()
    scene.geometry(scene.model("Child", to=scene.model("Group", {"Visibility": 0})))
    scene.geometry(layered := scene.model("On a hidden layer"))
    scene.link(layered, scene.add("CollectionExclusive", "", "DisplayLayer", {"Show": 0}))
    hidden = f"<node>{dae_use()}"
    hidden += "<extra><technique><visibility>0</visibility></technique></extra></node>"
    for file in ("a.fbx", scene.binary()), ("a.dae", dae(nodes=PANEL + hidden)):
        compiled = read(*file)
        assert compiled.report["objects"] == 1 and "hidden" in compiled.notes


def test_shape_keys_and_skins_are_as_posed(read):
    for file in ("a.fbx", posed_fbx().binary()), ("a.dae", posed_dae()):
        assert read(*file).report["size_m"] == pytest.approx((4, 1.6, 0))


def test_objects_keep_their_names_when_twins_are_added(read):
    def chairs(*names):
        nodes = "".join(f'<node name="{n}"><instance_node url="#chair"/></node>' for n in names)
        library = dae_geometry() + f'<node id="chair" name="Seat">{dae_use()}</node>'
        return list(read("a.dae", dae(library, nodes)).manifest.objects)

    assert chairs("Left") == ["Left/Seat"] and chairs("New", "Left") == ["New/Seat", "Left/Seat"]
    grouped = "o Table\nusemtl Oak\n" + obj() + "usemtl Iron\n" + obj() + "o Lamp\n" + obj()
    manifest = read("a.obj", grouped).manifest
    assert [manifest.objects[i.object] for i in manifest.instances] == ["Table", "Table", "Lamp"]
    solids = stl(name="Leg") + "solid Sketch\nendsolid\n" + stl(name="Leg").upper()
    assert read("a.stl", solids).manifest.objects == ["Leg", "LEG"]


def test_smoothing_groups_keep_their_creases(read):
    angles = np.radians([0, 30, 60])
    points = [(np.sin(a), y, np.cos(a)) for a in angles for y in (0, 1)] + [(0, 1, 0)]
    mesh = read("a.obj", obj(points, [(0, 2, 3, 1), (2, 4, 5, 3), (1, 3, 6)], "s 1\n")).mesh()
    on_seam = np.isclose(mesh["positions"], points[3]).all(1)
    expected = [(0, 1, 0), (0.5, 0, 0.75**0.5)]
    assert np.array(sorted(mesh["normals"][on_seam].tolist())) == pytest.approx(np.array(expected))


def test_a_truncated_obj_gets_a_note_and_a_whole_one_none(read):
    whole = obj(*box((1, 1, 1))) + obj(*box((1, 1, 1), (2, 0, 0)))
    second = len(obj(*box((1, 1, 1))))
    for end in (
        second + 3,
        whole.index("\n", second) + 1,
        whole.index("\n", whole.index("f", second)),
    ):
        assert "truncated" in read("a.obj", whole[:end]).notes
    assert "truncated" not in read("a.obj", whole.rstrip()).notes


def test_a_sound_file_that_cannot_be_shown_is_not_called_damaged(tmp_path):
    files = {
        "scan.ply": (ply(faces=[]), "only points"),
        "old.fbx": (fbx().text().replace("7400", "6100"), "FBX 2011"),
        "older.fbx": (fbx().binary(6100), "FBX 2011"),
        "nurbs.obj": ("v 0 0 0\ncstype bspline\nsurf 0 1 0 1 1\n", "NURBS"),
        "web.gltf": ('{"asset": {}, "extensionsRequired": ["KHR_texture_basisu"]}', "PNG"),
    }
    for name, (content, cause) in files.items():
        message = refusal(save(tmp_path, {name: content}))
        assert name in message and cause in message and "damaged" not in message


def with_dae_camera(lens, tool="", eye=(0.5, 0.5, 4), target=(0.5, 0.5, 0)):
    library = f'<camera id="lens"><optics><technique_common>{lens}</technique_common>'
    library += "</optics></camera>"
    node = f'<node id="Eye"><lookat>{words([eye, target, (0, 1, 0)])}</lookat>'
    node += '<instance_camera url="#lens"/></node>'
    return "a.dae", dae(
        dae_geometry(*box((1, 1, 2000), (0, 0, -1997))) + library,
        PANEL + node,
        tool,
        '<unit meter="0.5"/>',
    )


def with_fbx_camera(values, tool=""):
    scene = fbx(*box((1, 1, 2000), (0, 0, -1997)), UnitScaleFactor=50, creator=tool)
    pose = {"Lcl Translation": (0.5, 0.5, 4), "Lcl Rotation": (0, 90, 0)}
    shape = {"AspectWidth": 200, "AspectHeight": 100}
    scene.add("NodeAttribute", "", "Camera", shape | values, scene.model("Eye", pose))
    return "a.fbx", scene.binary()


HALF = np.degrees(2 * np.arctan(0.5))
CLIPPED = "<perspective><znear>{}</znear><zfar>{}</zfar></perspective>"
CAMERAS = [
    (with_dae_camera("<perspective><yfov>70</yfov></perspective>"), {"yfov_deg": 70}),
    (
        with_dae_camera(
            "<orthographic><xmag>6</xmag><aspect_ratio>2</aspect_ratio></orthographic>"
        ),
        {"orthographic": True, "ymag": 1.5},
    ),
    (with_dae_camera(CLIPPED.format(3, 9)), {"near_m": 1.5, "far_m": 4.5}),
    (with_dae_camera(CLIPPED.format(0.1, 9000)), {"near_m": 0, "far_m": 0}),  # they cut nothing
    (with_dae_camera(CLIPPED.format(1, 1000), "SketchUp 21"), {"far_m": 0}),
    (with_fbx_camera({"ApertureMode": 2, "FieldOfView": 70}), {"yfov_deg": 70}),
    (with_fbx_camera({"ApertureMode": 1, "FieldOfView": 90}), {"yfov_deg": HALF}),
    (
        with_fbx_camera({"ApertureMode": 3, "FocalLength": 25.4, "FilmHeight": 1}),
        {"yfov_deg": HALF},
    ),
    (
        with_fbx_camera({"CameraProjectionType": 1, "OrthoZoom": 12}, "Blender"),
        {"orthographic": True, "ymag": 1.5},
    ),
    (with_fbx_camera({"NearPlane": 3, "FarPlane": 9}), {"near_m": 1.5, "far_m": 4.5}),
]


@pytest.mark.parametrize("file, expected", CAMERAS)
def test_cameras(read, file, expected):
    (camera,) = read(*file).manifest.cameras
    assert {key: getattr(camera, key) for key in expected} == pytest.approx(expected)
    assert [*vector(camera.position), *sight(camera)] == pytest.approx((0.25, 0.25, 2, 0, 0, -1))


def test_a_fitting_that_is_placed_twice_gives_two_spots(read):
    library = """<light id="bulb"><technique_common><spot><color>10 5 5</color>
        <falloff_angle>50</falloff_angle></spot></technique_common></light>
        <node id="Fitting"><rotate>1 0 0 -90</rotate><instance_light url="#bulb"/></node>"""
    nodes = "".join(
        f'<node><translate>{x} 2 0</translate><instance_node url="#Fitting"/></node>'
        for x in (1, 2)
    )
    scene = fbx()
    values = {"LightType": 2, "OuterAngle": 50, "Intensity": 1000, "Color": (1, 0.5, 0.5)}
    bulb = scene.add("NodeAttribute", "", "Light", values)
    for x in 1, 2:
        scene.link(bulb, scene.model("Fitting", {"Lcl Translation": (x, 2, 0)}))
    for file in ("a.dae", dae(dae_geometry() + library, PANEL + nodes)), ("a.fbx", scene.text()):
        lamps = read(*file).manifest.lamps
        assert [(lamp.name, lamp.position.x) for lamp in lamps] == [
            ("Fitting", 1),
            ("Fitting (2)", 2),
        ]
        assert (lamps[1].outer_cone_deg, lamps[1].intensity, lamps[1].color.g) == (25, 10, 0.5)
        assert vector(lamps[1].direction) == pytest.approx((0, -1, 0))


def fills(compiled, corners):
    """How far the corners reach across a square first view: 1 at its edge."""
    camera = compiled.manifest.cameras[0]
    right = np.cross(sight(camera), vector(camera.up))
    axes = np.array([right, np.cross(right, sight(camera))]) / np.linalg.norm(right)
    offsets = np.reshape(corners, (-1, 3)) - vector(camera.position)
    slopes = offsets @ axes.T / (offsets @ sight(camera))[:, None]
    return abs(slopes).max() / np.tan(np.radians(camera.yfov_deg / 2))


@pytest.mark.parametrize("size", [(30, 2, 3), (3, 30, 2), (20, 0.1, 20)])
def test_the_first_view_holds_the_whole_model(read, size):
    assert 0.7 < fills(read("a.obj", obj(*box(size))), box(size)[0]) < 1


@pytest.mark.parametrize("name", ["a.obj", "a.stl", "a.dae", "new.fbx"])
def test_the_first_view_leaves_a_far_marker_out(read, name):
    (building, faces), (marker, _) = box((8, 6, 8), (3000, 0, 2000)), box((0.1, 0.1, 0.1))
    both = MESH_FILES[name]([*building, *marker], [*faces, *np.add(faces, 8).tolist()])
    compiled = read(name, both)
    assert 0.7 < fills(compiled, building) < 1 and compiled.report["unit"] == "m"


def test_the_first_view_is_never_empty(read, tmp_path):
    lens = "<perspective><yfov>40</yfov></perspective>"
    astray = read(*with_dae_camera(lens, target=(0.5, 0.5, 9)))
    assert astray.report["cameras"] == ["Overview", "Eye"]
    for u, v in ((0, 1, 0), (1, 0, 0)), ((1, 0, 0), (0, 0, 1)), ((0, 0, 1), (0, 1, 0)):
        scene = gltf.Scene()
        scene.quad((0, 0, 0), u, v, gltf.matte(doubleSided=False))
        camera = Compiled(scene.save(tmp_path / "a.glb")).manifest.cameras[0]
        assert sight(camera) @ np.cross(u, v) < -0.5
