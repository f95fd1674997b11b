"""A rendered viewport. All of it runs on Blender's main thread."""

import math
import time

import bpy
import gpu
from gpu_extras.presets import draw_texture_2d

from ..base.parts import Export, Json
from ..base.report import report_of
from ..export import camera
from ..export.exporter import Exporter, metres_per_unit
from ..net.client import Problem
from ..net.frames import Frame
from ..net.live import Live, View
from ..ui.preferences import chosen_server
from ..ui.settings import library_name, sampling

_TICK_S, _IDLE_TICK_S, _IDLE_AFTER_S = 0.004, 0.05, 2.0
_SERVER_CHECK_S = 0.5
_MOST_PIXELS, _FEWEST_A_SIDE = 3840 * 2160, 16  # Of a live picture.

viewports: list["Viewport"] = []


def redraw_panels() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()


def _describe(status: Json) -> str:
    workers, requested = status["workers"], status["workers_requested"]
    progress = f"Sample {status['spp']} of {status['target_spp']}"
    if status["converged"]:
        progress = f"Done, {status['spp']} samples"
    elif status["state"] == "loading":
        progress = "Loading"
    machines = f"{workers} of {requested}" if workers < requested else workers
    return f"{progress} | {machines} worker{'' if machines == 1 else 's'}"


class Viewport:
    def __init__(self, engine: bpy.types.RenderEngine) -> None:
        self.live: Live | None = None
        self._engine, self._exporter = engine, Exporter()
        self._export: Export | None = None
        self._view: View | None = None
        self._scene = self._library_name = self._problem = self._line = ""
        self._bakes_seen = 0
        self._frame: Frame | None = None
        self._texture: gpu.types.GPUTexture | None = None
        self._checked_s = self._active_s = 0.0
        viewports.append(self)
        bpy.app.timers.register(self._tick, persistent=True)

    def close(self) -> None:
        viewports.remove(self)
        self._exporter.close()
        report_of(self._scene).line = ""
        if self.live:
            self.live.close()

    def update(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        # Viewports share one scene on the server, so only a lone one may hide more than others do.
        space = context.space_data if len(viewports) == 1 else None
        self._bakes_seen, self._active_s = self._exporter.baker.finished, time.monotonic()
        self._export = self._exporter.export(depsgraph, space)
        self._scene, self._library_name = depsgraph.scene.name, library_name(depsgraph.scene)
        report_of(self._scene).notes = self._export.notes
        self._connect()

    def draw(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        scene, region = depsgraph.scene, context.region
        scale = min(1 / self._engine.get_preview_pixel_size(scene),
                    math.sqrt(_MOST_PIXELS / (region.width * region.height)))
        width, height = (max(int(side * scale), _FEWEST_A_SIDE)
                         for side in (region.width, region.height))
        settings = sampling(scene) | {
            "width": width, "height": height, "target_spp": scene.bounce.viewport_samples,
            "gather": "off" if scene.bounce.gather == "off" else "smooth"}
        view = View(camera.of_viewport(context.space_data, context.region_data, depsgraph,
                                       metres_per_unit(scene)), settings, scene.bounce.workers)
        if view != self._view:
            self._view, self._active_s = view, time.monotonic()
        if self.live:
            self.live.look(view)
            self._upload(self.live.frame)
        if self._texture:
            self._engine.bind_display_space_shader(scene)
            draw_texture_2d(self._texture, (0, 0), region.width, region.height)
            self._engine.unbind_display_space_shader()

    def _upload(self, frame: Frame | None) -> None:
        if frame and frame is not self._frame:
            height, width, _ = frame.pixels.shape
            data = gpu.types.Buffer("FLOAT", frame.pixels.size, frame.pixels.ravel())
            self._texture = gpu.types.GPUTexture((width, height), format="RGBA32F", data=data)
        self._frame = frame

    def _connect(self) -> None:
        """Follows the preferences, and the switch for online access."""
        self._checked_s, self._problem, server = time.monotonic(), "", None
        try:
            server = chosen_server()
        except Problem as problem:
            self._problem = str(problem)
        if self.live and (self.live.server, self.live.scene) != (server, self._library_name):
            self.live.close()
            self.live = None
        if server and self._export:
            self.live = self.live or Live(server, self._library_name)
            self.live.show(self._export)

    def _news(self) -> tuple[str, bool]:
        """One line, and whether it is a problem."""
        live = self.live
        if not live:
            return self._problem, True
        status = live.status
        if problem := live.problem or status.get("problem") or status.get("workers_problem"):
            return problem, True
        line = live.activity or (_describe(status) if status else "Starting")
        bakes = self._exporter.baker.queued
        return line + (f" | Baking, {bakes} to go" if bakes else ""), False

    def _tick(self) -> float | None:
        """Other threads may not touch Blender, so this looks for what they have brought."""
        try:
            self._engine.as_pointer()
        except ReferenceError:  # The only sign that Blender gives of having ended an engine.
            if self in viewports:
                self.close()
        if self not in viewports:
            return None
        now_s = time.monotonic()
        if now_s > self._checked_s + _SERVER_CHECK_S:
            self._connect()
        if self._exporter.baker.finished != self._bakes_seen:
            self._engine.tag_update()
            self._engine.tag_redraw()
        if self.live and self.live.frame is not self._frame:
            self._engine.tag_redraw()
        line, is_problem = self._news()
        if line != self._line:
            report = report_of(self._scene)
            report.line, report.is_problem, self._line = line, is_problem, line
            report.workers = self.live.status.get("workers_requested", 0) if self.live else 0
            self._engine.update_stats("", line)
            self._engine.tag_redraw()
            redraw_panels()
        return _TICK_S if now_s < self._active_s + _IDLE_AFTER_S else _IDLE_TICK_S
