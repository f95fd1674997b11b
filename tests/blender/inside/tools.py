"""What the tests do inside Blender."""

import importlib
import os
import tempfile
import time

import bpy
import numpy as np


def add_on(module):
    return importlib.import_module(f"bl_ext.user_default.bounce.{module}")


def report():
    return add_on("base.report").report_of(bpy.context.scene.name)


def library_name():
    return add_on("ui.settings").library_name(bpy.context.scene)


def timed(function, **arguments):
    start_s = time.monotonic()
    function(**arguments)
    return time.monotonic() - start_s


def f12(engine, samples, path, passes=("Image",)):
    """F12. Saves the passes as the compositor gets them, with rows from the top, to an .npz."""
    scene = bpy.context.scene
    scene.render.engine = engine
    scene.cycles.samples = scene.bounce.samples = samples
    scene.use_nodes = True
    tree = scene.node_tree
    tree.nodes.clear()
    layers, files = (tree.nodes.new(f"CompositorNode{kind}") for kind in ("RLayers", "OutputFile"))
    tree.links.new(layers.outputs["Image"], tree.nodes.new("CompositorNodeComposite").inputs[0])
    files.format.file_format, files.format.color_depth = "OPEN_EXR", "32"
    files.format.color_mode = "RGBA"
    files.file_slots.clear()
    for name in passes:
        tree.links.new(layers.outputs[name], files.file_slots.new(name))
    with tempfile.TemporaryDirectory() as files.base_path:
        pictures = {"seconds": timed(bpy.ops.render.render)}
        for name in passes:
            image = bpy.data.images.load(
                os.path.join(files.base_path, f"{name}{scene.frame_current:04}.exr"))
            image.alpha_mode = "CHANNEL_PACKED"
            pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())
            pictures[name] = pixels[::-1]
            bpy.data.images.remove(image)
    np.savez(path, **pictures)


def viewport():
    """The largest 3D viewport, and its window."""
    window = bpy.context.window_manager.windows[0]
    areas = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    return window, max(areas, key=lambda area: area.width * area.height)


def show_rendered():
    bpy.context.scene.render.engine = "BOUNCE"
    space = viewport()[1].spaces.active
    space.region_3d.view_perspective = "CAMERA"
    space.shading.type = "RENDERED"


def live():
    """The first rendered viewport's link to the server, or None."""
    return next((each.live for each in add_on("engine.viewport").viewports), None)


def prepare_window():
    """For a quick picture, with nothing drawn over it."""
    scene, view = bpy.context.scene, bpy.context.preferences.view
    view.render_display_type = "NONE"
    scene.bounce.viewport_samples, scene.bounce.gather = 4, "auto"
    scene.render.preview_pixel_size = "4"
    viewport()[1].spaces.active.overlay.show_overlays = False


def middle():
    """Of the viewport, in pixels from the window's top left."""
    window, area = viewport()
    return area.x + area.width // 2, window.height - area.y - area.height // 2
