"""Materials."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..bake.jobs import Baked, Job
from ..base.parts import Entry, Json, Part
from ..base.units import LUMENS_PER_WATT, Matrix
from ..shading import graph, rays
from ..shading.graph import Link, Value, as_link
from ..shading.read import read_outputs
from ..shading.surface import Surface, emission_of, surface_of
from .context import Context
from .mesh import Layout, baking_area
from .textures import Placement, Source, source_of

_DEFAULT_COLOR = (0.8, 0.8, 0.8)
_STAND_INS = {"roughness": 0.5, "alpha": 1.0, "specular_color": 1.0}  # Until they are baked.
_TEXELS_PER_METRE, _SMALLEST_ATLAS, _LARGEST_TILE = 512, 128, 2048

# The fields that are colours. Those in "light" may be above 1.
_COLOR_ENCODINGS = {"color": "srgb", "sheen_color": "srgb", "diffuse_transmission_color": "srgb",
                    "emission": "light", "specular_color": "light"}
# Each pair becomes one texture, and so must lie on the mesh in one way.
_PAIRS = ("color", "alpha"), ("roughness", "metallic")
_ATTRIBUTE_SETTINGS = {"VertexColor": "layer_name", "Attribute": "attribute_name"}


@dataclass(frozen=True)
class Wearer:
    """The mesh and object that a material is baked on."""

    name: str
    matrix: Matrix  # Into Blender's world.
    color: tuple[float, ...]
    mesh: Callable[[tuple[str, ...]], Part]  # Packs it with the named attributes.


def _encoding(name: str) -> str:
    return _COLOR_ENCODINGS.get(name, "linear")


def _attribute_name(link: Link) -> str | None:
    return link.node.settings.get(_ATTRIBUTE_SETTINGS.get(link.node.kind, ""))


class Material:
    """`entry` has all but what needs an atlas: `worn_by` adds that."""

    def __init__(self, source: bpy.types.Material | None, context: Context) -> None:
        self.name = source.name_full if source else "Default"
        self.entry, self.layout = Entry({"double_sided": True}), Layout(uv_maps=())
        self._context = context
        self._stand_in = tuple(source.diffuse_color[:3]) if source else _DEFAULT_COLOR
        self._sources: dict[str, Source] = {}
        self._atlas: dict[str, tuple[Link, str]] = {}
        outputs = read_outputs(source, context.pictures, self.entry) if source else None
        if outputs is None:
            self.entry.fields |= {"color": list(self._stand_in), "specular": 0}
        else:
            surface = self._read_surface(outputs)
            for name, value in surface.values.items():
                self._read_value(name, value)
            for name, normal in surface.normals.items():
                self._read_normal(name, normal)
            self._read_volume(outputs.get("Volume"), surface)
            self._place_textures()
        self.layout = replace(self.layout, uv_maps=self.layout.uv_maps or ("",))

    @property
    def needs_atlas(self) -> bool:
        return bool(self._atlas)

    def _read_surface(self, outputs: dict[str, Value]) -> Surface:
        entry, shader = self.entry, outputs.get("Surface")
        if "Displacement" in outputs:
            entry.note("Displacement is ignored: use a Displace modifier")
        if not shader:
            return Surface({"alpha": 0.0}) if "Volume" in outputs else surface_of(None, entry)
        if not graph.uses(shader, "LightPath") and not graph.uses(shader, "NewGeometry",
                                                                  "Backfacing"):
            return surface_of(shader, entry)
        entry.note("Light Path and Backfacing choose one shader for all rays")
        surface = surface_of(rays.seen_by(shader, rays.CAMERA), entry)
        if surface.is_clear:
            entry.fields["hidden_from_camera"] = True
            surface = surface_of(rays.seen_by(shader, rays.DIFFUSE), entry)
        if surface_of(rays.seen_by(shader, rays.SHADOW), Entry()).is_clear and not surface.solid:
            entry.fields["casts_no_shadow"] = True
        front, back = (emission_of(shader, rays.DIFFUSE, behind) for behind in (False, True))
        if not graph.equals(front, 0):
            surface.values["emission"] = graph.divide(front, surface.values["alpha"])
            entry.fields["double_sided"] = not graph.equals(back, 0)
        return surface

    def _read_value(self, name: str, value: Value) -> None:
        if graph.uses(value, "Fresnel") or graph.uses(value, "LayerWeight"):
            self.entry.note("Fresnel and Layer Weight are averaged over all angles")
            value = rays.over_all_angles(value)
        if name == "emission":
            value = graph.multiply(value, LUMENS_PER_WATT)
        factor, terms = graph.factors(value)
        if terms and max(graph.triple(factor)) > 1 and _encoding(name) != "light":
            factor, terms = 1.0, [as_link(value)]
        if name == "color":
            terms = self._take_vertex_colors(terms)
        self.entry.fields[name] = list(graph.triple(factor)) if name in _COLOR_ENCODINGS else factor
        if terms:
            self._sources[name] = source_of(terms, _encoding(name))

    def _take_vertex_colors(self, terms: list[Link]) -> list[Link]:
        for term in terms:
            on_mesh = term.node.settings.get("attribute_type", "GEOMETRY") == "GEOMETRY"
            if term.socket == "Color" and on_mesh and _attribute_name(term) is not None:
                self.layout = replace(self.layout, colors=_attribute_name(term))
                return [other for other in terms if other is not term]
        return terms

    def _read_normal(self, name: str, link: Link) -> None:
        node, inner = link.node, link.node.inputs.get("Normal")
        if node.kind == "Bevel" or (node.kind == "Bump" and isinstance(inner, Link)):
            self.entry.note(f"The {node.kind} node is ignored")
            if isinstance(inner, Link):
                self._read_normal(name, inner)
        elif node.kind == "NormalMap" and node.settings["space"] == "TANGENT":
            color, strength = node.inputs["Color"], node.inputs["Strength"]
            source = source_of([color], "linear") if isinstance(color, Link) else None
            if source and source.placement and isinstance(strength, float):
                self._sources[name], self.entry.fields[f"{name}_scale"] = source, strength
            elif source:
                self._atlas[name] = link, "normal"
        elif node.kind != "Bump" or isinstance(node.inputs.get("Height"), Link):
            self._atlas[name] = link, "normal"

    def _read_volume(self, volume: Value | None, surface: Surface) -> None:
        self.entry.fields["solid"] = surface.solid
        if not isinstance(volume, Link):
            return
        color, density = (volume.node.inputs.get(name) for name in ("Color", "Density"))
        if (volume.node.kind != "VolumeAbsorption" or not surface.solid
                or not isinstance(color, tuple) or not isinstance(density, float)):
            self.entry.note("The volume is ignored")
        elif density > 0:
            self.entry.fields["attenuation_color"] = [math.exp(min(c - 1, 0)) for c in color]
            self.entry.fields["attenuation_distance"] = self._context.metres / density

    def _place_textures(self) -> None:
        placed = {name: s.placement for name, s in self._sources.items() if s.placement}
        for pair in _PAIRS:
            if len({self._sources[name].placement for name in pair if name in self._sources}) > 1:
                placed = {name: p for name, p in placed.items() if name not in pair}
        uv_maps = list(dict.fromkeys(placement.uv_map for placement in placed.values()))
        if self._atlas or len(placed) < len(self._sources) or len(uv_maps) > 2:
            del uv_maps[1:]  # The atlas takes the second set.
        self.layout = replace(self.layout, uv_maps=tuple(uv_maps))
        for name, source in self._sources.items():
            if name in placed and placed[name].uv_map in uv_maps:
                uv_set = uv_maps.index(placed[name].uv_map)
                self._add_texture(name, source, placed[name].fields(uv_set))
            else:
                self._atlas[name] = source.link, _encoding(name)

    def _add_texture(self, name: str, source: Source, placement: Json) -> None:
        if source.picture:
            image = {"image": self.entry.refer(source.picture.part), "channel": source.channel}
            self.entry.fields[f"{name}_texture"] = placement | image
            return
        job = Job("tile", (_LARGEST_TILE,) * 2, {name: (source.tile, _encoding(name))})
        result = self._context.baker.result(job, (self.name, name), self.entry)
        self._add_baked(self.entry, name, result[name] if result else None, placement)

    def _add_baked(self, entry: Entry, name: str, baked: Baked | None, placement: Json) -> None:
        factor = entry.fields.get(name)
        if baked and (factor is None or not baked.is_flat):
            entry.note("Nodes are baked to a texture")
            entry.fields[f"{name}_texture"] = placement | {"image": entry.refer(baked.part)}
        if factor is None:
            return
        stand_in = self._stand_in if name == "color" else _STAND_INS.get(name, 0)
        gain = stand_in if not baked else baked.mean if baked.is_flat else baked.scale
        product = np.multiply(factor, gain)
        entry.fields[name] = (product if name in _COLOR_ENCODINGS else product.mean()).tolist()

    def worn_by(self, wearer: Wearer) -> tuple[Entry, Layout]:
        links = list(graph.links(*(link for link, _ in self._atlas.values())))
        mesh = wearer.mesh(tuple(sorted({name for link in links
                                         if (name := _attribute_name(link)) is not None})))
        scale = np.linalg.norm(wearer.matrix[:3, :3], axis=0).round(3) * self._context.metres
        side = math.sqrt(baking_area(mesh, tuple(scale))) * _TEXELS_PER_METRE
        size = min(2 ** round(math.log2(max(side, _SMALLEST_ATLAS))), self._context.bake_size)
        # The object is left out where the nodes do not ask about it, so that a move bakes nothing.
        kinds = {link.node.kind for link in links}
        in_world = (kinds & {"NewGeometry", "VectorTransform"}
                    or any("object" in link.node.settings or link.socket == "Location"
                           for link in links))
        settings = {"name": "Baked", "color": [1, 1, 1, 1],
                    "matrix": np.diag([*scale / self._context.metres, 1]).tolist()}
        if in_world:
            settings["matrix"] = wearer.matrix.tolist()
        if "ObjectInfo" in kinds:
            settings |= {"name": wearer.name, "color": wearer.color}

        own = self.entry
        entry = Entry(dict(own.fields), list(own.parts), list(own.notes), own.waiting)
        job = Job("atlas", (size, size), self._atlas, settings, mesh)
        purpose = self.name, wearer.name, mesh.hash, tuple(self._atlas)
        result = self._context.baker.result(job, purpose, entry) or {}
        for name in self._atlas:
            self._add_baked(entry, name, result.get(name), Placement(wrap="clamp").fields(uv_set=1))
        return entry, replace(self.layout, atlas=result.get("uvs"))
