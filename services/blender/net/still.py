"""One finished picture. It is a still, since that renders the scene as it was when ordered."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ..base.encode import Floats
from ..base.parts import Export, Json
from .client import Client, Problem, Server, api
from .frames import decode_pfm
from .live import request_workers
from .publisher import publisher_for

T = TypeVar("T")

_PATIENCE_S = 120  # How long a server that has been there may stay away.
_RETRY_S, _SHORTEST_POLL_S, _LONGEST_POLL_S, _PREVIEW_PAUSE_S = 1.0, 0.02, 0.5, 3.0


@dataclass(frozen=True)
class Order:
    export: Export
    fields: Json  # For POST stills.
    workers: int
    passes: list[str]
    wants_previews: bool


class Still:
    """Starts at once, on a thread of its own, whose attributes any other may read."""

    def __init__(self, server: Server, scene: str, order: Order) -> None:
        self.activity, self.progress = "Connecting", 0.0
        self.preview: Floats | None = None
        self.pictures: dict[str, Floats] = {}
        self.problem = ""
        self.ended = threading.Event()  # It has its pictures, or its problem.
        self._order, self._client = order, Client(server)
        self._publisher = publisher_for(server, scene)
        self._workspace = f"blender-render-{secrets.token_hex(4)}"
        self._route = ""  # The still's, once it is ordered.
        self._cancelled = threading.Event()
        self.thread = threading.Thread(target=self._run, name="Bounce render", daemon=True)
        self.thread.start()

    def cancel(self) -> None:
        self._cancelled.set()
        if self.activity != "Ordering":  # Or nobody would learn which still to delete.
            self._client.abort()

    def _run(self) -> None:
        try:
            self._patiently(self._place_order, bool(self._publisher.revision))
            self._await_samples()
            self.activity = "Fetching the picture"
            self.pictures = {name: self._patiently(lambda: self._fetch(name))
                             for name in self._order.passes}
        except Problem as problem:
            self.problem = str(problem)
        finally:
            self.ended.set()
            self._clean_up()

    def _patiently(self, step: Callable[[], T], was_there: bool = True) -> T:
        deadline_s = time.monotonic() + (_PATIENCE_S if was_there else 0)
        while True:
            try:
                return step()
            except Problem as problem:
                if not problem.may_pass or time.monotonic() > deadline_s:
                    raise
                self.activity = f"{problem}. Trying again"
                if self._cancelled.wait(_RETRY_S):
                    raise

    def _place_order(self) -> None:
        client, publisher, order = self._client, self._publisher, self._order
        with publisher.lock:
            publisher.publish(client, order.export, lambda text: setattr(self, "activity", text))
            self.activity = "Ordering"
            client.ask("PUT", api(f"workspaces/{self._workspace}"),
                       {"scene": publisher.scene, "temporary": True})
            request_workers(client, self._workspace, order.workers)
            still = client.ask("POST", api("stills", self._workspace), order.fields)
            self._route = api(f"stills/{still['id']}")

    def _await_samples(self) -> None:
        start_s = preview_s = time.monotonic()
        while not self._cancelled.is_set():
            still = self._patiently(lambda: self._client.ask("GET", self._route))
            if still["state"] == "done":
                return
            if still["state"] == "failed":
                raise Problem(f"Bounce cannot render the scene: {still['problem']}")
            self.activity, self.progress = _describe(still), still["progress"]
            now_s = time.monotonic()
            if self._order.wants_previews and still["spp"] and now_s > preview_s + _PREVIEW_PAUSE_S:
                with contextlib.suppress(Problem):  # Not every still has a picture before its end.
                    self.preview = self._fetch("beauty")
                preview_s = time.monotonic() + 5 * (time.monotonic() - now_s)
            self._cancelled.wait(min(_SHORTEST_POLL_S + (now_s - start_s) / 50, _LONGEST_POLL_S))
        raise Problem("Cancelled")

    def _fetch(self, name: str) -> Floats:
        return decode_pfm(self._client.read("GET", f"{self._route}/image.pfm?pass={name}"))

    def _clean_up(self) -> None:
        self._client.close()
        if not self._publisher.revision:
            return
        with contextlib.closing(Client(self._client.server)) as client:
            for route in filter(None, (self._route, api(f"workspaces/{self._workspace}"))):
                with contextlib.suppress(Problem):
                    client.ask("DELETE", route)


def _describe(still: Json) -> str:
    if not still["spp"]:
        return (still["problem"] or still["state"]).capitalize()
    left = still["seconds_left"]
    return f"Sample {still['spp']}" + (f", {left:.0f} s left" if left else "")
