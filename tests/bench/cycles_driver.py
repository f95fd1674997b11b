"""Runs inside Blender: renders a glTF scene with Cycles, set up to be comparable with Bounce.

    blender -b --factory-startup -P cycles_driver.py -- SCENE.glb FOLDER SKY.hdr|none 640x360x4 ...

For each WIDTHxHEIGHTxSAMPLES it writes FOLDER/THAT.color.pfm, .albedo.pfm and .normal.pfm, in the
file's own light units, and prints RESULT, that name, and the CPU-seconds without loading.
"""

import os
import sys
import time

import bpy
import numpy as np

BOUNCES = 8
PASSES = {"color": "Image", "albedo": "Denoising Albedo", "normal": "Denoising Normal"}


def load_scene(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # COMPAT leaves out the factor 683, so that lamps and emissive surfaces share glTF's one unit.
    bpy.ops.import_scene.gltf(filepath=path, export_import_convert_lighting_mode="COMPAT")
    scene = bpy.context.scene
    scene.camera = next(o for o in scene.objects if o.type == "CAMERA")
    scene.camera.data.clip_start, scene.camera.data.clip_end = 1e-4, 1e6
    for light in bpy.data.lights:
        if light.type == "SUN":
            light.angle = 0
        else:
            light.shadow_soft_size = 0
    for material in bpy.data.materials:
        if material.use_backface_culling:
            emit_from_front_only(material.node_tree)
    return scene


def emit_from_front_only(tree):
    """Cycles emits from both sides of a face; a single-sided glTF material emits from one."""
    for bsdf in [n for n in tree.nodes if n.type == "BSDF_PRINCIPLED"]:
        strength = bsdf.inputs["Emission Strength"]
        if strength.default_value > 0 and any(bsdf.inputs["Emission Color"].default_value[:3]):
            front = tree.nodes.new("ShaderNodeMath")
            front.operation = "MULTIPLY_ADD"
            backfacing = tree.nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"]
            tree.links.new(backfacing, front.inputs[0])
            front.inputs[1].default_value = -strength.default_value
            front.inputs[2].default_value = strength.default_value
            tree.links.new(front.outputs[0], strength)


def add_sky(scene, path):
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    image = tree.nodes.new("ShaderNodeTexEnvironment")
    image.image = bpy.data.images.load(path)
    tree.links.new(image.outputs["Color"], tree.nodes["Background"].inputs["Color"])


def configure(scene):
    scene.render.engine = "CYCLES"
    scene.render.resolution_percentage = 100
    scene.render.use_persistent_data = True
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = BOUNCES
    cycles.transmission_bounces = BOUNCES
    cycles.transparent_max_bounces = 64
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.light_sampling_threshold = 0
    cycles.pixel_filter_type = "BOX"


def route_passes(scene, folder):
    scene.view_layers[0].cycles.denoising_store_passes = True
    scene.use_nodes = True
    tree = scene.node_tree
    output = tree.nodes.new("CompositorNodeOutputFile")
    output.base_path = folder
    output.format.file_format = "OPEN_EXR"
    output.format.color_depth, output.format.exr_codec = "32", "NONE"
    for name, source in PASSES.items():
        tree.links.new(tree.nodes["Render Layers"].outputs[source], output.file_slots.new(name))


def timed_render(scene, width, height, samples):
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.cycles.samples = scene.cycles.seed = samples
    scene.update_tag()  # without it, persistent data keeps the previous sample count
    start = time.process_time()
    bpy.ops.render.render()
    return time.process_time() - start


def exr_to_pfm(exr, pfm):
    image = bpy.data.images.load(exr)
    width, height = image.size
    pixels = np.array(image.pixels[:], dtype="<f4").reshape(height, width, 4)
    bpy.data.images.remove(image)
    with open(pfm, "wb") as file:
        file.write(b"PF\n%d %d\n-1.0\n" % (width, height) + pixels[:, :, :3].tobytes())


def main(path, folder, sky, *renders):
    scene = load_scene(path)
    if sky != "none":
        add_sky(scene, sky)
    configure(scene)
    route_passes(scene, folder)
    timed_render(scene, 64, 36, 1)  # builds the BVH, which the timed renders then reuse
    for render in renders:
        cpu_s = timed_render(scene, *map(int, render.split("x")))
        for name in PASSES:
            exr = os.path.join(folder, f"{name}{scene.frame_current:04}.exr")
            exr_to_pfm(exr, os.path.join(folder, f"{render}.{name}.pfm"))
        print("RESULT", render, cpu_s)


main(*sys.argv[sys.argv.index("--") + 1:])
