"""Requests, and what went wrong with them in one line for the user."""

import contextlib
import http.client
import json
import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

from ..base.parts import Json

_CONNECT_TIMEOUT_S = 10
_ANSWER_TIMEOUT_S = 40  # An image may take 30.


class Problem(Exception):
    """`status` is HTTP's, or 0 if the server did not answer."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (0, 502, 503, 504)


@dataclass(frozen=True)
class Server:
    url: str  # With no slash at its end.
    token: str = field(repr=False)

    @staticmethod
    def at(text: str, token: str) -> "Server":
        """Takes an address as it is typed, or as it is copied from the viewer's page."""
        text, token = text.strip(), token.strip()
        if not text:
            raise Problem("Give Bounce's URL in the add-on's preferences")
        try:
            parts = urlsplit(text if "://" in text else f"http://{text}")
            is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_url = False
        if not is_url or " " in parts.netloc or "@" in parts.netloc:
            raise Problem("Bounce's URL should look like https://bounce.example.com")
        if not (token.isascii() and token.isprintable()):
            raise Problem("The token has characters that no token has: paste it again")
        prefix = parts.path.split("/w/")[0].rstrip("/").removesuffix("/start")
        return Server(f"{parts.scheme}://{parts.netloc}{quote(prefix, '/%')}", token)


def api(route: str, workspace: str = "") -> str:
    """The path of a route of the API."""
    return f"{page(workspace)}api/v1/{route}"


def page(workspace: str) -> str:
    return f"/w/{quote(workspace, '')}/" if workspace else "/"


class Client:
    """One connection, which is kept open. Threads: one makes the requests; any may abort them."""

    def __init__(self, server: Server) -> None:
        self.server = server
        parts = urlsplit(server.url)
        secure = parts.scheme == "https"
        self._connection = (http.client.HTTPSConnection if secure else http.client.HTTPConnection)(
            parts.netloc, timeout=_CONNECT_TIMEOUT_S)
        self._prefix = parts.path
        self._socket: socket.socket | None = None
        self._aborted = False

    def abort(self) -> None:
        """Makes this request, and all later ones, fail at once."""
        self._aborted = True
        with contextlib.suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns the network's errors into a Problem."""
        try:
            yield
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            self.close()
            if isinstance(error, ssl.SSLCertVerificationError):
                cause = f"its certificate is not trusted ({error.verify_message})"
            else:
                cause = (getattr(error, "strerror", "") or "the connection was lost").lower()
            raise Problem(f"Cannot reach Bounce at {self.server.url}: {cause}") from error

    def _send(self, method: str, path: str, body: bytes | None,
              timeout_s: float) -> http.client.HTTPResponse:
        if not self._connection.sock:
            self._connection.connect()
            self._socket = self._connection.sock
        if self._aborted:
            raise ConnectionAbortedError
        self._connection.sock.settimeout(timeout_s)
        headers = {"Authorization": f"Bearer {self.server.token}"} if self.server.token else {}
        self._connection.request(method, self._prefix + path, body, headers)
        return self._connection.getresponse()

    def open(self, method: str, path: str, body: Json | bytes | None = None,
             timeout_s: float = _ANSWER_TIMEOUT_S) -> http.client.HTTPResponse:
        """A successful answer, whose body is still to be read."""
        data = json.dumps(body, separators=(",", ":")).encode() if isinstance(body, dict) else body
        with self.explaining():
            was_open = bool(self._connection.sock)
            try:
                response = self._send(method, path, data, timeout_s)
            except (ConnectionError, ssl.SSLEOFError):
                if not was_open:
                    raise
                self.close()  # Servers close a connection that has been idle.
                response = self._send(method, path, data, timeout_s)
            if response.status >= 300:
                raise self._refusal(response)
            return response

    def read(self, method: str, path: str, body: Json | bytes | None = None,
             timeout_s: float = _ANSWER_TIMEOUT_S) -> bytes:
        with self.explaining():
            return self.open(method, path, body, timeout_s).read()

    def ask(self, method: str, path: str, body: Json | bytes | None = None,
            timeout_s: float = _ANSWER_TIMEOUT_S) -> Json:
        answer = _object_in(self.read(method, path, body, timeout_s))
        if answer is None:
            raise Problem(f"{self.server.url} is not a Bounce server: check the URL", 200)
        return answer

    def _refusal(self, response: http.client.HTTPResponse) -> Problem:
        status, url = response.status, self.server.url
        cause = (_object_in(response.read()) or {}).get("error")
        if not isinstance(cause, str):
            moved = response.getheader("Location", "").partition("/api/")[0]
            text = (f"Bounce has moved to {moved}: change the URL" if "://" in moved
                    else f"{url} is not a Bounce server: check the URL" if status < 410
                    else f"{url} answers {status} {response.reason}")
        elif status == 401:
            text = (f"Bounce at {url} " + ("refuses the token" if self.server.token else
                    "needs a token") + ": give it in the add-on's preferences")
        else:
            text = f"Bounce refuses{' the scene' if status == 422 else ''}: {cause}"
        return Problem(" ".join(text.split()), status)


def _object_in(body: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(body)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None
