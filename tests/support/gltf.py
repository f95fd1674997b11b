"""Writes small glTF scenes."""

import json
import math
import struct

import numpy as np

FLOAT, UINT = 5126, 5125


def matte(color=(0.5, 0.5, 0.5), emission=None, **more):
    """A Lambertian material, emitting `emission` nits."""
    material = {
        "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
        "doubleSided": True,
    }
    if emission:
        material["emissiveFactor"] = [value / max(emission) for value in emission]
        strength = {"emissiveStrength": max(emission)}
        material["extensions"]["KHR_materials_emissive_strength"] = strength
    return material | more


def shiny(color=(1, 1, 1), metallic=0, roughness=0, **more):
    factors = {"metallicFactor": metallic, "roughnessFactor": roughness}
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], **factors}} | more


def glass(roughness=0, solid=False):
    extensions = {"KHR_materials_transmission": {"transmissionFactor": 1}}
    if solid:
        extensions["KHR_materials_volume"] = {"thicknessFactor": 1}
    return shiny(roughness=roughness, extensions=extensions, doubleSided=not solid)


def looking(position, target, up=(0, 1, 0)):
    """The matrix of a node at `position` whose -Z points at `target`."""
    back = np.subtract(position, target) / math.dist(position, target)
    right = np.cross(up, back) / np.linalg.norm(np.cross(up, back))
    return [*right, 0, *np.cross(back, right), 0, *back, 0, *map(float, position), 1]


class Scene:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.buffer = bytearray()

    def add(self, table, item):
        """Appends to one of glTF's top-level arrays, and returns the index."""
        self.json.setdefault(table, []).append(item)
        return len(self.json[table]) - 1

    def node(self, **fields):
        index = self.add("nodes", fields)
        self.json["scenes"][0]["nodes"].append(index)
        return index

    def view(self, data):
        self.buffer += bytes(-len(self.buffer) % 4)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data
        return self.add("bufferViews", view)

    def accessor(self, values, component=FLOAT):
        values = np.asarray(values, "<f4" if component == FLOAT else "<u4")
        accessor = {"bufferView": self.view(values.tobytes()), "componentType": component}
        accessor["count"] = len(values)
        accessor["type"] = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        return self.add("accessors", accessor)

    def texture(self, png):
        image = self.add("images", {"bufferView": self.view(png), "mimeType": "image/png"})
        return {"index": self.add("textures", {"source": image})}

    def mesh(self, positions, indices, material, **attributes):
        """A mesh that no node shows yet. `material` is its JSON or its index."""
        attributes["POSITION"] = positions
        primitive = {
            "attributes": {name: self.accessor(values) for name, values in attributes.items()},
            "indices": self.accessor(np.ravel(indices), UINT),
            "material": material if isinstance(material, int) else self.add("materials", material),
        }
        return self.add("meshes", {"primitives": [primitive]})

    def quad(self, centre, u, v, material, **node):
        """The rectangle centre +- u +- v, whose front faces cross(u, v)."""
        centre, u, v = map(np.array, (centre, u, v))
        corners = [centre - u - v, centre + u - v, centre + u + v, centre - u + v]
        uvs = [(0, 1), (1, 1), (1, 0), (0, 0)]
        mesh = self.mesh(corners, [0, 1, 2, 0, 2, 3], material, TEXCOORD_0=uvs)
        return self.node(mesh=mesh, **node)

    def box(self, low, high, material, **node):
        """A closed box whose faces look outwards."""
        corners = [[(low, high)[i >> axis & 1][axis] for axis in range(3)] for i in range(8)]
        faces = (0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)
        indices = [(a, b, c, a, c, d) for a, b, c, d in faces]
        return self.node(mesh=self.mesh(corners, indices, material), **node)

    def camera(self, position, target, yfov_deg=45, up=(0, 1, 0), ymag=None, **fields):
        if ymag:
            lens = {"xmag": ymag, "ymag": ymag, "znear": 0, "zfar": 1e6}
        else:
            lens = {"yfov": math.radians(yfov_deg), "znear": 1e-3}
        kind = "orthographic" if ymag else "perspective"
        camera = self.add("cameras", {"type": kind, kind: lens, **fields})
        return self.node(camera=camera, matrix=looking(position, target, up))

    def lamp(self, kind, intensity, position, target=None, **fields):
        punctual = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {})
        punctual.setdefault("lights", []).append({"type": kind, "intensity": intensity, **fields})
        light = {"KHR_lights_punctual": {"light": len(punctual["lights"]) - 1}}
        if target is None:
            return self.node(extensions=light, translation=list(position))
        return self.node(extensions=light, matrix=looking(position, target, (0.6, 0.1, 0.8)))

    def save(self, path):
        """Writes a .glb, and returns its path."""
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer)}]}).encode()
        text += b" " * (-len(text) % 4)
        binary = self.buffer + bytes(-len(self.buffer) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(binary), b"BIN\0") + binary
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path


def small_room():
    """A lit room with a red wall, a block and a lamp: quick to render, and named for editing."""
    scene = Scene()
    scene.box((-2, 0, -2), (2, 2.5, 2), matte((0.7, 0.7, 0.7), name="Plaster"))
    scene.quad((-1.99, 1.25, 0), (0, 0, -2), (0, 1.25, 0), matte((0.7, 0.1, 0.1), name="Red"))
    scene.box((0, 0, -1.2), (0.8, 0.8, -0.4), shiny((0.2, 0.4, 0.8), roughness=0.4, name="Block"))
    panel = matte((0, 0, 0), emission=(20, 20, 20), name="Panel", doubleSided=False)
    scene.quad((0, 2.49, -0.5), (0.4, 0, 0), (0, 0, 0.4), panel)
    scene.lamp("point", 1, (-1, 1.8, 0), name="Bulb")
    scene.camera((0.5, 1.3, 1.9), (-0.3, 1, -2), 60, name="Door")
    return scene
