"""soak.py [MINUTES]: moves, edits, scene switches, stills and worker churn, while someone watches.
Fails if a service restarts, or if its memory or descriptors grow."""

import contextlib
import os
import random
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support import gltf
from support.bounce import Server
from support.programs import memory_mb, wait_for

GROWTH_MB, GROWTH_FDS = 15, 2


def disturb(server, rng):
    """One round. It ends in the same state every time, so that rounds can be compared."""
    with server.stream() as stream:
        for scene in "demo", "room.glb":
            server.api("PUT", "scene", {"name": scene})
            server.api("PUT", "workers", {"requested": rng.randint(0, 3)})
            for _ in range(10):
                position = [rng.uniform(-1, 1), 1.3, rng.uniform(1, 1.9)]
                stream.frame_of(server.api("PUT", "camera", {"position": position})["epoch"])
            lamp = {"type": "rectangle", "position": [0, 2, 0], "lumens": rng.randint(1, 999)}
            sun = {"sun": {"elevation_deg": rng.uniform(0, 90), "azimuth_deg": 200}}
            for edit in {"lamps": {"Added": lamp}}, {"environment": sun}:
                stream.frame_of(server.api("PATCH", "edits", edit)["epoch"])
            still = server.api("POST", "stills", {"spp": 1000})["id"]
            for worker in server.pids("bounce-indirect")[: rng.random() < 0.2]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            server.api("GET", "image.png")
            server.api("DELETE", f"stills/{still}")
        server.api("PUT", "workers", {"requested": 1})
        server.wait_for_status(lambda s: s["converged"] and s["workers"] == 1, "rest")
    wait_for(lambda: server.status()["viewers"] == 0, "the viewer to be gone")


def soak(server, minutes):
    """Returns each service's memory and descriptors after each round."""
    pids = {name: server.pids(name) for name in ("bounce-direct", "bounce-gateway")}
    rng, end_s, readings = random.Random(1), time.monotonic() + 60 * minutes, {}
    while time.monotonic() < end_s:
        disturb(server, rng)
        assert pids == {name: server.pids(name) for name in pids}, server.log()
        for name in *pids, "bounce-indirect":
            for pid in server.pids(name)[:1]:
                reading = memory_mb(pid), len(os.listdir(f"/proc/{pid}/fd"))
                readings.setdefault(name, []).append(reading)
    return readings


def is_flat(name, readings):
    """Compares the second quarter, when caches are warm, with the last."""
    quarter = len(readings) // 4
    early, late = readings[quarter:2 * quarter], readings[-quarter:]
    (early_mb, early_fds), (late_mb, late_fds) = (
        map(statistics.median, zip(*part)) for part in (early, late)
    )
    print(f"{name}, {len(readings)} rounds: {early_mb:.0f} to {late_mb:.0f} MB,", end=" ")
    print(f"{early_fds:.0f} to {late_fds:.0f} descriptors")
    return late_mb <= early_mb + GROWTH_MB and late_fds <= early_fds + GROWTH_FDS


with tempfile.TemporaryDirectory() as folder, Server("demo", data=f"{folder}/data") as served:
    served.upload(gltf.small_room().save(Path(folder, "room.glb")))
    served.api("PATCH", "settings", {"width": 192, "height": 108, "target_spp": 2})
    measured = soak(served, float(sys.argv[1]) if sys.argv[1:] else 10)
    sys.exit(not all([is_flat(*each) for each in measured.items()]))
