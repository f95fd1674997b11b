"""The viewer in Chromium, driven by what a user sees: labels, and points of the picture."""

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys

from support import browser
from support.programs import wait_for

SMALL = {"width": 160, "height": 120, "target_spp": 8}
FAULT_SOURCES = "javascript", "console-api", "security"


class Page:
    def __init__(self, driver, server):
        self.driver, self.server = driver, server

    def open(self, path="/"):
        self.driver.get(self.server.url + path)
        browser.wait_for_frame(self.driver)
        return self

    def all(self, xpath):
        return self.driver.find_elements("xpath", xpath)

    def act_on(self, xpath, action):
        """Waits for an element, which the page may replace at any moment."""

        def attempt():
            try:
                found = [each for each in self.all(xpath) if each.is_enabled()]
                return found and [action(found[-1])]
            except StaleElementReferenceException:
                return None

        return wait_for(attempt, xpath, timeout=30)[0]

    def press(self, label):
        names = " or ".join(f"{part}='{label}'" for part in ("@aria-label", "@title", "span", "."))
        self.act_on(f"//button[{names}]", lambda button: button.click())

    def field(self, label):
        return f"//*[@id=//label[.='{label}']/@for]"

    def value(self, label):
        return self.act_on(self.field(label), lambda field: field.get_attribute("value"))

    def type(self, label, text):
        keys = Keys.CONTROL, "a", Keys.NULL, str(text), Keys.ENTER
        self.act_on(self.field(label), lambda field: field.send_keys(*keys))

    def wait_for_text(self, text):
        wait_for(lambda: text in self.driver.find_element("tag name", "body").text, text)

    def pointer_at(self, x, y):
        """x and y run from 0 to 1 across the picture."""
        canvas = self.driver.find_element("id", "picture")
        offset = (x - 0.5) * canvas.size["width"], (y - 0.5) * canvas.size["height"]
        return ActionChains(self.driver, 20).move_to_element_with_offset(canvas, *map(int, offset))

    def after(self, action):
        """Does something that voids the picture, and returns the finished new one's pixels."""
        before = self.server.status()["epoch"]
        action()
        self.server.wait_for_status(lambda status: status["epoch"] > before, "a new epoch", 30)
        return self.finished()

    def finished(self):
        def is_shown():
            status = self.server.status()
            shown = self.driver.execute_script("return document.querySelector('#picture').dataset")
            wanted = {"epoch": str(status["epoch"]), "spp": str(status["spp"])}
            return status["converged"] and shown == wanted

        wait_for(is_shown, "the finished picture")
        return browser.shown_picture(self.driver)


@pytest.fixture(scope="session")
def chromium():
    with browser.chromium() as driver:
        yield driver


@pytest.fixture
def visit(serve, chromium):
    """Serves a scene, and gives a Page that is not open yet."""

    def start(*arguments, **options):
        server = serve(*arguments, **options)
        server.api("PATCH", "settings", SMALL)
        return Page(chromium, server)

    chromium.get_log("browser")
    yield start
    chromium.get("about:blank")
    faults = [entry for entry in chromium.get_log("browser") if entry["source"] in FAULT_SOURCES]
    assert not faults
