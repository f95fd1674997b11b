"""`bounce serve` and `bounce render`, as a user runs them."""

import re
import signal
import subprocess
import tempfile
from pathlib import Path

from support.client import Client
from support.images import decode_pfm
from support.programs import BIN, children_of, run, wait_for

# A service that crashes is started again, which would otherwise hide it. Tests end them by signals
# 9 and 15 only.
CRASH = re.compile(r"Sanitizer|runtime error:|process ended on signal (?!9 |15 )")


class Server(Client):
    """A running `bounce serve`, on a free port. Stop it, or use it in a `with`."""

    def __init__(
        self, *arguments, data, token=None, port=0, wrapper=(), programs=BIN, **options
    ):
        where = "--data", data, "--port", port
        command = [*wrapper, programs / "bounce", "serve", *arguments, *where]
        self.data = Path(data)
        self._log = tempfile.TemporaryFile("a+", errors="replace")
        self.process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=self._log, text=True, **options
        )
        url = re.search(r"http://\S+?:\d+", self.process.stdout.readline())
        assert url, f"bounce serve printed no URL: {self.log()}"
        super().__init__(url[0], token)

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def pids(self, program):
        """The ids of the running "bounce-direct", "bounce-indirect" or "bounce-gateway"."""
        return children_of(self.process.pid, program)

    def direct_port(self):
        """The first of the direct process's five."""
        (direct,) = wait_for(lambda: self.pids("bounce-direct"), "the direct process")
        words = Path(f"/proc/{direct}/cmdline").read_text().split("\0")
        return int(words[words.index("--listen") + 1].rpartition(":")[2])

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)
        assert not CRASH.search(self.log()), self.log()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def render(scene, *arguments, **options):
    """The linear picture that `bounce render` makes."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.pfm"
        result = run("bounce", "render", scene, "-o", output, *arguments, **options)
        assert result.returncode == 0, result.stderr
        assert not CRASH.search(result.stderr), result.stderr
        return decode_pfm(output.read_bytes())
