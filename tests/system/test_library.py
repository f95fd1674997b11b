"""The library and the data folder: nothing that was stored is ever lost."""

import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import quote, urlsplit

import numpy as np
import pytest

from support import gltf
from support.images import encode_hdr
from support.programs import run, wait_for

SMALL = {"width": 32, "height": 24, "target_spp": 2, "quality": "final"}
EDITS = {"materials": {"Red": {"color": [0, 0, 1]}}, "lamps": {"Bulb": {"on": False}}}


def names(server):
    return sorted(scene["name"] for scene in server.api("GET", "scenes")["scenes"])


def settled(server):
    server.api("PATCH", "settings", SMALL)
    server.wait_converged()
    return server


def assert_shows(server, picture):
    server.wait_converged()
    np.testing.assert_allclose(server.picture(), picture, rtol=1e-4)


def test_upload_switch_download_and_delete(serve, room):
    server, name = settled(serve(room)), 'Sälon "1"; <b>.GLB'
    workers, route = server.pids("bounce-indirect"), f"/api/v1/scenes/{quote(name)}"
    cube = gltf.Scene()
    cube.box((0, 0, 0), (1, 1, 1), gltf.matte((0, 1, 0)))
    server.upload(cube.save(room.with_name("cube.glb")), name)
    assert name in names(server) and server.status()["scene"] == "room.glb"
    server.api("PUT", "scene", {"name": name})
    server.wait_converged()
    assert server.picture("albedo")[12, 16] == pytest.approx([0, 1, 0])
    download = server.request("GET", route)
    assert download.body == room.with_name("cube.glb").read_bytes()
    assert '"1"' not in download.headers["Content-Disposition"]
    server.api("PUT", "scene", {"name": "room.glb"})
    assert server.request("DELETE", route).status == 200
    assert name not in names(server) and server.pids("bounce-indirect") == workers


def test_a_new_export_keeps_camera_and_edits_and_sends_only_what_changed(serve, tmp_path):
    scene, rng = gltf.small_room(), np.random.default_rng(1)
    scene.node(mesh=scene.mesh(rng.random((30_000, 3)) * 0.01, range(30_000), gltf.matte()))
    server = settled(serve(scene.save(tmp_path / "room.glb"), "--verbose", "--roles", "strict"))
    camera = server.api("PUT", "camera", {"position": [0, 1, 1]})["position"]
    server.api("PUT", "edits", EDITS)
    scene.json["nodes"][-1]["translation"] = [0.5, 0, 0]
    scene.json["extensions"]["KHR_lights_punctual"]["lights"][0]["name"] = "Renamed"
    server.upload(scene.save(tmp_path / "room.glb"))
    server.wait_converged()
    first, second = map(int, re.findall(r"fetched (\d+) bytes", server.log()))
    assert second < first / 100
    assert server.api("GET", "camera")["position"] == camera and server.api("GET", "edits") == EDITS
    assert server.api("GET", "lighting")["unmatched"] == {"lamps": ["Bulb"], "materials": []}


def test_an_upload_in_pieces_survives_repeats_and_refuses_gaps(serve, room):
    server, data = settled(serve(room)), room.read_bytes()
    order = {"kind": "scene", "name": "pieces.glb", "bytes": len(data)}
    route = f"uploads/{server.api('POST', 'uploads', order)['id']}"
    assert server.request("PUT", f"/api/v1/{route}?offset=1000", data[1000:]).status == 409
    for offset in 0, 0, 1000:
        assert "pieces.glb" not in names(server)
        server.api("PUT", f"{route}?offset={offset}", data[offset:] if offset else data[:1000])
    wait_for(lambda: server.api("GET", route)["state"] == "done", "the import")
    assert server.api("GET", "scenes/pieces.glb") == data


@pytest.mark.parametrize("fault", ["bad file", "broken connection", "killed gateway"])
def test_a_failed_upload_leaves_the_library_and_the_picture(serve, room, fault):
    server, data = settled(serve(room)), room.read_bytes()
    before, picture = names(server), server.picture()
    if fault == "bad file":
        response = server.request("PUT", "/api/v1/scenes/room.glb", data[:500])
        assert response.status == 422 and "truncated" in response.json()["error"]
    else:
        with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as connection:
            head = "PUT /api/v1/scenes/room.glb HTTP/1.1\r\nHost: localhost\r\n"
            head += f"Content-Length: {len(data)}"
            connection.sendall(head.encode() + b"\r\n\r\n" + data[:500])
            wait_for(lambda: list((server.data / "incoming").iterdir()), "the upload to begin")
            if fault == "killed gateway":
                os.kill(*server.pids("bounce-gateway"), signal.SIGKILL)
    wait_for(lambda: not list((server.data / "incoming").iterdir()), "its remains to go")
    assert_shows(server, picture)
    assert names(server) == before and server.api("GET", "scenes/room.glb") == data


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_full_or_read_only_disk_is_reported_and_loses_nothing(serve, room, tmp_path, fault):
    if subprocess.run(["unshare", "-rm", "true"]).returncode != 0:
        pytest.skip("mount namespaces cannot be made here")
    (disk := tmp_path / "disk").mkdir()
    mount = "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m tmpfs "$0" && exec "$@"', disk
    server = settled(serve(room, data=disk / "data", wrapper=mount))
    server.api("PUT", "edits", EDITS)
    server.wait_converged()
    picture, pid = server.picture(), server.process.pid
    if fault == "full":
        with pytest.raises(OSError):
            Path(f"/proc/{pid}/root{disk}/ballast").write_bytes(bytes(3 << 20))
    else:  # a new mount over the old, since that one has files open for writing
        enter = ["nsenter", "--preserve-credentials", "-U", "-m", "-t", str(pid)]
        subprocess.run([*enter, "mount", "--bind", "-o", "ro", disk, disk], check=True)
    for route, body in ("scenes/new.glb", room.read_bytes()), ("edits", {}):
        response = server.request("PUT", f"/api/v1/{route}", body)
        assert response.status == 507, response.body
    assert "new.glb" not in names(server) and server.api("GET", "edits") == EDITS
    assert_shows(server, picture)
    project = Path(f"/proc/{pid}/root{disk}/data/projects/{server.status()['scene_id']}")
    assert json.loads((project / "design.json").read_text())["options"]["main"] == EDITS


def test_a_restart_shows_the_same_picture_even_from_a_damaged_cache(serve, room):
    server = settled(serve(room))
    server.api("PUT", "edits", EDITS)
    server.api("PUT", "camera", {"position": [0, 1, 1]})
    epoch, picture = server.wait_converged()["epoch"], server.picture()
    server.stop()
    for blob in (server.data / "cache").iterdir():
        blob.write_bytes(blob.read_bytes()[::-1])
    again = serve()
    assert_shows(again, picture)
    assert again.status()["epoch"] > epoch


def test_a_folder_of_format_1_opens_whole(serve, room, tmp_path):
    """Written out by hand, so that it stays as it is when the gateway's ways change."""
    view = {"position": [0, 1, 1], "target": [0, 1, 0], "up": [0, 1, 0], "yfov_deg": 50}
    view |= {"projection": "perspective", "ymag": 1, "section_height": None}
    edits = EDITS | {"environment": {"map": "sky.hdr"}}
    design = {"edits": edits, "views": {"Sofa": view}, "setups": {"Dusk": {"gains": {"lamps": 2}}}}
    files = {
        "bounce.json": {"format": 1, "id": "0123456789abcdef"},
        "state.json": {
            "scene": "a.glb",
            "settings": SMALL | {"exposure": 2},
            "epoch": 4 * 10**15,
        },
        "scenes/a.glb/original": room.read_bytes(),
        "scenes/a.glb/design.json": design,
        "scenes/a.glb/camera.json": view | {"yfov_deg": 70},
        "environments/sky.hdr/original": encode_hdr(np.ones((2, 4, 3))),
    }
    for name, content in files.items():
        (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    server = serve()
    status = server.wait_converged()
    assert (status["scene"], status["problem"]) == ("a.glb", None) and status[
        "epoch"
    ] > 4 * 10**15
    assert server.api("GET", "settings")["exposure"] == 2
    as_lit_then = {"environment": {"map": "sky.hdr", "fallback": "studio"}}
    assert server.api("GET", "edits") == edits | as_lit_then
    assert server.api("GET", "camera")["yfov_deg"] == 70
    (sofa,) = server.api("GET", "views")["views"]
    assert sofa["name"] == "Sofa" and sofa["camera"].items() >= view.items()
    server.api("POST", "setups/Dusk/apply")
    assert server.api("GET", "edits")["gains"] == {"lamps": 2}


def test_a_folder_of_a_newer_format_is_left_alone(tmp_path):
    (tmp_path / "bounce.json").write_text('{"format": 999, "id": "0123"}')
    result = run("bounce", "serve", "--data", tmp_path, "--port", 0)
    assert result.returncode == 1 and "999" in result.stderr
    assert json.loads((tmp_path / "bounce.json").read_text())["format"] == 999
