"""Time to the first picture, and the time and memory that large scenes take."""

import tempfile
import time
from pathlib import Path

import numpy as np

from bench.measures import row
from support import gltf
from support.bounce import Server
from support.images import encode_bitmap
from support.programs import memory_mb

TINY = {"width": 160, "height": 90, "target_spp": 1, "quality": "final"}


def terrain(scene, triangles):
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.meshgrid(*[np.linspace(0, 1, side, dtype="f4")] * 2)
    positions = np.stack([x, 0.02 * np.sin(40 * x) * np.cos(50 * z), z], -1).reshape(-1, 3)
    first = np.arange(side * side, dtype="u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = first + np.array([0, side, 1, 1, side, side + 1], "u4")
    normals = np.broadcast_to((0, 1, 0), positions.shape)
    return scene.mesh(positions, indices, gltf.matte(), NORMAL=normals)


def one_mesh(triangles):
    scene = gltf.Scene()
    scene.node(mesh=terrain(scene, triangles))
    return scene


def instances():
    scene = gltf.Scene()
    mesh = terrain(scene, 100_000)
    for i in range(10_000):
        scene.node(mesh=mesh, translation=[i % 100, 0, i // 100])
    return scene


def gallery():
    scene, ramp = gltf.Scene(), np.linspace(0, 255, 4096).astype("u1")
    for i in range(40):
        pixels = np.dstack(np.broadcast_arrays(ramp, ramp[:, None], np.uint8(6 * i)))
        material = gltf.matte((1, 1, 1))
        material["pbrMetallicRoughness"]["baseColorTexture"] = scene.texture(
            encode_bitmap(pixels, "JPEG")
        )
        scene.quad((i % 8, i // 8, 0), (0.45, 0, 0), (0, 0.45, 0), material)
    return scene


def load(scene, *arguments):
    """Seconds from the command to a sample that the worker traced, and its most memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        path = scene.save(Path(folder, "scene.glb"))
        start_s = time.monotonic()
        with Server(path, "--roles", "strict", *arguments, data=f"{folder}/data") as server:
            server.api("PATCH", "settings", TINY)
            server.wait_converged(600)
            return time.monotonic() - start_s, memory_mb(*server.pids("bounce-indirect"), "VmHWM")


def first_picture(scene):
    with tempfile.TemporaryDirectory() as data:
        start_s = time.monotonic()
        with Server(scene, "--workers", 2, data=data) as server, server.stream() as stream:
            stream.frame()
            seconds = time.monotonic() - start_s
            server.wait_for_status(lambda status: status["spp"] > 0, "a whole picture")
            return seconds, max(memory_mb(pid, "VmHWM") for pid in server.pids("bounce-indirect"))


def run(options):
    seconds, mb = first_picture(options.scenes / "interiors/white-room.glb")
    yield row("white-room: command to first picture", f"{seconds:.1f} s", "under 3 s", seconds < 3)
    yield row("white-room: a worker's memory", f"{mb:.0f} MB", "under 250 MB", mb < 250)
    if options.quick:
        return
    (small_s, small_mb), (large_s, large_mb) = load(one_mesh(10**6)), load(one_mesh(10**7))
    for what, small, large in ("seconds", small_s, large_s), ("a worker's MB", small_mb, large_mb):
        value = f"{large:.1f} / {small:.1f}, {large / small:.1f}"
        yield row(
            f"10 million triangles over 1 million: {what}", value, "at most 12", large <= 12 * small
        )
    yield row("A worker's bytes a triangle", f"{large_mb / 10:.0f}", "under 150", large_mb < 1500)
    _, mb = load(instances())
    yield row(
        "10,000 instances of 100,000 triangles: a worker", f"{mb:.0f} MB", "under 300 MB", mb < 300
    )
    _, mb = load(gallery(), "--memory-mb", 1000)
    yield row(
        "Forty 4K textures under a limit of 1,000 MB: a worker",
        f"{mb:.0f} MB",
        "under 1,000 MB",
        mb < 1000,
    )
