"""The rendered viewport and F12 in a real window, under Xvfb."""

import os
import subprocess
from urllib.parse import quote

import numpy as np
import pytest
from PIL import ImageGrab

from support.blender import Blender, virtual_screen
from support.client import Client
from support.programs import wait_for

PATIENCE_S = 120


@pytest.fixture(scope="module")
def windowed(command, home):
    with virtual_screen("1024x640") as display:
        with Blender(command, home, "--online-mode", DISPLAY=display) as running:
            yield running


@pytest.fixture
def blender(windowed, connect):
    connect(windowed)("rooms.plain(); prepare_window()")
    yield windowed
    windowed("viewport()[1].spaces.active.shading.type = 'SOLID'")
    wait(windowed, "not live()")


def wait(blender, condition):
    return wait_for(lambda: blender(condition), condition, PATIENCE_S, pause_s=0.1)


def wait_for_color(blender, condition):
    """Of the middle of the viewport, as the screen shows it."""
    def check():
        (x, y), display = blender("middle(), os.environ['DISPLAY']")
        pixels = np.asarray(ImageGrab.grab(xdisplay=display), float)
        return condition(*pixels[y - 4:y + 4, x - 4:x + 4, :3].mean(axis=(0, 1)))

    wait_for(check, "the colour", PATIENCE_S, pause_s=0.2)


def press(blender, key):
    (x, y), display = blender("middle(), os.environ['DISPLAY']")
    subprocess.run(["xdotool", "mousemove", str(x), str(y), "key", key], check=True,
                   env=os.environ | {"DISPLAY": display})


def test_the_viewport_follows_changes_and_faults(blender, relay, server):
    blender("ball = bpy.data.objects['Ball']; ball.location = 0, 2, 1; show_rendered()")
    wait(blender, "report().line == 'Done, 4 samples | 1 worker'")
    wait_for_color(blender, lambda r, g, b: r > 1.4 * g and r > 80)
    name = blender("live().workspace")
    workspace = Client(f"{server.url}/w/{name}", server.token)
    assert workspace.status()["scene"] == blender("library_name()") != server.status()["scene"]
    assert blender("float(live().frame.pixels[:, :, :3].mean())") == pytest.approx(
        workspace.picture().mean() / 683, rel=0.01)

    relay.take()
    blender("ball.active_material.node_tree.nodes[-1].inputs[0].default_value = 0, 0, 1, 1")
    wait_for_color(blender, lambda r, g, b: b > 1.4 * r)
    blender("ball.hide_set(True)")
    wait_for_color(blender, lambda r, g, b: r > b > 80)
    blender("bpy.context.scene.view_settings.exposure = -6")
    wait_for_color(blender, lambda r, g, b: r < 50)
    blender("bpy.context.scene.view_settings.exposure = 0")
    assert b"PUT /api/v1/parts" not in relay.take()

    relay.flowing.clear()  # Blender answers, and draws, while the network stands still.
    blender("ball.hide_set(False); ball.data.vertices[0].co.z += 0.01; ball.data.update()")
    wait_for_color(blender, lambda r, g, b: r > b > 80)
    relay.cut()
    relay.flowing.set()
    wait(blender, "report().line.startswith('Cannot reach Bounce') and report().is_problem")
    server.api("DELETE", f"workspaces/{name}")
    server.api("DELETE", f"scenes/{quote(blender('library_name()'))}?force=true")
    relay.refusing = False
    wait_for_color(blender, lambda r, g, b: b > 1.4 * r)

    blender("""
        ball.data.materials[0] = rooms.material("Baked", lambda n: n("BsdfDiffuse", {0: n(
            "TexChecker", {"Color1": (0, 1, 0), "Color2": (0, 0.8, 0)})}))""")
    wait_for_color(blender, lambda r, g, b: g > 1.3 * max(r, b))
    assert blender("report().notes") == {"Baked": ["Nodes are baked to a texture"]}

    blender("with bpy.context.temp_override(window=viewport()[0]): bpy.ops.bounce.more_workers()")
    wait(blender, "report().line.endswith('| 2 workers')")
    blender("viewport()[1].spaces.active.shading.type = 'SOLID'")
    wait_for(lambda: workspace.request("GET", "/api/v1/status").status == 404, "its end")


def test_f12_shows_progress_and_can_be_cancelled(blender, server):
    blender("""
        scene = bpy.context.scene
        scene.render.engine, scene.bounce.samples = "BOUNCE", 1000000
        with bpy.context.temp_override(window=viewport()[0]):
            bpy.ops.render.render("INVOKE_DEFAULT")""")
    wait_for(lambda: [s for s in server.api("GET", "stills")["stills"] if s["spp"]], "samples",
             PATIENCE_S)
    assert blender("bpy.app.is_job_running('RENDER')")
    press(blender, "Escape")
    wait(blender, "not bpy.app.is_job_running('RENDER')")
    wait_for(lambda: not server.api("GET", "stills")["stills"], "the still to go")
    assert not blender("report().line")
