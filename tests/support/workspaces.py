"""Workspaces of a running Bounce, and small scenes to open in them."""

import json
from urllib.parse import quote

from support import gltf
from support.client import Client

TINY = {"width": 24, "height": 16, "target_spp": 1, "quality": "final", "gather": "off"}


def workspace(server, name, scene, **more):
    """Opens the scene in that workspace, and returns a client of it."""
    entry = server.api("PUT", f"workspaces/{quote(name)}", {"scene": scene, **more})
    client = Client(f"{server.url}/{entry['path']}", server.token)
    client.api("PATCH", "settings", TINY)
    return client


def listed(server, collection):
    """A list that the API gives, by name."""
    return {entry["name"]: entry for entry in server.api("GET", collection)[collection]}


def cube(path, color):
    """Writes a scene whose middle pixel has that albedo."""
    scene = gltf.Scene()
    scene.box((0, 0, 0), (1, 1, 1), gltf.matte(color, name="Paint"))
    scene.camera((0.5, 0.5, 3), (0.5, 0.5, 0), 20)
    scene.lamp("point", 5, (0.5, 0.5, 3), name="Bulb")
    path.parent.mkdir(parents=True, exist_ok=True)
    return scene.save(path)


def color_in(client):
    """The albedo of the middle pixel, once the picture is finished."""
    client.wait_converged()
    albedo = client.picture("albedo")
    return tuple(round(float(part), 2) for part in albedo[len(albedo) // 2, albedo.shape[1] // 2])


def box_obj(size, header=""):
    """An OBJ of a box from the origin to `size`."""
    corners = [[side * (i >> axis & 1) for axis, side in enumerate(size)] for i in range(8)]
    faces = "1 5 7 3", "2 4 8 6", "1 2 6 5", "3 7 8 4", "1 3 4 2", "5 6 8 7"
    lines = [header, *(f"v {x} {y} {z}" for x, y, z in corners), *(f"f {f}" for f in faces)]
    return "\n".join(lines).encode() + b"\n"


def write_files(folder, files):
    """Each is bytes, or else is written as JSON."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
