"""The HTTP API: that it is what its description says, and what its requests do."""

import io
import json
import random
import re
import zipfile

import jsonschema
import numpy as np
import pytest

from support import gltf, photometry
from support.bounce import render
from support.documents import Document
from support.images import decode_bitmap, decode_pfm, encode_bitmap, encode_hdr
from support.programs import ROOT, wait_for
from support.workspaces import listed

SMALL = {"width": 48, "height": 32, "target_spp": 4, "quality": "final", "gather": "off"}
METHODS = "get", "put", "post", "patch", "delete"


@pytest.fixture
def server(serve, room):
    started = serve(room, "--workers", 0)
    started.api("PATCH", "settings", SMALL)
    return started


def operations(spec):
    return {(m.upper(), path) for path, item in spec["paths"].items() for m in item if m in METHODS}


def test_the_description_has_every_route_with_its_access(server):
    table = (ROOT / "services/gateway/api/routes.c").read_text().replace('API "', '"/api/v1/')
    rows = re.findall(r'\{"(\w+)", +"([^"]+)", +(\w+),.*, +(\w+)\}', table)
    access = {"ANYONE": "none", "VIEW": "view", "FULL": "full"}
    routed = {(m, path): access[a] for m, path, a, handler in rows if handler != "bn_get_web_file"}
    del routed["GET", "/metrics"]
    spec = server.api("GET", "openapi.json")
    assert {(m, p): spec["paths"][p][m.lower()]["x-access"] for m, p in operations(spec)} == routed


class Described:
    """Makes requests that must succeed, and holds them and their answers to the description."""

    def __init__(self, server):
        self.server, self.spec = server, server.api("GET", "openapi.json")
        self.tried, self.names = set(), {}

    def check(self, content, value):
        schema = content["application/json"]["schema"] | {"components": self.spec["components"]}
        jsonschema.Draft202012Validator(schema).validate(value)

    def __call__(self, method, route, body=None, query="", **names):
        """Values for the route's placeholders hold until they are given anew."""
        self.names |= names
        path = route if route.startswith("/") else f"/api/v1/{route}"
        operation = self.spec["paths"][path][method.lower()]
        self.tried.add((method, path))
        if isinstance(body, dict):
            self.check(operation["requestBody"]["content"], body)
        response = self.server.request(method, path.format(**self.names) + query, body)
        assert response.status == 200, (method, route, response.body)
        content, kind = operation["responses"]["200"]["content"], response.headers["Content-Type"]
        assert kind.split(";")[0] in content, (route, kind)
        if "json" in kind:
            self.check(content, response.json())
            return response.json()

    def get_all(self, pattern):
        """Each GET whose path matches, and that has not been tried."""
        for method, path in sorted(operations(self.spec) - self.tried):
            if method == "GET" and re.fullmatch(pattern, path):
                self(method, path)


def try_the_library(call, room):
    png = encode_bitmap(np.zeros((2, 2, 3), np.uint8))
    sky, profile = encode_hdr(np.ones((2, 4, 3))), photometry.ies(photometry.wall_washer)
    files = {"environments": ("x.hdr", sky), "profiles": ("x.ies", profile)}
    files |= {"textures": ("x.png", png), "scenes": ("x.glb", room.read_bytes())}
    for kind, (name, content) in files.items():
        revision = call("PUT", kind + "/{name}", content, name=name)["revision"]
        call("POST", kind + "/{name}/revisions/{id}/restore", id=revision)
        call.get_all(f"/api/v1/{kind}(?!.*thumbnail).*")
        if kind == "scenes":
            call("PUT", "scenes/{name}/files/{file}", png, file="x.png")
            call("PUT", "projects/{name}", call.server.api("GET", "scenes/x.glb/project"))
        call("DELETE", kind + "/{name}")

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in "a.glb", "b.glb":
            archive.write(room, name)
    order = {"kind": "scene", "name": "x.zip", "bytes": len(packed.getvalue())}
    call(
        "PUT",
        "uploads/{id}",
        packed.getvalue(),
        "?offset=0",
        id=call("POST", "uploads", order)["id"],
    )
    wait_for(lambda: call("GET", "uploads/{id}")["state"] == "done", "the import")
    call("DELETE", "uploads/{id}")
    call("PUT", "scenes/{name}/model", {"model": "b.glb"}, name="x.zip")

    document = Document()
    for missing in call("POST", "parts", {"parts": list(document.parts)})["missing"]:
        call("PUT", "parts/{hash}", document.parts[missing], hash=missing)
    document.send(call.server, "x.bounce")
    call(
        "PATCH", "scenes/{name}/document", {"materials": {"Glow": {"specular": 1}}}, name="x.bounce"
    )
    call("GET", "finishes/{name}/swatch.jpg", name="oak")
    with call.server.stream():
        wait_for(lambda: listed(call.server, "scenes")["room.glb"]["thumbnail"], "a thumbnail")
    call("GET", "scenes/{name}/thumbnail.jpg", name="room.glb")


def try_the_design(call):
    call("PUT", "camera", {"position": [0, 1, 1.5]})
    call("PATCH", "settings", {"exposure": 1.5})
    call("PUT", "workers", {"requested": 1})
    call("PUT", "edits", {"lamps": {"Bulb": {"dimmer": 2}, "Gone": {"on": False}}})
    picked = call("GET", "pick", query="?x=0.5&y=0.5")
    painted = {picked["object"]: {"materials": {picked["material"]: {"finish": "paint"}}}}
    desk = {"center": [0, 1, 0], "width": 0.2, "depth": 0.2, "spacing": 0.2}
    lamp = {"type": "spot", "position": [0, 2, 0], "group": "Spots"}
    call("PATCH", "edits", {"lamps": {"New": lamp}, "objects": painted, "planes": {"Desk": desk}})
    for route in "edits/undo", "edits/redo":
        call("POST", route)
    call("GET", "lighting")
    call("PUT", "workspaces/{name}", {"scene": "room.glb"}, name="x")
    call("PUT", "options/{name}", {})
    for kind in "views", "setups":
        call("PUT", kind + "/{name}")
        call("POST", kind + "/{name}/apply")
    call.get_all("/api/v1/(workspaces|options|views|setups).*")
    for kind, order in ("stills", {"spp": 1}), ("measurements", {"error": 0.1, "bounces": 1}):
        call.names["id"] = call("POST", kind, order)["id"]
        wait_for(lambda: call("GET", kind + "/{id}")["state"] == "done", kind)
        if kind == "stills":
            call("PATCH", "stills/{id}", {"exposure_compensation": 1})
            call("GET", "stills.zip", query=f"?ids={call.names['id']}")
        call.get_all(f"/api/v1/{kind}(?!.*html).*")
        call("DELETE", kind + "/{id}")


def try_a_link(call):
    link = call("POST", "links", {"views": ["x"], "spp": 1, "gather": "off"})
    call("PATCH", "links/{id}", {"title": "Room"}, id=link["id"], secret=link["path"].split("/")[1])
    call("GET", "/c/{secret}/api/v1/link")
    call.get_all("/api/v1/links(/{id})?")
    call("DELETE", "links/{id}")


def test_every_request_and_answer_fits_the_description(serve, room, monkeypatch):
    monkeypatch.setenv("BOUNCE_TOKEN", "a token for the test")
    server = serve(room, token="a token for the test")
    server.api("PATCH", "settings", SMALL)
    server.wait_converged()
    call = Described(server)
    for route in "share", "logout":
        call("POST", route)
    call("POST", "login", {"token": server.token})
    try_the_library(call, room)
    try_the_design(call)
    try_a_link(call)
    call.get_all("(?!/stream|/c/)[^{]*")
    for kind in "workspaces", "options", "views", "setups":
        call("DELETE", kind + "/{name}", name="x")
    call("DELETE", "edits")
    call("PUT", "scene", {"name": "room.glb"})
    # Other tests make these: streams never end, visitors need a visit, and a report's pictures are
    # slow.
    untried = {path for _, path in operations(call.spec) - call.tried}
    elsewhere = "/stream|/c/|/api/v1/links/{id}/|.*report.html"
    assert not {path for path in untried if not re.match(elsewhere, path)}


@pytest.mark.parametrize(
    "method, route, body, status, cause",
    [
        ("PUT", "camera", b'{"position": [0, 1', 400, "JSON"),
        ("PUT", "camera", {"postion": [0, 1, 2]}, 400, "postion"),
        ("PUT", "camera", {"position": [1, 1, 1], "target": [1, 1, 1]}, 400, "target"),
        ("PATCH", "settings", {"width": 8000, "height": 8000}, 400, "limit"),
        ("PATCH", "settings", {"gather": "blur"}, 400, "smooth"),
        ("PATCH", "settings", b" " * (2 << 20), 413, "limit"),
        ("PATCH", "edits", {"materials": {"Red": {"roughness": 2}}}, 400, "roughness"),
        ("POST", "stills", {"width": 9000}, 400, "width"),
        ("PUT", "scene", {"name": "absent.glb"}, 404, "absent.glb"),
        ("DELETE", "scenes/room.glb", None, 409, "room.glb"),
        ("PUT", "scenes/..%2Fout.glb", b"glTF", 400, "name"),
        ("POST", "camera", {}, 405, "PUT"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_names_its_cause_and_changes_nothing(
    server, method, route, body, status, cause
):
    before = server.status()["revisions"]
    response = server.request(method, f"/api/v1/{route}", body)
    assert response.status == status and cause in response.json()["error"], response.body
    assert server.status()["revisions"] == before


def test_random_bodies_get_an_answer_and_leave_a_picture(server):
    rng = random.Random(1)
    odd = [
        None,
        True,
        -1,
        0,
        0.5,
        1,
        3,
        1e-30,
        1e30,
        "",
        "auto",
        "spot",
        "\0",
        [],
        [0, 0, 0],
        [1, 2, 3],
        {},
    ]
    lamp = {
        "type": "spot",
        "position": [0, 2, 0],
        "direction": [0, -1, 0],
        "lumens": 9,
        "cone_deg": 9,
    }
    edits = {"lamps": {"A": lamp}, "materials": {"Red": {"color": [1, 0, 0], "emission_nits": 1}}}
    edits |= {"gains": {"lamps": 1}, "environment": {"sun": {"elevation_deg": 9, "azimuth_deg": 9}}}
    starts = {"camera": server.api("GET", "camera"), "settings": server.api("GET", "settings")}

    def mutated(value):
        if isinstance(value, dict) and rng.random() < 0.95:
            key = rng.choice(list(value))
            return value | {key: mutated(value[key])}
        return rng.choice(odd)

    for _ in range(300):
        route, start = rng.choice([*starts.items(), ("edits", edits)])
        method = "PATCH" if route == "settings" else "PUT"
        body = json.dumps(mutated(start)).encode()
        assert server.request(method, f"/api/v1/{route}", body).status in (200, 400), body
    server.api("PATCH", "settings", starts["settings"])
    server.wait_converged()
    assert np.isfinite(server.picture()).all() and "again" not in server.log()


def test_how_the_picture_is_shown_voids_no_samples(server):
    epoch = server.wait_converged()["epoch"]
    before = decode_bitmap(server.api("GET", "image.png"))
    changes = {"exposure_compensation": 1, "white_balance_k": 9000, "tone_map": "neutral"}
    assert server.api("PATCH", "settings", changes | {"gather": "exact"})["epoch"] == epoch
    assert decode_bitmap(server.api("GET", "image.png")).mean() > before.mean() + 10


def test_automatic_exposure_holds_while_a_light_is_dimmed(server):
    with server.stream():
        stops = server.wait_for_status(
            lambda s: s["converged"] and s["viewers"] and s["exposure_stops"] is not None, "a frame"
        )["exposure_stops"]
        before = decode_bitmap(server.api("GET", "image.png"))
        server.api("PATCH", "edits", {"gains": {"lamps": 0.25, "emission": 0.25}})
        assert server.wait_converged()["exposure_stops"] == stops
        assert decode_bitmap(server.api("GET", "image.png")).mean() < 0.7 * before.mean()


def test_edits_render_alike_live_as_a_still_and_from_the_command_line(server, room, tmp_path):
    server.wait_converged()
    plain = server.picture()
    lamp = {"type": "rectangle", "position": [1, 2, -1], "lumens": 30, "kelvin": 3000}
    server.api(
        "PATCH", "edits", {"lamps": {"Desk": lamp}, "materials": {"Red": {"color": [0, 1, 0]}}}
    )
    server.wait_converged()
    live = server.picture()
    (tmp_path / "edits.json").write_text(json.dumps(server.api("GET", "edits")))
    options = "--size", "48x32", "--spp", 4, "--gather", "off", "--edits", tmp_path / "edits.json"
    still = f"stills/{server.api('POST', 'stills', {'spp': 4})['id']}"
    server.api("POST", "edits/undo")
    wait_for(lambda: server.api("GET", still)["state"] == "done", "the still")
    for picture in render(room, *options), decode_pfm(server.api("GET", f"{still}/image.pfm")):
        np.testing.assert_allclose(picture, live, rtol=1e-4)
    server.wait_converged()
    np.testing.assert_allclose(server.picture(), plain, rtol=1e-4)
    assert live[..., 1].mean() > 1.2 * plain[..., 1].mean()


def test_a_still_reports_progress_and_can_be_cancelled(server):
    still = f"stills/{server.api('POST', 'stills', {'spp': 1 << 20})['id']}"
    wait_for(lambda: server.api("GET", still)["seconds_left"], "a time")
    assert b"indirect.R\0" in server.api("GET", f"{still}/image.exr?layers=true")
    server.api("DELETE", still)
    server.wait_for_status(lambda s: s["converged"] and s["paths_per_second"] == 0, "rest")


def test_a_section_hides_the_roof_from_the_camera_but_not_from_the_light(server):
    above = {"position": [-1, 9, 1], "target": [-1, 0, 1], "up": [0, 0, -1], "yfov_deg": 1}
    server.api("PUT", "camera", above)
    assert server.api("GET", "pick?x=0.5&y=0.5")["position"] == pytest.approx(
        [-1, 2.5, 1], abs=1e-4
    )
    server.api("PUT", "camera", {"section_height": 2})
    assert server.api("GET", "pick?x=0.5&y=0.5")["position"] == pytest.approx([-1, 0, 1], abs=1e-4)
    server.wait_converged()
    before = server.picture()
    server.api("PATCH", "edits", {"environment": {"kind": "sky"}})
    server.wait_converged()
    assert server.picture().mean() == pytest.approx(before.mean(), rel=0.1)


def test_lux_under_the_cursor(serve, tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 9), (9, 0, 0), gltf.shiny((0.1, 0.2, 0.3), metallic=1))
    scene.lamp("point", 400, (0, 2, 0))
    scene.camera((0, 1, 1), (0, 0, 0), 20)
    server = serve(scene.save(tmp_path / "floor.glb"))
    server.api("PATCH", "settings", SMALL | {"pass": "illuminance"})
    assert server.api("GET", "pick?x=0.5&y=0.5")["lux"] == pytest.approx(100, rel=0.01)
