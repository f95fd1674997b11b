"""What a .blend file stores, as `scene.bounce` and `view_layer.bounce`."""

import re
import secrets
import socket

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..base.parts import Json, hash_of
from ..net.publisher import was_published

_GATHERS = [
    ("auto", "Automatic", "What the server uses for its own stills"),
    ("smooth", "Gather", "Borrow samples from like neighbours"),
    ("oidn", "Open Image Denoise", "If the server has it"),
    ("off", "None", "The samples as they are: unbiased, and noisy"),
]

_unsaved_file = secrets.token_hex(8)  # Stands for the path of a file that has none yet.


class Settings(bpy.types.PropertyGroup):
    __annotations__ = {
        "samples": IntProperty(
            name="Render Samples", description="For each pixel", default=64, min=1, max=1 << 20),
        "viewport_samples": IntProperty(
            name="Viewport Samples", description="For each pixel", default=256, min=1, max=1 << 20),
        "gather": EnumProperty(name="Denoise", items=_GATHERS, default="auto"),
        "workers": IntProperty(
            name="Workers", min=0, soft_max=64,
            description="How many machines to ask for. 0 leaves that to the server"),
        "use_cycles_bounces": BoolProperty(
            name="Bounces as in Cycles", default=True,
            description="Follow the diffuse and glossy bounces of the scene's settings for Cycles"),
        "bounces": IntProperty(
            name="Bounces", description="0 is direct light alone", default=8, min=0, max=64),
        "bake_size": EnumProperty(
            name="Bake Size", description="The most texels a side for one object's baked nodes",
            items=[(size, size, "") for size in ("256", "512", "1024", "2048", "4096")],
            default="1024"),
        # A scene that was sent before its first save keeps that name, as long as it stays there.
        "first_name": StringProperty(options={"HIDDEN"}),
        "first_path": StringProperty(options={"HIDDEN"}),
    }


def _passes_changed(_: object, context: bpy.types.Context) -> None:
    context.view_layer.update_render_passes()


class LayerSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        "use_pass_direct": BoolProperty(
            name="Direct Light", description="Emission, and light that is scattered once",
            update=_passes_changed),
        "use_pass_indirect": BoolProperty(
            name="Indirect Light", description="All other light", update=_passes_changed),
    }


def sampling(scene: bpy.types.Scene) -> Json:
    """The API's settings that the viewport and F12 share."""
    settings, cycles = scene.bounce, getattr(scene, "cycles", None)
    bounces = settings.bounces
    if settings.use_cycles_bounces and cycles:
        bounces = min(cycles.max_bounces, max(cycles.diffuse_bounces, cycles.glossy_bounces), 64)
    return {"bounces": bounces}


def library_name(scene: bpy.types.Scene) -> str:
    """The scene's name on the server. Two files of one name must not meet there."""
    path, settings = bpy.data.filepath, scene.bounce
    if settings.first_name and settings.first_path == _identity(path, scene):
        return settings.first_name
    words = [bpy.path.display_name_from_filepath(path) or "Untitled"]
    words += [scene.name] if scene.name != "Scene" else []
    label = re.sub(r"[/\\\x00-\x1f\x7f]", "_", " ".join(words)).lstrip(". ")
    label = label.encode(errors="replace")[:160].decode(errors="ignore")
    return f"{label} ({_identity(path or _unsaved_file, scene)[:6]}).bounce"


def _identity(path: str, scene: bpy.types.Scene) -> str:
    return hash_of(repr((socket.gethostname(), path, scene.name)).encode())


@bpy.app.handlers.persistent
def before_saving(path: str) -> None:
    for scene in bpy.data.scenes:
        if not bpy.data.filepath and was_published(library_name(scene)):
            scene.bounce.first_name = library_name(scene)
            scene.bounce.first_path = _identity(path, scene)


@bpy.app.handlers.persistent
def after_loading(path: str) -> None:
    global _unsaved_file
    _unsaved_file = secrets.token_hex(8)
