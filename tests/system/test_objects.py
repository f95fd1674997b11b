"""Objects that an edit hides or moves."""

import json

import numpy as np
import pytest

from support import gltf
from support.bounce import Server, render
from support.programs import run

PLAIN = "--gather", "off", "--size", "32x24", "--spp", 4, "--threads", 1


def room(path, block=None, lamp=None):
    """`block` and `lamp` are the fields of their nodes; False leaves one out."""
    scene = gltf.Scene()
    scene.box((-2, 0, -2), (2, 2.5, 2), gltf.matte(), name="Room")
    if block is not False:
        red = gltf.matte((0.8, 0.1, 0.1))
        scene.box((0, 0, 0), (1, 0.5, 0.5), red, name="Block", **block or {})
    glow = gltf.matte((0, 0, 0), (9, 9, 9), doubleSided=False)
    scene.quad((0, 2.5, 0), (0.5, 0, 0), (0, 0, 0.5), glow, name="Panel", **lamp or {})
    scene.camera((0.5, 1.5, 1.9), (0.5, 0.25, 0.5), 70)
    return scene.save(path)


def edited(tmp_path, objects):
    path = tmp_path / "edits.json"
    path.write_text(json.dumps({"objects": objects}))
    return room(tmp_path / "room.glb"), "--edits", path


def moved(x, y, z):
    return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1]


def test_moved_objects_look_as_if_the_file_had_them_there(tmp_path):
    mirrored = [0, 0, 1, 0, 0, 2, 0, 0, 1, 0, 0, 0, -0.5, 0, -1, 1]
    block, lamp = {"matrix": mirrored}, {"matrix": moved(1, 0, -1)}
    got = render(*edited(tmp_path, {"Block": block, "Panel": lamp}), *PLAIN)
    want = render(room(tmp_path / "want.glb", block, lamp), *PLAIN)
    assert want.mean() > 0 and got == pytest.approx(want, rel=1e-3, abs=1e-5)


def test_a_hidden_object_takes_its_shadow_and_its_light_with_it(tmp_path):
    got = render(*edited(tmp_path, {"Block": {"hidden": True}}), *PLAIN)
    assert got == pytest.approx(render(room(tmp_path / "want.glb", False), *PLAIN), rel=1e-3)
    assert not render(*edited(tmp_path, {"Panel": {"hidden": True}}), *PLAIN).any()


@pytest.mark.parametrize(
    "matrix, words",
    [
        (np.reshape(moved(1, 2, 3), (4, 4)).T.ravel().tolist(), "column by column"),
        ([0] * 15 + [1], "flattens"),
        ([1] * 12, "16"),
    ],
)
def test_a_matrix_that_places_nothing_is_refused_with_the_cause(tmp_path, matrix, words):
    options = edited(tmp_path, {"Block": {"matrix": matrix}})
    result = run("bounce", "render", *options, "-o", tmp_path / "out.png")
    assert result.returncode != 0 and words in result.stderr and "Block" in result.stderr


def test_a_pick_names_the_object_that_an_edit_then_hides(tmp_path):
    with Server(room(tmp_path / "room.glb"), data=tmp_path / "data") as server:
        server.api("PATCH", "settings", {"width": 64, "height": 48})
        server.wait_for_status(lambda status: status["spp"] > 0, "samples")
        assert server.api("GET", "pick?x=0.5&y=0.5")["object"] == "Block"
        hidden = {"hidden": True}
        server.api("PATCH", "edits", {"objects": {"Block": hidden, "Gone": hidden}})
        lighting = server.api("GET", "lighting")
        assert lighting["objects"] == [{"name": "Block", "hidden": True, "matrix": None}]
        assert lighting["unmatched"]["objects"] == ["Gone"]
        server.wait_for_status(lambda status: status["spp"] > 0, "samples")
        assert server.api("GET", "pick?x=0.5&y=0.5")["object"] == "Room"
