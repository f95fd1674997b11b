"""What the conversion of every material, lamp and world needs."""

from dataclasses import dataclass

from ..bake.baker import Baker
from ..shading.images import Pictures


@dataclass(frozen=True)
class Context:
    pictures: Pictures
    baker: Baker
    metres: float  # The length of Blender's unit.
    bake_size: int  # The most texels along a side of an atlas.
