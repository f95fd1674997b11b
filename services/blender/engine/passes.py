"""Blender's render passes, from Bounce's."""

from collections.abc import Callable
from dataclasses import dataclass

import bpy
import numpy as np

from ..base.encode import Floats
from ..base.parts import Json
from ..base.units import LUMENS_PER_WATT, from_bounce

_NO_DEPTH = 1e10  # As in Cycles.


@dataclass(frozen=True)
class Shot:
    """What the server sent, by pass, and how to read it."""

    pictures: dict[str, Floats]
    camera: Json
    metres: float

    def light(self, name: str) -> Floats:
        return self.pictures[name] / np.float32(LUMENS_PER_WATT)

    def combined(self) -> Floats:
        rgb = self.light("beauty")
        alpha = self.pictures.get("alpha", np.ones_like(rgb))[:, :, :1]
        return np.concatenate([rgb * alpha, alpha], axis=2)

    def position(self) -> Floats:
        return from_bounce(self.pictures["position"]) / np.float32(self.metres)

    def depth(self) -> Floats:
        """Along the camera's axis, as in Cycles; a panorama has none."""
        along_ray = self.pictures["depth"][:, :, :1]
        forward = np.subtract(self.camera["target"], self.camera["position"])
        offsets = self.pictures["position"] - self.camera["position"]
        depth = (offsets @ forward / np.linalg.norm(forward))[:, :, None]
        depth = along_ray if self.camera["projection"] == "panorama" else depth
        return np.where(along_ray > 0, depth / self.metres, _NO_DEPTH)


@dataclass(frozen=True)
class Pass:
    name: str
    channels: str
    kind: str
    switch: str  # The view layer's property. Those of `layer.bounce` start with "bounce.".
    sources: tuple[str, ...]
    make: Callable[[Shot], Floats]


PASSES = [
    Pass("Depth", "Z", "VALUE", "use_pass_z", ("depth", "position"), Shot.depth),
    Pass("Position", "XYZ", "VECTOR", "use_pass_position", ("position",), Shot.position),
    Pass("Normal", "XYZ", "VECTOR", "use_pass_normal", ("normal",),
         lambda shot: from_bounce(shot.pictures["normal"])),
    Pass("DiffCol", "RGB", "COLOR", "use_pass_diffuse_color", ("albedo",),
         lambda shot: shot.pictures["albedo"]),
    Pass("Direct", "RGB", "COLOR", "bounce.use_pass_direct", ("direct",),
         lambda shot: shot.light("direct")),
    Pass("Indirect", "RGB", "COLOR", "bounce.use_pass_indirect", ("indirect",),
         lambda shot: shot.light("indirect")),
]


def chosen_passes(layer: bpy.types.ViewLayer) -> list[Pass]:
    return [each for each in PASSES if layer.path_resolve(each.switch)]
