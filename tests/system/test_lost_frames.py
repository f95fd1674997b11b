"""Frames reach the gateway by PUB/SUB, which drops them while it connects or falls behind."""

import contextlib
import socket
import struct
import threading

from support import farm
from support.bounce import Server
from support.client import Client
from support.programs import run, started
from support.stand_in import messages

COMMANDS, UPDATES = 3, 4  # among the direct process's ports


class FrameThief:
    """Lets no frame pass until the picture has been finished for a viewer."""

    def __init__(self):
        self.control, self.stolen, self.sated = messages("control"), 0, False

    def __call__(self, body):
        update = self.control.Update.FromString(body)
        if update.HasField("frame"):
            self.stolen += not self.sated
            return self.sated
        states = [workspace.state for workspace in update.status.workspaces]
        self.sated |= self.stolen > 0 and states == [self.control.WorkspaceStatus.CONVERGED]
        return True


def copy_messages(source, target, passes):
    with contextlib.suppress(OSError), source, source.makefile("rb") as reader:
        target.sendall(reader.read(8))  # nng's greeting
        while header := reader.read(8):
            body = reader.read(*struct.unpack(">Q", header))
            if passes(body):
                target.sendall(header + body)


def in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


@contextlib.contextmanager
def relay(port, to_port, passes=bool):
    """The messages that come back must pass a check."""

    def accept():
        with contextlib.suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", to_port))
                in_background(copy_messages, near, far, bool)
                in_background(copy_messages, far, near, passes)

    with socket.create_server(("127.0.0.1", port)) as listener:
        in_background(accept)
        yield
        listener.shutdown(socket.SHUT_RDWR)


def test_a_finished_picture_is_sent_again_if_its_frames_were_lost(serve, room, tmp_path):
    server = serve(room)
    server.api("PATCH", "settings", {"width": 32, "height": 32, "target_spp": 1})
    port, data, thief = server.direct_port(), server.data, FrameThief()
    with Server(room, data=tmp_path / "other") as other:
        detour = other.direct_port()
    server.stop()  # both rows of ports are known to be free

    with contextlib.ExitStack() as stack:
        enter, address = stack.enter_context, f"127.0.0.1:{port}"
        direct = "bounce-direct", "--listen", address
        enter(started(*direct, "--store", data / "cache", env=farm.WITH_SECRET))
        assert run(*direct, "--probe").returncode == 0
        enter(relay(detour + COMMANDS, port + COMMANDS))
        enter(relay(detour + UPDATES, port + UPDATES, thief))
        web = enter(socket.create_server(("127.0.0.1", 0)))
        options = "--data", data, "--direct", f"127.0.0.1:{detour}", "--listen-fd", web.fileno()
        enter(started("bounce-gateway", *options, pass_fds=[web.fileno()], env=farm.WITH_SECRET))
        client = Client(f"http://127.0.0.1:{web.getsockname()[1]}")
        frame = enter(client.stream()).frame()
    assert thief.stolen > 0 and (frame.spp, frame.rendered) == (1, (32, 32))
