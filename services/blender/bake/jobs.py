"""What to bake, and what comes of it."""

import io
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import bpy
import numpy as np

from ..base import encode
from ..base.parts import Json, Part, hash_of
from ..shading import graph
from ..shading.graph import Link, Triple, triple_of

# Raise it when the same job would give another result, so that no cache serves the old one.
_FORMAT = 1


@dataclass(frozen=True)
class Baked:
    part: Part
    scale: float  # What the image's values are to be multiplied by.
    mean: Triple
    is_flat: bool

    def array(self) -> encode.Floats:
        return np.load(io.BytesIO(self.part.read()))


Result = dict[str, Baked]


@dataclass(frozen=True)
class Job:
    """`kind` is "tile" (over the unit square of UVs), "atlas" (over a mesh) or "sphere" (over all
    directions). An output's encoding is "srgb", "light" (sRGB of any brightness), "linear",
    "normal", "exr" or "array"."""

    kind: str
    size: tuple[int, int]
    outputs: dict[str, tuple[Link, str]]
    settings: Json = field(default_factory=dict)
    mesh: Part | None = None

    @cached_property
    def _nodes(self) -> list[graph.Node]:
        return [link.node for link in graph.links(*(link for link, _ in self.outputs.values()))]

    @cached_property
    def _summary(self) -> Json:
        outputs = {name: {"node": link.node.key, "socket": link.socket, "encoding": encoding}
                   for name, (link, encoding) in self.outputs.items()}
        return {"kind": self.kind, "size": self.size, "outputs": outputs,
                "mesh": self.mesh and self.mesh.hash, **self.settings}

    @cached_property
    def key(self) -> str:
        return hash_of(json.dumps([_FORMAT, bpy.app.version[:2], self._summary]).encode())

    def write(self, folder: Path) -> None:
        parts = [node.picture.part for node in self._nodes if node.picture]
        files = {}
        for part in parts + ([self.mesh] if self.mesh else []):
            path = part.source if isinstance(part.source, Path) else folder / part.hash
            if not path.exists():
                path.write_bytes(part.read())
            files[part.hash] = str(path)
        nodes = {node.key: node.description for node in self._nodes}
        job = self._summary | {"nodes": nodes, "files": files}
        (folder / "job.json").write_text(json.dumps(job))

    def store(self, arrays: dict[str, encode.Floats], folder: Path) -> None:
        """Writes what `load` reads."""
        index = {}
        for name, array in arrays.items():
            array = np.nan_to_num(array)
            encoding = self.outputs[name][1] if name in self.outputs else "array"
            scale = max(float(array.max()), 1e-20) if encoding == "light" else 1.0
            (folder / name).write_bytes(_encode(array / scale, encoding))
            texels = array.reshape(-1, array.shape[-1])
            mean = np.resize(texels.mean(axis=0, dtype=np.float64), 3).tolist()
            index[name] = scale, mean, bool((texels == texels[0]).all())
        (folder / "index.json").write_text(json.dumps(index))


def _encode(array: encode.Floats, encoding: str) -> bytes:
    if encoding == "array":
        file = io.BytesIO()
        np.save(file, array)
        return file.getvalue()
    if encoding == "exr":
        return encode.exr(array)
    return encode.png(encode.srgb(array) if encoding in ("srgb", "light") else array)


def load(folder: Path) -> Result:
    index = json.loads((folder / "index.json").read_text())
    return {name: Baked(Part.of((folder / name).read_bytes()), scale, triple_of(mean), flat)
            for name, (scale, mean, flat) in index.items()}
