"""A real Blender with the add-on installed, which runs the Python that it is sent."""

import contextlib
import json
import os
import select
import shlex
import subprocess
import tempfile
import textwrap
from pathlib import Path

import numpy as np

from support.programs import ROOT


def environment(home, **variables):
    """Blender keeps its preferences, extensions and caches in `home`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("BOUNCE_")}
    return kept | {"BLENDER_USER_RESOURCES": str(home), "BLENDER_LOOPBACK": "1"} | variables


def install(command, home, server):
    """The add-on that a server offers, as a user's script would install it."""
    archive = Path(home, "blender.zip")
    archive.write_bytes(server.request("GET", "/blender.zip").body)
    words = "--command", "extension", "install-file", "--repo", "user_default", "--enable", archive
    result = subprocess.run([*shlex.split(command), *words], env=environment(home), timeout=900,
                            capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@contextlib.contextmanager
def virtual_screen(size):
    """Gives the DISPLAY of an Xvfb."""
    words = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size}x24"
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield ":" + screen.stdout.readline().strip()
        finally:
            screen.terminate()


class Blender:
    """Headless, unless the variables name a DISPLAY. Close it, or use it in a `with`."""

    def __init__(self, command, home, *arguments, **variables):
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        self._requests, self._answers = os.fdopen(our_out, "w"), os.fdopen(our_in)
        self._log = tempfile.TemporaryFile("a+", errors="replace")
        words = [*shlex.split(command), *([] if "DISPLAY" in variables else ["--background"]),
                 *arguments, "--python", ROOT / "tests/blender/inside/remote.py",
                 "--", their_in, their_out]
        self.process = subprocess.Popen(
            list(map(str, words)), env=environment(home, **variables), stdout=self._log,
            stderr=self._log, pass_fds=(their_in, their_out))
        os.close(their_in)
        os.close(their_out)

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def send(self, code):
        print(json.dumps(textwrap.dedent(code)), file=self._requests, flush=True)

    def receive(self, timeout=600):
        """The value of the last expression that was sent. An exception is a RuntimeError."""
        assert select.select([self._answers], [], [], timeout)[0], f"no answer:\n{self.log()}"
        line = self._answers.readline()
        assert line, f"Blender ended:\n{self.log()}"
        answer = json.loads(line)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["value"]

    def __call__(self, code):
        self.send(code)
        return self.receive()

    def render(self, engine="BOUNCE", samples=4, passes=("Image",)):
        """F12's passes by name, as RGBA from the top, and its "seconds"."""
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            self(f"f12({engine!r}, {samples}, {file.name!r}, {passes!r})")
            return dict(np.load(file.name))

    def close(self):
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self._answers.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
