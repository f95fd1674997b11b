"""What many lights cost: the time of a sample in a hall, over that with one light."""

import numpy as np

from bench import renderers
from bench.measures import row
from support import gltf

DARK = {"emission": None}


def hall(path, lamps=0, triangles=0, emission=(100, 100, 100)):
    scene, rng = gltf.Scene(), np.random.default_rng(1)
    scene.box((-20, 0, -20), (20, 3, 20), gltf.matte())
    for x, z in rng.uniform(-19, 19, (100, 2)):
        scene.box((x, 0, z), (x + 1, 1, z + 1), gltf.matte())
    for x, z in rng.uniform(-20, 20, (lamps, 2)):
        scene.lamp("point", 1, (x, 2.5, z))
    if triangles:
        centres = rng.uniform((-20, 2.8, -20), (20, 2.9, 20), (triangles, 1, 3))
        corners = centres + [(0, 0, 0), (0.03, 0, 0), (0, 0, 0.03)]
        glow = gltf.matte((0, 0, 0), emission, doubleSided=False)
        scene.node(mesh=scene.mesh(corners.reshape(-1, 3), range(3 * triangles), glow))
    scene.camera((0, 1.7, 19), (0, 1, 0), 60)
    return scene.save(path)


def run(options):
    def cpu_s(**lights):
        scene = hall(options.output / "hall.glb", **lights)
        return renderers.bounce(
            scene, "320x180", 8 if options.quick else 32, "--gather", "off"
        ).cpu_s

    lamp, triangles = {"lamps": 1}, {"triangles": 100_000}
    for name, many, one in (
        ("1,000 lamps, over one lamp", {"lamps": 1000}, lamp),
        ("100,000 emissive triangles, over one lamp", triangles, lamp),
        ("them, over one lamp among the same triangles", triangles, lamp | triangles | DARK),
    ):
        ratio = np.median([cpu_s(**many) / cpu_s(**one) for _ in range(3)])
        yield row(f"Time of a sample with {name}", f"{ratio:.2f}", "at most 2", ratio <= 2)
