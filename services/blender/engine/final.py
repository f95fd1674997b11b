"""F12, and each frame of an animation. Blender runs this on a thread of its own."""

import contextlib
import time

import bpy
import numpy as np

from ..base.encode import Floats
from ..base.parts import Export, Json
from ..base.report import report_of
from ..export import camera
from ..export.exporter import Exporter, metres_per_unit
from ..net.client import Problem
from ..net.still import Order, Still
from ..ui.preferences import chosen_server
from ..ui.settings import library_name, sampling
from .passes import Shot, chosen_passes

_POLL_S, _CLEAN_UP_S = 0.05, 3.0
_FEWEST_A_SIDE = 16  # Of a picture of the server's.


class _Cancelled(Exception):
    pass


def _export(engine: bpy.types.RenderEngine, depsgraph: bpy.types.Depsgraph) -> Export:
    engine.update_stats("", "Reading the scene")
    with contextlib.closing(Exporter()) as exporter:
        while (export := exporter.export(depsgraph)).waiting:
            while exporter.baker.queued:
                if engine.test_break():
                    raise _Cancelled
                engine.update_stats("", f"Baking, {exporter.baker.queued} to go")
                time.sleep(_POLL_S)
    return export


def _framing(engine: bpy.types.RenderEngine,
             render: bpy.types.RenderSettings) -> tuple[int, int, camera.Window]:
    """The pixels that Blender expects, and the part of the camera's frame that they cover."""
    whole = np.array([engine.resolution_x, engine.resolution_y] * 2)
    border = render.border_min_x, render.border_min_y, render.border_max_x, render.border_max_y
    edges = (np.array(border, np.float32) * whole.astype(np.float32)).astype(int)
    if not render.use_border or (edges[2:] <= edges[:2]).any():
        edges = whole * camera.WHOLE
    left, bottom, right, top = (edges / whole).tolist()
    return int(edges[2] - edges[0]), int(edges[3] - edges[1]), (left, bottom, right, top)


def _resample(pixels: Floats, width: int, height: int) -> Floats:
    """Bounce's pixels are square, and there is a least number of them."""
    if pixels.shape[:2] == (height, width):
        return pixels
    rows, columns = (((np.arange(wanted) + 0.5) * had / wanted).astype(int)
                     for wanted, had in zip((height, width), pixels.shape))
    return pixels[np.ix_(rows, columns)]


def _order_fields(scene: bpy.types.Scene, lens: Json, width: int, height: int) -> Json:
    settings, render = scene.bounce, scene.render
    aspect = np.array([render.pixel_aspect_x, render.pixel_aspect_y])
    shape = aspect / aspect.min() * (width, height)
    shape *= max(_FEWEST_A_SIDE / shape.min(), 1)
    fields = sampling(scene) | {"camera": lens, "spp": settings.samples,
                                "width": round(shape[0]), "height": round(shape[1])}
    return fields | ({} if settings.gather == "auto" else {"gather": settings.gather})


def _render(engine: bpy.types.RenderEngine, depsgraph: bpy.types.Depsgraph) -> None:
    scene, layer, server = depsgraph.scene_eval, depsgraph.view_layer, chosen_server()
    export = _export(engine, depsgraph)
    report_of(scene.name).notes = export.notes
    width, height, window = _framing(engine, scene.render)
    source, metres = engine.camera_override or scene.camera, metres_per_unit(scene)
    lens = camera.of_object(source.evaluated_get(depsgraph), depsgraph, metres, window)
    passes = chosen_passes(layer)
    sources = {"beauty", *(name for each in passes for name in each.sources)}
    if scene.render.film_transparent:
        sources.add("alpha")
    for each in passes:
        engine.add_pass(each.name, len(each.channels), each.channels, layer=layer.name)

    def show(pictures: dict[str, Floats], is_final: bool) -> None:
        shot = Shot({k: _resample(v, width, height) for k, v in pictures.items()}, lens, metres)
        made = {each.name: each.make(shot) for each in passes if is_final}
        result = engine.begin_result(0, 0, width, height, layer=layer.name)
        for name, pixels in (made | {"Combined": shot.combined()}).items():
            result.layers[0].passes[name].rect.foreach_set(pixels.astype(np.float32).ravel())
        engine.end_result(result)

    fields = _order_fields(scene, lens, width, height)
    fields["passes"] = bool(passes)
    order = Order(export, fields, scene.bounce.workers, sorted(sources), not bpy.app.background)
    still, preview, activity = Still(server, library_name(depsgraph.scene), order), None, ""
    try:
        while not still.ended.wait(_POLL_S):
            if engine.test_break():
                raise _Cancelled
            if activity != (activity := still.activity):
                engine.update_stats("", activity)
            engine.update_progress(still.progress)
            if preview is not (preview := still.preview) and preview is not None:
                show({"beauty": preview}, is_final=False)
        if not still.pictures:
            raise Problem(still.problem or "The render failed: see Blender's console")
        show(still.pictures, is_final=True)
    finally:
        still.cancel()
        still.thread.join(_CLEAN_UP_S)


def render(engine: bpy.types.RenderEngine, depsgraph: bpy.types.Depsgraph) -> None:
    report = report_of(depsgraph.scene.name)
    try:
        _render(engine, depsgraph)
        report.line = ""
    except Problem as problem:
        report.line, report.is_problem = str(problem), True
        engine.error_set(str(problem))  # For the render's window.
        engine.report({"ERROR"}, str(problem))  # This also ends an animation, and a script.
    except _Cancelled:
        pass
