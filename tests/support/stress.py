"""Scene switches and dropped connections, under which no process may end or keep a descriptor."""

import contextlib
import os
import random
import socket
import struct
import threading

import numpy as np

from support import gltf
from support.direct import free_ports
from support.programs import wait_for

REQUESTS, RESULTS = 0, 1
LARGE_BYTES = 20_000
OPTIONS = "--roles", "strict", "--link-mbit", 100_000  # So that results are large and many.


def descriptors(direct):
    processes = direct.process, *direct.workers
    assert all(process.poll() is None for process in processes), direct.log()
    return [len(os.listdir(f"/proc/{process.pid}/fd")) for process in processes]


def assert_flat(direct, before):
    def is_flat():
        return all(now <= then for now, then in zip(descriptors(direct), before))

    wait_for(is_flat, f"the descriptors to be {before} again", 20)


def room_of(shade):
    scene = gltf.small_room()
    scene.box((-1, 0, -1), (-0.5, 0.3 + shade, -0.5), gltf.matte((shade, shade, shade)))
    return scene


def settle(direct, scene):
    """Returns the descriptors once a worker has traced the scene."""
    direct.show("picture", scene, (8, 8), 1)
    direct.wait_state("picture")
    return descriptors(direct)


def switch_scenes(direct, switches, seed=1):
    """Half of the switches come while a worker is still loading the last."""
    rng = random.Random(seed)
    scenes = [direct.compile(room_of(shade / 10)) for shade in range(5)]
    direct.add_worker()
    before = settle(direct, scenes[0])
    for switch in range(1, switches + 1):
        direct.show("picture", scenes[switch % len(scenes)], (8, 8), 1)
        if rng.random() < 0.5:
            direct.wait_state("picture")
        else:
            direct.wait(lambda: direct.workspace("picture").load_s, "the direct process to load")
    settle(direct, scenes[0])
    assert_flat(direct, before)


class Cutter:
    """Stands between a worker and the direct process, and drops connections in the middle of a
    large message or at its very end, by a reset or in good order."""

    def __init__(self, port, seed):
        self.to_port, self.port, self.rng = port, free_ports(), random.Random(seed)
        self.cuts_left = 0
        for offset in REQUESTS, RESULTS:
            listener = socket.create_server(("127.0.0.1", self.port + offset))
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32_768)
            self._start(self._accept, listener, offset)

    def _start(self, function, *arguments):
        threading.Thread(target=function, args=arguments, daemon=True).start()

    def _accept(self, listener, offset):
        with contextlib.suppress(OSError):
            while True:
                near = listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.to_port + offset))
                for end in near, far:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._start(self._copy, near, far)
                self._start(self._copy, far, near)

    def _copy(self, source, target):
        with contextlib.suppress(OSError, struct.error):
            target.sendall(source.recv(8, socket.MSG_WAITALL))  # nng's greeting
            while True:
                header = source.recv(8, socket.MSG_WAITALL)
                (size,) = struct.unpack(">Q", header)
                cut = self.cuts_left > 0 and size > LARGE_BYTES
                passed = min(self.rng.randrange(size * 5 // 4), size) if cut else size
                body = source.recv(passed, socket.MSG_WAITALL)
                if cut:
                    self.cuts_left -= 1
                    self._drop(source)  # At once, while the sender is still at work.
                target.sendall(header + body)
        self._drop(source)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RD)  # Its own thread then drops it.

    def _drop(self, end):
        with contextlib.suppress(OSError), end:
            abrupt = self.rng.random() < 0.5
            end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", abrupt, 0))


def drop_connections(direct, drops, seed=1):
    room = direct.compile(gltf.small_room())
    cutter = Cutter(direct.port, seed)
    direct.add_worker(address=f"127.0.0.1:{cutter.port}")
    before = settle(direct, room)
    cutter.cuts_left = drops
    away = {"position": dict(x=0, y=9, z=0), "target": dict(x=0, y=19, z=1)}
    nothing = room | {"camera": away | {"up": dict(x=0, y=1, z=0)}}
    while (left := cutter.cuts_left) > 0:
        if "sky" not in direct.specs or direct.workspace("sky").progress == 1:
            direct.show("sky", nothing, (512, 256), 1)
        with contextlib.suppress(AssertionError):
            wait_for(lambda: cutter.cuts_left < left, "a cut", 0.2, 0.002)
            continue
        direct.wait(
            lambda: cutter.cuts_left < left or direct.workspace("sky").progress == 1,
            f"the worker to go on, with {left} cuts left",
            30,
        )
    direct.drop("sky")
    settle(direct, room)
    assert_flat(direct, before)


def drop_fetches(direct, drops, seed=1):
    """A new worker loses its connection in the middle of a mesh, again and again."""
    scene = gltf.small_room()
    corners = np.random.default_rng(seed).random((30_000, 3)) / 99
    scene.node(mesh=scene.mesh(corners, np.arange(len(corners)), gltf.matte()))
    large, cutter = direct.compile(scene), Cutter(direct.port, seed)
    worker = direct.add_worker(address=f"127.0.0.1:{cutter.port}")
    direct.wait(lambda: len(direct.status.workers) == len(direct.workers), "the worker to join")
    before = descriptors(direct)
    cutter.cuts_left = drops
    direct.show("picture", large, (8, 8), 1)
    direct.wait(lambda: direct.workspace("picture").workers_ready == len(direct.workers), worker)
    assert cutter.cuts_left == 0
    assert_flat(direct, before)
