"""The queue of stills, and their files."""

import io
import os
import signal
import socket
import subprocess
import zipfile
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

from support import gltf
from support.bounce import render
from support.client import Client
from support.delivery import WALL, finished, prepare_job, tint
from support.images import decode_bitmap, decode_pfm, encode_hdr
from support.programs import run, wait_for

JOB = {"views": ["Door", "Wall"], "options": ["main", "Green"], "setups": ["Day", "Evening"]}


@pytest.fixture
def server(serve, room):
    return prepare_job(serve(room, "--workers", 0))


def image(server, still, kind):
    return server.api("GET", f"stills/{still['id']}/image.{kind}")


@pytest.mark.threads
def test_a_job_is_every_view_by_option_by_set_up_and_outlives_its_scene(serve, server):
    ordered = server.api("POST", "stills", JOB | {"spp": 4})["stills"]
    server.api("DELETE", "scenes/room.glb?force=true")
    stills = {each["name"]: finished(server, each) for each in ordered}
    assert len(stills) == 8
    pictures = {name: image(server, each, "jpg") for name, each in stills.items()}
    assert tint(decode_bitmap(pictures["room - Wall - Day"])) == "red"
    assert tint(decode_bitmap(pictures["room - Wall - Green - Day"])) == "green"
    assert {path.stem for path in server.data.glob("stills/*/room*.jpg")} == set(stills)

    server.stop()
    again = serve("--workers", 0)
    assert [each["state"] for each in again.api("GET", "stills")["stills"]] == ["done"] * 8
    archive = zipfile.ZipFile(io.BytesIO(again.api("GET", "stills.zip")))
    assert {name[:-4]: archive.read(name) for name in archive.namelist()} == pictures
    again.api("DELETE", f"stills/{ordered[0]['id']}")
    assert not (again.data / "stills" / ordered[0]["id"]).exists()


def test_names_stay_text_in_files_headers_and_zips(server):
    name = '../Küche: "a"/b\\'
    server.api("PUT", f"views/{quote(name, safe='')}")
    order = {"view": name, "spp": 1}
    stills = [finished(server, server.api("POST", "stills", order)) for _ in range(2)]
    assert stills[0]["view"] == name
    names = zipfile.ZipFile(io.BytesIO(server.api("GET", "stills.zip"))).namelist()
    assert len(set(names)) == 2 and all("Küche" in each for each in names)
    assert not set('/\\:"') & set("".join(names))


@pytest.mark.parametrize("program", ["bounce-gateway", "bounce-direct"])
def test_the_queue_goes_on_after_a_process_dies_and_ends_in_the_same_pictures(server, program):
    order = {"views": ["Door", "Wall"], "spp": 16}
    expected = [finished(server, each) for each in server.api("POST", "stills", order)["stills"]]
    ordered = server.api("POST", "stills", order | {"wait_for_workers": 1})["stills"]
    route = f"stills/{ordered[0]['id']}"
    wait_for(lambda: server.api("GET", route)["load_s"], "the direct process to have it")
    os.kill(server.pids(program)[0], signal.SIGKILL)
    server.wait_for_status(lambda status: status["processes"], "the restart")
    server.api("PUT", "workers", {"requested": 1})
    for before, after in zip(expected, ordered):
        got, want = (image(server, finished(server, each), "pfm") for each in (after, before))
        np.testing.assert_allclose(decode_pfm(got), decode_pfm(want), rtol=2e-3, atol=1e-5)


def test_the_look_can_be_changed_afterwards_and_passes_are_kept(server):
    still = finished(server, server.api("POST", "stills", {"spp": 8}))
    server.wait_converged()
    route, light = f"stills/{still['id']}", image(server, still, "pfm")
    for name in "beauty", "albedo", "indirect":
        kept = decode_pfm(image(server, still, f"pfm?pass={name}"))
        np.testing.assert_allclose(kept, server.picture(name), rtol=2e-3, atol=1e-5)
    for exr in image(server, still, "exr"), image(server, still, "exr?layers=true"):
        assert all(word in exr[:4000] for word in (b"A\0", b"Z\0", b"whiteLuminance\0"))

    look = {"exposure_compensation": -2, "white_balance_k": 3000}
    assert server.api("PATCH", route, look)["version"] != still["version"]
    server.api("PATCH", "settings", look)
    expected = decode_bitmap(server.api("GET", "image.png"))
    assert np.abs(decode_bitmap(image(server, still, "png")) - expected).max() <= 1
    assert np.abs(decode_bitmap(image(server, still, "jpg")) - expected).mean() < 2
    assert image(server, still, "pfm") == light
    assert server.request("PATCH", f"/api/v1/{route}", {"width": 9}).status == 400

    bare = finished(server, server.api("POST", "stills", {"spp": 1, "passes": False}))
    refusal = server.request("GET", f"/api/v1/stills/{bare['id']}/image.png?pass=albedo")
    assert refusal.status == 409 and "passes" in refusal.json()["error"]


def test_a_wrong_order_queues_nothing(server):
    for order, status, words in (
        ({"views": ["Door", "Attic"]}, 404, "Attic"),
        ({"views": ["Door"], "setups": ["Dawn"]}, 404, "Dawn"),
        ({"view": "Door", "views": ["Wall"]}, 400, "not both"),
        ({"views": [3]}, 400, "names"),
        ({"size": 100, "width": 100}, 400, "not both"),
    ):
        response = server.request("POST", "/api/v1/stills", order)
        assert (response.status, words in response.json()["error"]) == (status, True), response.body
    assert server.api("GET", "stills")["stills"] == []


def test_the_quota_refuses_a_new_order_and_loses_no_old_one(serve, room):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = prepare_job(serve(room, "--workers", 0, "--stills-mb", 2, "--metrics-port", port))
    first = finished(server, server.api("POST", "stills", {"spp": 1}))
    refusal = server.request("POST", "/api/v1/stills", {"width": 1000, "height": 1000})
    assert refusal.status == 507 and "2 MB" in refusal.json()["error"]
    assert [each["id"] for each in server.api("GET", "stills")["stills"]] == [first["id"]]

    server.api("POST", "stills", {"wait_for_workers": 1})
    metrics = Client(f"http://127.0.0.1:{port}").request("GET", "/metrics").body.decode()
    on_disk = sum(path.stat().st_size for path in server.data.glob("stills/**/*.[ej][xp][rg]"))
    for line in "queued 1", "done 1", "quota_bytes 2000000", f"bytes {on_disk}":
        assert f"\nbounce_stills_{line}\n" in metrics


def test_a_full_disk_refuses_a_new_order_and_still_gives_the_zip(serve, room, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"]).returncode != 0:
        pytest.skip("mount namespaces cannot be made here")
    (disk := tmp_path / "disk").mkdir()
    mount = "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m tmpfs "$0" && exec "$@"', disk
    server = prepare_job(serve(room, "--workers", 0, data=disk / "data", wrapper=mount))
    finished(server, server.api("POST", "stills", {"spp": 1}))
    with pytest.raises(OSError):
        Path(f"/proc/{server.process.pid}/root{disk}/ballast").write_bytes(bytes(5 << 20))
    assert server.request("POST", "/api/v1/stills", {"spp": 1}).status == 507
    assert len(zipfile.ZipFile(io.BytesIO(server.api("GET", "stills.zip"))).namelist()) == 1


def test_the_command_line_renders_a_saved_view_with_or_without_the_server(server, tmp_path):
    order = {"view": "Wall", "option": "Green", "setup": "Evening", "spp": 4}
    still = finished(server, server.api("POST", "stills", order))
    expected = decode_pfm(image(server, still, "pfm"))
    options = "--view", "Wall", "--option", "Green", "--setup", "Evening", "--spp", 4
    options += "--gather", "exact"
    epoch = server.status()["epoch"]
    np.testing.assert_allclose(render("room.glb", "--server", server.url, *options), expected, 2e-3)
    assert server.status()["epoch"] == epoch and len(server.api("GET", "stills")["stills"]) == 1

    stored = "room.glb", "--data", server.data, *options
    busy = run("bounce", "render", *stored, "-o", tmp_path / "a.png")
    assert busy.returncode == 1 and "--server" in busy.stderr
    server.stop()
    np.testing.assert_allclose(render(*stored), expected, 2e-3)


def test_the_command_line_sends_a_file_to_a_server_and_leaves_nothing(serve, room, monkeypatch):
    monkeypatch.setenv("BOUNCE_TOKEN", "a token for the test")
    server = serve(room, "--workers", 0, token="a token for the test")
    place = [",".join(map(str, WALL[key])) for key in ("position", "target")]
    options = "--size", "48x32", "--spp", 4, "--position", place[0], "--target", place[1]
    (sky := room.with_name("sky.hdr")).write_bytes(encode_hdr(np.ones((2, 4, 3))))
    options += "--env", sky
    before = [server.api("GET", route) for route in ("scenes", "edits")]
    sent = render(room, "--server", server.url, *options)
    np.testing.assert_allclose(sent, render(room, *options), 2e-3)
    assert [each["id"] for each in server.api("GET", "scenes")["scenes"]] == [
        each["id"] for each in before[0]["scenes"]
    ]
    assert server.api("GET", "edits") == before[1] and server.api("GET", "stills")["stills"] == []
    assert len(server.api("GET", "workspaces")["workspaces"]) == 1
    assert server.api("GET", "environments")["environments"] == []

    monkeypatch.delenv("BOUNCE_TOKEN")
    refused = run("bounce", "render", room, "--server", server.url, "-o", room.with_suffix(".png"))
    assert refused.returncode == 1 and "--token-file" in refused.stderr


def test_the_command_line_tells_two_clients_files_of_one_name_apart(serve, tmp_path):
    paths = {}
    for client, color in ("red", (1, 0, 0)), ("green", (0, 1, 0)), ("new", (0, 0, 1)):
        scene = gltf.Scene()
        scene.quad((0, 0, 0), (9, 0, 0), (0, 9, 0), gltf.matte((0, 0, 0), emission=color))
        scene.camera((0, 0, 1), (0, 0, 0))
        (tmp_path / client).mkdir()
        paths[client] = scene.save(tmp_path / client / "room.glb")
    for client in "red", "green":
        serve(paths[client], "--workers", 0).stop()
    options = "--data", tmp_path / "data", "--size", "8x8", "--spp", 1
    assert render(paths["green"], *options).mean(axis=(0, 1)) == pytest.approx((0, 1, 0), abs=0.01)
    unknown = run("bounce", "render", paths["new"], "-o", tmp_path / "a.png", *options)
    assert unknown.returncode == 1 and "red/room.glb" in unknown.stderr
