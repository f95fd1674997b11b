"""The token, its cookie, view-only links, and a gateway that has no token."""

import re
import socket

import pytest

from support.client import Client
from support.programs import wait_for

TOKEN = "c0rrect-horse-battery"


@pytest.fixture
def server(serve, room, tmp_path):
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN} \r\n".encode())
    started = serve(room, "--token-file", tmp_path / "token", token=TOKEN)
    started.api("PATCH", "settings", {"width": 32, "height": 32, "target_spp": 1})
    return started


def routes(server, *levels):
    for path, item in server.api("GET", "openapi.json")["paths"].items():
        for method, operation in item.items():
            if method != "parameters" and operation["x-access"] in levels:
                yield method.upper(), re.sub(r"\{\w+\}", "room.glb", path)


def viewer_of(server, hours=1):
    path = server.api("POST", "share", {"hours": hours})["path"]
    return Client(server.url, path.partition("token=")[2])


def test_without_the_token_only_the_probes_and_the_login_page_answer(server):
    for stranger in Client(server.url), Client(server.url, TOKEN[:-1]):
        for method, path in [*routes(server, "view", "full"), ("GET", "/main.js")]:
            assert stranger.request(method, path).status == 401, (method, path)
    assert Client(server.url).request("GET", "/healthz").status == 200
    assert b"Log in" in Client(server.url).request("GET", "/").body
    assert TOKEN not in server.log()


def test_a_login_link_leaves_a_cookie_that_other_sites_cannot_use(server):
    browser = Client(server.url)
    response = browser.request("GET", f"/?token={TOKEN}")
    cookie = response.headers["Set-Cookie"]
    assert response.status == 303 and TOKEN not in cookie + response.headers["Location"]
    assert "HttpOnly" in cookie and "SameSite" in cookie
    headers = {"Cookie": cookie.partition(";")[0]}
    assert browser.request("PUT", "/api/v1/camera", {}, headers).status == 200
    foreign = headers | {"Origin": "http://other.example"}
    assert browser.request("PUT", "/api/v1/camera", {}, foreign).status == 403


def test_a_view_only_link_watches_one_scene_and_steers_nothing(server, room):
    client = viewer_of(server)
    for method, path in routes(server, "full"):
        assert client.request(method, path).status == 403, (method, path)
    with client.stream() as stream:
        assert stream.frame().jpeg
        server.upload(room, "other.glb")
        server.api("PUT", "scene", {"name": "other.glb"})
        switched = server.status()["epoch"]
        with pytest.raises(AssertionError, match="the stream ended"):
            while True:
                assert stream.frame().epoch < switched
    assert client.request("GET", "/api/v1/image.png").status == 401


def test_a_view_only_link_expires(server):
    client = viewer_of(server, hours=2 / 3600)
    assert client.status()["access"] == "view"
    wait_for(lambda: client.request("GET", "/api/v1/status").status == 401, "it to expire")


def test_without_a_token_foreign_hosts_and_origins_are_refused(serve, room):
    server = serve(room)
    for headers in {"Host": "rebound.example"}, {"Origin": "http://other.example"}:
        assert server.request("GET", "/api/v1/status", headers=headers).status == 403
    assert server.request("GET", "/api/v1/status", headers={"Origin": server.url}).status == 200


def test_metrics_have_a_port_of_their_own(serve, room):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = serve(room, "--metrics-port", port, "--roles", "strict")
    server.api("PATCH", "settings", {"width": 32, "height": 32, "target_spp": 2})
    server.wait_converged()
    text = Client(f"http://127.0.0.1:{port}").request("GET", "/metrics").body.decode()
    metrics = {
        name: float(value) for name, value in re.findall(r"^bounce_(\w+) (\S+)$", text, re.M)
    }
    assert metrics["workers"] == 1 and metrics["paths_total"] >= 2 * 32 * 32
    assert metrics["received_bytes_total"] > 32 * 32 * 32
    assert {"viewers", "paths_per_second", "frame_seconds", "redone_jobs_total"} <= set(metrics)
    assert server.request("GET", "/metrics").status == 404
