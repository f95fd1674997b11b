"""An orbit in a 1280x720 view with one worker: frame rate, delay and the frames' quality,
beside the last release's."""

import math
import statistics
import tempfile
import threading
import time
from dataclasses import dataclass

import numpy as np

from bench.measures import row
from support.bounce import Server
from support.images import decode_bitmap
from support.programs import BIN
from support.release import release_programs

DEGREES_PER_S, REQUESTS_PER_S = 20, 60


@dataclass
class Orbit:
    stops: float
    rate: float = 0
    psnr: float = 0
    smallest: tuple = ()
    delay_rows: tuple = ()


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


def delay_rows(server, stream, camera, seconds):
    moving = list(delays_s(server, stream, camera, [0] * 12 * seconds))
    resting = list(delays_s(server, stream, camera, [0.7] * (2 * seconds)))
    # A brief stall at one stage of the clearing would hide in a percentile.
    slowest_s = max(delays_s(server, stream, camera, np.linspace(0.1, 2, 3 * seconds)))
    return (
        percentile_row("From a camera request to its frame, in motion", moving, 100),
        percentile_row("The same, from rest", resting, 100),
        row("The slowest, after rests of 0.1 to 2 s", f"{slowest_s * 1e3:.0f} ms"),
    )


def measure(options, programs, stops=None):
    """At that exposure, or else at the one that it meters."""
    scene, seconds = options.scenes / "interiors/white-room.glb", 3 if options.quick else 6
    with tempfile.TemporaryDirectory() as data:
        with Server(scene, data=data, programs=programs) as server:
            with server.stream() as stream:
                status = server.wait_for_status(lambda s: s["spp"] and s["workers"], "a picture")
                result = Orbit(status["exposure_stops"] if stops is None else stops)
                server.api("PATCH", "settings", {"exposure": result.stops})
                camera = server.api("GET", "camera")
                orbit(server, stream, camera, 1)  # warms the light cache
                frames = orbit(server, stream, camera, seconds)
                if programs == BIN:
                    result.delay_rows = delay_rows(server, stream, camera, seconds)
            result.rate, result.smallest = len(frames) / seconds, min(f.rendered for f, _ in frames)
            compared = [frames[len(frames) * k // 4] for k in ([2] if options.quick else [1, 2, 3])]
            errors = [psnr_against_still(server, *each, "oidn") for each in compared]
    result.psnr = statistics.mean(errors)
    return result


def run(options):
    old = measure(options, release_programs(options.output))
    new = measure(options, BIN, old.stops)
    ratio, gain = new.rate / old.rate, new.psnr - old.psnr
    rates = f"{new.rate:.1f} / {old.rate:.1f}, {ratio:.2f}"
    yield row("New frames a second, over the release's", rates, "at least 1.25", ratio >= 1.25)
    errors = f"{new.psnr:.1f} - {old.psnr:.1f} = {gain:+.1f} dB"
    yield row("Their PSNR against stills, less the release's", errors, "at least 2", gain >= 2)
    size = "{}x{}".format(*new.smallest)
    yield row("Smallest size rendered", size)
    yield from new.delay_rows
