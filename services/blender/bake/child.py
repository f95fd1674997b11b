"""The script of the Blender that bakes. Each line of its input is a folder that holds job.json; it
writes result.npz there, with rows from the bottom, and prints DONE. It ends with its input."""

import json
import math
import sys
import traceback
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

Json = dict[str, Any]

MARGIN_PX = 4  # Around each island of an atlas, so that filtering reads no neighbour.
ATLAS_SAMPLES = 4  # With one, lines that are thinner than a texel come and go.
SUN_PROBE_PX = 64


def by_identifier(sockets: bpy.types.NodeInputs, identifier: str) -> bpy.types.NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)


def add_object(name: str, data: bpy.types.ID | None) -> bpy.types.Object:
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def set_ramp(ramp: bpy.types.ColorRamp, described: Json) -> None:
    ramp.elements.remove(ramp.elements[1])
    for index, (position, color) in enumerate(described["stops"]):
        stop = ramp.elements.new(position) if index else ramp.elements[0]
        stop.position, stop.color = position, color
    for name in described.keys() - {"stops"}:
        setattr(ramp, name, described[name])


def set_curves(mapping: bpy.types.CurveMapping, described: Json) -> None:
    for name in described.keys() - {"points"}:
        setattr(mapping, name, described[name])
    for curve, points in zip(mapping.curves, described["points"]):
        while len(curve.points) < len(points):
            curve.points.new(0, 0)
        for point, (x, y, handle) in zip(curve.points, points):
            point.location, point.handle_type = (x, y), handle
    mapping.update()


def set_property(node: bpy.types.Node, name: str, value: Any) -> None:
    if name == "color_ramp":
        set_ramp(node.color_ramp, value)
    elif name == "mapping":
        set_curves(node.mapping, value)
    elif name == "texture_mapping":
        for field, setting in value.items():
            setattr(node.texture_mapping, field, setting)
    elif name == "object":
        node.object = add_object("Reference", None)
        node.object.matrix_world = Matrix(value)
    elif name == "ies":
        node.ies = bpy.data.texts.new("IES")
        node.ies.from_string(value)
    elif not node.is_property_readonly(name):
        setattr(node, name, value)


class Shader:
    """The nodes of a job, rebuilt in a tree."""

    def __init__(self, tree: bpy.types.NodeTree, job: Json) -> None:
        self.tree = tree
        self.nodes: dict[str, bpy.types.Node] = {}
        self.end = tree.get_output_node("ALL").inputs["Surface"]
        for key, described in job["nodes"].items():
            node = self.nodes[key] = tree.nodes.new("ShaderNode" + described["kind"])
            for name, value in described["settings"].items():
                set_property(node, name, value)
            for identifier, value in described["inputs"].items():
                self.feed(by_identifier(node.inputs, identifier), value)
            if described["image"]:
                part, color_space, alpha_mode = described["image"]
                node.image = bpy.data.images.load(job["files"][part])
                node.image.colorspace_settings.name, node.image.alpha_mode = color_space, alpha_mode

    def feed(self, socket: bpy.types.NodeSocket, value: Any) -> None:
        if isinstance(value, dict):
            source = by_identifier(self.nodes[value["node"]].outputs, value["socket"])
            self.tree.links.new(source, socket)
        elif socket.type in ("RGBA", "VECTOR"):
            socket.default_value[:3] = value if isinstance(value, list) else [value] * 3
        else:
            socket.default_value = type(socket.default_value)(value)

    def show(self, value: Json, kind: str = "Emission", socket: str = "Color") -> None:
        node = self.tree.nodes.new("ShaderNode" + kind)
        self.feed(node.inputs[socket], value)
        self.tree.links.new(node.outputs[0], self.end)


def pixels_of(image: bpy.types.Image) -> np.ndarray:
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def bake(target: bpy.types.Object, job: Json, uv_layer: str) -> Json:
    material = bpy.data.materials.new("Baked")
    material.use_nodes = True
    target.data.materials.append(material)
    shader = Shader(material.node_tree, job)
    size = job["size"]
    if job["kind"] == "tile":
        largest = np.max([(1, 1), *(image.size for image in bpy.data.images)], axis=0)
        size = np.minimum(largest, size).tolist()
    results = {}
    for name, output in job["outputs"].items():
        is_normal = output["encoding"] == "normal"
        shader.show(output, *(("BsdfDiffuse", "Normal") if is_normal else ()))
        canvas = shader.tree.nodes.active = shader.tree.nodes.new("ShaderNodeTexImage")
        canvas.image = bpy.data.images.new(name, *size, alpha=True, float_buffer=True, is_data=True)
        canvas.image.generated_color = 0, 0, 0, 0
        bpy.ops.object.bake(type="NORMAL" if is_normal else "EMIT", uv_layer=uv_layer,
                            margin=MARGIN_PX, margin_type="EXTEND", use_clear=False)
        pixels = pixels_of(canvas.image)
        covered = pixels[:, :, 3] > 0.5
        if not covered.any():
            raise ValueError("the mesh has no area to bake")
        pixels[~covered] = pixels[covered].mean(axis=0)  # The smaller mip levels mix these in.
        results[name] = pixels[:, :, :3]
    return results


def bake_tile(job: Json, folder: Path) -> Json:
    bpy.ops.mesh.primitive_plane_add()
    return bake(bpy.context.object, job, "")


def load_mesh(job: Json) -> bpy.types.Mesh:
    arrays = np.load(job["files"][job["mesh"]])
    mesh = bpy.data.meshes.new("Baked")
    mesh.from_pydata(arrays["positions"], [], arrays["triangles"].tolist(), shade_flat=False)
    mesh.normals_split_custom_set(arrays["normals"].tolist())
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = arrays["texture_space"]
    for key in arrays:
        kind, _, name = key.partition(":")
        if kind == "uv":
            mesh.uv_layers.new(name=name).uv.foreach_set("vector", arrays[key].ravel())
        elif kind == "attribute":
            added = mesh.attributes.new(name, "FLOAT_COLOR", "CORNER")
            added.data.foreach_set("color", arrays[key].ravel())
            mesh.color_attributes.render_color_index = 0
    return mesh


def bake_atlas(job: Json, folder: Path) -> Json:
    mesh = load_mesh(job)
    target = bpy.context.view_layer.objects.active = add_object(job["name"], mesh)
    target.matrix_world, target.color = Matrix(job["matrix"]), job["color"]
    target.select_set(True)
    if not mesh.uv_layers:
        mesh.uv_layers.new(do_init=False)  # The first is what nodes read by default.
    mesh.uv_layers.active = mesh.uv_layers.new(name="Bounce atlas")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(margin_method="FRACTION", island_margin=MARGIN_PX / job["size"][0],
                             scale_to_bounds=True)
    bpy.ops.object.mode_set(mode="OBJECT")
    uvs = np.empty((len(mesh.loops), 2), np.float32)
    mesh.uv_layers.active.uv.foreach_get("vector", uvs.ravel())
    return bake(target, job, mesh.uv_layers.active.name) | {"uvs": uvs}


def render(size: list[int], folder: Path) -> np.ndarray:
    settings = bpy.context.scene.render
    settings.resolution_x, settings.resolution_y = size
    settings.image_settings.file_format, settings.image_settings.exr_codec = "OPEN_EXR", "NONE"
    settings.filepath = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)
    return pixels_of(bpy.data.images.load(settings.filepath))[:, :, :3]


def measure_sun(shader: Shader, camera: bpy.types.Object, sun: Json, folder: Path) -> np.ndarray:
    """The irradiance that the sky nodes' discs add, from two pictures that just hold the sun."""
    camera.data.type = "PERSP"
    half_side = 1.1 * math.tan(sun["angle"] / 2)
    camera.data.sensor_width = 20
    camera.data.lens = 10 / half_side
    camera.rotation_euler = Vector(sun["towards"]).to_track_quat("-Z", "Y").to_euler()
    pictures = []
    for shown in False, True:
        for node in shader.nodes.values():
            if node.type == "TEX_SKY":
                node.sun_disc = shown
        pictures.append(render([SUN_PROBE_PX] * 2, folder))
    side = camera.data.sensor_width / camera.data.lens
    return (pictures[1] - pictures[0]).mean(axis=(0, 1), keepdims=True) * side ** 2


def bake_sphere(job: Json, folder: Path) -> Json:
    """In the layout of Blender's Environment Texture: +X in the middle, and -Y to its right."""
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Baked")
    scene.world.use_nodes = True
    scene.world.cycles.sampling_method = "NONE"
    shader = Shader(scene.world.node_tree, job)
    shader.show(job["outputs"]["light"])
    camera = scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    camera.data.type, camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    camera.rotation_euler = math.pi / 2, 0, -math.pi / 2
    results = {"light": render(job["size"], folder)}
    if job.get("sun"):
        results["sun"] = measure_sun(shader, camera, job["sun"], folder)
    return results


def run(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    data = bpy.data
    data.batch_remove([*data.objects, *data.meshes, *data.materials, *data.images, *data.worlds,
                       *data.cameras, *data.texts])
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = ATLAS_SAMPLES if job["kind"] == "atlas" else 1
    scene.cycles.pixel_filter_type = "BOX"
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    baker = {"tile": bake_tile, "atlas": bake_atlas, "sphere": bake_sphere}[job["kind"]]
    np.savez(folder / "result.npz", **baker(job, folder))


def main() -> None:
    for line in sys.stdin:
        folder = Path(json.loads(line))
        try:
            run(folder)
        except Exception as error:
            traceback.print_exc()
            (folder / "error.txt").write_text(str(error), "utf-8")
        print("\nDONE", flush=True)


if __name__ == "__main__":
    main()
