"""soak.py [MINUTES]: workspaces that come, sleep and go; moves, edits and scene switches; stills,
links and visitors; and worker churn. Fails if a service restarts, or if its memory or descriptors
or the data folder grow."""

import contextlib
import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from support import gltf
from support.bounce import Server
from support.client import Client
from support.delivery import Visitor, finished
from support.programs import memory_mb, wait_for

SMALL = {"width": 192, "height": 108, "target_spp": 2}
# What may be added between the second quarter of the run and the last.
GROWTH = {"MB": 15, "descriptors": 2, "kB on disk": 100, "files": 2}


def move(client, stream, rng, steps):
    for _ in range(steps):
        position = [rng.uniform(-1, 1), 1.3, rng.uniform(1, 1.9)]
        stream.frame_of(client.api("PUT", "camera", {"position": position})["epoch"])


def design(server, stream, rng):
    server.api("PUT", "workers", {"requested": rng.randint(0, 3)})
    move(server, stream, rng, 10)
    lamp = {"type": "rectangle", "position": [0, 2, 0], "lumens": rng.randint(1, 999)}
    sun = {"sun": {"elevation_deg": rng.uniform(0, 90), "azimuth_deg": 200}}
    for edit in {"lamps": {"Added": lamp}}, {"environment": sun}:
        stream.frame_of(server.api("PATCH", "edits", edit)["epoch"])
    for _ in range(2):  # Or the history would grow, up to its limit.
        server.api("POST", "edits/undo")
    cancelled = server.api("POST", "stills", {"spp": 1000})
    for worker in server.pids("bounce-indirect")[: rng.random() < 0.2]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
    server.api("GET", "image.png")
    server.api("DELETE", f"stills/{cancelled['id']}")


def collaborate(server, rng):
    """One colleague's workspace is new each time, and the other's has fallen asleep."""
    passing = f"passing-{rng.getrandbits(32)}"
    for name in passing, "lasting":
        server.api("PUT", f"workspaces/{name}", {"scene": rng.choice(["demo", "room.glb"])})
        colleague = Client(f"{server.url}/w/{name}")
        colleague.api("PATCH", "settings", SMALL)
        with colleague.stream() as stream:
            move(colleague, stream, rng, 5)
    server.api("DELETE", f"workspaces/{passing}")


def deliver(server, rng):
    still = finished(server, server.api("POST", "stills", {"spp": 2}))
    server.api("GET", f"stills/{still['id']}/image.png")
    link = server.api("POST", "links", {"walk": True, "spp": 2})
    for visitor in [Visitor(server, link) for _ in range(2)]:
        visitor.file(*visitor.wait_for_pictures())
        with visitor.stream() as stream:
            move(visitor, stream, rng, 3)
    server.api("DELETE", f"links/{link['id']}")
    for each in server.api("GET", "stills")["stills"]:
        server.api("DELETE", f"stills/{each['id']}")


def disturb(server, rng):
    """One round. It ends in the same state every time, so that rounds can be compared."""

    def is_at_rest():
        workspaces = server.api("GET", "workspaces")["workspaces"]
        return all(each["asleep"] for each in workspaces if each["name"] != "default")

    with server.stream() as stream:
        for scene in "demo", "room.glb":
            server.api("PUT", "scene", {"name": scene})
            design(server, stream, rng)
        collaborate(server, rng)
        deliver(server, rng)
        server.api("PUT", "workers", {"requested": 1})
        wait_for(is_at_rest, "the others to sleep")
        server.wait_for_status(lambda s: s["converged"] and s["workers"] == 1, "rest")
    wait_for(lambda: server.status()["viewers"] == 0, "the viewer to be gone")


def weigh_folder(folder):
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                sizes.append(os.path.getsize(Path(parent, name)))
    return {"kB on disk": sum(sizes) / 1e3, "files": len(sizes)}


def soak(server, minutes):
    """Returns what each service and the data folder take after each round."""
    pids = {name: server.pids(name) for name in ("bounce-direct", "bounce-gateway")}
    rng, end_s, readings = random.Random(1), time.monotonic() + 60 * minutes, {}
    while time.monotonic() < end_s or len(readings["data"]) < 4:
        disturb(server, rng)
        assert pids == {name: server.pids(name) for name in pids}, server.log()
        readings.setdefault("data", []).append(weigh_folder(server.data))
        for name in *pids, "bounce-indirect":
            for pid in server.pids(name)[:1]:
                reading = {"MB": memory_mb(pid), "descriptors": len(os.listdir(f"/proc/{pid}/fd"))}
                readings.setdefault(name, []).append(reading)
    return readings


def is_flat(name, readings):
    """Compares the second quarter, when caches are warm, with the last: a leak raises the least."""
    quarter = len(readings) // 4
    parts, flat = (readings[quarter:2 * quarter], readings[-quarter:]), True
    for unit in readings[0]:
        early, late = (min(reading[unit] for reading in part) for part in parts)
        print(f"{name}, {len(readings)} rounds: {early:.0f} to {late:.0f} {unit}")
        flat &= late <= early + GROWTH[unit]
    return flat


with tempfile.TemporaryDirectory() as folder:
    with Server("demo", "--sleep-after", 1, data=f"{folder}/data") as served:
        served.upload(gltf.small_room().save(Path(folder, "room.glb")))
        served.api("PATCH", "settings", SMALL)
        measured = soak(served, float(sys.argv[1]) if sys.argv[1:] else 10)
    sys.exit(not all([is_flat(*each) for each in measured.items()]))
