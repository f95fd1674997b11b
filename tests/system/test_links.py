"""A client's link, as its designer and its visitors use it."""

import http.client

import numpy as np
import pytest

from support import gltf
from support.delivery import DOOR, GREEN_WALL, WALL, Visitor, finished, prepare_job, tint
from support.images import decode_bitmap
from support.programs import wait_for

TOKEN = "a token for the test"


@pytest.fixture
def start(serve, monkeypatch):
    monkeypatch.setenv("BOUNCE_TOKEN", TOKEN)
    return lambda *arguments: serve(*arguments, "--workers", 0, "--verbose", token=TOKEN)


@pytest.fixture
def server(start, room):
    return prepare_job(start(room, "--max-visitors", 2))


def make_link(server, **terms):
    return server.api("POST", "links", {"views": ["Wall"], "spp": 4} | terms)


def glimpsed(visitor):
    visitor.wait_for_status(lambda status: status["spp"], "the first samples")
    return decode_bitmap(visitor.api("GET", "image.png"))


def walked(visitor):
    visitor.wait_converged()
    return decode_bitmap(visitor.api("GET", "image.png"))


def assert_ends(stream):
    def has_ended():
        try:
            return not stream.response.read1(1 << 20)
        except (ConnectionError, http.client.HTTPException):
            return True

    wait_for(has_ended, "the stream's end", pause_s=0)


def test_a_link_shows_what_was_sent_through_edits_deletions_and_restarts(start, server, tmp_path):
    still = finished(server, server.api("POST", "stills", {"view": "Wall", "spp": 4}))
    sent = server.api("GET", f"stills/{still['id']}/image.jpg")
    link = make_link(server, walk=True)
    assert link["url"] == f"{server.url}/{link['path']}"
    (picture,) = Visitor(server, link).api("GET", "link")["pictures"]
    assert picture["state"] == "ready" and len(server.api("GET", "stills")["stills"]) == 1

    server.api("PATCH", f"stills/{still['id']}", {"exposure_compensation": 3})
    server.api("DELETE", f"stills/{still['id']}")
    server.api("PATCH", "edits", GREEN_WALL)
    other = gltf.Scene()
    other.box((0, 0, 0), (1, 1, 1), gltf.matte())
    server.upload(other.save(tmp_path / "other.glb"), "room.glb")
    server.api("DELETE", "scenes/room.glb?force=true")
    server.stop()
    for blob in (server.data / "cache").iterdir():
        blob.unlink()

    visitor = Visitor(start(), link)
    assert visitor.file(picture) == sent
    assert f'src="pictures/{picture["id"]}.preview.jpg"' in visitor.page.body.decode()
    assert tint(walked(visitor)) == "red"


def test_a_link_gets_the_stills_that_it_waits_for_even_if_they_are_deleted(server):
    link = make_link(server, options=["main", "Green"], wait_for_workers=1)
    for still in server.api("GET", "stills")["stills"]:
        server.api("DELETE", f"stills/{still['id']}")
    assert server.api("GET", "stills")["stills"] == []
    server.api("PUT", "workers", {"requested": 1})
    visitor = Visitor(server, link)
    tints = [tint(decode_bitmap(visitor.file(each))) for each in visitor.wait_for_pictures()]
    assert tints == ["red", "green"]
    wait_for(lambda: not list(server.data.glob("stills/*")), "the stills to go")


@pytest.mark.threads
def test_each_visitor_walks_alone_and_past_the_limit_still_gets_the_stills(server):
    link = make_link(server, walk=True)
    first, second, third = (Visitor(server, link) for _ in range(3))
    (picture,) = third.wait_for_pictures()
    before = server.status()
    with first.stream(), second.stream():
        first.api("PUT", "camera", DOOR)
        assert second.api("GET", "camera")["position"] == WALL["position"]
        assert np.abs(glimpsed(first) - glimpsed(second)).mean() > 10
        refusal = third.request("GET", "/stream.mjpg")
        assert refusal.status == 503 and "pictures" in refusal.json()["error"]
        assert third.file(picture)
        after = server.status()
        assert all(after[key] == before[key] for key in ("epoch", "workers_requested", "workers"))
        assert len(server.api("GET", "workspaces")["workspaces"]) == 1

        place = second.api("POST", "step", {"forward_m": 50})["position"]
        assert -1.9 < place[0] < -1 and place[1] == WALL["position"][1]  # the wall is at -2
        second.api("DELETE", "walk")
        assert third.api("GET", "camera")["position"] == WALL["position"]


def test_a_link_gives_nothing_but_its_own_pictures(server):
    link, other = make_link(server, walk=True), make_link(server, views=["Door"])
    visitor, stranger = Visitor(server, link), Visitor(server, other)
    (foreign,) = stranger.wait_for_pictures()
    assert visitor.page.headers["Referrer-Policy"] == "no-referrer"
    routes = "scenes", "scene", "edits", "stills", "links", "workers", "pick?x=0&y=0", "image.exr"
    for path in *(f"/api/v1/{route}" for route in routes), f"/pictures/{foreign['id']}.picture.jpg":
        assert visitor.request("GET", path).status in (401, 404), path
    assert visitor.request("GET", "/api/v1/image.png?pass=normal").status == 403
    assert stranger.request("GET", "/stream.mjpg").status == 403
    preview = decode_bitmap(stranger.file(foreign, "preview"))
    assert np.abs(decode_bitmap(stranger.api("GET", "image.png")) - preview).max() <= 2
    told = str([visitor.api("GET", route) for route in ("link", "status", "camera")])
    assert not any(word in told for word in ("room.glb", "Plaster", "snapshot", "direct"))
    secret = link["path"].split("/")[1]
    as_token = {"Authorization": f"Bearer {secret}"}
    assert server.request("GET", "/api/v1/status", headers=as_token).status == 401
    assert secret not in server.log()


@pytest.mark.parametrize("end", ["revoked", "expired"])
def test_a_dead_link_ends_its_streams_and_says_so_in_a_clients_words(server, end):
    link, other = make_link(server, walk=True), make_link(server)
    visitor, route = Visitor(server, link), f"links/{link['id']}"
    with visitor.stream() as stream:
        stream.frame()
        server.api(*("DELETE", route) if end == "revoked" else ("PATCH", route, {"hours": 0.0001}))
        assert_ends(stream)
    page = visitor.request("GET", "/")
    assert page.status == 410 and b"no longer active" in page.body and b"<form" not in page.body
    assert visitor.request("GET", "/api/v1/link").status == 410
    assert Visitor(server, other).page.status == 200
    listed = {each["id"]: each["expired"] for each in server.api("GET", "links")["links"]}
    assert listed == {other["id"]: False} | ({link["id"]: True} if end == "expired" else {})


def test_comments_reach_the_designer_are_limited_and_follow_an_update(server):
    link = make_link(server)
    visitor, route = Visitor(server, link), f"links/{link['id']}"
    (old,) = visitor.wait_for_pictures()
    comment = {"picture": old["id"], "x": 0.25, "y": 0.5, "text": "<b>Green?</b>\n✓", "author": "A"}

    def post(**changes):
        return visitor.request("POST", "/api/v1/comments", comment | changes).status

    assert post(text="x" * 1001) == post(text=" ") == post(x=2) == 400 and post(picture="0") == 404
    statuses = [post() for _ in range(15)]
    assert statuses[:10] == [200] * 10 and statuses[-1] == 429

    server.api("PATCH", "edits", GREEN_WALL)
    assert server.api("PATCH", route, {"views": ["Wall"], "spp": 4})["path"] == link["path"]
    new = wait_for(
        lambda: (now := visitor.wait_for_pictures()[0])["id"] != old["id"] and now, "the update"
    )
    assert tint(decode_bitmap(visitor.file(new))) == "green"
    seen = server.api("GET", route)["comments"][0]
    assert {key: seen[key] for key in comment} == comment | {"picture": new["id"]}
    server.api("DELETE", f"{route}/comments/{seen['id']}")
    assert len(visitor.api("GET", "link")["comments"]) == statuses.count(200) - 1
