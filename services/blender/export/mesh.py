"""Evaluated meshes as parts, one for each material slot. docs/documents.md has the layout."""

import ctypes
import io
import struct
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeVar

import bpy
import numpy as np
from numpy.typing import NDArray

from ..bake.jobs import Baked
from ..base.encode import Floats
from ..base.parts import Part

Indices = NDArray[np.int32]
T = TypeVar("T", bound=np.generic)

_HAS_NORMALS, _HAS_FIRST_UVS, _HAS_COLORS = 1, 2, 8

# For each type of attribute, the name of its property and how many numbers that has.
_ATTRIBUTE_TYPES = {
    "FLOAT": ("value", 1), "INT": ("value", 1), "BOOLEAN": ("value", 1), "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3), "FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4),
}

SPECK = Part.of(struct.pack("<4s3I9f3I", b"MESH", 3, 1, 0, 0, 0, 0, 0.1, 0, 0, 0, 0.1, 0, 0, 1, 2))


@dataclass(frozen=True)
class Layout:
    """What a material reads of a mesh. The name "" is the layer that is active for rendering."""

    uv_maps: tuple[str, ...] = ("",)
    colors: str | None = None
    atlas: Baked | None = None  # UVs for the second set, three for each triangle.


def _floats(items: bpy.types.bpy_prop_collection, name: str, width: int) -> Floats:
    array = np.empty((len(items), width), np.float32)
    items.foreach_get(name, array.ravel())
    return array


def _integers(items: bpy.types.bpy_prop_collection, name: str, width: int = 1) -> Indices:
    array = np.empty(len(items) * width, np.int32)
    items.foreach_get(name, array)
    return array


def _at(values: NDArray[T], places: Indices | None) -> NDArray[T]:
    """The rows at those places, or all."""
    return values if places is None else values.take(places, axis=0)


def _triangle_corners(triangles: bpy.types.MeshLoopTriangles) -> Indices:
    """foreach_get takes these one by one, which is slower than all else here. Where Blender has
    them as plain rows of three integers, they are copied at once."""
    start, last = triangles[0].as_pointer(), len(triangles) - 1
    if last and triangles[last].as_pointer() - start == 12 * last:
        rows = np.ctypeslib.as_array((ctypes.c_int32 * (3 * last + 3)).from_address(start))
        if rows[-3:].tolist() == list(triangles[last].loops):
            return rows.reshape(-1, 3).copy()
    return _integers(triangles, "loops", 3).reshape(-1, 3)


def _share_vertices(vertices: Indices, attributes: list[Floats]) -> tuple[Indices, Indices]:
    """Returns the corners to keep, and each corner's place among them. One corner stands for each
    vertex, and for the others there that equal it: that needs no sort. The importer welds more."""
    corners = np.arange(len(vertices), dtype=np.int32)
    chosen = np.empty(vertices.max() + 1, np.int32)
    chosen[vertices] = corners
    owners = chosen.take(vertices)
    differs = np.zeros(len(vertices), bool)
    for values in attributes:
        for column in (values != values.take(owners, axis=0)).T:
            differs |= column
    np.copyto(owners, corners, where=differs)
    kept = corners[owners == corners]
    corners[kept] = np.arange(len(kept))
    return kept, corners.take(owners)


class MeshReader:
    """Reads an object's arrays when first needed. It lasts only while the object is at hand."""

    def __init__(self, source: bpy.types.Object) -> None:
        self._source = source

    @cached_property
    def _mesh(self) -> bpy.types.Mesh:
        return self._source.to_mesh()

    def close(self) -> None:
        if "_mesh" in vars(self):
            self._source.to_mesh_clear()

    @cached_property
    def _triangle_slots(self) -> Indices | None:
        """None if all are in the first."""
        found = self._mesh.attributes.get("material_index")
        if found and (slots := _integers(found.data, "value")).any():
            return slots.take(_integers(self._mesh.loop_triangle_polygons, "value"))
        return None

    @cached_property
    def _triangles(self) -> Indices:
        return _triangle_corners(self._mesh.loop_triangles)

    @cached_property
    def _positions(self) -> Floats:
        return _floats(self._mesh.attributes["position"].data, "vector", 3)

    @cached_property
    def _corner_vertices(self) -> Indices:
        return _integers(self._mesh.attributes[".corner_vert"].data, "value")

    @cached_property
    def _normals(self) -> Floats:
        return _floats(self._mesh.corner_normals, "vector", 3)

    def slots(self) -> list[int]:
        """Those that have triangles."""
        if not self._mesh or not self._mesh.polygons:
            return []
        return [0] if self._triangle_slots is None else np.unique(self._triangle_slots).tolist()

    def _in_slot(self, slot: int) -> NDArray[np.bool_] | slice:
        return slice(None) if self._triangle_slots is None else self._triangle_slots == slot

    def _uv_layer(self, name: str) -> bpy.types.MeshUVLoopLayer | None:
        layers = self._mesh.uv_layers
        return layers.get(name) or next((layer for layer in layers if layer.active_render), None)

    def _uvs(self, name: str, corners: Indices | None) -> Floats | None:
        layer = self._uv_layer(name)
        return _at(_floats(layer.uv, "vector", 2), corners) if layer else None

    def _attribute(self, name: str) -> Floats | None:
        """As RGBA, for each corner."""
        found = self._mesh.attributes.get(name or self._mesh.attributes.default_color_name)
        if not found or found.data_type not in _ATTRIBUTE_TYPES or found.domain == "EDGE":
            return None
        values = _floats(found.data, *_ATTRIBUTE_TYPES[found.data_type])
        if found.domain == "FACE":
            values = values.repeat(_integers(self._mesh.polygons, "loop_total"), axis=0)
        values = _at(values, self._corner_vertices if found.domain == "POINT" else None)
        rgba = np.tile(np.array([0, 0, 0, 1], np.float32), (len(values), 1))
        rgba[:, :3 if values.shape[1] == 1 else values.shape[1]] = values
        return rgba

    def pack(self, slot: int, layout: Layout) -> Part:
        triangles = self._triangles[self._in_slot(slot)].ravel()
        # Those of the faces' corners that matter. Triangles share them, but for an atlas's UVs.
        is_whole = self._triangle_slots is None and not layout.atlas
        corners = None if is_whole else triangles
        attributes: dict[int, Floats] = {}
        if self._mesh.normals_domain != "FACE":
            attributes[_HAS_NORMALS] = _at(self._normals, corners)
        uv_sets = [self._uvs(name, corners) for name in layout.uv_maps]
        if layout.atlas:
            uv_sets[1:] = [layout.atlas.array()]
        for index, uvs in enumerate(uv_sets):
            if uvs is not None:
                uvs[:, 1] = 1 - uvs[:, 1]  # Bounce counts from an image's top.
                attributes[_HAS_FIRST_UVS << index] = uvs
        if layout.colors is not None and (rgba := self._attribute(layout.colors)) is not None:
            attributes[_HAS_COLORS] = _at(rgba[:, :3], corners)

        vertices = _at(self._corner_vertices, corners)
        kept, places = _share_vertices(vertices, list(attributes.values()))
        arrays = [_at(self._positions, _at(vertices, kept)),
                  *(_at(values, kept) for values in attributes.values()),
                  _at(places, triangles if is_whole else None)]
        header = struct.pack("<4sIII", b"MESH", len(kept), len(triangles) // 3, sum(attributes))
        return Part.of(b"".join([header, *(array.data for array in arrays)]))

    def pack_for_baking(self, slot: int, attributes: tuple[str, ...]) -> Part:
        mesh, corners = self._mesh, self._triangles[self._in_slot(slot)].ravel()
        used, triangles = np.unique(self._corner_vertices.take(corners), return_inverse=True)
        arrays = {
            "positions": self._positions.take(used, axis=0),
            "triangles": triangles.reshape(-1, 3),
            "normals": self._normals.take(corners, axis=0),
            "texture_space": np.array([mesh.texspace_location, mesh.texspace_size]),
        }
        for layer in sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)[:7]:
            arrays[f"uv:{layer.name}"] = _floats(layer.uv, "vector", 2).take(corners, axis=0)
        for name in attributes:
            if name not in mesh.uv_layers and (rgba := self._attribute(name)) is not None:
                arrays[f"attribute:{name or mesh.attributes.default_color_name}"] = rgba[corners]
        file = io.BytesIO()
        np.savez(file, **arrays)
        return Part.of(file.getvalue())


@lru_cache(maxsize=1024)
def baking_area(mesh: Part, scale: tuple[float, ...]) -> float:
    """Of a mesh packed for baking, with its axes scaled."""
    with np.load(io.BytesIO(mesh.read())) as arrays:
        a, b, c = (arrays["positions"] * scale)[arrays["triangles"].T]
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


@dataclass(eq=False)
class Geometry:
    """What has been made of one evaluated mesh, which several objects may share."""

    slots: list[int]
    users: set[int]  # The session_uid of each object that shows it.
    round: int  # In which it was read.
    parts: dict[Hashable, Part] = field(default_factory=dict)

    def part(self, key: Hashable, make: Callable[[], Part]) -> Part:
        if key not in self.parts:
            self.parts[key] = make()
        return self.parts[key]


class Geometries:
    """Keeps each mesh from one round of export to the next, by its address."""

    def __init__(self) -> None:
        self._known: dict[int, Geometry] = {}
        self._used: dict[int, Geometry] = {}
        self._round = 0

    def begin_round(self, changed_objects: set[int]) -> None:
        self._known = {address: geometry for address, geometry in self._used.items()
                       if geometry.users.isdisjoint(changed_objects)}
        self._used = {}
        self._round += 1

    def get(self, address: int, user: int, reader: MeshReader) -> Geometry:
        geometry = self._used.get(address) or self._known.get(address)
        # A newcomer may have been given the address of a mesh that has gone.
        if not geometry or (user not in geometry.users and geometry.round != self._round):
            geometry = Geometry(reader.slots(), geometry.users if geometry else set(), self._round)
        geometry.users.add(user)
        self._used[address] = geometry
        return geometry
