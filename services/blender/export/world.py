"""The world, as a latitude-longitude map and, for a sky with a disc, a sun."""

import math

import bpy
import numpy as np

from ..bake.jobs import Job
from ..base import encode
from ..base.parts import Entry, Json, Part
from ..base.units import LUMENS_PER_WATT, to_bounce
from ..shading import graph, rays
from ..shading.graph import Link, Node, Value, as_link
from ..shading.read import read_outputs
from ..shading.surface import emission_of
from .context import Context
from .textures import mapping_matrix

# The middle of a map lies towards +X in Blender, a quarter turn clockwise from where Bounce has it.
_QUARTER_TURN_DEG = 90
_SKY_SIZE, _IMAGE_SIZE = (512, 256), (2048, 1024)


def _turn_deg(vector: Value | None) -> float | None:
    """How far clockwise the map is turned, if a turn about the vertical is all that is done."""
    if vector is None or (isinstance(vector, Link) and vector.socket in ("Generated", "Object")
                          and "object" not in vector.node.settings):
        return 0
    if not isinstance(vector, Link) or vector.node.kind != "Mapping":
        return None
    inner, matrix = _turn_deg(vector.node.inputs["Vector"]), mapping_matrix(vector.node)
    if inner is None or not matrix:
        return None
    angle = math.atan2(matrix[1][0], matrix[0][0])
    is_turn = np.allclose(matrix, matrix.Rotation(angle, 4, "Z"), atol=1e-5)
    return inner + math.degrees(angle) if is_turn else None


def _has_disc(node: Node) -> bool:
    return (node.kind == "TexSky" and node.settings["sun_disc"]
            and node.settings["sky_type"] not in ("PREETHAM", "HOSEK_WILKIE"))


def _without_disc(link: Link) -> Link | None:
    node = link.node
    if not _has_disc(node):
        return None
    return Link(Node(node.kind, node.inputs, node.settings | {"sun_disc": False}), link.socket)


def _sun_of(value: Link) -> Json | None:
    for link in graph.links(value):
        if _has_disc(link.node):
            settings = link.node.settings
            up, around = settings["sun_elevation"], settings["sun_rotation"]
            level = math.cos(up)
            towards = [level * math.sin(around), level * math.cos(around), math.sin(up)]
            return {"towards": towards, "angle": settings["sun_size"]}
    return None


class World:
    """`entry` is the document's environment, and `sun` a lamp or None."""

    def __init__(self, world: bpy.types.World | None, context: Context) -> None:
        self.entry = Entry({"kind": "none"})
        self.sun: Json | None = None
        light = self._read(world, context) if world else graph.BLACK
        factor, terms = graph.factors(light)
        rgb = np.maximum(graph.triple(factor), 0)
        if not rgb.any():
            return
        strength = float(rgb.max())
        if not terms:
            self._show(Part.of(encode.exr(np.tile(rgb / strength, (4, 8, 1)))), strength)
        elif len(terms) > 1 or rgb.min() < strength or not self._show_file(terms[0], strength):
            tint = graph.triple_of(rgb / strength)
            self._show_baked(as_link(graph.multiply(graph.product(terms), tint)), strength, context)

    def _read(self, world: bpy.types.World, context: Context) -> Value:
        outputs = read_outputs(world, context.pictures, self.entry)
        if outputs is None:
            return graph.triple_of(world.color)
        shader = outputs.get("Surface")
        if "Volume" in outputs:
            self.entry.note("The volume is ignored")
        if shader and graph.uses(shader, "LightPath"):
            self.entry.note("The camera sees the world that lights the scene")
        return emission_of(shader, rays.DIFFUSE)

    def _show(self, part: Part, strength: float, turn_deg: float = 0) -> None:
        self.entry.fields = {"kind": "map", "map": self.entry.refer(part),
                             "strength": strength * LUMENS_PER_WATT,
                             "rotation_deg": (_QUARTER_TURN_DEG + turn_deg) % 360}

    def _show_file(self, link: Link, strength: float) -> bool:
        node, picture = link.node, link.node.picture
        if node.kind != "TexEnvironment" or not picture or "texture_mapping" in node.settings:
            return False
        turn_deg = _turn_deg(node.inputs.get("Vector"))
        if (turn_deg is None or node.settings["projection"] != "EQUIRECTANGULAR"
                or not picture.is_map_file or not picture.is_linear):
            return False
        self._show(picture.part, strength, turn_deg)
        return True

    def _show_baked(self, light: Link, strength: float, context: Context) -> None:
        sun = _sun_of(light)  # Too small for a map.
        size = _IMAGE_SIZE if any(link.node.picture for link in graph.links(light)) else _SKY_SIZE
        dome = as_link(graph.replace(light, _without_disc))
        job = Job("sphere", size, {"light": (dome, "exr")}, {"sun": sun})
        result = context.baker.result(job, "world", self.entry)
        if not result:
            return
        self.entry.note(f"Nodes are baked to a map of {size[0]} x {size[1]}")
        self._show(result["light"].part, strength)
        if sun and "sun" in result and (brightest := max(result["sun"].mean)) > 0:
            direction = -to_bounce(np.identity(4), 1)[:3, :3] @ sun["towards"]
            self.sun = {"type": "directional", "direction": direction.tolist(),
                        "color": [max(c / brightest, 0) for c in result["sun"].mean],
                        "intensity": brightest * strength * LUMENS_PER_WATT,
                        "angle_deg": math.degrees(sun["angle"])}
