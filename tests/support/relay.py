"""A TCP relay before a server, which shows what a client sends and can fail as a network does."""

import contextlib
import socket
import threading
from urllib.parse import urlsplit


class Relay:
    """`sent` has the bytes that went to the server. Close it, or use it in a `with`."""

    def __init__(self, url):
        self.sent = bytearray()
        self.flowing = threading.Event()  # Clear it, and nothing passes and nothing fails.
        self.flowing.set()
        self.refusing = False
        self.cut_at = None  # It is cut, once, in place of passing these bytes on.
        self._target = urlsplit(url).hostname, urlsplit(url).port
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if self.refusing:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._sockets += near, far
                for ends in (near, far, True), (far, near, False):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target, counted):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.flowing.wait()
                if counted and self.cut_at and self.cut_at in data:
                    self.cut_at = None
                    self.cut()
                elif counted:
                    self.sent.extend(data)
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def take(self):
        """What was sent since the last call."""
        sent, self.sent = self.sent, bytearray()
        return bytes(sent)

    def cut(self):
        """Ends the connections, and refuses new ones until `refusing` is cleared."""
        self.refusing = True
        for each in self._sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self.flowing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        for each in self._listener, *self._sockets:
            each.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
