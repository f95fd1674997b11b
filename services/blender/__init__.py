"""Bounce as a render engine for Blender. docs/blender.md describes it."""

import signal

import bpy

from .engine.engine import Engine
from .engine.operators import MoreWorkers, OpenInBrowser
from .engine.viewport import viewports
from .ui import panels, settings
from .ui.preferences import Preferences

_FAREWELL_S = 1.0  # How long Blender's exit may wait for a workspace to be given back.

_CLASSES = (Preferences, settings.Settings, settings.LayerSettings, Engine, OpenInBrowser,
            MoreWorkers, *panels.PANELS)


def register() -> None:
    if hasattr(signal, "SIGPIPE"):  # Or a write to a lost connection would end Blender.
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.bounce = bpy.props.PointerProperty(type=settings.Settings)
    bpy.types.ViewLayer.bounce = bpy.props.PointerProperty(type=settings.LayerSettings)
    bpy.types.VIEW3D_HT_header.append(panels.draw_header)
    bpy.app.handlers.save_pre.append(settings.before_saving)
    bpy.app.handlers.load_post.append(settings.after_loading)
    for panel in panels.shared_panels():
        panel.COMPAT_ENGINES.add(Engine.bl_idname)


def unregister() -> None:
    for viewport in list(viewports):
        viewport.close()
        if viewport.live:
            viewport.live.close().join(_FAREWELL_S)
    for panel in panels.shared_panels():
        panel.COMPAT_ENGINES.discard(Engine.bl_idname)
    bpy.app.handlers.load_post.remove(settings.after_loading)
    bpy.app.handlers.save_pre.remove(settings.before_saving)
    bpy.types.VIEW3D_HT_header.remove(panels.draw_header)
    del bpy.types.Scene.bounce, bpy.types.ViewLayer.bounce
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
