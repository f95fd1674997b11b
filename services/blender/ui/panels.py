"""The panels of the Properties editor, and the button in the viewport's header."""

import textwrap

import bpy

from ..base.report import report_of
from .preferences import draw_server

_CHARACTER_PX = 7
_MOST_NOTED = 200  # Names in the list of approximations. Blender draws all of a panel each time.

_ALSO_SHARED = {
    "DATA_PT_camera_dof", "DATA_PT_camera_dof_aperture", "DATA_PT_EEVEE_light", "DATA_PT_spot",
    "EEVEE_MATERIAL_PT_context_material", "EEVEE_MATERIAL_PT_surface", "EEVEE_WORLD_PT_surface",
}
_NOT_SHARED = {"DATA_PT_light", "DATA_PT_preview", "MATERIAL_PT_preview"}


def _wrapped(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    width = int(context.region.width / context.preferences.system.ui_scale / _CHARACTER_PX) - 8
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, max(width, 16))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "render"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.engine == "BOUNCE"

    def fields(self) -> bpy.types.UILayout:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout.column()


class BOUNCE_PT_server(_Panel):
    bl_label = "Server"

    def draw(self, context: bpy.types.Context) -> None:
        column, report = self.fields(), report_of(context.scene.name)
        draw_server(column)
        column.prop(context.scene.bounce, "workers")
        self.layout.operator("bounce.open_in_browser", icon="URL")
        _wrapped(self.layout, context, report.line, "ERROR" if report.is_problem else "INFO")


class BOUNCE_PT_sampling(_Panel):
    bl_label = "Sampling"

    def draw(self, context: bpy.types.Context) -> None:
        column, settings = self.fields(), context.scene.bounce
        column.prop(settings, "viewport_samples", text="Viewport")
        column.prop(settings, "samples", text="Render")
        for name in "gather", "use_cycles_bounces":
            column.prop(settings, name)
        if not settings.use_cycles_bounces or not hasattr(context.scene, "cycles"):
            column.prop(settings, "bounces")
        column.prop(settings, "bake_size")
        column.prop(context.scene.render, "preview_pixel_size", text="Viewport Pixels")
        column.prop(context.scene.render, "film_transparent", text="Transparent Film")


class BOUNCE_PT_approximations(_Panel):
    bl_label = "Approximations"

    def draw(self, context: bpy.types.Context) -> None:
        notes = report_of(context.scene.name).notes
        for name in sorted(notes, key=str.casefold)[:_MOST_NOTED]:
            column = self.layout.column(align=True)
            column.label(text=name, translate=False)
            for note in notes[name]:
                _wrapped(column, context, note, "DOT")
        if len(notes) > _MOST_NOTED:
            self.layout.label(text=f"And {len(notes) - _MOST_NOTED} more")
        if not notes:
            self.layout.label(text="None so far", icon="CHECKMARK")


class BOUNCE_PT_passes(_Panel):
    bl_label, bl_context = "Passes", "view_layer"

    def draw(self, context: bpy.types.Context) -> None:
        column, layer = self.fields(), context.view_layer
        for name in "use_pass_z", "use_pass_position", "use_pass_normal", "use_pass_diffuse_color":
            column.prop(layer, name)
        column.prop(layer.bounce, "use_pass_direct")
        column.prop(layer.bounce, "use_pass_indirect")


class BOUNCE_PT_rays(_Panel):
    bl_label, bl_context, bl_parent_id = "Ray Visibility", "object", "OBJECT_PT_visibility"

    def draw(self, context: bpy.types.Context) -> None:
        column = self.fields()
        column.prop(context.object, "visible_camera", text="Camera")
        column.prop(context.object, "visible_shadow", text="Shadow")


PANELS = (BOUNCE_PT_server, BOUNCE_PT_sampling, BOUNCE_PT_approximations, BOUNCE_PT_passes,
          BOUNCE_PT_rays)


def draw_header(header: bpy.types.Header, context: bpy.types.Context) -> None:
    if context.engine == "BOUNCE" and context.space_data.shading.type == "RENDERED":
        header.layout.operator("bounce.more_workers", icon="ADD")


def shared_panels() -> list[type[bpy.types.Panel]]:
    """Of the panels that Blender shows only for the engines that they list, those that apply."""
    def applies(panel: type[bpy.types.Panel]) -> bool:
        name, engines = panel.__name__, getattr(panel, "COMPAT_ENGINES", ())
        return name in _ALSO_SHARED or (
            "BLENDER_RENDER" in engines and name not in _NOT_SHARED and "freestyle" not in name)

    return list(filter(applies, bpy.types.Panel.__subclasses__()))
