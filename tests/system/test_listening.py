"""Address families, and how long a connection may rest."""

import http.client
import select
import socket
import subprocess

import pytest

from support.client import Client
from support.programs import BIN


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_every_address_means_both_families(serve, room, tmp_path, host):
    if host == "[::1]" and not has_ipv6_loopback():
        pytest.skip("this machine has no IPv6")
    (tmp_path / "token").write_text("a token for the test")
    server = serve(room, "--bind", "*", "--token-file", tmp_path / "token", "--workers", 0)
    client = Client(server.url.replace("127.0.0.1", host), "a token for the test")
    assert client.status()["scene"] == room.name


def test_a_resting_connection_outlasts_one_that_never_asks_and_then_ends(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fd, address = listener.fileno(), listener.getsockname()
        options = f"--data={tmp_path}", f"--listen-fd={fd}", "--client-timeout=1"
        options += ("--idle-timeout=5",)
        with subprocess.Popen([BIN / "bounce-gateway", *options], pass_fds=[fd]) as gateway:
            try:
                resting = http.client.HTTPConnection(*address, timeout=60)
                resting.request("GET", "/healthz")
                resting.getresponse().read()
                with socket.create_connection(address, timeout=60) as silent:
                    assert silent.recv(1) == b""
                assert not select.select([resting.sock], [], [], 0)[0]
                resting.request("GET", "/healthz")
                assert resting.getresponse().read()
                assert resting.sock.recv(1) == b""
            finally:
                gateway.terminate()
