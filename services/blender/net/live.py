"""A viewport's link to its workspace. Blender says what it wants and reads what has come, and never
waits: three threads do, so that a long upload holds up neither the camera nor the picture."""

import contextlib
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass

from ..base.parts import Export, Json
from .client import Client, Problem, Server, api, page
from .frames import Frame, read_stream
from .publisher import publisher_for

_RETRY_S, _STATUS_PAUSE_S, _FAREWELL_TIMEOUT_S = 1.0, 0.3, 2.0
_SILENCE_S = 25  # A picture at rest is repeated more often than this.


@dataclass(frozen=True)
class View:
    camera: Json
    settings: Json
    workers: int  # 0 leaves the request as it is.


class Live:
    """Threads: any. Its attributes are replaced, never changed, and so need no lock to be read."""

    def __init__(self, server: Server, scene: str) -> None:
        self.server, self.scene = server, scene
        self.workspace = f"blender-{secrets.token_hex(4)}"
        self.frame: Frame | None = None
        self.status: Json = {}
        self.activity = "Connecting"  # Of sending the scene; "" once the server has it.
        self._publisher = publisher_for(server, scene)
        self._problems: dict[str, str] = {}
        self._changed = threading.Condition()
        self._export: Export | None = None
        self._published: Export | None = None
        self._view: View | None = None
        self._applied: View | None = None
        self._has_scene = self._has_workspace = self._closed = False
        steps = {"scene": self._send_scene, "view": self._send_view, "frames": self._read_frames}
        self._clients = {name: Client(server) for name in steps}
        self._threads = [threading.Thread(target=self._repeat, args=item, daemon=True,
                                          name=f"Bounce {item[0]}") for item in steps.items()]
        for thread in self._threads:
            thread.start()

    @property
    def problem(self) -> str:
        return next(iter(self._problems.copy().values()), "")

    def show(self, export: Export) -> None:
        with self._changed:
            if not self._export or export.document != self._export.document:
                self._export = export
                self._changed.notify_all()

    def look(self, view: View) -> None:
        with self._changed:
            if view != self._view:
                self._view = view
                self._changed.notify_all()

    def send_again(self) -> None:
        """After something else has changed the server's scene."""
        with self._changed:
            self._published = None
            self._changed.notify_all()

    def close(self) -> threading.Thread:
        """Returns the thread that gives the workspace back."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for client in self._clients.values():
            client.abort()
        return self._threads[1]

    def _wait(self, condition: Callable[[], object], timeout_s: float | None = None) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or condition(), timeout_s)
            return not self._closed and bool(condition())

    def _repeat(self, name: str, step: Callable[[Client], None]) -> None:
        while not self._closed:
            try:
                step(self._clients[name])
                self._problems.pop(name, None)
            except Problem as problem:
                self._problems[name] = str(problem)
                self._wait(lambda: False, _RETRY_S)
        self._clients[name].close()
        if name == "view" and self._has_scene:
            with contextlib.suppress(Problem), contextlib.closing(Client(self.server)) as client:
                client.ask("DELETE", api(f"workspaces/{self.workspace}"), None, _FAREWELL_TIMEOUT_S)

    def _send_scene(self, client: Client) -> None:
        if not self._wait(lambda: self._export is not self._published):
            return
        export = self._export
        assert export
        try:
            self._publisher.publish(client, export, lambda text: setattr(self, "activity", text))
        except Problem as problem:
            if problem.status == 422:  # Only another scene can fare better.
                self._problems["scene"] = str(problem)
                self._wait(lambda: self._export is not export)
                return
            raise
        with self._changed:
            self._published, self._has_scene, self.activity = export, True, ""
            self._changed.notify_all()

    def _send_view(self, client: Client) -> None:
        if not self._wait(lambda: self._has_scene and self._view):
            return
        try:
            if self._wait(lambda: self._view is not self._applied, _STATUS_PAUSE_S):
                self._apply(client)
            else:
                self.status = client.ask("GET", api("status", self.workspace))
        except Problem as problem:
            self._applied, self.status = None, {}
            if problem.status == 404 or problem.may_pass:  # The server may have lost anything.
                self._has_workspace = False
                self.send_again()
            if problem.status != 404:
                raise
            self._wait(lambda: False, _RETRY_S)

    def _apply(self, client: Client) -> None:
        view, applied = self._view, self._applied
        assert view
        if not applied:
            client.ask("PUT", api(f"workspaces/{self.workspace}"),
                       {"scene": self.scene, "temporary": True})
        if not applied or view.settings != applied.settings:
            client.ask("PATCH", api("settings", self.workspace), view.settings)
        if not applied or view.camera != applied.camera:
            client.ask("PUT", api("camera", self.workspace), view.camera)
        if not applied or view.workers != applied.workers:
            request_workers(client, self.workspace, view.workers)
        with self._changed:
            self._applied, self._has_workspace = view, True
            self._changed.notify_all()

    def _read_frames(self, client: Client) -> None:
        if not self._wait(lambda: self._has_workspace):
            return
        try:
            with client.explaining():
                path = page(self.workspace) + "stream.rgbe?name=Blender"
                for self.frame in read_stream(client.open("GET", path, None, _SILENCE_S)):
                    self._problems.pop("frames", None)
        except Problem as problem:
            if problem.status not in (0, 404):  # The thread that asks for the status tells those.
                raise
        client.close()
        self._wait(lambda: False, _STATUS_PAUSE_S)


def request_workers(client: Client, workspace: str, count: int) -> None:
    """As many of them as the server allows."""
    route = api("workers", workspace)
    if count and (workers := client.ask("GET", route))["adjustable"]:
        client.ask("PUT", route, {"requested": min(count, workers["max"])})
