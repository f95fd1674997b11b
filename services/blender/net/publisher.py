"""Keeps a scene of the server's library equal to an export, by sending only the difference."""

import contextlib
import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from ..base.parts import Export, Json, Part
from .client import Client, Problem, Server, api

_CONNECTIONS = 4  # For parts, so that a distant server's round trips overlap.
_HASHES_A_REQUEST, _LARGEST_PATCH_BYTES = 10000, 1 << 20  # The limit of a JSON body.
_IMPORT_TIMEOUT_S = 330  # The importer's own limit is 300.

Progress = Callable[[str], None]


def merge_patch(old: Json, new: Json) -> Json:
    """RFC 7396's patch that makes `new` of `old`."""
    patch: Json = dict.fromkeys(old.keys() - new.keys())
    for name, value in new.items():
        before = old.get(name)
        if before != value:
            both_objects = isinstance(before, dict) and isinstance(value, dict)
            patch[name] = merge_patch(old[name], value) if both_objects else value
    return patch


def _missing(client: Client, hashes: list[str]) -> list[str]:
    """This is the first request to any server, so it also finds out what kind of server that is."""
    try:
        answers = [client.ask("POST", api("parts"), {"parts": hashes[i:i + _HASHES_A_REQUEST]})
                   for i in range(0, len(hashes), _HASHES_A_REQUEST)]
        return [found for answer in answers for found in answer["missing"]]
    except (Problem, KeyError) as problem:
        if isinstance(problem, Problem) and problem.status not in (404, 405):
            raise
    url, version = client.server.url, None
    with contextlib.suppress(Problem):
        version = client.ask("GET", api("status")).get("version")
    raise Problem(f"Bounce {version} at {url} is too old for this add-on: upgrade the server"
                  if version else f"{url} is not a Bounce server: check the URL", 404)


def _upload(client: Client, parts: list[Part], progress: Progress) -> None:
    total_mb = sum(part.size for part in parts) / 1e6
    sent: list[int] = []
    waiting = iter(sorted(parts, key=lambda part: -part.size))

    def send_some(own: Client) -> None:
        for part in waiting:
            progress(f"Sending the scene: {sum(sent) / 1e6:.0f} of {total_mb:.0f} MB")
            try:
                data = part.read()
            except OSError as error:
                raise Problem(f"Cannot read {error.filename}: {error.strerror}", 400) from error
            own.ask("PUT", api(f"parts/{part.hash}"), data)
            sent.append(part.size)

    helpers = [Client(client.server) for _ in parts[1:_CONNECTIONS]]
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        try:
            helping = [pool.submit(send_some, helper) for helper in helpers]
            send_some(client)
            for each in helping:
                each.result()
        finally:
            for helper in helpers:
                helper.abort()
    for helper in helpers:
        helper.close()


class Publisher:
    """Threads: any. Whoever holds `lock` is the only one in this Blender to change the scene."""

    def __init__(self, scene: str) -> None:
        self.scene = scene
        self.lock = threading.RLock()
        self.revision = ""  # The server's name for what was last sent.
        self._route = api(f"scenes/{quote(scene, '')}")
        self._sent: Export | None = None

    def publish(self, client: Client, export: Export, progress: Progress) -> None:
        with self.lock:
            try:
                if self._sent and self._send_change(client, self._sent, export, progress):
                    return
            except Problem as problem:
                if problem.status not in (404, 409, 412, 413):
                    raise
            # The server's scene is another's or has gone, or the change is a large one.
            self._sent = None
            self._send_parts(client, export, list(export.parts), progress)
            progress("Importing the scene")
            query = "?amend=true" if self.revision else ""
            self._send(client, "PUT", query, export.document, export)

    def _send_change(self, client: Client, sent: Export, export: Export,
                     progress: Progress) -> bool:
        patch = merge_patch(sent.document, export.document)
        if len(json.dumps(patch)) > _LARGEST_PATCH_BYTES:
            return False
        self._send_parts(client, export, list(export.parts.keys() - sent.parts.keys()), progress)
        self._send(client, "PATCH", f"/document?revision={self.revision}", patch, export)
        return True

    def _send_parts(self, client: Client, export: Export, hashes: list[str],
                    progress: Progress) -> None:
        if missing := [export.parts[found] for found in _missing(client, hashes)]:
            _upload(client, missing, progress)

    def _send(self, client: Client, method: str, suffix: str, body: Json, export: Export) -> None:
        answer = client.ask(method, self._route + suffix, body, _IMPORT_TIMEOUT_S)
        self._sent, self.revision = export, answer["revision"]


_publishers: dict[tuple[str, str], Publisher] = {}


def publisher_for(server: Server, scene: str) -> Publisher:
    """The one that viewports and renders share, so that nothing is sent twice."""
    return _publishers.setdefault((server.url, scene), Publisher(scene))


def was_published(scene: str) -> bool:
    return any(each.scene == scene and each.revision for each in list(_publishers.values()))
