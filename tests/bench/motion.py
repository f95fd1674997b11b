"""An orbit in a 1280x720 view with one worker: frame rate, delay and the frames' quality."""

import math
import statistics
import tempfile
import threading
import time

import numpy as np

from bench.measures import row
from support.bounce import Server
from support.images import decode_bitmap

DEGREES_PER_S, REQUESTS_PER_S = 20, 60


def orbited(camera, degrees):
    x, y, z = np.subtract(camera["position"], camera["target"])
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return {
        "position": np.add(camera["target"], (x * cos + z * sin, y, z * cos - x * sin)).tolist()
    }


def swung(camera, seconds):
    """To and fro, so that it stays in the room."""
    return orbited(camera, 10 * math.sin(seconds * DEGREES_PER_S / 10))


def delays_s(server, stream, camera, pauses_s):
    """From a request to the first frame that shows it, after each pause."""
    for step, pause_s in enumerate(pauses_s):
        time.sleep(pause_s)
        start_s = time.monotonic()
        stream.frame_of(server.api("PUT", "camera", swung(camera, 0.05 * (step + 1)))["epoch"])
        yield time.monotonic() - start_s


def orbit(server, stream, camera, seconds):
    """Returns the frames of a drag, each with the pose that it shows and its rendered height."""
    poses, frames, start_s = {}, {}, time.monotonic()

    def drag():
        while (elapsed_s := time.monotonic() - start_s) < seconds + 0.5:
            pose = swung(camera, elapsed_s)
            poses[server.api("PUT", "camera", pose)["epoch"]] = pose
            time.sleep(1 / REQUESTS_PER_S)

    hand = threading.Thread(target=drag)
    hand.start()
    while (frame := stream.frame()) and time.monotonic() < start_s + seconds:
        frames.setdefault(frame.epoch, frame)
    hand.join()
    return [(frame, poses[epoch]) for epoch, frame in frames.items() if epoch in poses]


def psnr_against_still(server, frame, pose, gather):
    server.api("PUT", "camera", pose)
    server.api("PATCH", "settings", {"target_spp": 4, "gather": gather})
    server.wait_converged(600)
    error = decode_bitmap(frame.jpeg) - decode_bitmap(server.api("GET", "image.png"))
    return 10 * math.log10(255**2 / (error**2).mean())


def percentile_row(measure, delays, limit_ms):
    median, high = np.percentile(delays, (50, 95)) * 1e3
    value = f"{median:.0f} ms; {high:.0f} ms 95 times in 100"
    return row(measure, value, f"under {limit_ms} ms", high < limit_ms)


def run(options):
    scene, seconds = options.scenes / "interiors/white-room.glb", 3 if options.quick else 8
    with tempfile.TemporaryDirectory() as data, Server(scene, data=data) as server:
        with server.stream() as stream:
            stops = server.wait_for_status(lambda s: s["spp"] and s["workers"], "a picture")[
                "exposure_stops"
            ]
            server.api("PATCH", "settings", {"exposure": stops})
            camera = server.api("GET", "camera")
            orbit(server, stream, camera, 1)  # warms the light cache
            frames = orbit(server, stream, camera, seconds)
            moving = list(delays_s(server, stream, camera, [0] * 12 * seconds))
            resting = list(delays_s(server, stream, camera, [0.7] * (2 * seconds + 4)))
            # A brief stall at one stage of the clearing would hide in a percentile.
            slowest_s = max(delays_s(server, stream, camera, np.linspace(0.1, 2, 8 * seconds)))
        rate, size = len(frames) / seconds, min(frame.rendered for frame, _ in frames)
        compared = [frames[len(frames) * k // 4] for k in ([2] if options.quick else [1, 2, 3])]
        psnr = statistics.mean(psnr_against_still(server, *each, "oidn") for each in compared)
    return [
        row("New frames a second", f"{rate:.1f}", "at least 20", rate >= 20),
        row(
            "Smallest size rendered", "{}x{}".format(*size), "at least 320x180", size >= (320, 180)
        ),
        row("Their PSNR against denoised stills", f"{psnr:.1f} dB"),
        percentile_row("From a camera request to its frame, in motion", moving, 100),
        percentile_row("The same, from rest", resting, 100),
        row("The slowest, after rests of 0.1 to 2 s", f"{slowest_s * 1e3:.0f} ms"),
    ]
