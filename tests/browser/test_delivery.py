"""Delivering a job: from the designer's viewer to the client's page, and a comment back."""

import math

import pytest

from support import browser
from support.client_page import ClientPage
from support.delivery import WALL, Visitor, prepare_job, tint
from support.firefox import FIREFOX, firefox
from support.images import decode_bitmap
from support.nginx import NGINX, nginx
from support.programs import wait_for

TOKEN = "a token for the test"
PHONE = {"width": 390, "height": 780, "deviceScaleFactor": 1, "mobile": True}
REMARK = "<b>Darker?</b>"


@pytest.fixture
def designer(visit, room, monkeypatch):
    monkeypatch.setenv("BOUNCE_TOKEN", TOKEN)
    page = visit(room, "--workers", 0, token=TOKEN)
    prepare_job(page.server)
    return page


@pytest.fixture
def phone(chromium):
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    chromium.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    yield chromium
    chromium.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
    chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def send_link(server):
    """The panorama faces a plain wall, with the red one a quarter turn to its left."""
    around = {"position": [0, 1.25, 0], "target": [0, 1.25, -1], "projection": "panorama"}
    server.api("PUT", "views/Around", around | {"width": 128, "height": 64})
    job = {"views": ["Wall", "Around"], "options": ["main", "Green"]}
    link = server.api("POST", "links", job | {"walk": True, "spp": 4})
    Visitor(server, link).wait_for_pictures()
    return link


def wait_for_image(page, xpath):
    """The pixels that the browser shows for it."""
    wait_for(lambda: page.act_on(xpath, lambda image: image.get_property("naturalWidth")), xpath)
    return decode_bitmap(page.act_on(xpath, lambda image: image.screenshot_as_png))


def turn_left(page):
    """A quarter turn, as the page's own lens makes it."""
    size = page.driver.execute_script("return [stage.clientWidth, stage.clientHeight]")
    way = math.pi / 2 * math.hypot(*size) / 2 / 1.15 / 2
    for _ in range(2):
        page.on_stage([(-way / 2, 0), (0, 0), (way / 2, 0)])


def look_through(page, server, link):
    page.wait_for_tint("red")
    page.press("Green")
    page.wait_for_tint("green")
    page.press("Comment")
    page.on_stage([(-60, -40)])
    page.type(REMARK)
    page.press("Send")
    page.press("Comment 1")
    page.wait_for_text(REMARK)
    (comment,) = server.api("GET", f"links/{link['id']}")["comments"]
    assert (comment["option"], comment["text"]) == ("Green", REMARK)
    assert 0.3 < comment["x"] < 0.49 and 0.3 < comment["y"] < 0.49

    page.press("Around")
    page.middle_of("//canvas[@id='panorama' and @data-picture]")
    turn_left(page)
    page.wait_for_tint("green")
    page.press("Main")
    page.wait_for_tint("red")

    page.press("Wall")
    page.press("Walk")
    page.middle_of("//canvas[@id='live']")
    page.wait_for_tint("red")
    page.press("Green")
    page.wait_for_tint("green")
    server.api("DELETE", f"links/{link['id']}")
    page.wait_for_text("no longer active")


def test_a_designer_renders_a_job_sends_it_and_reads_a_comment(designer, chromium):
    server = designer.server
    server.api("DELETE", "views/Wall")
    server.api("PUT", "camera", WALL)
    designer.open(f"/?token={TOKEN.replace(' ', '%20')}").press("Camera")
    designer.after(lambda: designer.type("Focal length", 35))
    designer.press("Save this view…")
    designer.type("Name", "Wall")
    designer.press("Wall")
    wait_for_image(designer, "//button[@title='Wall']//img")

    designer.press("Stills")
    designer.type("Width", 96)
    assert wait_for(lambda: designer.value("Height") == "72", "the height to follow")
    for name in "Wall", "main", "Green", "Day", "Evening", "Render 4 stills":
        designer.press(name)
    wait_for(lambda: len(designer.all("//img[contains(@src, '/stills/')]")) == 4, "all four", 120)
    designer.press("room - Wall - Green - Day")
    before = wait_for_image(designer, "//img[@class='still']")
    designer.type("Compensation", -1)
    after = wait_for_image(designer, "//img[@class='still'][contains(@src, 'v=2')]")
    assert tint(after) == "green" and after.mean() < 0.85 * before.mean()
    designer.press("Close")

    designer.press("Share")
    for name in "Door", "Make the link":
        designer.press(name)
    url = designer.act_on("//*[@class='link-card']//input", lambda f: f.get_attribute("value"))
    assert len(server.api("GET", "stills")["stills"]) == 4
    (link,) = server.api("GET", "links")["links"]

    page = ClientPage(chromium, url)
    page.wait_for_tint("red")
    bright = page.pixels().mean()
    page.press("Green")
    page.wait_for_tint("green")
    visitor = Visitor(server, link)
    remark = {"picture": link["pictures"][0]["id"], "x": 0.5, "y": 0.5, "text": REMARK}
    visitor.api("POST", "comments", remark)
    page.press("Main")
    page.press("Evening")
    wait_for(lambda: abs(page.pixels().mean() - bright) > 2, "the evening")

    designer.open().press("Share")
    designer.press("1 comment")
    designer.wait_for_text(REMARK)
    assert tint(wait_for_image(designer, "//*[@class='pinned']/img")) == "red"


def test_a_link_for_watching_waits_while_its_scene_is_not_on_show(designer, chromium):
    server = designer.server
    chromium.delete_all_cookies()
    designer.open(f"/{server.api('POST', 'share')['path']}")
    server.api("PUT", "scene", {"name": "demo"})
    designer.wait_for_text("comes back by itself")
    epoch = server.api("PUT", "scene", {"name": "room.glb"})["epoch"]
    browser.wait_for_frame(chromium, epoch)


def test_the_clients_page_on_a_phone(designer, phone):
    server = designer.server
    link = send_link(server)
    page = ClientPage(phone, link["url"], "touch")
    page.middle_of("//img[@data-picture]")
    assert phone.execute_script("return document.documentElement.scrollWidth") == PHONE["width"]
    whole = (page.pixels().max(2) > 60).mean()
    page.on_stage([(-20, 0), (-40, 0), (-80, 0)], [(20, 0), (40, 0), (80, 0)])
    wait_for(lambda: (page.pixels().max(2) > 60).mean() > 1.5 * whole, "the picture to grow")

    page.press("Around")
    page.press("Tilt")
    page.middle_of("//button[@title='Tilt'][@aria-pressed='true']")  # once the browser allows it
    for alpha in 0, 90:
        event = "dispatchEvent(new DeviceOrientationEvent('deviceorientation', arguments[0]))"
        phone.execute_script(event, {"alpha": alpha, "beta": 90, "gamma": 0})
    page.wait_for_tint("red")
    look_through(ClientPage(phone, link["url"], "touch"), server, link)


@pytest.mark.skipif(not (FIREFOX and NGINX), reason="needs `.make/packages client`")
def test_the_clients_page_in_firefox_behind_nginx_with_tls_and_a_prefix(designer, tmp_path):
    server = designer.server
    link = send_link(server)
    with nginx(server.url, tmp_path) as url, firefox() as driver:
        look_through(ClientPage(driver, f"{url}/{link['path'].rstrip('/')}"), server, link)
