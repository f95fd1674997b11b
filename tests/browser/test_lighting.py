"""The panels of daylight, lamps, the mixer and measurement, as a designer uses them."""

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from support import gltf
from support.images import encode_hdr
from support.photometry import ies, wall_washer
from support.programs import wait_for

DESK_HEIGHT = 0.75


@pytest.fixture
def page(visit, tmp_path):
    """In the middle of the picture is the leaning side of a book on a desk."""
    scene, paint = gltf.Scene(), gltf.matte((0.2, 0.2, 0.2))
    scene.box((-2, 0, -2), (2, 2.6, 2), paint)
    scene.box((-0.8, 0.7, -1), (0.8, DESK_HEIGHT, 0.2), paint)
    scene.quad((0, 0.79, -0.5), (0.15, 0, 0), (0, 0.04, 0.012), paint)
    scene.lamp("point", 60, (0, 2, 0), name="Bulb")
    scene.camera((0, 1.5, 1.9), (0, 0.79, -0.5), 70)
    return visit(scene.save(tmp_path / "study.glb")).open()


def edited(page, condition, what):
    """Waits until the stored edits meet the condition, and returns them."""

    def check():
        edits = page.server.api("GET", "edits")
        try:
            return condition(edits) and edits
        except KeyError:
            return None

    return wait_for(check, what, 30)


def keys(page, label, *typed):
    page.act_on(page.field(label), lambda field: field.send_keys(*typed))


def place(page, tool, x, y, name):
    page.press(tool)
    page.pointer_at(x, y).click().perform()
    lamp = edited(page, lambda edits: edits["lamps"][name], name)["lamps"][name]
    page.act_on(f"//h3[.='{name}']", id)
    return lamp


def test_fields_take_units_undo_and_held_keys(page):
    def spot_has(**fields):
        edited(page, lambda edits: fields.items() <= edits["lamps"]["Spot 1"].items(), fields)

    page.press("Lamps")
    lamp = place(page, "Spot", 0.5, 0.5, "Spot 1")
    assert lamp["position"][1] > DESK_HEIGHT + 0.5 and lamp["direction"] == [0, -1, 0]
    for label, text in (
        ("Temperature", "2700K"),
        ("Output", "1000 lm"),
        ("Radius", "4 cm"),
        ("Dimmer", "50%"),
    ):
        page.type(label, text)
    spot_has(kelvin=2700, lumens=1000, radius=0.04, dimmer=0.5)
    keys(page, "Dimmer", Keys.CONTROL, "z")
    edited(page, lambda edits: "dimmer" not in edits["lamps"]["Spot 1"], "Undo in a field")

    page.act_on("//input[@type='range'][@aria-label='Beam angle']", lambda each: each.send_keys(""))
    held = ActionChains(page.driver)
    for _ in range(5):
        held.key_down(Keys.ARROW_RIGHT)
    held.key_up(Keys.ARROW_RIGHT).perform()
    spot_has(beam_deg=41)
    page.press("Undo")
    spot_has(beam_deg=36)

    page.press("Colour")
    page.act_on(page.field("Tint"), id)
    page.press("Kelvin")
    wait_for(lambda: page.value("Temperature") == "2700", "the temperature of before")
    page.type("Output", -5)
    page.wait_for_text('"Spot 1": the output must be a number from 0 to 1,000,000,000 lm')

    page.press("Aim")
    page.pointer_at(0.1, 0.3).click().perform()
    aimed = edited(page, lambda edits: edits["lamps"]["Spot 1"]["direction"][0] < -0.3, "the aim")
    page.press("Move")
    page.pointer_at(0.9, 0.3).click().perform()
    moved = edited(page, lambda edits: edits["lamps"]["Spot 1"]["position"][0] > 1, "the move")
    assert moved["lamps"]["Spot 1"]["direction"] == aimed["lamps"]["Spot 1"]["direction"]
    page.press("Move")
    page.press("Remove")
    wait_for(lambda: not page.all("//*[contains(@class, 'hint')]"), "the tool to be put down")


def test_a_date_a_city_and_a_map_are_kept_as_they_are_given(page, tmp_path):
    page.press("Daylight")
    page.press("Sky")
    page.type("Elevation", "20°")
    page.press("Place and time")
    keys(page, "City", "sao pa")
    page.press("Sao Paulo")
    page.act_on(
        page.field("Date"), lambda field: page.driver.execute_script("arguments[0].focus()", field)
    )
    for digits in "1", "1232", "031":  # the gateway answers in the middle of month and year
        ActionChains(page.driver).send_keys(digits).perform()
        page.finished()
    wanted = {"date": "2031-11-23", "zone": "America/Sao_Paulo"}
    edited(page, lambda edits: wanted.items() <= edits["environment"]["place"].items(), wanted)
    page.press("Angles")
    assert page.value("Elevation") == "20"
    page.press("Place and time")
    assert (page.value("Date"), page.value("Time zone")) == tuple(wanted.values())

    (tmp_path / "grey.hdr").write_bytes(encode_hdr(np.ones((8, 16, 3))))
    page.press("Map")
    page.act_on(
        "//input[@accept='.hdr,.exr']", lambda each: each.send_keys(str(tmp_path / "grey.hdr"))
    )
    wait_for(lambda: page.value("On open ground") == "10000", "a plausible level")


def test_fittings_are_laid_out_mixed_and_measured(page, tmp_path):
    (tmp_path / "washer.ies").write_text(ies(wall_washer))
    page.press("Lamps")
    page.act_on(
        "//input[@accept='.ies,.ldt']", lambda each: each.send_keys(str(tmp_path / "washer.ies"))
    )
    page.wait_for_text("1,260 lm · 18 W")
    page.wait_for_text("Example Lights")
    place(page, "Place this fitting", 0.35, 0.58, "Washer 1")
    page.press("Row or grid…")
    page.type("Spacing", "50 cm")
    lamps = edited(page, lambda edits: len(edits["lamps"]) == 3, "a row")["lamps"]
    assert np.diff([each["position"][0] for each in lamps.values()]) == pytest.approx([0.5, 0.5])
    page.wait_for_text("3 lamps")
    page.act_on("//option[.='New group…']", lambda option: option.click())
    page.type("Name", "Desk")
    edited(
        page,
        lambda edits: all(each["group"] == "Desk" for each in edits["lamps"].values()),
        "a group",
    )

    page.press("Mixer")
    bright, epoch = page.finished().mean(), page.server.status()["epoch"]
    page.press("Switch Desk")
    wait_for(lambda: abs(page.finished().mean() - bright) > 3, "another mix")
    assert page.server.status()["epoch"] == epoch
    page.press("Switch Desk")

    page.press("Measure")
    page.press("Add a grid")
    page.pointer_at(0.35, 0.58).click().perform()
    grid = edited(page, lambda edits: edits["planes"]["Desk 1"], "a grid")["planes"]["Desk 1"]
    assert [grid["width"], grid["depth"]] == pytest.approx([1.54, 1.14], abs=0.08)
    assert grid["center"] == pytest.approx([0, 0.77, -0.4], abs=0.04)
    page.type("Target", "9000 lux")
    page.wait_for_text("below target")
    opaque = "const c = document.querySelector('#grids'); return c.getContext('2d').getImageData("
    opaque += "0.5 * c.width, 0.55 * c.height, 1, 1).data[3]"
    wait_for(lambda: page.driver.execute_script(opaque) > 180, "the overlay")
    page.act_on("//button[.='CSV']", id)


def test_a_setup_asks_before_it_drops_a_duplicated_lamp(page):
    page.press("Lamps")
    first = place(page, "Point", 0.35, 0.58, "Point 1")
    page.press("Save this set-up…")
    page.type("Name", "One")
    wait_for(lambda: page.server.api("GET", "setups")["setups"], "the set-up")
    page.press("Duplicate")
    second = edited(page, lambda edits: edits["lamps"]["Point 2"], "a copy")["lamps"]["Point 2"]
    assert second["position"] != first["position"] and second | first == first

    wait_for(lambda: not page.all("//*[@aria-current='true']//*[.='One']"), "the list to follow")
    page.press("One")
    page.wait_for_text("It removes 1 lamp that no set-up keeps: Point 2.")
    assert "Point 2" in page.server.api("GET", "edits")["lamps"]
    page.press("Apply")
    edited(page, lambda edits: list(edits["lamps"]) == ["Point 1"], "the set-up's lamps")


def test_on_a_phone_the_legend_never_hides_the_reading(page):
    size = page.driver.get_window_size()
    page.press("Close the panel")
    page.driver.set_window_size(390, 600)
    try:
        page.press("Light meter")
        page.wait_for_text("Illuminance, lux")
        legend = page.driver.find_element("class name", "legend")
        reading = page.driver.find_element("id", "lux")
        picture = page.driver.find_element("id", "picture").rect
        low = (legend.rect["y"] + legend.rect["height"] - picture["y"]) / picture["height"]
        page.pointer_at(0.03, min(low, 0.97)).perform()
        wait_for(lambda: "lux" in reading.text, "a reading")
        assert reading.rect["y"] + reading.rect["height"] <= legend.rect["y"]
    finally:
        page.driver.set_window_size(size["width"], size["height"])
