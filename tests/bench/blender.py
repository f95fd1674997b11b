"""The Blender add-on on kitchen.glb: the first sync, live changes, and F12 against Cycles."""

import contextlib
import statistics
import tempfile
from pathlib import Path

import numpy as np

from bench.measures import row, squared_error
from bench.motion import delays_s
from support import blender as blenders
from support.bounce import Server
from support.client import Client
from support.relay import Relay

MOVES, CYCLES_SAMPLES, REST_S = 9, 64, 0.4


def first_sync(blender, folder):
    export_s = blender(f"timed(bpy.ops.export_scene.gltf, filepath={str(folder / 'a.glb')!r})")
    sync_s = blender("timed(session.sync)")
    yield row("Blender: first sync, over its glTF export",
              f"{sync_s / export_s:.2f} ({sync_s:.2f} s, {export_s:.2f} s)", "at most 0.5",
              sync_s <= 0.5 * export_s)


def moves(blender, server, relay, size):
    """Blender's part ends when the frame is decoded, and the browser's when it has arrived."""
    server.api("PUT", "workspaces/browser", {"scene": blender("library_name()")})
    browser = Client(f"{server.url}/w/browser")
    browser.api("PATCH", "settings", {"width": size[0], "height": size[1]})
    with browser.stream() as stream:
        camera = browser.api("GET", "camera")
        _, *delays = delays_s(browser, stream, camera, [0] + [REST_S] * MOVES)
    server.api("DELETE", "workspaces/browser")
    camera_s = statistics.median(delays)

    blender(f"session.watch({size})")
    for what in "lamp", "object":
        delay_s = statistics.median(
            blender(f"time.sleep({REST_S}); session.move({what!r})") for _ in range(MOVES))
        yield row(f"Blender: from moving the {what} to its frame, over a camera move",
                  f"{delay_s / camera_s:.1f} ({1e3 * delay_s:.0f} ms, {1e3 * camera_s:.0f} ms)",
                  "at most 3", delay_s <= 3 * camera_s)
    blender(f"os.environ['BOUNCE_URL'] = {relay.url!r}; session.watch({size})")
    relay.take()
    blender("session.move('object')")
    sent = len(relay.take())
    blender(f"session.close(); os.environ['BOUNCE_URL'] = {server.url!r}")
    yield row("Blender: bytes sent for a move", sent, "under 10,000", sent < 10000)


def final_render(blender, size, samples):
    """Two seeds of Cycles give its noise, and their mean is the reference for Bounce's error."""
    blender(f"session.prepare_render({size})")

    def timed_render(engine, count, seed=0):
        blender(f"bpy.context.scene.cycles.seed = {seed}")
        result = blender.render(engine, count)
        return result["Image"][:, :, :3].astype(np.float64), float(result["seconds"])

    (one, one_s), (other, other_s) = (timed_render("CYCLES", samples, seed) for seed in (1, 2))
    reference, cycles_s = (one + other) / 2, (one_s + other_s) / 2
    noise = squared_error(one, reference) + squared_error(other, reference)
    for count in (2 ** power for power in range(10)):
        blender("session.reshape()")  # So that all of the scene is sent again.
        picture, bounce_s = timed_render("BOUNCE", count)
        if is_as_clean := squared_error(picture, reference) - noise / 2 <= noise:
            break
    yield row(f"Blender: F12 to Cycles' noise at {samples} samples, sync included, over Cycles",
              f"{bounce_s / cycles_s:.2f} ({bounce_s:.1f} s at {count} samples, {cycles_s:.1f} s)",
              "at most 0.5", is_as_clean and bounce_s <= 0.5 * cycles_s)


def run(options):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server("--workers", 1, data=folder / "data"))
        relay = stack.enter_context(Relay(server.url))
        blenders.install(options.blender, folder, server)
        blender = stack.enter_context(
            blenders.Blender(options.blender, folder, "--online-mode", BOUNCE_URL=server.url))
        scene, sky = (str((options.scenes / name).resolve())
                      for name in ("interiors/kitchen.glb", "env/overcast.hdr"))
        blender(f"from session import Session; session = Session({scene!r}, {sky!r})")
        yield from first_sync(blender, folder)
        yield from moves(blender, server, relay, (1280, 720))
        yield from final_render(blender, (160, 90) if options.quick else (480, 270), CYCLES_SAMPLES)
