"""The client's page in any browser, used through pointers and keys, and judged by screenshots."""

from support.delivery import tint
from support.images import decode_bitmap
from support.programs import wait_for

MIDDLE_OF = """
const found = document.evaluate(arguments[0], document, null, 9).singleNodeValue;
const box = found?.getBoundingClientRect();
return box?.width ? [box.left + box.width / 2, box.top + box.height / 2] : null;
"""


class ClientPage:
    def __init__(self, driver, url, pointer="mouse"):
        self.driver, self.pointer = driver, pointer
        driver.get(url)

    def middle_of(self, xpath):
        return wait_for(lambda: self.driver.execute_script(MIDDLE_OF, xpath), xpath)

    def _trace(self, *paths):
        """Each path is the points that one pointer passes while it is down."""

        def source(index, path):
            moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path]
            down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
            return {
                "type": "pointer",
                "id": f"{self.pointer}{index}",
                "parameters": {"pointerType": self.pointer},
                "actions": [moves[0], down, *moves[1:], up],
            }

        self.driver.execute("actions", {"actions": [source(*each) for each in enumerate(paths)]})

    def press(self, label):
        names = " or ".join(f"{part}='{label}'" for part in ("@title", "@aria-label", "."))
        self._trace([self.middle_of(f"//button[{names}]")])

    def on_stage(self, *paths):
        """The points are pixels from the middle of the picture."""
        left, top = self.middle_of("//main")
        self._trace(*([(left + x, top + y) for x, y in path] for path in paths))

    def type(self, text):
        wait_for(lambda: self.driver.execute_script("return document.activeElement.form"), "a form")
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keys", "actions": keys}
        self.driver.execute("actions", {"actions": [keyboard]})

    def wait_for_text(self, text):
        read = "return document.body?.innerText"  # nothing, while a page loads
        wait_for(lambda: text in (self.driver.execute_script(read) or ""), text)

    def pixels(self):
        return decode_bitmap(self.driver.get_screenshot_as_png())

    def wait_for_tint(self, color):
        def is_plainly_so():
            pixels = self.pixels()
            middle = pixels[pixels.shape[0] * 9 // 20, pixels.shape[1] // 2]
            return tint(pixels) == color and middle.max() > middle.min() + 40

        wait_for(is_plainly_so, f"a {color} picture")
