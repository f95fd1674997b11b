"""What Blender calls."""

import bpy

from . import final
from .passes import chosen_passes
from .viewport import Viewport, viewports


class Engine(bpy.types.RenderEngine):
    bl_idname = "BOUNCE"
    bl_label = "Bounce"
    bl_use_eevee_viewport = True  # For Material Preview.
    bl_use_shading_nodes_custom = False

    _viewport: Viewport | None = None

    def render(self, depsgraph: bpy.types.Depsgraph) -> None:
        final.render(self, depsgraph)
        for viewport in viewports:  # The server has the scene as it is for renders.
            if viewport.live:
                viewport.live.send_again()

    def update_render_passes(self, scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> None:
        self.register_pass(scene, layer, "Combined", 4, "RGBA", "COLOR")
        for each in chosen_passes(layer):
            self.register_pass(scene, layer, each.name, len(each.channels), each.channels,
                               each.kind)

    def view_update(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        self._viewport = self._viewport or Viewport(self)
        self._viewport.update(context, depsgraph)

    def view_draw(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        if self._viewport:
            self._viewport.draw(context, depsgraph)
