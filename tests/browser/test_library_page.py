"""The library, the start page and workspaces, tried as a new user would."""

import io
import json
import zipfile

import pytest

from support import browser, gltf
from support.client import Client
from support.images import encode_bitmap
from support.programs import wait_for

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\n{}f 1/1 2/1 3/1 4/1\n"


def card(path, color=(0.5, 0.5, 0.5), name="Paint"):
    """A scene of one coloured wall, which fills the picture."""
    path.parent.mkdir(exist_ok=True)
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (3, 0, 0), (0, 3, 0), gltf.matte(color, name=name))
    scene.camera((0, 0, 2), (0, 0, 0))
    return scene.save(path)


def choose(page, *paths):
    text = "\n".join(map(str, paths))
    page.act_on("//input[@type='file' and @multiple]", lambda field: field.send_keys(text))


def wait_for_scene(page, name):
    page.server.wait_for_status(lambda status: status["scene"] == name, name, 30)
    wait_for(lambda: name in page.driver.title and page.all("//nav"), "the page to follow")


def scene_names(server):
    return [each["name"] for each in server.api("GET", "scenes")["scenes"]]


def test_a_known_name_asks_and_an_earlier_revision_can_be_restored(visit, tmp_path):
    first, second = card(tmp_path / "a/wall.glb"), card(tmp_path / "b/wall.glb", (1, 0, 0))
    page = visit(first).open()
    choose(page, second)
    page.press("Cancel")
    choose(page, second)
    page.press("Keep both")
    wait_for_scene(page, "wall (2).glb")
    assert page.server.api("GET", "scenes/wall.glb") == first.read_bytes()

    choose(page, second)
    page.press("Replace")
    wait_for_scene(page, "wall.glb")
    assert page.server.api("GET", "scenes/wall.glb") == second.read_bytes()
    page.press("Revisions of wall.glb")
    page.press("Restore")
    wait_for(lambda: page.server.api("GET", "scenes/wall.glb") == first.read_bytes(), "the first")


def test_edits_go_with_their_scene_and_a_bad_file_stops_no_other(visit, room, tmp_path):
    page = visit(room).open()
    kept = {"lamps": 2}
    page.server.api("PATCH", "edits", {"gains": kept})
    edits = {"materials": {"Paint": {"color": [0, 1, 0]}}}
    (tmp_path / "box.edits.json").write_text(json.dumps(edits))
    (tmp_path / "bad.glb").write_bytes(b"not a model")
    choose(page, tmp_path / "box.edits.json", tmp_path / "bad.glb", card(tmp_path / "box.glb"))
    wait_for_scene(page, "box.glb")
    page.wait_for_text("bad.glb")
    assert page.server.api("GET", "edits")["materials"] == edits["materials"]

    page.press(room.name)
    wait_for_scene(page, room.name)
    assert page.server.api("GET", "edits")["gains"] == kept
    assert not page.all("//*[contains(@class, 'failure')]")

    (tmp_path / "empty.json").write_text("\n")
    choose(page, tmp_path / "empty.json")
    page.wait_for_text("empty.json: it is empty")


def test_the_user_chooses_among_the_models_of_a_zip_and_adds_a_texture(visit, room, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("chair.obj", SQUARE.format("") + "f 1 2 3\nf 1 3 4\n")
        archive.writestr("lamp.obj", SQUARE.format("mtllib lamp.mtl\nusemtl Shade\n"))
        archive.writestr("lamp.mtl", "newmtl Shade\nmap_Kd green.png\n")
    (tmp_path / "set.zip").write_bytes(packed.getvalue())
    (tmp_path / "green.png").write_bytes(encode_bitmap([[(0, 255, 0)]]))
    page = visit(room).open()
    choose(page, tmp_path / "set.zip")
    page.act_on("//dialog//option[.='lamp.obj']", lambda option: option.click())
    page.press("Open")
    wait_for_scene(page, "set.zip")
    page.wait_for_text("Missing files")
    add = "//input[@aria-label='Add green.png']"
    texture = str(tmp_path / "green.png")
    picture = page.after(lambda: page.act_on(add, lambda field: field.send_keys(texture)))
    red, green, _ = picture[60, 80]
    assert green > red + 50


def test_an_edit_that_lost_its_name_is_shown_and_can_be_moved(visit, tmp_path):
    page = visit(card(tmp_path / "wall.glb", name="Old")).open()
    page.server.api("PATCH", "edits", {"materials": {"Old": {"roughness": 0.25}}})
    choose(page, card(tmp_path / "new/wall.glb", name="New"))
    page.press("Replace")
    page.wait_for_text("The new file lacks the names of 1 edit")
    page.press("Assign the edit of Old")
    page.press("Move the edit")
    moved = {"New": {"roughness": 0.25}}
    wait_for(lambda: page.server.api("GET", "edits")["materials"] == moved, "the edit to move")


def test_the_scene_in_view_can_be_deleted_and_the_demo_cannot(visit, room):
    page = visit(room).open()
    page.press(f"Delete {room.name}")
    page.wait_for_text("This page will show another scene")
    page.press("Delete")
    wait_for_scene(page, "demo")
    assert scene_names(page.server) == ["demo"]
    assert not page.all("//*[@aria-label='Delete demo' or @aria-label='Download demo']")


def test_a_change_on_its_way_never_lands_on_another_scene(visit, room, tmp_path):
    page = visit(room).open()
    page.server.upload(card(tmp_path / "other.glb"))
    page.press("Daylight")
    hold = """const plain = fetch;
        window.fetch = (url, options) => options.method === 'GET' || !options.method
            ? plain(url, options)
            : new Promise((go) => (window.release = go)).then(() => plain(url, options));"""
    page.driver.execute_script(hold)
    page.press("Sky")
    wait_for(lambda: page.driver.execute_script("return Boolean(window.release)"), "the change")
    page.server.api("PUT", "scene", {"name": "other.glb"})
    wait_for_scene(page, "other.glb")
    page.driver.execute_script("window.release()")
    wait_for(lambda: page.all("//*[contains(@class, 'failure')]"), "the refusal")
    assert "environment" not in page.server.api("GET", "edits")


@pytest.mark.parametrize("way", ["start page", "library"])
def test_two_designers_work_on_two_rooms(visit, tmp_path, way):
    page = visit(card(tmp_path / "red.glb", (0.8, 0.1, 0.1))).open()
    server = page.server
    server.upload(card(tmp_path / "blue.glb", (0.1, 0.1, 0.8)))
    page.finished()
    epoch = server.status()["epoch"]
    with browser.chromium() as driver:
        colleague = type(page)(driver, server)
        driver.get(f"{server.url}/start")
        colleague.type("Your name", "<b>Ana")
        if way == "start page":
            colleague.wait_for_text("1 viewer here")
            colleague.press("Open blue.glb")
        else:
            colleague.open().press("blue.glb")
            colleague.press("Open it by myself")
        wait_for(lambda: "/w/" in driver.current_url, "a workspace of her own")
        red, _, blue = browser.wait_for_frame(driver).mean(axis=(0, 1))
        assert blue > red + 30
        assert Client(driver.current_url).status()["workspace"] == "<b>Ana"

        red, _, blue = page.finished().mean(axis=(0, 1))
        assert red > blue + 30 and server.status()["epoch"] == epoch
        page.driver.get(f"{server.url}/start")
        wait_for(lambda: page.all("//*[@class='good' and .='<b>Ana']"), "who is there")
        shown = "return [...document.querySelectorAll('.card img')].some((i) => i.naturalWidth)"
        wait_for(lambda: page.driver.execute_script(shown), "a thumbnail")


def test_logging_out_ends_the_cookie(visit, room, tmp_path):
    (tmp_path / "token").write_text("a token for the test")
    page = visit(room, "--token-file", tmp_path / "token", token="a token for the test")
    page.open("/?token=a token for the test")
    cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.driver.get_cookies())
    thief = Client(page.server.url)
    assert thief.request("GET", "/api/v1/status", headers={"Cookie": cookies}).status == 200
    page.press("Log out")
    wait_for(lambda: "Log in" in page.driver.title, "the login page")
    assert thief.request("GET", "/api/v1/status", headers={"Cookie": cookies}).status == 401
