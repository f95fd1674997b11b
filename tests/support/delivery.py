"""A small job with views, options and set-ups, and a visitor of its link."""

from http.cookies import SimpleCookie

from support.client import Client
from support.images import decode_bitmap
from support.programs import wait_for

SMALL = {"width": 64, "height": 48, "target_spp": 8, "quality": "final", "gather": "exact"}
GREEN_WALL = {"materials": {"Red": {"color": [0.1, 0.7, 0.1]}}}
DOOR = {"position": [0.5, 1.3, 1.9], "target": [-0.3, 1, -2]}
WALL = {"position": [1.5, 1.3, 0], "target": [-2, 1.25, 0]}


def prepare_job(server, settings=SMALL):
    """For gltf.small_room: views Door and Wall, options main and Green, set-ups Day and Evening."""
    server.api("PATCH", "settings", settings)
    server.api("PUT", "setups/Day")
    bulb = {"Bulb": {"kelvin": 2700}}
    server.api("PATCH", "edits", {"gains": {"emission": 0, "lamps": 0.05}, "lamps": bulb})
    server.api("PUT", "setups/Evening")
    server.api("POST", "setups/Day/apply")
    server.api("PUT", "options/Green", GREEN_WALL)
    server.api("PUT", "views/Door", DOOR)
    server.api("PUT", "views/Wall", WALL)
    return server


def finished(server, still):
    """Waits for a still, outlasting restarts, and returns what the API then says of it."""

    def check():
        try:
            now = server.api("GET", f"stills/{still['id']}")
        except OSError:
            return None
        assert now["state"] != "failed", now["problem"]
        return now["state"] == "done" and now

    return wait_for(check, f"the still {still['name']}", 120)


def still_pixels(server, **order):
    still = finished(server, server.api("POST", "stills", order))
    return decode_bitmap(server.api("GET", f"stills/{still['id']}/image.png"))


def tint(pixels):
    """The strongest of red, green and blue in the middle of a picture."""
    middle = pixels[tuple(slice(side * 2 // 5, side * 3 // 5) for side in pixels.shape[:2])]
    return ("red", "green", "blue")[middle.mean((0, 1)).argmax()]


class Visitor(Client):
    """Someone who has opened a link, and keeps its cookie."""

    def __init__(self, server, link):
        super().__init__(f"{server.url}/{link['path']}")
        self.cookie = ""
        self.page = self.request("GET", "/")
        cookies = SimpleCookie(self.page.headers.get("Set-Cookie", ""))
        self.cookie = "; ".join(f"{name}={each.value}" for name, each in cookies.items())

    def _open(self, method, path, body=None, headers=None):
        return super()._open(method, path, body, {"Cookie": self.cookie} | (headers or {}))

    def wait_for_pictures(self):
        def check():
            pictures = self.api("GET", "link")["pictures"]
            return all(each["state"] == "ready" for each in pictures) and pictures

        return wait_for(check, "the link's pictures", 120)

    def file(self, picture, size="picture"):
        response = self.request("GET", f"/pictures/{picture['id']}.{size}.jpg")
        assert response.status == 200, response.body
        return response.body
