"""Blender's node trees as expressions, with groups, reroutes and muted nodes dissolved."""

from functools import cache
from pathlib import Path
from typing import Any

import bpy

from ..base.parts import Entry, Json
from . import graph
from .graph import Link, Node, Value
from .images import Pictures

_MISSING_IMAGE_COLOR = (1.0, 0.0, 1.0)  # As in Cycles.


@cache
def _own_properties(node_type: Any) -> list[tuple[str, str]]:
    common = bpy.types.ShaderNode.bl_rna.properties
    return [(p.identifier, p.type) for p in node_type.bl_rna.properties
            if p.identifier not in common and p.type != "COLLECTION"]


def _plain(value: Any) -> Any:
    return value if isinstance(value, (str, int, float)) else list(value)


def _ramp(ramp: bpy.types.ColorRamp) -> Json:
    return {"color_mode": ramp.color_mode, "interpolation": ramp.interpolation,
            "hue_interpolation": ramp.hue_interpolation,
            "stops": [[stop.position, list(stop.color)] for stop in ramp.elements]}


def _curves(mapping: bpy.types.CurveMapping) -> Json:
    names = "extend", "use_clip", "clip_min_x", "clip_min_y", "clip_max_x", "clip_max_y"
    points = [[[*p.location, p.handle_type] for p in curve.points] for curve in mapping.curves]
    return {name: getattr(mapping, name) for name in names} | {"points": points}


def _texture_mapping(mapping: bpy.types.TexMapping) -> Json | None:
    moved = {name: list(getattr(mapping, name)) for name in ("translation", "rotation", "scale")}
    if moved == {"translation": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]}:
        return None
    return {**moved, "vector_type": mapping.vector_type}


# What is kept of the properties that point to something.
_POINTERS = {
    "color_ramp": _ramp,
    "mapping": _curves,
    "texture_mapping": _texture_mapping,
    "object": lambda target: [list(row) for row in target.matrix_world],
}


def _settings(node: bpy.types.Node) -> Json:
    settings = {}
    for name, kind in _own_properties(node.__class__):
        value = getattr(node, name)
        if kind != "POINTER":
            settings[name] = _plain(value)
        elif value and name in _POINTERS and (described := _POINTERS[name](value)):
            settings[name] = described
    return settings


def _ies_text(node: bpy.types.ShaderNodeTexIES) -> str:
    if node.mode == "INTERNAL":
        return node.ies.as_string() if node.ies else ""
    path = Path(bpy.path.abspath(node.filepath, library=node.id_data.original.library))
    return path.read_text("latin-1") if path.is_file() else ""


def _own_value(socket: bpy.types.NodeSocket) -> Value | None:
    if socket.type in ("RGBA", "VECTOR"):
        return graph.triple_of(socket.default_value[:3])
    return float(socket.default_value) if socket.type in ("VALUE", "INT", "BOOLEAN") else None


def _convert(value: Value, source_type: str, target_type: str) -> Value:
    """Makes plain what Blender does where a link joins sockets of two types."""
    if target_type in ("RGBA", "VECTOR"):
        return value if isinstance(value, Link) else graph.triple(value)
    if target_type == "SHADER":
        glows = source_type != "SHADER"
        return Link(Node("Emission", {"Color": value, "Strength": 1.0}), "") if glows else value
    if graph.is_scalar(value):
        return value
    if source_type == "VECTOR" and isinstance(value, tuple):
        return sum(value) / 3
    if source_type == "VECTOR":
        return value
    return graph.output(Node("RGBToBW", {"Color": value}), "Val", scalar=True)


class _Tree:
    """One use of a node tree: the top one, or a group's under the node that holds it."""

    def __init__(self, tree: bpy.types.NodeTree, pictures: Pictures, entry: Entry,
                 holder: "tuple[_Tree, bpy.types.Node] | None" = None) -> None:
        self._pictures, self._entry, self._holder = pictures, entry, holder
        self._sources = {link.to_socket: link.from_socket for link in tree.links
                         if link.is_valid and not link.is_muted}
        self._nodes: dict[str, Node] = {}
        self._groups: dict[str, _Tree] = {}

    def input(self, socket: bpy.types.NodeSocket) -> Value | None:
        """None where nothing is linked and the node supplies its own, such as a normal."""
        source = self._sources.get(socket)
        if source and (value := self._output(source)) is not None:
            return _convert(value, source.type, socket.type)
        implicit = socket.hide_value and socket.type == "VECTOR" or socket.node.type == "REROUTE"
        return None if implicit else _own_value(socket)

    def _named_input(self, node: bpy.types.Node, identifier: str) -> Value | None:
        return next((self.input(s) for s in node.inputs if s.identifier == identifier), None)

    def _output(self, socket: bpy.types.NodeSocket) -> Value | None:
        node = socket.node
        if node.mute:
            through = [link.from_socket for link in node.internal_links if link.to_socket == socket]
            return self.input(through[0]) if through and through[0] in self._sources else None
        if node.type == "REROUTE":
            return self.input(node.inputs[0])
        if node.type in ("RGB", "VALUE"):
            return _own_value(socket)
        if node.type == "GROUP_INPUT":
            return self._holder and self._holder[0]._named_input(self._holder[1], socket.identifier)
        if hasattr(node, "node_tree"):
            return self._group_output(node, socket.identifier)
        if node.name not in self._nodes:
            self._nodes[node.name] = self._read_node(node)
        read = self._nodes[node.name]
        if read.kind in ("TexImage", "TexEnvironment") and not read.picture:
            return 1.0 if socket.identifier == "Alpha" else _MISSING_IMAGE_COLOR
        return graph.output(read, socket.identifier, socket.type == "VALUE")

    def _group_output(self, node: bpy.types.Node, identifier: str) -> Value | None:
        tree = node.node_tree
        ends = [n for n in (tree.nodes if tree else ()) if n.type == "GROUP_OUTPUT"]
        if not ends:
            return None
        if node.name not in self._groups:
            self._groups[node.name] = _Tree(tree, self._pictures, self._entry, (self, node))
        end = max(ends, key=lambda n: n.is_active_output)
        return self._groups[node.name]._named_input(end, identifier)

    def _read_node(self, node: bpy.types.Node) -> Node:
        kind = node.bl_idname.removeprefix("ShaderNode")
        inputs = {socket.identifier: value for socket in node.inputs
                  if socket.enabled and (value := self.input(socket)) is not None}
        if kind == "TexIES":
            text = _ies_text(node)
            if not text:
                self._entry.note("Its IES file is missing")
            return Node(kind, inputs, {"ies": text})
        image = getattr(node, "image", None)
        picture = self._pictures.get(image) if image else None
        if image and not picture:
            self._entry.note(f"The image {image.name} is missing")
        elif image and image.source in ("TILED", "SEQUENCE", "MOVIE"):
            self._entry.note(f"Only one tile or frame of the image {image.name} is used")
        return Node(kind, inputs, _settings(node), picture)


def read_outputs(owner: bpy.types.ID, pictures: Pictures, entry: Entry) -> dict[str, Value] | None:
    """What is linked to the output node that Cycles would use for a material, lamp or world, by
    the socket's name. None if it has no nodes. Notes go to the entry."""
    if not owner.node_tree or not getattr(owner, "use_nodes", True):
        return None
    end = owner.node_tree.get_output_node("CYCLES")
    tree = _Tree(owner.node_tree, pictures, entry)
    values = {socket.name: tree.input(socket) for socket in (end.inputs if end else ())}
    return {name: value for name, value in values.items() if isinstance(value, Link)}
