"""Scene documents and their parts, as a script would write them."""

import hashlib
import json
import struct

import numpy as np

IDENTITY = np.identity(4).ravel().tolist()


def hash_of(data):
    return hashlib.blake2b(data, digest_size=32).hexdigest()


def moved(x=0, y=0, z=0):
    return IDENTITY[:12] + [x, y, z, 1]


def square(side=1.0):
    """In the plane z = 0, with UVs."""
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "<f4")
    positions = np.column_stack([(uvs - 0.5) * (side, -side), np.zeros(4)]).astype("<f4")
    indices = np.array([0, 1, 2, 0, 2, 3], "<u4")
    header = struct.pack("<4s3I", b"MESH", 4, 2, 2)
    return header + positions.tobytes() + uvs.tobytes() + indices.tobytes()


class Document(dict):
    """A glowing square that fills the middle of its camera's view."""

    def __init__(self):
        self.parts = {}
        self.update({
            "format": 1,
            "objects": {"Sign": {"pieces": [{"mesh": self.part(square()), "material": "Glow"}]}},
            "materials": {"Glow": {"color": [0, 0, 0], "specular": 0, "emission": [30, 20, 10]}},
            "cameras": {"Front": {"position": [0, 0, 3], "target": [0, 0, 0]}},
        })

    def part(self, data):
        self.parts[hash_of(data)] = data
        return hash_of(data)

    def save(self, folder):
        (folder / "parts").mkdir(parents=True, exist_ok=True)
        for name, data in self.parts.items():
            (folder / "parts" / name).write_bytes(data)
        (folder / "scene.bounce").write_text(json.dumps(self))
        return folder / "scene.bounce"

    def send(self, server, name="sign.bounce", query=""):
        for missing in server.api("POST", "parts", {"parts": list(self.parts)})["missing"]:
            server.api("PUT", f"parts/{missing}", self.parts[missing])
        return server.api("PUT", f"scenes/{name}{query}", self)
