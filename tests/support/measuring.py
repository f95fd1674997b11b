"""Lighting a scene and measuring it, through the API."""

import itertools
import tempfile
from pathlib import Path

import numpy as np

from support import gltf
from support.programs import wait_for

BLACK = gltf.matte((0, 0, 0))
DARK = {"environment": {"kind": "none"}}
_numbers = itertools.count()


def open_floor(material=BLACK):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 9), (9, 0, 0), material)
    scene.camera((0, 3, 0), (0, 0, 0), 60, up=(0, 0, -1))
    return scene


def show(server, scene, edits):
    with tempfile.TemporaryDirectory() as folder:
        path = scene.save(Path(folder, f"scene {next(_numbers)}.glb"))
        server.upload(path)
    server.api("PUT", "scene", {"name": path.name})
    server.api("PUT", "edits", edits)


def measure(server, **order):
    """The finished measurement."""
    route = f"measurements/{server.api('POST', 'measurements', order)['id']}"
    wait_for(
        lambda: server.api("GET", f"{route}?results=false")["state"] != "measuring", route, 300
    )
    result = server.api("GET", route)
    assert result["state"] == "done", result["problem"]
    return result


def plane(center, width, depth, spacing, **more):
    return {"center": list(center), "width": width, "depth": depth, "spacing": spacing, **more}


def column(result, key="lux"):
    return np.array([point[key] for point in result["points"]])
