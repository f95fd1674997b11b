"""Ordinary actions that must neither destroy stored work nor show one client another's room."""

import fcntl
import io
import json
import os
import zipfile

import numpy as np
import pytest

from support.client import Client
from support.images import encode_bitmap, encode_hdr
from support.programs import children_of, is_alive, wait_for
from support.workspaces import TINY, box_obj, color_in, cube, listed, workspace

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
TOKEN = "a token for the test"
LAMP = {"type": "spot", "position": [1, 2, 3], "direction": [0, 0, -1]}


@pytest.fixture
def red(tmp_path):
    return cube(tmp_path / "a/room.glb", RED)


@pytest.fixture
def green(tmp_path):
    return cube(tmp_path / "b/room.glb", GREEN)


@pytest.fixture
def start(serve):
    def started(*arguments, **options):
        server = serve(*arguments, "--workers", 0, **options)
        server.api("PATCH", "settings", TINY)
        return server

    return started


@pytest.fixture
def guarded(start, red, monkeypatch):
    monkeypatch.setenv("BOUNCE_TOKEN", TOKEN)
    return lambda: start(red, token=TOKEN)


def revisions(server, route):
    return [revision["id"] for revision in server.api("GET", f"{route}/revisions")["revisions"]]


def sky(level):
    return encode_hdr(np.full((2, 4, 3), level))


def test_another_path_is_another_scene_and_the_same_path_a_new_export(start, red, green):
    with start(red) as server:
        server.api("PATCH", "edits", {"lamps": {"Desk": LAMP}})
    with start(green) as server:
        assert server.status()["scene"] == "room (2).glb" and server.api("GET", "edits") == {}
        assert server.api("GET", "scenes/room.glb") == red.read_bytes()
    cube(red, BLUE)
    for _ in range(2):
        with start("../a/room.glb", cwd=green.parent) as server:
            assert list(listed(server, "scenes")) == ["demo", "room.glb", "room (2).glb"]
            assert color_in(server) == BLUE and "Desk" in server.api("GET", "edits")["lamps"]
            assert len(revisions(server, "scenes/room.glb")) == 2


def test_serving_a_scene_of_several_files_again_adds_no_revision(start, tmp_path):
    (tmp_path / "m.obj").write_bytes(box_obj((1, 1, 1), "mtllib m.mtl\nusemtl A"))
    (tmp_path / "m.mtl").write_text("newmtl A\nKd 1 0 0\n")
    for when in 1e9, 1.1e9:
        os.utime(tmp_path / "m.mtl", (when, when))
        with start(tmp_path / "m.obj") as server:
            assert len(revisions(server, "scenes/m.obj")) == 1


def test_an_upload_under_a_known_name_keeps_the_earlier_files(start, red, green, tmp_path):
    server = start(red, "--revisions", 2)
    server.upload(green)
    assert color_in(server) == GREEN
    _, first = revisions(server, "scenes/room.glb")
    assert server.api("GET", f"scenes/room.glb?revision={first}") == red.read_bytes()
    server.api("POST", f"scenes/room.glb/revisions/{first}/restore")
    assert color_in(server) == RED and revisions(server, "scenes/room.glb")[0] == first

    route = "/api/v1/scenes/room.glb?existing="
    assert server.request("PUT", route + "refuse", green.read_bytes()).status == 409
    both = server.request("PUT", route + "keep-both", green.read_bytes()).json()
    assert both["name"] == "room (2).glb" and len(revisions(server, "scenes/room.glb")) == 2

    for level in 1, 2, 3, 4:
        server.api("PUT", "environments/sky.hdr", sky(level))
    kept = revisions(server, "environments/sky.hdr")
    maps = [server.api("GET", f"environments/sky.hdr?revision={each}") for each in kept]
    assert maps == [sky(4), sky(3), sky(2)]
    wait_for(lambda: len(list((server.data / "originals").iterdir())) == 5, "the oldest to go")
    assert server.api("GET", "scenes/room (2).glb".replace(" ", "%20")) == green.read_bytes()


def test_cancel_cancels_and_an_import_holds_up_nothing_else(start, red):
    server, slow = start(red), box_obj((2, 2, 2))
    (gateway,) = server.pids("bounce-gateway")
    order = {"kind": "scene", "name": "room.obj", "bytes": len(slow)}
    server.api("PUT", "scenes/room.obj", box_obj((1, 1, 1)))
    route = f"uploads/{server.api('POST', 'uploads', order)['id']}"
    cache = os.open(server.data / "cache", os.O_RDONLY)
    fcntl.flock(cache, fcntl.LOCK_EX)  # the importer waits for it before it writes there
    server.api("PUT", f"{route}?offset=0", slow)
    (importer,) = wait_for(lambda: children_of(gateway, "bounce-import"), "the import")

    with server.stream() as stream:
        epoch = server.api("PATCH", "edits", {"lamps": {"Desk": LAMP}})["epoch"]
        assert stream.frame_of(epoch) and server.request("GET", "/readyz").status == 200
    server.api("PUT", "camera", {"yfov_deg": 11})
    saved = server.data / "workspaces/default.json"
    wait_for(lambda: json.loads(saved.read_text()).get("camera"), "the camera to be saved")

    assert server.api("DELETE", route) == {"cancelled": True}
    wait_for(lambda: not is_alive(importer), "the importer to end")
    os.close(cache)
    assert server.api("GET", "scenes/room.obj") == box_obj((1, 1, 1))
    assert len(revisions(server, "scenes/room.obj")) == 1


def test_a_view_only_link_follows_its_scene_and_gives_only_the_picture(guarded, red, green):
    server = guarded()
    guest = Client(server.url, server.api("POST", "share")["token"])
    assert guest.request("GET", "/api/v1/image.png").status == 200
    for name in "position", "normal", "albedo":
        assert guest.request("GET", f"/api/v1/image.png?pass={name}").status == 403
    beauty = server.wait_converged() and server.api("GET", "image.png")
    server.api("PATCH", "settings", {"pass": "position"})
    assert server.wait_converged() and guest.api("GET", "image.png") == beauty

    other = Client(workspace(server, "other", "room.glb").url, guest.token)
    assert other.request("GET", "/api/v1/status").status == 401
    server.api("PUT", "scene", {"name": "demo"})
    away = guest.request("GET", "/api/v1/status")
    assert away.status == 401 and away.json()["away"] and b"demo" not in away.body
    assert guest.request("GET", "/main.js").status == 200
    server.api("PUT", "scene", {"name": "room.glb"})
    assert guest.status()["scene"] == "room.glb"

    server.api("DELETE", "scenes/room.glb?force=true")
    server.upload(green)
    server.api("PUT", "scene", {"name": "room.glb"})
    for path in "/api/v1/status", "/api/v1/image.png", "/stream.mjpg":
        dead = guest.request("GET", path)
        assert dead.status == 401 and "away" not in dead.json()


def test_a_change_lands_only_on_the_scene_and_the_state_that_it_means(start, red, green):
    server = start(red)
    server.upload(green, "other.glb")
    meant = server.status()["scene_id"]

    def tag(route):
        return {"If-Match": server.request("GET", f"/api/v1/{route}").headers["ETag"]}

    changes = [
        ("PUT", "edits", "edits", {"lamps": {"Desk": LAMP}}),
        ("PUT", "views", "views/Door", None),
        ("PUT", "setups", "setups/Day", None),
        ("PUT", "options", "options/Oak", None),
    ]
    tags = {resource: tag(resource) for _, resource, _, _ in changes}
    server.api("PUT", "scene", {"name": "other.glb"})
    before = server.status()["revisions"]
    for method, resource, route, body in [*changes, ("PUT", None, "camera", {"yfov_deg": 9})]:
        assert server.request(method, f"/api/v1/{route}?scene={meant}", body).status == 412
        if resource:
            assert server.request(method, f"/api/v1/{route}", body, tags[resource]).status == 412
    assert server.status()["revisions"] == before

    server.api("PUT", "scene", {"name": "room.glb"})
    for method, resource, route, body in changes:
        answer = server.request(method, f"/api/v1/{route}?scene={meant}", body, tags[resource])
        assert answer.status == 200 and answer.headers["ETag"] == tag(resource)["If-Match"]
        assert server.request("DELETE", f"/api/v1/{route}", None, tags[resource]).status == 412
    assert "Desk" in server.api("GET", "edits")["lamps"]


def test_undo_outlasts_a_switch_and_a_restart(start, red):
    states = [{}, {"gains": {"lamps": 2}}, {"lamps": {"A": LAMP, "B": {}}}, {"lamps": {"B": LAMP}}]
    with start(red) as server:
        server.api("PUT", "edits?gesture=drag", {"gains": {"lamps": 3}})
        server.api("PUT", "edits?gesture=drag", states[1])
        for state in states[2:]:
            server.api("PUT", "edits", state)
        server.api("POST", "edits/undo")
        server.api("PUT", "scene", {"name": "demo"})
    server = start()
    server.api("PUT", "scene", {"name": "room.glb"})
    steps = [server.api("POST", f"edits/{way}") for way in ["undo"] * 2 + ["redo"] * 3]
    assert [step["edits"] for step in steps] == [states[i] for i in (1, 0, 1, 2, 3)]
    assert not steps[1]["can_undo"] and not steps[-1]["can_redo"]


def test_applying_a_setup_says_which_unsaved_lamps_it_drops(start, red):
    server = start(red)
    server.api("PUT", "edits", {"lamps": {"Saved": LAMP}})
    server.api("PUT", "setups/Day")
    edits = server.api("PATCH", "edits", {"lamps": {"New": LAMP}})["edits"]
    assert listed(server, "setups")["Day"]["drops"] == ["New"]
    assert server.api("POST", "setups/Day/apply")["dropped"] == ["New"]
    assert server.api("POST", "edits/undo")["edits"] == edits


def places(server, client):
    """Where the lamp, the view and the camera are."""
    lamp = server.api("GET", "edits")["lamps"]["Desk"]
    view, camera = listed(server, "views")["Door"]["camera"], client.api("GET", "camera")
    return np.array([lamp["position"], view["position"], camera["position"]])


def furnish(server, model):
    server.api("PUT", "scenes/box.obj", model)
    server.api("PUT", "scene", {"name": "box.obj"})


def place_things(server):
    server.api("PATCH", "edits", {"lamps": {"Desk": LAMP}})
    server.api("PUT", "camera", {"position": [1, 2, 3], "target": [2, 1, 0], "up": [0, 1, 0]})
    server.api("PUT", "views/Door")


def test_lamps_views_and_cameras_follow_the_unit_and_the_axis(start, red):
    server = start(red)
    furnish(server, box_obj((4, 3, 6)))
    place_things(server)
    server.api("PUT", "setups/Day")
    server.api("PUT", "options/Oak")
    colleague = workspace(server, "colleague", "box.obj", like="default")
    camera = server.api("GET", "camera")

    server.api("PATCH", "edits", {"model": {"unit": "cm", "up": "z"}})
    moved = [0.01, 0.03, -0.02]
    assert places(server, colleague) == pytest.approx(np.array([moved] * 3))
    assert server.api("GET", "camera")["up"] == [0, 1, 0]
    assert server.api("GET", "options/Oak") == server.api("GET", "edits")
    assert server.api("GET", "edits")["lamps"]["Desk"]["direction"] == [0, -1, 0]
    assert listed(server, "setups")["Day"]["current"]

    assert server.api("DELETE", "edits")["edits"] == {"model": {"unit": "cm", "up": "z"}}
    for _ in range(2):
        undone = server.api("POST", "edits/undo")
    assert undone["edits"] == server.api("GET", "options/Oak") == {"lamps": {"Desk": LAMP}}
    back = server.api("GET", "camera")
    assert back == camera | {"epoch": back["epoch"], "ymag": pytest.approx(camera["ymag"])}


def test_grids_and_moved_objects_follow_the_unit_and_the_axis(start, red):
    server = start(red)
    furnish(server, box_obj((4, 3, 6), "o Box"))
    shift = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1]
    grid = {"center": [1, 2, 3], "normal": [0, 0, 1], "width": 400, "depth": 200, "spacing": 50}
    server.api("PATCH", "edits", {"objects": {"Box": {"matrix": shift}}, "planes": {"Work": grid}})
    edits = server.api("PATCH", "edits", {"model": {"unit": "cm", "up": "z"}})["edits"]
    moved, grid = [0.01, 0.03, -0.02], edits["planes"]["Work"]
    assert edits["objects"]["Box"]["matrix"] == pytest.approx([*shift[:12], *moved, 1])
    assert [*grid["center"], *grid["normal"]] == pytest.approx([*moved, 0, 1, 0])
    assert [grid[key] for key in ("width", "depth", "spacing")] == pytest.approx([4, 2, 0.5])


@pytest.mark.parametrize(
    "first, choice, second, scale",
    [
        (box_obj((40, 30, 60)), {"unit": "cm"}, box_obj((0.4, 0.3, 0.6)), 1),
        (box_obj((4, 6, 2)), {"up": "z"}, box_obj((4, 2, 6)), 1),
        (box_obj((40, 30, 60)), {}, box_obj((40, 30, 60), "# File units = centimeters"), 0.01),
        (box_obj((4, 3, 6)), {}, box_obj((400, 300, 600), "# File units = centimeters"), 1),
    ],
    ids=["own unit", "own axis", "declared at last", "another unit"],
)
def test_a_corrected_export_keeps_things_in_place(start, red, first, choice, second, scale):
    server = start(red)
    furnish(server, first)
    server.api("PATCH", "edits", {"model": choice})
    size = np.array(server.api("GET", "scene")["size_m"])
    place_things(server)
    answer = server.api("PUT", "scenes/box.obj", second)
    assert answer["size_m"] == pytest.approx(scale * size)
    assert ("was dropped" in " ".join(answer["notes"])) == bool(choice)
    assert "model" not in server.api("GET", "edits")
    assert places(server, server) == pytest.approx(scale * np.array([LAMP["position"]] * 3))


def test_a_new_export_keeps_a_unit_that_it_still_needs_and_names_lost_edits(start, red):
    server = start(red)
    furnish(server, box_obj((40, 30, 60)))
    server.api("PUT", "edits", {"model": {"unit": "cm"}, "materials": {"Oak": {"roughness": 1}}})
    answer = server.api("PUT", "scenes/box.obj", box_obj((70, 30, 60)))
    assert answer["size_m"] == pytest.approx([0.7, 0.3, 0.6])
    assert answer["unmatched"]["materials"] == ["Oak"]


def test_a_map_in_use_cannot_be_deleted(start, red, green):
    server = start(red)
    server.api("PUT", "environments/sky.hdr", sky(1))
    server.upload(green, "other.glb")
    for scene in "room.glb", "other.glb":
        server.api("PUT", "scene", {"name": scene})
        server.api("PUT", "edits", {"environment": {"map": "sky.hdr"}})
    server.api("PUT", "setups/Dusk")
    server.api("DELETE", "edits")
    refusal = server.request("DELETE", "/api/v1/environments/sky.hdr")
    assert refusal.status == 409
    assert "'Dusk' of 'other.glb', the scene 'room.glb'" in refusal.json()["error"]
    server.api("DELETE", "setups/Dusk")
    server.api("DELETE", "scenes/room.glb")
    server.api("DELETE", "environments/sky.hdr")


@pytest.mark.parametrize("file", ["design.json", "item.json"])
def test_a_passing_read_error_is_not_taken_for_damage(start, red, file):
    with start(red) as server:
        edits = server.api("PATCH", "edits", {"lamps": {"Desk": LAMP}})["edits"]
        path = server.data / "projects" / server.status()["scene_id"] / file
    aside = path.rename(red.with_name(file))
    path.symlink_to(path)  # unreadable even for root
    server = start()
    assert server.request("PUT", "/api/v1/scene", {"name": "room.glb"}).status in (404, 503)
    assert server.request("PUT", "/api/v1/edits", {}).status == 503
    assert "cannot be read" in server.status()["problem"] and path.is_symlink()
    aside.rename(path)
    assert color_in(server) == RED and server.api("GET", "edits") == edits


def test_a_damaged_design_is_set_aside(start, red):
    with start(red) as server:
        design = server.data / "projects" / server.status()["scene_id"] / "design.json"
    design.write_text('{"options": {"main": {"lam')
    server = start()
    assert server.api("GET", "edits") == {}
    assert design.with_suffix(".json.damaged").read_text() == '{"options": {"main": {"lam'


def test_logging_out_ends_that_login_for_good(guarded):
    server = guarded()
    browser = Client(server.url)
    answers = [browser.request("POST", "/api/v1/login", {"token": TOKEN}) for _ in range(2)]
    mine, other = ({"Cookie": each.headers["Set-Cookie"].partition(";")[0]} for each in answers)
    with Client(server.url, mine["Cookie"].partition("=")[2]).stream() as stream:
        assert browser.request("POST", "/api/v1/logout", None, mine).status == 200
        with pytest.raises(AssertionError, match="the stream ended"):
            while True:
                stream.frame()
    server.stop()
    browser = Client(guarded().url)
    statuses = [
        browser.request("GET", "/api/v1/status", None, each).status for each in (mine, other)
    ]
    assert statuses == [401, 200]


def test_the_scene_in_view_is_deleted_only_when_asked_twice(start, red):
    server = start(red)
    ana = workspace(server, "ana", "room.glb")
    refusal = server.request("DELETE", "/api/v1/scenes/room.glb")
    assert refusal.status == 409 and "'ana' and 1 more" in refusal.json()["error"]
    server.api("DELETE", "scenes/room.glb?force=true")
    assert [each.wait_converged()["scene"] for each in (server, ana)] == ["demo"] * 2
    assert server.request("DELETE", "/api/v1/scenes/demo?force=true").status == 409


def test_a_zip_offers_its_models_and_takes_a_missing_texture_later(start, red):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("big.obj", box_obj((4, 3, 6)) + b"# the larger file\n" * 99)
        archive.writestr("small.obj", box_obj((1, 1, 1), "mtllib small.mtl\nusemtl Wood"))
        archive.writestr("small.mtl", "newmtl Wood\nmap_Kd C:\\maps\\Oak.png\n")
    server = start(red)
    assert server.api("PUT", "scenes/set.zip", packed.getvalue())["models"] == [
        "big.obj",
        "small.obj",
    ]
    assert server.request("PUT", "/api/v1/scenes/set.zip/model", {"model": "x.obj"}).status == 400
    chosen = server.api("PUT", "scenes/set.zip/model", {"model": "small.obj"})
    assert chosen["size_m"] == [1, 1, 1] and len(chosen["missing"]) == 1
    server.api("PUT", "scene", {"name": "set.zip"})
    blue = encode_bitmap(np.full((2, 2, 3), (0, 0, 255), np.uint8))
    assert server.api("PUT", "scenes/set.zip/files/Oak.png", blue)["missing"] == []
    assert color_in(server) == BLUE
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("readme.txt", "a later download")
    assert server.api("PUT", "scenes/set.zip", packed.getvalue())["missing"] == []


def test_lists_are_in_a_readers_order_and_messages_in_their_words(start, red):
    server, names = start(red), ["a.glb", "B 9.glb", "b 10.glb", "Étage.glb", "room.glb", "Z.glb"]
    for name in reversed(names):
        server.upload(red, name)
    assert list(listed(server, "scenes")) == ["demo", *names]
    assert "empty" in server.request("PUT", "/api/v1/edits", b"").json()["error"]
    refusal = server.request("PUT", "/api/v1/scenes/hall.glb", b"not a model")
    assert "hall.glb" in refusal.json()["error"] and "originals" not in refusal.json()["error"]
