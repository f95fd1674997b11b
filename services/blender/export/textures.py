"""The cheapest way to get a varying value into a texture: as the image that it already is, baked
once as a tile that repeats as its images do, or baked over each mesh."""

from dataclasses import dataclass

import numpy as np
from mathutils import Euler, Matrix

from ..base.parts import Json
from ..shading import graph
from ..shading.graph import Link, Node, Value, as_link
from ..shading.images import Picture

_WRAPS = {"REPEAT": "repeat", "EXTEND": "clamp", "MIRROR": "mirror"}

# With those whose names start with "Tex", the nodes that give other values at other places.
_SPATIAL_NODES = {
    "AmbientOcclusion", "Attribute", "Bevel", "Bump", "CameraData", "NewGeometry", "NormalMap",
    "ObjectInfo", "Tangent", "UVMap", "VectorTransform", "VertexColor", "Wireframe",
}


@dataclass(frozen=True)
class Placement:
    uv_map: str = ""
    transform: tuple[float, ...] = (1, 0, 0, 0, 1, 0)
    wrap: str = "repeat"
    nearest: bool = False

    def fields(self, uv_set: int) -> Json:
        return {"uv_set": uv_set, "transform": list(self.transform), "wrap": self.wrap,
                "nearest": self.nearest, "keeps_normals": True}


@dataclass(frozen=True)
class Source:
    link: Link
    tile: Link  # The same, with its images laid on the unit square of UVs.
    placement: Placement | None = None  # Without one, it needs an atlas.
    picture: Picture | None = None  # Without one, it needs a bake.
    channel: str = "g"  # Of the picture, for a value that is one number.


def mapping_matrix(node: Node) -> Matrix | None:
    """Of a Mapping node whose settings are constant."""
    location = node.inputs.get("Location", graph.BLACK)
    rotation, scale = node.inputs["Rotation"], node.inputs["Scale"]
    if any(isinstance(value, Link) for value in (location, rotation, scale)):
        return None
    matrix = Matrix.LocRotScale(location, Euler(rotation), scale)
    kinds = {"POINT": matrix, "VECTOR": matrix, "TEXTURE": matrix.inverted_safe()}
    return kinds.get(node.settings["vector_type"])


def _uv_transform(vector: Value | None) -> tuple[str, Matrix] | None:
    if vector is None:
        return "", Matrix()
    if not isinstance(vector, Link):
        return None
    node = vector.node
    if vector.socket == "UV" and node.kind in ("TexCoord", "UVMap"):
        return node.settings.get("uv_map", ""), Matrix()
    if node.kind != "Mapping":
        return None
    inner, matrix = _uv_transform(node.inputs["Vector"]), mapping_matrix(node)
    return (inner[0], matrix @ inner[1]) if inner and matrix else None


def _placement(node: Node) -> Placement | None:
    """Of an Image Texture node that reads UVs through Mapping nodes alone."""
    settings, found = node.settings, _uv_transform(node.inputs.get("Vector"))
    if (not found or settings["projection"] != "FLAT" or settings["extension"] not in _WRAPS
            or "texture_mapping" in settings):
        return None
    flip = np.array([[1, 0, 0], [0, -1, 1], [0, 0, 1]])  # Bounce counts from an image's top.
    rows = flip @ np.array(found[1])[np.ix_([0, 1, 3], [0, 1, 3])] @ flip
    return Placement(found[0], tuple(rows[:2].ravel().tolist()), _WRAPS[settings["extension"]],
                     settings["interpolation"] == "Closest")


def _as_it_is(link: Link, encoding: str) -> tuple[Picture, str] | None:
    """The image and channel that the link reads, if Bounce would find the same values there."""
    channel, node = "g", link.node
    splits = node.kind == "SeparateColor" and node.settings["mode"] == "RGB"
    if link.scalar and encoding == "linear" and (splits or node.kind == "RGBToBW"):
        channel, inner = link.socket[0].lower() if splits else "g", node.inputs["Color"]
        link = inner if isinstance(inner, Link) else link
    picture = link.node.picture
    if link.node.kind != "TexImage" or not picture or not picture.is_texture_file:
        return None
    if link.socket == "Alpha":
        return (picture, "a") if encoding == "linear" and picture.alpha_mode != "NONE" else None
    fits = picture.is_linear if encoding == "linear" else picture.color_space == "sRGB"
    return (picture, channel) if fits else None


def _on_unit_square(link: Link) -> Link | None:
    node = link.node
    if node.kind != "TexImage":
        return None
    return Link(Node(node.kind, {}, node.settings, node.picture), link.socket, link.scalar)


def source_of(terms: list[Link], encoding: str) -> Source:
    """For the product of the terms."""
    link = graph.product(terms)
    placements = {_placement(used.node) for used in graph.links(link)
                  if used.node.kind == "TexImage"} or {Placement()}
    tile = as_link(graph.replace(link, _on_unit_square))
    kinds = {used.node.kind for used in graph.links(tile)} - {"TexImage"}
    placement = placements.pop()
    varies = any(kind.startswith("Tex") or kind in _SPATIAL_NODES for kind in kinds)
    if placements or not placement or varies:
        return Source(link, tile)
    return Source(link, tile, placement, *(_as_it_is(link, encoding) or ()))
