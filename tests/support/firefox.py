"""Headless Firefox, driven over its own Marionette protocol, since Debian 12 has no geckodriver."""

import base64
import contextlib
import json
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from support.programs import wait_for

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Its proxy is a closed port of this machine, so that nothing but loopback is ever reached.
PREFERENCES = {
    "marionette.port": 0,
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
    "network.proxy.failover_direct": False,
    "network.dns.disabled": True,
}


class Firefox:
    """The few calls of a Selenium driver that the tests need."""

    def __init__(self, connection):
        self.file = connection.makefile("rwb")
        self._read()
        self._call("WebDriver:NewSession", acceptInsecureCerts=True)

    def _read(self):
        length = b"".join(iter(lambda: self.file.read(1) or b":", b":"))
        return json.loads(self.file.read(int(length)))

    def _call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.file.write(b"%d:%s" % (len(message), message))
        self.file.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result and result.get("value")

    def get(self, url):
        self._call("WebDriver:Navigate", url=url)

    def execute_script(self, script, *arguments):
        return self._call("WebDriver:ExecuteScript", script=script, args=arguments)

    def execute(self, command, parameters):
        assert command == "actions"
        self._call("WebDriver:PerformActions", **parameters)

    def get_screenshot_as_png(self):
        return base64.b64decode(self._call("WebDriver:TakeScreenshot", full=False))


@contextlib.contextmanager
def firefox(width=1100, height=760):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in PREFERENCES.items())
        Path(folder, "user.js").write_text("\n".join(lines))
        flags = "--headless", "--marionette", "--no-remote", "--profile", folder
        environment = {"HOME": folder, "MOZ_HEADLESS_WIDTH": width, "MOZ_HEADLESS_HEIGHT": height}
        with subprocess.Popen(
            [FIREFOX, *flags],
            env={name: str(value) for name, value in environment.items()},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            try:
                note = Path(folder, "MarionetteActivePort")
                port = wait_for(lambda: note.exists() and note.read_text(), "Firefox", 120)
                with socket.create_connection(("127.0.0.1", int(port)), 120) as connection:
                    yield Firefox(connection)
            finally:
                process.terminate()
