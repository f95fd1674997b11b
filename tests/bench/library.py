"""What a large library costs: 1,000 scenes with 500 views in one, beside a library of one scene."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from bench.measures import row
from support.bounce import Server
from support.workspaces import TINY, cube, write_files


def fill(data, scenes, views):
    with Server(cube(data.with_suffix(".glb"), (1, 0, 0)), "--workers", 0, data=data) as server:
        server.api("PATCH", "settings", TINY)
        server.api("PUT", "views/0")
        project = data / "projects" / server.status()["scene_id"]
    item, design = (json.loads((project / f"{n}.json").read_text()) for n in ("item", "design"))
    design["views"] = {str(i): design["views"]["0"] for i in range(views)}
    del item["path"]
    copies = {f"{i:016x}/item.json": item | {"name": f"Room {i}.glb"} for i in range(scenes - 1)}
    write_files(project.parent, copies | {f"{project.name}/design.json": design})


def median_ms(action, repeats):
    times = []
    for step in range(repeats):
        start = time.perf_counter()
        action(step)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(data):
    servers = []

    def start(_):
        servers.append(Server("--workers", 0, data=data))

    starts = []
    for _ in range(5):
        starts.append(median_ms(start, 1))
        servers[-1].stop()
    with Server("--workers", 0, data=data) as server:
        return {
            "Starting": statistics.median(starts),
            "Listing the scenes": median_ms(lambda _: server.api("GET", "scenes"), 9),
            "Listing the views": median_ms(lambda _: server.api("GET", "views"), 9),
            "An edit": median_ms(lambda i: server.api("PUT", "edits", {"gains": {"lamps": i}}), 9),
        }


def run(options):
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder) / "small", Path(folder) / "large"
        fill(small, 1, 1)
        fill(large, 1000, 500)
        few, many = measure(small), measure(large)
    for name, ms in many.items():
        value = f"{ms:.0f} ms, against {few[name]:.0f} ms with one of each"
        yield row(f"{name}, with 1,000 scenes and 500 views in one", value)
