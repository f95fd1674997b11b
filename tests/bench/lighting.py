"""What the mixer, makers' profiles and a measuring grid cost."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from bench import efficiency, peers, rooms
from bench.lights import hall
from bench.measures import geometric_mean, row
from support.bounce import Server
from support.measuring import measure, plane
from support.photometry import ies, wall_washer
from support.programs import BIN, children_of
from support.release import release_programs

ROUNDS = 3


def cpu_s(server):
    """Of all the services so far."""
    stats = [Path(f"/proc/{pid}/stat").read_text() for pid in children_of(server.process.pid)]
    ticks = sum(int(field) for each in stats for field in each.rpartition(")")[2].split()[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")


def lamps(count, groups=1, **fields):
    places = np.random.default_rng(2).uniform(-19, 19, (count, 2))
    spot = {"type": "spot", "lumens": 1000, "beam_deg": 90, **fields}
    each = [
        spot | {"position": [x, 2.9, z], "group": f"{i % groups}"}
        for i, (x, z) in enumerate(places)
    ]
    return {"environment": {"kind": "none"}, "lamps": {f"{i}": lamp for i, lamp in enumerate(each)}}


def tracing_ratio(server, edits, plain):
    def traced_s(document):
        before = cpu_s(server)
        server.api("PUT", "edits", document)
        server.wait_converged(3600)
        return cpu_s(server) - before

    server.api("PUT", "edits", plain)
    server.wait_converged(3600)
    return np.median([traced_s(edits) / traced_s(plain) for _ in range(ROUNDS)])


def seconds_to_frame(server, changes):
    """From each request to the frame that it brings, on a finished picture."""
    server.wait_converged(3600)
    times = []
    with server.stream() as stream:
        shown = stream.frame().jpeg
        for route, body in changes:
            time.sleep(1)  # so that the frame is not held back for coming too soon
            start = time.perf_counter()
            server.api("PATCH", route, body)
            while (jpeg := stream.frame().jpeg) == shown:
                pass
            times.append(time.perf_counter() - start)
            shown = jpeg
    return np.median(times)


def mixer_and_profiles(options, server):
    size = {"width": 320, "height": 180, "target_spp": 4 if options.quick else 48}
    server.api("PATCH", "settings", size | {"quality": "final", "gather": "off"})
    ratio = tracing_ratio(server, lamps(200, groups=4), lamps(200))
    yield row("Tracing with four groups, over one", f"{ratio:.2f}", "at most 1.25", ratio <= 1.25)
    text = ies(wall_washer, range(0, 361, 5), np.arange(0, 91, 2.5), size="2 -0.1 -0.1 0")
    server.api("PUT", "profiles/washer.ies", text.encode())
    ratio = tracing_ratio(server, lamps(200, profile="washer.ies"), lamps(200))
    yield row(
        "200 lamps with profiles, over plain spots", f"{ratio:.2f}", "at most 1.2", ratio <= 1.2
    )

    size = {"width": 320, "height": 180} if options.quick else {"width": 1280, "height": 720}
    server.api("PATCH", "settings", size | {"target_spp": 2, "gather": "smooth"})
    server.api("PUT", "edits", lamps(200))
    steps = range(1, 3 if options.quick else 8)
    gathering_s = seconds_to_frame(
        server, [("settings", {"gather_distance": 0.02 * n}) for n in steps]
    )
    server.api("PUT", "edits", lamps(200, groups=4))
    mixing_s = seconds_to_frame(
        server, [("edits", {"groups": {"0": {"dimmer": 1 + n}}}) for n in steps]
    )
    ratio = mixing_s / gathering_s
    name = "From a dimmer to its frame with four groups, over gathering one group anew"
    yield row(name, f"{ratio:.2f}", "at most 1.5", ratio <= 1.5)


def grid_in_kitchen(options, server):
    server.api("PATCH", "settings", {"width": 16, "height": 9, "target_spp": 1, "quality": "final"})
    server.api("PUT", "environments/sky.hdr", (options.scenes / "env/overcast.hdr").read_bytes())
    camera = server.api("GET", "camera")
    eye, ahead = np.array(camera["position"]), np.subtract(camera["target"], camera["position"]) * (
        1,
        0,
        1,
    )
    floor = server.api("GET", f"pick?origin={','.join(map(str, eye))}&direction=0,-1,0")["position"]
    center = floor + 1.5 * ahead / np.linalg.norm(ahead) + (0, 1, 0)
    daylight = {"environment": {"map": "sky.hdr", "lux": 10000}}
    server.api("PUT", "edits", daylight | {"planes": {"Work": plane(center, 2, 2, 0.1)}})
    server.wait_converged(3600)
    start = time.perf_counter()
    result = measure(server, error=0.01)["planes"]["Work"]
    measured = time.perf_counter()
    assert len(result["points"]) == 400 and result["converged"] and result["mean_lux"] > 0
    picture = {"width": 640, "height": 360, "target_spp": 2 if options.quick else 64}
    server.api("PATCH", "settings", picture)
    server.wait_converged(3600)
    ratio = (measured - start) / (time.perf_counter() - measured)
    name = "400 points in the daylit kitchen to 1%, over a picture of 64 samples at 640x360"
    yield row(name, f"{ratio:.2f}", "at most 1", ratio <= 1)


def efficiency_kept(options):
    """With all the fixes of light, and all that has made tracing quicker, against neither."""
    ratios = []
    for room in rooms.interiors(options):
        reference = peers.published_reference(options, room)
        now, then = (
            efficiency.efficiency(efficiency.unfiltered(room, "320x180", 32, each), reference)
            for each in (BIN, release_programs(options.output))
        )
        ratios.append(now / then)
    ratio, name = geometric_mean(ratios), "Efficiency on the interiors, over the last release's"
    return row(name, f"{ratio:.2f}", "at least 0.9", ratio >= 0.9)


def run(options):
    yield efficiency_kept(options)
    for part, scene in (
        (mixer_and_profiles, hall(options.output / "hall.glb")),
        (grid_in_kitchen, options.scenes / "interiors/kitchen.glb"),
    ):
        with tempfile.TemporaryDirectory() as data, Server(scene, data=data) as server:
            yield from part(options, server)
