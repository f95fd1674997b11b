"""The MJPEG stream, and clients that are slow, many or broken."""

import contextlib
import itertools
import socket
import subprocess
import threading
from urllib.parse import urlsplit

import pytest

from support.images import decode_bitmap
from support.programs import started, wait_for
from support.client import Client

SMALL = {"width": 96, "height": 64, "target_spp": 4}


def connect(server, request=b""):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(30)
    connection.connect(("127.0.0.1", urlsplit(server.url).port))
    connection.sendall(request)
    return connection


def move(server, step):
    return server.api("PUT", "camera", {"position": [0.01 * (step % 100), 1.3, 1.9]})["epoch"]


def test_ffmpeg_gets_the_last_frame(serve, room):
    server = serve(room)
    server.api("PATCH", "settings", SMALL)
    server.wait_converged()
    command = [
        "ffmpeg",
        "-loglevel",
        "error",
        "-probesize",
        "32",
        "-i",
        f"{server.url}/stream.mjpg",
    ]
    command += ["-frames:v", "1", "-c:v", "png", "-f", "image2pipe", "-"]
    frame = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout
    assert abs(decode_bitmap(frame) - decode_bitmap(server.api("GET", "image.png"))).mean() < 2


@pytest.mark.threads
def test_many_viewers_get_fresh_frames_beside_stalled_and_half_open_ones(serve, room):
    server = serve(room)
    server.api("PATCH", "settings", SMALL)
    get = b"GET /stream.mjpg HTTP/1.1\r\nHost: localhost\r\n\r\n"
    put = b"PUT /api/v1/camera HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
    with contextlib.ExitStack() as stack:
        for request in [get, *[b"", get[:20], put] * 30]:
            stack.enter_context(connect(server, request))
        streams = [stack.enter_context(server.stream()) for _ in range(255)]
        refusal = server.request("GET", "/stream.mjpg")
        assert refusal.status == 503 and "256" in refusal.json()["error"]
        for step in range(3):
            epoch = move(server, step)
            for stream in streams:
                while stream.frame().epoch < epoch:
                    pass
    server.wait_for_status(lambda status: status["viewers"] == 0, "the viewers to be gone")


def test_a_client_that_stalls_is_cut_off(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server, fd = Client(f"http://127.0.0.1:{listener.getsockname()[1]}"), listener.fileno()
        options = f"--data={tmp_path}", f"--listen-fd={fd}", "--client-timeout=1"
        options += (f"--direct=127.0.0.1:{listener.getsockname()[1] - 3}", "--stills-only")
        with started("bounce-gateway", *options, pass_fds=[fd]):
            with connect(server, b"GET /healthz HTTP/1.1\r\n") as stalled:
                assert server.request("GET", "/healthz").status == 200
                assert server.request("GET", "/readyz").status == 503
                assert stalled.recv(100) == b""


def throttle(listener, server, bytes_per_s, stopping):
    """Passes on one request, and its answer as a slow link would."""
    with listener.accept()[0] as client, connect(server, client.recv(4096)) as upstream:
        while not stopping.wait(len(data := upstream.recv(4096)) / bytes_per_s):
            client.sendall(data)


@pytest.mark.unsanitized
def test_a_slow_link_gets_small_frames_in_motion_and_a_sharp_one_at_rest(serve, tmp_path):
    server, stopping = serve("demo"), threading.Event()
    server.api("PATCH", "settings", {"width": 1024, "height": 576, "target_spp": 1, "bounces": 1})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        link = threading.Thread(target=throttle, args=(listener, server, 2.5e6 / 8, stopping))
        link.start()
        with Client(f"http://127.0.0.1:{listener.getsockname()[1]}").stream(
            "?adaptive=1"
        ) as stream:
            steps = itertools.count()

            def width_after_a_move():
                return decode_bitmap(stream.frame_of(move(server, next(steps))).jpeg).shape[1]

            try:
                wait_for(lambda: width_after_a_move() < 1024, "a small frame")
                wait_for(lambda: decode_bitmap(stream.frame().jpeg).shape[1] == 1024, "a sharp one")
            finally:
                stopping.set()
                move(server, 0)
                link.join()
