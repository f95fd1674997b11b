"""What is sent, what the server keeps, and what the user is told, with no window."""

import http.server
import json
import re
import socket
import threading
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

from support.blender import Blender
from support.client import Client
from support.nginx import NGINX, nginx
from support.programs import wait_for


def parts_in(sent):
    return len(re.findall(rb"PUT /api/v1/parts/", sent))


def test_a_change_sends_only_itself(blender, relay, server):
    blender("rooms.shapes('').render.resolution_percentage = 20; bpy.context.scene.world = None")
    blender("objects = bpy.data.objects; rooms.lamp('Bulb', 'POINT', 200, (0, 0, 2))")
    last = blender.render(samples=1)["Image"]
    for change, parts in [
        ("objects['Bulb'].location.x += 1", 0),
        ("objects['Pebbles'].location.x -= 0.7", 0),
        ("objects['Stool 1'].rotation_euler.x = 1", 0),
        ("bpy.data.materials['White'].node_tree.nodes[-1].inputs[0].default_value[0] = 0.1", 0),
        ("bpy.context.scene.camera.location.z += 0.2", 0),
        ("objects['Back'].data.vertices[1].co.y -= 9.123", 1),
        ("objects.remove(objects['Row'])", 0),
    ]:
        relay.take()
        blender(change)
        picture = blender.render(samples=1)["Image"]
        sent = relay.take()
        sent = re.sub(rb"(?s)GET .*?\r\n\r\n", b"", sent)  # How many polls depends on the machine.
        assert parts_in(sent) == parts and len(sent) < 5000, change
        assert not np.array_equal(picture, last), change
        last = picture
    name = quote(blender("library_name()"))
    assert len(server.api("GET", f"scenes/{name}/revisions")["revisions"]) == 2
    assert server.api("GET", "stills")["stills"] == []
    assert not [each for each in server.api("GET", "workspaces")["workspaces"] if each["temporary"]]


def test_an_animation_sends_its_meshes_once(blender, relay, tmp_path):
    relay.take()
    brightness = blender(f"""
        scene = rooms.plain()
        scene.render.engine, scene.bounce.samples, scene.frame_end = "BOUNCE", 2, 3
        for frame in 1, 3:
            bpy.data.lights["Bulb"].energy = 100 * frame
            bpy.data.lights["Bulb"].keyframe_insert("energy", frame=frame)
        rooms.ball("Unseen", None, (0, 0, -9), {np.random.rand() + 0.1})
        scene.render.image_settings.file_format = "OPEN_EXR"
        scene.render.filepath = {str(tmp_path)!r} + "/"
        bpy.ops.render.render(animation=True)
        paths = [scene.render.frame_path(frame=frame) for frame in (1, 2, 3)]
        [np.mean(bpy.data.images.load(path).pixels[0:][::4]) for path in paths]""")
    assert np.divide(brightness, brightness[0]) == pytest.approx([1, 2, 3], rel=0.02)
    first, *later = relay.take().split(b"/stills HTTP")
    assert len(later) == 3 and parts_in(first) > 0 and not any(map(parts_in, later))


def test_edits_in_the_browser_survive_syncs_and_the_first_save(blender, server, relay, tmp_path):
    url = blender("""
        import unittest.mock
        rooms.plain()
        with unittest.mock.patch("webbrowser.open") as opened:
            bpy.ops.bounce.open_in_browser()
        opened.call_args.args[0]""")
    page = Client(url.replace(relay.url, server.url), server.token)
    assert page.request("GET", "/").status == 200 and server.token not in url
    assert page.status()["scene"] == blender("library_name()")
    assert page.api("GET", "camera")["position"] == pytest.approx([0.3, 1.4, 2.8])
    edits = {"materials": {"Red": {"color": [0, 0, 0.9]}}, "lamps": {"Bulb": {"dimmer": 2}}}
    page.api("PATCH", "edits", edits)
    blender(f"""
        bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / "room.blend")!r})
        bpy.data.objects["Ball"].location.z = 1.1""")
    red, _, blue, _ = blender.render()["Image"][22:26, 30:34].mean(axis=(0, 1))
    assert blue > 3 * red
    assert page.api("GET", "edits").items() >= edits.items()
    blender(f"bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'other client.blend')!r})")
    assert blender("library_name()") != page.status()["scene"]


def test_a_scene_that_the_server_lost_or_another_changed_is_sent_again(blender, server):
    blender("rooms.plain()")
    picture = blender.render()["Image"]
    route = f"scenes/{quote(blender('library_name()'))}"
    server.api("PATCH", f"{route}/document", {"lamps": None})
    assert np.array_equal(blender.render()["Image"], picture)
    server.api("DELETE", f"{route}?force=true")
    assert np.array_equal(blender.render()["Image"], picture)


def test_a_render_outlasts_a_lost_connection(blender, relay, server, tmp_path):
    blender("rooms.plain()")
    relay.cut_at = b"GET /api/v1/stills/"
    blender.send(f"f12('BOUNCE', 4, {str(tmp_path / 'out.npz')!r})")
    wait_for(lambda: relay.refusing, "the first poll")
    wait_for(lambda: [s["state"] for s in server.api("GET", "stills")["stills"]] == ["done"], "it")
    relay.refusing = False
    blender.receive()
    assert np.load(tmp_path / "out.npz")["Image"][:, :, :3].mean() > 0.1


def refusal(blender, **variables):
    """The one line of a render that fails."""
    blender(f"os.environ.update({variables!r}); bpy.context.scene.render.engine = 'BOUNCE'")
    with pytest.raises(RuntimeError) as raised:
        blender("bpy.ops.render.render()")
    line = blender("report().line")
    assert line and "\n" not in line and line in str(raised.value)
    return line


def test_https_behind_a_prefix_needs_a_trusted_certificate(blender, server, tmp_path):
    if not NGINX:
        pytest.skip("nginx is not installed")
    blender("rooms.plain()")
    with nginx(server.url, tmp_path) as url:
        assert "certificate is not trusted" in refusal(blender, BOUNCE_URL=url)
        blender(f"os.environ['SSL_CERT_FILE'] = {str(tmp_path / 'certificate.pem')!r}")
        assert blender.render()["Image"][:, :, :3].mean() > 0.1
        blender("del os.environ['SSL_CERT_FILE']")


@pytest.fixture
def other_server():
    """Answers as a release without the add-on's routes under /old, and otherwise with a page."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            is_old, known = self.path.startswith("/old"), self.path.endswith("/status")
            answer = {"version": "0.1.0"} if known else {"error": "there is no such route"}
            self.send_response(404 if is_old and not known else 200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode() if is_old else b"<html>")

        do_GET = do_POST = answer

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_each_problem_is_one_clear_line(blender, relay, server, other_server):
    blender("rooms.plain()")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nobody = f"127.0.0.1:{unused.getsockname()[1]}"
        assert f"Cannot reach Bounce at http://{nobody}" in refusal(blender, BOUNCE_URL=nobody)
    assert "should look like" in refusal(blender, BOUNCE_URL="ftp://127.0.0.1")
    assert "not a Bounce server" in refusal(blender, BOUNCE_URL=other_server)
    assert "not a Bounce server" in refusal(blender, BOUNCE_URL=f"{relay.url}/elsewhere")
    assert "too old" in refusal(blender, BOUNCE_URL=f"{other_server}/old")
    assert "refuses the token" in refusal(blender, BOUNCE_URL=relay.url, BOUNCE_TOKEN="wrong")
    blender("""
        wide = bpy.data.images.new("Wide", 20000, 1)
        bpy.data.objects["Ball"].data.materials[0] = rooms.material(
            "Wide", lambda n: n("BsdfDiffuse", {0: n("TexImage", image=wide)}))""")
    assert "refuses the scene" in refusal(blender, BOUNCE_TOKEN=server.token)
    blender(f"wide.scale(8, 8); os.environ['BOUNCE_URL'] = ' {relay.url}/w/other/?x=1 '")
    assert blender.render()["Image"][:, :, :3].any() and not blender("report().line")


def test_preferences_keep_the_token_out_of_blend_files_and_offline_means_offline(
        command, home, relay, server, tmp_path):
    with Blender(command, home) as blender:
        blender(f"""
            preferences = bpy.context.preferences.addons["bl_ext.user_default.bounce"].preferences
            preferences.url, preferences.token = {relay.url!r}, {server.token!r}
            rooms.plain()""")
        assert "Online Access" in refusal(blender) and not relay.sent
        blender("bpy.context.preferences.system.use_online_access = True")
        assert blender.render()["Image"][:, :, :3].any()
        blender(f"""
            bpy.context.preferences.system.use_online_access = False
            bpy.ops.wm.save_userpref()
            bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / "a.blend")!r}, compress=False)
            preferences.token = ''""")
    for saved in tmp_path / "a.blend", Path(home, "config/userpref.blend"):
        assert server.token.encode() not in saved.read_bytes()
    assert relay.url.encode() in saved.read_bytes()
