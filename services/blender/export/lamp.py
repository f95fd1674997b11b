"""Lamps, as bright as in Cycles. There, a point or spot lamp of P watts gives P / 4 pi watts a
steradian, an area lamp P / pi along its axis, and a sun its strength in watts a square unit."""

import math

import bpy
import numpy as np

from ..bake.jobs import Job
from ..base import encode
from ..base.encode import Floats
from ..base.parts import Entry, Json, Part
from ..base.units import LUMENS_PER_WATT, LUMINANCE, Matrix, unit_vector
from ..shading import graph, rays
from ..shading.graph import Link, Node, Value
from ..shading.read import read_outputs
from ..shading.surface import emission_of
from .context import Context

_ANGLES = np.radians(np.linspace(0, 180, 181, dtype=np.float32))  # Of a profile, from the axis.
_PLANES = 72  # Of a profile, around the axis.
_NARROWEST_SPREAD = math.radians(6)  # That those angles can describe.
_OUTWARD = Link(Node("TexCoord"), "Generated")  # In a baked sphere, the direction.


def _by_direction(link: Link) -> Value | None:
    """Rewrites a lamp's nodes as a world's, which Cycles can then render for all directions."""
    node = link.node
    if node.kind == "TexIES" and not node.settings["ies"]:
        return graph.multiply(node.inputs["Strength"], 100.0)  # As Cycles, without a file.
    if node.kind == "TexIES":
        inputs = {"Vector": _OUTWARD} | node.inputs | {"Strength": 1.0}
        unit = Link(Node(node.kind, inputs, node.settings), link.socket, scalar=True)
        return graph.multiply(unit, node.inputs["Strength"])
    if node.kind == "LightFalloff":
        return node.inputs["Strength"]
    return _OUTWARD if link.socket == "Normal" and node.kind == "TexCoord" else None


def _profile_of(sphere: Floats) -> Floats:
    """From a bake with two pixels between angles and two between planes, as encode.ies takes."""
    values = sphere @ np.array(LUMINANCE, np.float32)
    rows = np.concatenate([values[:1], values, values[-1:]])
    values = (rows[0::2] + rows[1::2]) / 2
    after = (_PLANES - 2 * np.arange(_PLANES + 1)) % (2 * _PLANES)  # Planes run right to left.
    profile = ((values[:, after] + values[:, after - 1]) / 2).T
    is_round = np.ptp(profile, axis=0).max() <= 0.01 * profile.max()
    return profile.mean(axis=0, keepdims=True) if is_round else profile


def _cone(light: bpy.types.SpotLight) -> Floats:
    edge = math.cos(light.spot_size / 2)
    x = np.clip((np.cos(_ANGLES) - edge) / max((1 - edge) * light.spot_blend, 1e-6), 0, 1)
    return x * x * (3 - 2 * x)


def _spread(light: bpy.types.AreaLight) -> Floats:
    """Cycles puts a grid before the lamp, and keeps its whole output."""
    half = min(max(light.spread, _NARROWEST_SPREAD), math.pi - 1e-4) / 2
    passed = np.maximum(math.tan(half) * np.cos(_ANGLES) - np.sin(_ANGLES), 0)
    return passed / (math.tan(half) - half)


class Lamp:
    """A light's data. `entry` has all that does not depend on its object: `placed` adds that."""

    def __init__(self, light: bpy.types.Light, context: Context) -> None:
        self.entry, self._metres = Entry(), context.metres
        self._size = (0.0, 0.0)
        color, profile = self._read_nodes(light, context)
        fields = self.entry.fields
        fields["color"] = np.maximum(np.multiply(color, light.color[:]), 0).tolist()
        power = max(light.energy, 0) * 2 ** getattr(light, "exposure", 0) * LUMENS_PER_WATT
        if getattr(light, "use_temperature", False):
            fields["color"] = np.multiply(fields["color"], light.temperature_color[:]).tolist()
        if light.energy < 0:
            self.entry.note("A lamp of negative power is off")
        if not light.use_shadow:
            self.entry.note("It casts shadows all the same")
        if light.type == "SUN":
            fields |= {"type": "directional", "intensity": power,
                       "angle_deg": math.degrees(light.angle)}
            return
        # Cycles knows no metres, so the same picture needs more candela in a larger unit.
        power *= context.metres ** 2
        if light.type == "AREA":
            profile = self._shape_area(light, power, profile)
        else:
            profile = self._shape_bulb(light, power, profile)
        if profile is not None and not profile.any():
            fields["intensity"] = 0
        elif profile is not None:
            fields["profile"] = self.entry.refer(Part.of(encode.ies(profile)))

    def _read_nodes(self, light: bpy.types.Light,
                    context: Context) -> tuple[graph.Triple, Floats | None]:
        outputs = read_outputs(light, context.pictures, self.entry)
        if outputs is None:
            return graph.WHITE, None
        emission = emission_of(outputs.get("Surface"), rays.DIFFUSE)
        if graph.uses(emission, "LightFalloff", "Linear", "Constant"):
            self.entry.note("Its light falls off with the square of the distance")
        factor, terms = graph.factors(graph.replace(emission, _by_direction))
        if not terms:
            return graph.triple(factor), None
        varying = graph.product(terms)
        if any(link.node.kind != "TexIES" for link in terms):
            self.entry.note("Its nodes are baked to one colour, and a brightness by direction")
        job = Job("sphere", (2 * _PLANES, 2 * (len(_ANGLES) - 1)), {"light": (varying, "array")})
        result = context.baker.result(job, ("lamp", light.name_full), self.entry)
        if not result or not graph.luminance(result["light"].mean) > 0:
            return graph.BLACK, None
        baked = result["light"]
        color = graph.triple_of(np.multiply(factor, baked.mean))
        if baked.is_flat:
            return color, None
        return color, _profile_of(baked.array()) / graph.luminance(baked.mean)

    def _shape_bulb(self, light: bpy.types.Light, power: float,
                    profile: Floats | None) -> Floats | None:
        fields = self.entry.fields
        fields |= {"type": "point", "intensity": power / (4 * math.pi),
                   "radius": light.shadow_soft_size * self._metres}
        if light.type != "SPOT":
            return profile
        edge = math.cos(light.spot_size / 2)
        fields |= {"type": "spot", "outer_cone_deg": math.degrees(light.spot_size / 2),
                   "inner_cone_deg": math.degrees(math.acos(edge + (1 - edge) * light.spot_blend)),
                   "smoothstep": True}
        return None if profile is None else profile * _cone(light)

    def _shape_area(self, light: bpy.types.AreaLight, power: float,
                    profile: Floats | None) -> Floats | None:
        is_round = light.shape in ("DISK", "ELLIPSE")
        is_even = light.shape in ("SQUARE", "DISK")
        self._size = light.size, light.size if is_even else light.size_y
        self.entry.fields |= {"type": "disc" if is_round else "rectangle",
                              "intensity": power / math.pi}
        if light.spread < _NARROWEST_SPREAD:
            self.entry.note("Its spread is widened to 6 degrees")
        if profile is None and light.spread > math.pi - 1e-3:
            return None
        return _spread(light)[None] * (1 if profile is None else profile)

    def placed(self, matrix: Matrix, seen_by_camera: bool) -> Json:
        """`matrix` leads into Bounce's world."""
        x, y, z, position = matrix[:3].T
        fields = self.entry.fields | {
            "position": position.tolist(), "direction": unit_vector(-z), "across": unit_vector(x),
            "hidden_from_camera": not seen_by_camera,
        }
        if fields["type"] in ("rectangle", "disc"):
            width, height = np.maximum(self._size * np.linalg.norm([x, y], axis=1), 1e-4).tolist()
            fields |= {"width": width, "height": height}
            area = width * height * (math.pi / 4 if fields["type"] == "disc" else 1)
            fields["intensity"] /= 1 if "profile" in fields else area  # Without one, it is nits.
        return fields
