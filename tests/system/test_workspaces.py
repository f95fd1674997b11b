"""Workspaces: each designer's own picture, on scenes and workers that all of them share."""

import contextlib
import itertools
import os
import random
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.client import Client
from support.images import decode_bitmap, encode_hdr
from support.programs import wait_for
from support.workspaces import TINY, color_in, cube, listed, workspace

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def paint(color):
    return {"materials": {"Paint": {"color": list(color)}}}


@pytest.fixture
def studio(serve, tmp_path):
    """Starts Bounce on red.glb, with green.glb in its library."""

    def start(*options, workers=0):
        server = serve(cube(tmp_path / "red.glb", RED), "--workers", workers, *options)
        server.upload(cube(tmp_path / "green.glb", GREEN))
        server.api("PATCH", "settings", TINY)
        return server

    return start


def test_each_has_its_own_picture_and_those_on_one_scene_share_its_edits(studio, serve):
    server = studio()
    epoch = server.wait_converged()["epoch"]
    ana, ben = workspace(server, "Ana María", "green.glb"), workspace(server, "ben", "green.glb")
    ana.api("PUT", "camera", {"yfov_deg": 10})
    ana.api("PATCH", "settings", {"width": 40})
    assert ben.api("GET", "camera")["yfov_deg"] == pytest.approx(20)
    assert [color_in(each) for each in (server, ana, ben)] == [RED, GREEN, GREEN]
    ana.api("PATCH", "edits", paint(BLUE))
    assert [color_in(each) for each in (server, ana, ben)] == [RED, BLUE, BLUE]
    assert server.status()["epoch"] == epoch
    with ana.stream("?name=Ana") as hers, ben.stream() as his:
        assert [decode_bitmap(s.frame().jpeg).shape[1] for s in (hers, his)] == [40, 24]
        assert listed(server, "workspaces")["Ana María"]["watching"] == ["Ana"]
        with server.stream():
            route = wait_for(lambda: listed(server, "scenes")["red.glb"]["thumbnail"], "a picture")
        assert decode_bitmap(server.api("GET", route))[8, 12].argmax() == 0
        server.api("DELETE", "workspaces/ben")
        with pytest.raises(AssertionError, match="the stream ended"):
            while True:
                his.frame()
    assert ben.request("GET", "/api/v1/status").status == 404

    server.stop()
    again = serve("--workers", 0)
    assert list(listed(again, "workspaces")) == ["Ana María", "default"]
    ana = Client(again.url + "/w/Ana%20Mar%C3%ADa")
    assert ana.api("GET", "camera")["yfov_deg"] == 10 and color_in(ana) == BLUE


def test_options_are_edited_apart_and_shown_side_by_side(studio):
    server = studio()
    server.api("PUT", "options/Blue", paint(BLUE))
    other = workspace(server, "other", "red.glb", option="Blue", like="default", temporary=True)
    assert (color_in(server), color_in(other)) == (RED, BLUE)
    other.api("PATCH", "edits", paint(GREEN))
    assert server.api("GET", "edits") == {} and server.api("GET", "options/Blue") == paint(GREEN)
    assert server.request("POST", "/api/v1/edits/undo").status == 409
    camera = server.api("PUT", "camera", {"yfov_deg": 15})
    server.api("PUT", "scene", {"name": "red.glb", "option": "Blue"})
    assert (
        color_in(server) == GREEN and server.api("GET", "camera")["yfov_deg"] == camera["yfov_deg"]
    )
    assert server.request("DELETE", "/api/v1/options/main").status == 409
    server.api("DELETE", "options/Blue")
    assert (other.status()["option"], color_in(other)) == ("main", RED)
    assert (
        server.request("PUT", "/api/v1/scene", {"name": "red.glb", "option": "Blue"}).status == 404
    )


def test_the_pool_is_the_sum_of_the_requests_of_those_awake(studio):
    server = studio("--sleep-after", 0.5, workers=1)

    def await_pool(size):
        wait_for(lambda: len(server.pids("bounce-indirect")) == size, f"{size} workers")

    with server.stream():
        ana = workspace(server, "ana", "green.glb")
        with ana.stream():
            await_pool(2)
            assert ana.api("PUT", "workers", {"requested": 2})["pool"] == 3
            assert server.api("GET", "workers")["requested"] == 1
            await_pool(3)
            camera = ana.api("PUT", "camera", {"yfov_deg": 10})
        workspace(server, "passing", "green.glb", temporary=True)
        wait_for(lambda: "passing" not in listed(server, "workspaces"), "the temporary one to go")
        wait_for(lambda: listed(server, "workspaces")["ana"]["asleep"], "sleep")
        await_pool(1)
        woken = ana.api("GET", "camera")
        assert woken["yfov_deg"] == 10 and woken["epoch"] > camera["epoch"]
        with ana.stream():
            assert color_in(ana) == GREEN
            await_pool(3)

            os.kill(*server.pids("bounce-gateway"), signal.SIGKILL)
    assert server.wait_converged()["workers_requested"] == 1


def test_a_lone_workspace_never_sleeps(studio, tmp_path):
    server = studio("--sleep-after", 0.1)
    epoch = server.wait_converged()["epoch"]
    server.api("DELETE", "scenes/green.glb")
    originals = server.data / "originals"
    wait_for(lambda: len(list(originals.iterdir())) == 1, "the chores, which put the idle to sleep")
    assert not listed(server, "workspaces")["default"]["asleep"]
    assert server.status()["epoch"] == epoch


def test_limits_and_names(studio):
    server = studio("--max-workspaces", 2)

    def put(name, headers=None, scene="demo"):
        return server.request("PUT", f"/api/v1/workspaces/{name}", {"scene": scene}, headers)

    assert put("a", scene="absent.glb").status == 404
    assert [put(name).status for name in ("..", "a%2Fb", "x" * 65)] == [400] * 3
    assert put("a", scene="red.glb").status == 200
    assert put("a", {"If-None-Match": "*"}).status == 412
    refusal = put("b")
    assert refusal.status == 409 and "limit of 2" in refusal.json()["error"]
    assert server.request("DELETE", "/api/v1/workspaces/default").status == 409
    assert server.request("GET", "/w/a").headers["Location"] == "./a/"
    assert server.request("GET", "/w/a/").body == server.request("GET", "/").body


def test_a_bad_scene_or_a_refused_picture_harms_no_other(studio, serve):
    server = studio()
    workspace(server, "broken", "green.glb")
    green = server.api("GET", "scenes/green.glb")
    server.stop()
    for file in (server.data / "originals").iterdir():
        if file.read_bytes() == green:
            file.write_bytes(b"no scene")
    for record in (server.data / "imports").iterdir():
        record.unlink()
    server = serve("--workers", 0, "--memory-mb", 200)
    broken, huge = Client(server.url + "/w/broken"), workspace(server, "huge", "red.glb")
    huge.api("PATCH", "settings", {"width": 3840, "height": 2160})
    for each, cause in (broken, "green.glb"), (huge, "memory"):
        assert cause in each.wait_for_status(lambda s: s["state"] == "failed", "failure")["problem"]
    assert color_in(server) == RED and server.status()["problem"] is None
    assert server.request("GET", "/readyz").status == 200
    broken.api("PUT", "scene", {"name": "red.glb"})
    assert color_in(broken) == RED


def test_200_viewers_over_20_workspaces_get_their_own_frames_and_metrics(studio):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = studio("--metrics-port", port)
    clients = [workspace(server, f'w"{i}', ("red.glb", "green.glb")[i % 2]) for i in range(20)]
    with contextlib.ExitStack() as stack:
        streams = [[stack.enter_context(each.stream()) for _ in range(10)] for each in clients]
        epochs = [
            each.api("PATCH", "settings", {"width": 24 + i}) for i, each in enumerate(clients)
        ]
        for i, (own, settings) in enumerate(zip(streams, epochs)):
            for stream in own:
                picture = decode_bitmap(stream.frame_of(settings["epoch"]).jpeg)
                assert (picture.shape[1], picture[8, 12].argmax()) == (24 + i, i % 2)
        text = Client(f"http://127.0.0.1:{port}").request("GET", "/metrics").body.decode()
    viewers = dict(re.findall(r'^bounce_workspace_viewers\{workspace="(.*)"\} (\d+)$', text, re.M))
    assert viewers == {"default": "0"} | {f'w\\"{i}': "10" for i in range(20)}
    assert "\nbounce_viewers 200\n" in text


@pytest.mark.threads
def test_several_clients_edit_upload_switch_and_order_stills_at_once(studio, tmp_path):
    server, rounds = studio("--sleep-after", 0.1, workers=1), 25
    files = [cube(tmp_path / f"{i}.glb", (0.1 * i, 0.5, 0.5)).read_bytes() for i in range(3)]
    sky, scenes = encode_hdr(np.ones((2, 4, 3))), ("red.glb", "green.glb")

    def work(number):
        rng, name, added = random.Random(number), f"w{number // 2}", set()
        client = workspace(server, name, "red.glb")
        ids = [listed(server, "scenes")[scene]["id"] for scene in scenes]
        for step in range(rounds):
            method, route, body = rng.choice(
                [
                    ("PUT", "camera", {"yfov_deg": rng.uniform(10, 30)}),
                    ("PATCH", "settings", {"seed": step}),
                    ("PUT", "scene", {"name": rng.choice(scenes)}),
                    ("PUT", f"scenes/{rng.choice([*scenes, 'spare.glb'])}", rng.choice(files)),
                    ("DELETE", "scenes/spare.glb?force=true", None),
                    ("PUT", "environments/sky.hdr", sky),
                    ("DELETE", "environments/sky.hdr", None),
                    ("PATCH", "edits", {"environment": {"map": "sky.hdr"}}),
                    ("PATCH", "edits", {"model": {"unit": rng.choice(["m", "ft"])}}),
                    ("PUT", f"views/{step}", None),
                    ("PUT", f"setups/{step}", None),
                    ("POST", "stills", {"spp": 1, "gather": "off"}),
                    ("PUT", "workspaces/spare", {"scene": rng.choice(scenes)}),
                    ("DELETE", "workspaces/spare", None),
                    ("GET", "scenes", None),
                    ("GET", "image.png", None),
                ]
            )
            response = client.request(method, f"/api/v1/{route}", body)
            assert response.status in (200, 400, 404, 409), (method, route, response.body)
            scene, lamp = rng.choice(ids), f"{number}.{step}"
            patch = {"lamps": {lamp: {"type": "point", "position": [0, 0, 2]}}}
            status = client.request("PATCH", f"/api/v1/edits?scene={scene}", patch).status
            assert status in (200, 412)
            added |= {(scene, lamp)} if status == 200 else set()
            if step % 8 == 0:
                with client.stream():
                    client.status()
        return added

    def services():
        return server.pids("bounce-gateway"), server.pids("bounce-direct")

    started = services()
    with ThreadPoolExecutor(6) as threads:
        expected = set(itertools.chain(*threads.map(work, range(6))))
    found = set()
    for scene in scenes:
        opened = server.api("PUT", "scene", {"name": scene})
        found |= {(opened["id"], lamp) for lamp in server.api("GET", "edits").get("lamps", {})}
        server.wait_converged()
    assert found == expected and len(found) > rounds
    assert services() == started
