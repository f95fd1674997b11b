"""A client of the gateway's HTTP API."""

import http.client
import json
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from support.images import decode_pfm
from support.programs import wait_for


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Frame:
    epoch: int
    spp: int
    rendered: tuple
    jpeg: bytes


class Stream:
    """An open /stream.mjpg. Close it, or use it in a `with`."""

    def __init__(self, connection, response):
        assert response.status == 200, response.read()
        self.connection, self.response = connection, response

    def frame(self):
        while not (line := self.response.readline()).startswith(b"--"):
            assert line, "the stream ended"
        headers = http.client.parse_headers(self.response)
        jpeg = self.response.read(int(headers["Content-Length"]))
        rendered = tuple(map(int, headers["X-Bounce-Rendered"].split("x")))
        return Frame(int(headers["X-Bounce-Epoch"]), int(headers["X-Bounce-Spp"]), rendered, jpeg)

    def frame_of(self, epoch):
        """The first frame of that epoch or a later one."""
        return wait_for(
            lambda: (f := self.frame()).epoch >= epoch and f, f"epoch {epoch}", pause_s=0
        )

    def close(self):
        self.response.close()
        self.connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Client:
    def __init__(self, url, token=None):
        self.url, self.token = url.rstrip("/"), token

    def _connect(self):
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)

    def _open(self, method, path, body=None, headers=None):
        headers = dict(headers or {})
        if self.token:
            headers.setdefault("Authorization", f"Bearer {self.token}")
        if isinstance(body, (dict, list)):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json")
        connection = self._connect()
        connection.request(method, urlsplit(self.url).path + path, body, headers)
        return connection, connection.getresponse()

    def request(self, method, path, body=None, headers=None):
        """Any request, whatever its answer. A dict or list is sent as JSON."""
        connection, response = self._open(method, path, body, headers)
        try:
            return Response(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(self, method, route, body=None):
        """A request under /api/v1/ that must succeed. Returns its JSON, or else its bytes."""
        response = self.request(method, f"/api/v1/{route}", body)
        assert response.status < 300, f"{method} {route}: {response.status} {response.body}"
        is_json = "json" in response.headers.get("Content-Type", "")
        return response.json() if is_json else response.body

    def status(self):
        return self.api("GET", "status")

    def wait_for_status(self, condition, what, timeout=120):
        """Returns the first status that meets the condition. Outlasts a restarting gateway."""

        def check():
            try:
                status = self.status()
            except (OSError, http.client.HTTPException):
                return None
            return condition(status) and status

        return wait_for(check, what, timeout)

    def wait_converged(self, timeout=120):
        return self.wait_for_status(lambda status: status["converged"], "convergence", timeout)

    def upload(self, path, name=None):
        return self.api("PUT", f"scenes/{quote(name or path.name, safe='')}", path.read_bytes())

    def picture(self, render_pass="beauty"):
        return decode_pfm(self.api("GET", f"image.pfm?pass={render_pass}"))

    def stream(self, query=""):
        return Stream(*self._open("GET", f"/stream.mjpg{query}"))
