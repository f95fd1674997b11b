"""What bounce-import makes of a file, read back from its store."""

import json
import struct
import tempfile
from pathlib import Path

import numpy as np

from support.programs import run
from support.stand_in import messages

MESH_ARRAYS = [  # name, type, values an item
    ("positions", "<f4", 3),
    ("indices", "<u4", 3),
    ("normals", "<f4", 3),
    ("tangents", "<f4", 4),
    ("uvs", "<f4", 2),
    ("second_uvs", "<f4", 2),
    ("colors", "<u2", 4),
]


def refusal(path, *options, **more):
    """The message with which the file is refused."""
    result = run("bounce-import", path, *options, **more)
    assert result.returncode == 1 and "Sanitizer" not in result.stderr, result
    return json.loads(result.stdout)["error"]


class Compiled:
    def __init__(self, path, *options):
        with tempfile.TemporaryDirectory() as store:
            result = run("bounce-import", path, "--store", store, "--temporary", *options)
            assert result.returncode == 0, result.stdout + result.stderr
            self.blobs = {p.name: p.read_bytes() for p in Path(store).iterdir() if p.is_file()}
        self.report = json.loads(result.stdout)
        self.notes = " ".join(self.report["notes"])
        self.manifest = messages("scene").Manifest.FromString(self.blobs[self.report["hash"]])
        self.materials = {material.name: material for material in self.manifest.materials}

    def mesh(self, index=0):
        """Its arrays, by name."""
        data, arrays, at = self.blobs[self.manifest.meshes[index].hash.hex()], {}, 16
        vertices, triangles, present = struct.unpack_from("<3I", data, 4)
        for bit, (name, kind, width) in enumerate(MESH_ARRAYS):
            if present >> bit & 1:
                count = triangles if name == "indices" else vertices
                arrays[name] = np.frombuffer(data, kind, count * width, at).reshape(count, width)
                at += (arrays[name].nbytes // 16 + 1) * 16
        return arrays

    def triangles(self):
        """The corners of every triangle, in the world."""
        placed = []
        for instance in self.manifest.instances:
            mesh, rows = self.mesh(instance.mesh), np.reshape(instance.transform, (3, 4))
            placed.append(mesh["positions"][mesh["indices"]] @ rows[:, :3].T + rows[:, 3])
        return np.concatenate(placed)

    def texels(self, use):
        """The RGBA of the largest level of the texture that a material uses."""
        data = self.blobs[self.manifest.textures[use.texture].hash.hex()]
        width, height = struct.unpack_from("<2I", data, 8)
        return np.frombuffer(data, np.uint8, 4 * width * height, 16).reshape(height, width, 4)
