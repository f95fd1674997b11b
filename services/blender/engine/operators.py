"""The panel's buttons."""

import contextlib
import time
from concurrent.futures import Future, ThreadPoolExecutor
from urllib.parse import quote

import bpy

from ..base.parts import Export, Json, hash_of
from ..base.report import report_of
from ..export import camera
from ..export.exporter import Exporter, metres_per_unit
from ..net.client import Client, Problem, api, page
from ..net.publisher import Progress, publisher_for
from ..ui.preferences import chosen_server
from ..ui.settings import library_name
from .viewport import redraw_panels

_POLL_S = 0.1


def _share(client: Client, scene: str, export: Export, lens: Json | None,
           progress: Progress) -> str:
    """Returns the address of a workspace that shows the scene, and that outlasts Blender."""
    label = scene.rpartition(" (")[0].encode()[:48].decode(errors="ignore")
    workspace = f"{label}-{hash_of(scene.encode())[:4]}"
    with contextlib.closing(client):
        publisher_for(client.server, scene).publish(client, export, progress)
        client.ask("PUT", api(f"workspaces/{quote(workspace, '')}"), {"scene": scene})
        if lens:
            client.ask("PUT", api("camera", workspace), lens)
    return client.server.url + page(workspace)


class OpenInBrowser(bpy.types.Operator):
    """Show this scene in Bounce's viewer, to light it, order stills or send a client a link"""

    bl_idname = "bounce.open_in_browser"
    bl_label = "Open in the Browser"

    def execute(self, context: bpy.types.Context) -> set[str]:
        self._exporter = Exporter()
        self._sharing: Future[str] | None = None
        state = self._advance(context)
        while state == {"PASS_THROUGH"} and bpy.app.background:
            time.sleep(_POLL_S)
            state = self._advance(context)
        if state != {"PASS_THROUGH"}:
            return state
        self._timer = context.window_manager.event_timer_add(_POLL_S, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        state = self._advance(context) if event.type == "TIMER" else {"PASS_THROUGH"}
        if state != {"PASS_THROUGH"}:
            self.cancel(context)
        return state

    def cancel(self, context: bpy.types.Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._exporter.close()

    def _advance(self, context: bpy.types.Context) -> set[str]:
        report = report_of(context.scene.name)
        redraw_panels()
        try:
            if not self._sharing:
                self._begin(context)
            if not self._sharing or not self._sharing.done():
                return {"PASS_THROUGH"}
            url, report.line = self._sharing.result(), ""
        except Problem as problem:
            report.line, report.is_problem = str(problem), True
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        self.report({"INFO"}, f"The scene is at {url}")
        bpy.ops.wm.url_open(url=url)
        return {"FINISHED"}

    def _begin(self, context: bpy.types.Context) -> None:
        server, scene, report = chosen_server(), context.scene, report_of(context.scene.name)
        report.is_problem = False
        if self._exporter.baker.queued:
            report.line = f"Baking, {self._exporter.baker.queued} to go"
            return
        depsgraph = context.evaluated_depsgraph_get()
        export = self._exporter.export(depsgraph, afresh=True)
        report.notes = export.notes
        if export.waiting:
            return
        self._exporter.close()
        lens = scene.camera and camera.of_object(scene.camera.evaluated_get(depsgraph), depsgraph,
                                                 metres_per_unit(scene))
        pool = ThreadPoolExecutor(1)
        self._sharing = pool.submit(_share, Client(server), library_name(scene), export, lens,
                                    lambda text: setattr(report, "line", text))
        pool.shutdown(wait=False)


class MoreWorkers(bpy.types.Operator):
    """Ask for twice as many machines"""

    bl_idname = "bounce.more_workers"
    bl_label = "More Workers"

    def execute(self, context: bpy.types.Context) -> set[str]:
        settings = context.scene.bounce
        settings.workers = max(2 * (report_of(context.scene.name).workers or settings.workers), 1)
        for area in context.screen.areas:
            area.tag_redraw()
        return {"FINISHED"}
