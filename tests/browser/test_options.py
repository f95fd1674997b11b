"""Objects that are hidden and moved by clicking, and options side by side."""

import base64

import pytest
from selenium.webdriver import ActionChains

from support import gltf
from support.images import decode_bitmap
from support.programs import wait_for


@pytest.fixture
def page(visit, tmp_path):
    """A red stool on a grey floor, seen from above."""
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 3), (3, 0, 0), gltf.matte(name="Floor"), name="Floor")
    scene.quad((0, 0.4, 0), (0, 0, 0.3), (0.6, 0, 0), gltf.matte((0.8, 0.05, 0.05)), name="Stool")
    scene.camera((0, 3, 0), (0, 0, 0), up=(0, 0, -1), ymag=1.5)
    page = visit(scene.save(tmp_path / "stool.glb")).open()
    page.press("Options")
    page.finished()
    return page


def is_red(picture, x, y):
    red, green, _ = picture[int(y * len(picture)), int(x * len(picture[0]))]
    return red > green + 40


def test_an_object_is_moved_turned_hidden_and_shown(page):
    page.pointer_at(0.5, 0.5).click().perform()
    page.press("Move")
    moved = page.after(page.pointer_at(0.25, 0.5).click().perform)
    assert is_red(moved, 0.25, 0.5) and not is_red(moved, 0.5, 0.5)
    assert not is_red(moved, 0.25, 0.35)
    for _ in range(6):
        turned = page.after(lambda: page.press("Turn left"))
    assert is_red(turned, 0.25, 0.35) and is_red(turned, 0.25, 0.65)
    assert not is_red(page.after(lambda: page.press("Hide")), 0.25, 0.5)
    assert is_red(page.after(lambda: page.press("Show Stool")), 0.25, 0.5)
    assert is_red(page.after(lambda: page.press("Put it back")), 0.5, 0.5)


def test_two_options_are_compared_with_a_slider(page):
    page.press("New option…")
    page.type("Name", "Bare")
    page.server.wait_for_status(lambda status: status["option"] == "Bare", "the new option")
    page.finished()
    page.pointer_at(0.5, 0.5).click().perform()
    assert not is_red(page.after(lambda: page.press("Hide")), 0.5, 0.5)

    def other_has_the_stool_at(x):
        script = "const c = document.querySelector('#compared'); return c?.width && c.toDataURL()"
        url = page.driver.execute_script(script)
        return url and is_red(decode_bitmap(base64.b64decode(url.partition(",")[2])), x, 0.5)

    page.press("Compare with main")
    wait_for(lambda: other_has_the_stool_at(0.5), "the other option")
    camera = page.server.api("GET", "camera")
    divider = page.act_on("//*[@class='divider']", lambda element: element)
    ActionChains(page.driver, 20).drag_and_drop_by_offset(divider, -150, 0).perform()
    assert int(divider.get_attribute("aria-valuenow")) < 35
    assert page.server.api("GET", "camera") == camera

    page.server.api("PUT", "camera", {"position": [-1, 3, 0], "target": [-1, 0, 0]})
    wait_for(lambda: other_has_the_stool_at(0.75), "the other option to follow the camera")
    page.press("Compare with main")
    wait_for(lambda: len(page.server.api("GET", "workspaces")["workspaces"]) == 1, "it to close")
