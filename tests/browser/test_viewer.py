"""What a designer does, in real Chromium, judged by the pixels."""

import math
import os
import signal

from selenium.webdriver import ActionChains

from support import browser, gltf
from support.images import decode_bitmap, encode_bitmap
from support.programs import wait_for


def differs(a, b):
    return abs(a - b).mean() > 3


def test_a_drag_and_the_wheel_move_the_camera(visit, room):
    page = visit(room).open()
    first, camera = page.finished(), page.server.api("GET", "camera")
    assert 30 < first.mean() < 220
    for words in "1 worker", "8 / 8 samples", "fps":
        page.wait_for_text(words)
    drag = page.pointer_at(0.5, 0.5).click_and_hold().move_by_offset(25, 0).pause(0.2)
    dragged = page.after(drag.move_by_offset(25, 5).release().perform)
    assert differs(first, dragged) and page.server.api("GET", "camera") != camera
    wheel = {"type": "mouseWheel", "x": 350, "y": 300, "deltaX": 0, "deltaY": -300}
    zoomed = page.after(lambda: page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", wheel))
    assert differs(dragged, zoomed)


def test_two_fingers_move_the_camera_on_a_phone(visit, room):
    page = visit(room)
    phone = {"width": 390, "height": 760, "deviceScaleFactor": 1, "mobile": True}
    page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)

    def pinch():
        for kind, gap in ("touchStart", 20), ("touchMove", 40), ("touchMove", 70), ("touchEnd", 0):
            points = [{"x": 195 + side * gap, "y": 350} for side in (-1, 1) if gap]
            touch = {"type": kind, "touchPoints": points}
            page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)

    try:
        before = page.open().finished()
        assert page.driver.execute_script("return document.documentElement.scrollWidth") == 390
        assert differs(before, page.after(pinch))
    finally:
        page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_plain_img_shows_the_last_frame(visit, room, tmp_path):
    page = visit(room)
    page.server.wait_converged()
    page.driver.get(page.server.url + "/healthz")
    script = "document.body.innerHTML = '<img src=/stream.mjpg>'; return document.images[0]"
    image = page.driver.execute_script(script)
    page.server.api("PATCH", "settings", {"pass": "albedo"})
    want = decode_bitmap(page.server.api("GET", "image.png"))

    def is_shown():
        shown = image.size["width"] == 160 and decode_bitmap(image.screenshot_as_png)
        return shown is not False and not differs(shown[:120, :160], want)

    wait_for(is_shown, "the albedo")


def test_the_page_recovers_from_a_dead_gateway_and_follows_others(visit, room):
    page = visit(room).open()
    page.press("Camera")
    before = page.finished()
    os.kill(*page.server.pids("bounce-gateway"), signal.SIGKILL)
    page.server.wait_converged()
    assert differs(before, page.after(lambda: page.server.api("PUT", "camera", {"yfov_deg": 25})))
    wait_for(lambda: page.value("Field of view") == "25", "the control to follow")


def test_files_are_opened_together_and_their_names_stay_text(visit, room, tmp_path):
    page = visit(room).open()
    name = "<img src=x onerror=alert(1)>"
    corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\n"
    files = {
        "square.obj": f"mtllib a.mtl\n{corners}usemtl {name}\nf 1/1 2/1 3/1 4/1\n".encode(),
        "a.mtl": f"newmtl {name}\nmap_Kd green.png\n".encode(),
        "green.png": encode_bitmap([[(0, 255, 0)]]),
    }
    for file, content in files.items():
        (tmp_path / file).write_bytes(content)
    paths = "\n".join(str(tmp_path / file) for file in files)
    with page.server.stream():  # someone else is watching
        page.act_on("//input[@type='file' and @multiple]", lambda field: field.send_keys(paths))
        page.wait_for_text("Switch the scene for everyone?")
        red, green, _ = page.after(lambda: page.press("Switch"))[60, 80]
    assert green > red + 50
    page.wait_for_text("no camera")
    page.press("Materials")
    page.wait_for_text(name)


def room_with_a_window(path):
    """A desk in a room whose east and west walls are glass."""
    scene, white = gltf.Scene(), gltf.matte((0.7, 0.7, 0.7), name="Plaster")
    scene.quad((0, 0, 0), (0, 0, 3), (3, 0, 0), white)
    scene.quad((0, 2.5, 0), (3, 0, 0), (0, 0, 3), white)
    scene.quad((0, 1.25, -3), (3, 0, 0), (0, 1.25, 0), gltf.matte((0.7, 0.7, 0.7), name="Wall"))
    for x in -3, 3:
        scene.quad((x, 1.25, 0), (0, 0, 3), (0, 1.25, 0), gltf.glass())
    scene.box((-0.6, 0, -1.6), (0.6, 0.7, -0.6), gltf.matte((0.5, 0.4, 0.3), name="Desk"))
    scene.camera((0, 1.6, 2.8), (0, 0.7, -1.1), 60)
    return scene.save(path)


def test_a_designer_lights_a_room_and_sends_it_to_the_client(visit, tmp_path):
    (tmp_path / "token").write_text("a token for the test")
    page = visit("demo", "--token-file", tmp_path / "token", token="a token for the test")
    server, driver = page.server, page.driver
    driver.get(server.url)
    page.type("Access token", server.token)
    browser.wait_for_frame(driver)
    room = str(room_with_a_window(tmp_path / "studio.glb"))
    page.after(lambda: page.act_on("//input[@multiple]", lambda field: field.send_keys(room)))
    assert server.status()["scene"] == "studio.glb"

    ActionChains(driver).key_down("w").perform()
    wait_for(lambda: server.api("GET", "camera")["position"][2] < 2.7, "a step forward")
    ActionChains(driver).key_up("w").perform()
    page.press("Camera")
    page.type("Field of view", 61)  # queued behind the last step
    wait_for(lambda: server.api("GET", "camera")["yfov_deg"] == 61, "the camera to rest")
    pose = {"position": [0, 1.6, 2], "target": [0, 0.7, -1.1]}
    page.after(lambda: server.api("PUT", "camera", pose))

    page.press("Daylight")
    assert server.api("GET", "lighting")["environment"]["kind"] == "sky"  # it has no lights
    page.after(lambda: page.press("Place and time"))
    page.after(lambda: page.type("Time", "7:00"))
    page.press("Save this set-up…")
    page.type("Name", "Morning")
    wait_for(lambda: server.api("GET", "setups")["setups"], "the set-up")
    wait_for(lambda: server.api("GET", "settings")["exposure_hold"] is None, "its own exposure")
    morning = decode_bitmap(server.api("GET", "image.png"))
    evening = page.after(lambda: page.type("Time", "5 pm"))
    assert morning[:, 100:].mean() > morning[:, :60].mean()  # the sun comes from the east
    assert evening[:, 100:].mean() < evening[:, :60].mean()
    assert not differs(morning, page.after(lambda: page.press("Morning")))
    assert page.after(lambda: page.press("None")).max() < 5

    page.press("Lamps")
    page.press("Point")
    page.after(page.pointer_at(0.5, 0.5).click().perform)
    assert page.after(lambda: page.type("Output", 2000))[58, 80].mean() > 100

    page.press("Materials")
    page.pointer_at(0.3, 0.3).click().perform()
    paint = "arguments[0].value = '#2040e0'; arguments[0].dispatchEvent(new Event('input'))"
    red, _, blue = page.after(
        lambda: page.act_on(page.field("Colour"), lambda field: driver.execute_script(paint, field))
    )[36, 48]
    assert blue > red + 20 and list(server.api("GET", "edits")["materials"]) == ["Wall"]
    red, _, blue = page.after(lambda: page.press("Undo"))[36, 48]
    assert blue < red

    page.after(lambda: page.press("Light meter"))
    page.pointer_at(0.5, 0.5).perform()
    reading = wait_for(lambda: driver.find_element("id", "lux").text, "a reading")
    direct_lux = 2000 / (4 * math.pi) / 1.2**2  # it hangs 1.2 m above the desk
    assert direct_lux < float(reading.split()[0]) < 1.5 * direct_lux
    live = page.after(lambda: page.press("Light meter"))

    page.press("Share")
    page.press("Watch live")
    link = wait_for(
        lambda: page.act_on("//input[@readonly]", lambda f: f.get_attribute("value")), "a link"
    )
    driver.delete_all_cookies()
    driver.get(link)
    page.wait_for_text("View only")
    assert not differs(live, browser.wait_for_frame(driver))
    assert not page.all("//nav | //aside | //*[@aria-label='Undo']")
