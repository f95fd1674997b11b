"""Getting about in a closed room, as a new user would."""

import pytest
from selenium.webdriver import ActionChains

from support import gltf
from support.programs import wait_for

HALF_SIDE, HEIGHT, TABLE_TOP = 2.5, 2.6, 0.8


@pytest.fixture
def page(visit, tmp_path):
    """A sealed room with a table, lit by a lamp alone, whose walls hide it from outside."""
    scene, wall = gltf.Scene(), gltf.matte((0.7, 0.7, 0.7), name="Plaster", doubleSided=True)
    scene.box((-HALF_SIDE, 0, -HALF_SIDE), (HALF_SIDE, HEIGHT, HALF_SIDE), wall)
    scene.box((-0.6, 0, -1.2), (0.6, TABLE_TOP, 0), gltf.matte((0.5, 0.3, 0.2), name="Table"))
    scene.camera((0, 1.6, 2), (0, TABLE_TOP, -0.6), 60)
    page = visit(scene.save(tmp_path / "closed.glb"))
    lamp = {"type": "point", "position": [1, 2.2, 1], "lumens": 800}
    page.server.api("PATCH", "edits", {"environment": {"kind": "none"}, "lamps": {"Bulb": lamp}})
    page.open().finished()
    page.wait_for_text("Camera")
    return page


def camera_of(page):
    return page.server.api("GET", "camera")


def wait_for_camera(page, condition, what):
    return wait_for(lambda: condition(camera := camera_of(page)) and camera, what)


def is_lit(picture):
    return (picture.mean(axis=2) > 30).mean() > 0.1


def test_a_wall_stops_walking_and_the_camera_slides_along_it(page):
    ActionChains(page.driver).key_down("w").perform()
    wait_for_camera(page, lambda camera: camera["position"][2] < -2.1, "the far wall")
    ActionChains(page.driver).key_down("d").perform()
    wait_for_camera(page, lambda camera: camera["position"][0] > 2.1, "the corner")
    ActionChains(page.driver).key_up("w").key_up("d").perform()
    x, _, z = camera_of(page)["position"]
    assert x < HALF_SIDE - 0.3 and z > 0.3 - HALF_SIDE


def test_a_wall_stops_the_wheel(page):
    wheel = {"type": "mouseWheel", "x": 350, "y": 300, "deltaX": 0, "deltaY": 300}
    for _ in range(6):
        page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", wheel)
    wait_for_camera(page, lambda camera: camera["position"][2] > 2.1, "the wall behind")
    assert is_lit(page.finished())
    _, y, z = camera_of(page)["position"]
    assert y < HEIGHT and z < HALF_SIDE


def test_frame_all_and_the_plan_look_into_a_closed_room(page):
    inside = camera_of(page)
    assert is_lit(page.after(lambda: page.press("Plan")))
    plan = camera_of(page)
    assert plan["projection"] == "orthographic" and TABLE_TOP < plan["section_height"] < HEIGHT
    assert HALF_SIDE < plan["ymag"] < 1.2 * HALF_SIDE
    page.after(lambda: page.press("Plan"))
    assert camera_of(page) | {"epoch": 0} == inside | {"epoch": 0}
    assert is_lit(page.after(lambda: page.press("Frame all")))
    assert camera_of(page)["position"][1] > HEIGHT


def test_a_black_picture_says_why_and_offers_the_way_in(page):
    outside = {"position": [0, 1, 6], "target": [0, 1, 0]}
    assert not is_lit(page.after(lambda: page.server.api("PUT", "camera", outside)))
    assert is_lit(page.after(lambda: page.press("Look in from above")))


@pytest.mark.parametrize("clicked", [(0.5, 0.5), (0.5, 0.2), (0.15, 0.8)], ids=str)
def test_standing_here_is_on_the_floor_whatever_is_clicked(page, clicked):
    page.press("Stand here")
    page.after(page.pointer_at(*clicked).click().perform)
    assert camera_of(page)["position"][1] == pytest.approx(1.6, abs=0.01)


def test_keys_walk_after_a_menu_was_used(page):
    page.press("Picture")
    before = page.server.api("GET", "settings")
    page.act_on(page.field("Show"), lambda menu: menu.send_keys("d"))
    wait_for_camera(page, lambda camera: camera["position"][0] > 0, "a step to the right")
    assert page.server.api("GET", "settings")["pass"] == before["pass"]


def test_fitting_the_window_is_undone_and_never_changes_anothers_picture(page):
    def size():
        status = page.server.status()
        return status["width"], status["height"]

    chosen = size()
    page.press("Fit the window")
    wait_for(lambda: size() != chosen, "the window's size")
    with page.server.stream():
        wait_for(lambda: size() == chosen, "the size to go back for a second viewer")
    wait_for(lambda: size() != chosen, "the window's size again")
    page.driver.get("about:blank")
    wait_for(lambda: size() == chosen, "the size to go back when the page closes")
