"""The direct process and its workers, with a test in the gateway's place."""

import collections
import contextlib
import itertools
import json
import random
import re
import socket
import struct
import subprocess
import threading
from pathlib import Path

from support.farm import SECRET, WITH_SECRET
from support.images import decode_pfm
from support.programs import BIN, run, wait_for
from support.stand_in import PROTOCOL, REQ, SUB, greeting, messages, signed

PORTS, COMMANDS, UPDATES = 5, 3, 4
STATES = LOADING, WAITING, RENDERING, CONVERGED, FAILED, ASLEEP = range(6)
_claims = []


def free_ports():
    """The first of a row, above those that `bounce` picks. It stays this process's."""
    while True:
        first = random.SystemRandom().randrange(30000, 32700, PORTS)
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            claim = socket.socket(socket.AF_UNIX)
            claim.bind(f"\0bounce-tests/{first}")
            for port in range(first, first + PORTS):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
            _claims.append(claim)
            return first


class Channel:
    """nng's framing on a blocking socket."""

    def __init__(self, port, protocol):
        def connect():
            with contextlib.suppress(ConnectionRefusedError):
                return socket.create_connection(("127.0.0.1", port))

        self.socket = wait_for(connect, "the direct process to listen")
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.sendall(greeting(protocol))
        self.reader = self.socket.makefile("rb")
        self.reader.read(8)

    def send(self, body):
        self.socket.sendall(struct.pack(">Q", len(body)) + body)

    def receive(self):
        """None once the other end has gone."""
        with contextlib.suppress(ConnectionError):
            if header := self.reader.read(8):
                return self.reader.read(*struct.unpack(">Q", header))


class Direct:
    """Use it in a `with`. It starts with no worker."""

    def __init__(self, folder, *options, host="127.0.0.1"):
        self.folder, self.options, self.port = Path(folder), options, free_ports()
        self.store, self.scratch = self.folder / "cache", self.folder / "scratch"
        self.control, self.epochs, self.specs = messages("control"), itertools.count(1), {}
        self.host, self.workers, self.frames = host, [], collections.defaultdict(list)
        self.folder.mkdir(exist_ok=True)
        self.start()

    def _spawn(self, program, *options):
        with open(self.folder / "log", "a") as log:
            command = list(map(str, [program, "--threads", 1, *options]))
            return subprocess.Popen(command, env=WITH_SECRET, stderr=log)

    def start(self):
        where = "--listen", f"{self.host}:{self.port}", "--store", self.store
        self.process = self._spawn(BIN / "bounce-direct", *where, *self.options)
        self.commands, self.status = Channel(self.port + COMMANDS, REQ), None
        self.changed = threading.Condition()
        self.listener = threading.Thread(target=self._hear, daemon=True)
        self.listener.start()
        self.wait(lambda: True, "its first status")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.listener.join()

    def add_worker(self, *options, address=None, programs=BIN):
        where = "--direct", address or f"127.0.0.1:{self.port}"
        self.workers.append(self._spawn(programs / "bounce-indirect", *where, *options))
        return self.workers[-1]

    def _hear(self):
        updates = Channel(self.port + UPDATES, SUB)
        while body := updates.receive():
            update = self.control.Update.FromString(body)
            with self.changed:
                if update.HasField("status"):
                    self.status = update.status
                else:
                    self.frames[update.frame.workspace].append(update.frame.epoch)
                self.changed.notify_all()

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        processes = [*self.workers, self.process]
        for process in processes:
            process.terminate()
        codes = [process.wait(60) for process in processes]
        assert not re.search(r"Sanitizer|runtime error:", self.log()), self.log()
        assert not any(codes), f"{codes}: {self.log()}"

    def compile(self, scene):
        """Imports a gltf.Scene, and returns the fields of a spec that come from it."""
        path = scene.save(self.folder / "scene.glb")
        result = run("bounce-import", path, "--store", self.store, "--temporary")
        name = json.loads(result.stdout)["hash"]
        packed = (self.store / name).read_bytes()
        camera = messages("scene").Manifest.FromString(packed).cameras[0]
        return {"scene": {"hash": bytes.fromhex(name), "size": len(packed)}, "camera": camera}

    def ask(self, **action):
        key = signed(b"link", signed(SECRET.encode()))
        command = self.control.Command(protocol=PROTOCOL, key=key, **action)
        self.commands.send(b"\x80\0\0\1" + command.SerializeToString())
        return self.control.Answer.FromString(self.commands.receive()[4:])

    def show(self, name, scene, size=(32, 24), samples=4, seed=0, share=None, **fields):
        """With a new epoch. It is a final picture with no gather, and streamed unless shared
        otherwise."""
        epoch = next(self.epochs)
        usual = {
            "workspace": name,
            "epoch": epoch,
            "revisions": dict.fromkeys(["geometry", "lighting", "camera", "display"], epoch),
            "lighting": {"environment": {"kind": "NONE"}},
            "sampling": {"width": size[0], "height": size[1], "seed": seed},
            "goal": {"quality": "FINAL", "samples": samples},
            "display": {"gather": {"mode": "OFF"}},
            "share": {"streamed": True} if share is None else share,
        }
        self.specs[name] = usual | scene | fields
        return self.ask(show=self.specs[name])

    def watch(self, name, viewers=1):
        self.ask(audience={"workspace": name, "viewers": viewers})

    def drop(self, name):
        self.specs.pop(name, None)
        self.ask(drop=name)

    def workspace(self, name):
        """Its status, or an empty one until that is of its last spec."""
        wanted = name, self.specs[name]["epoch"]
        found = (w for w in self.status.workspaces if (w.workspace, w.epoch) == wanted)
        return next(found, self.control.WorkspaceStatus())

    def wait(self, condition, what, timeout=120):
        with self.changed:
            value = self.changed.wait_for(lambda: self.status and condition(), timeout)
        assert value, f"waited {timeout} s for {what}: {self.status}\n{self.log()}"
        return value

    def wait_state(self, name, state=CONVERGED):
        def check():
            return (status := self.workspace(name)).state == state and status

        return self.wait(check, f"{name} to be in state {state}")

    def image(self, name, **request):
        def attempt():
            usual = {"workspace": name, "format": "PFM", "pass": "BEAUTY"}
            answer = self.ask(image=usual | request)
            return not answer.retry and answer

        answer = wait_for(attempt, f"the image of {name}", 120)
        assert not answer.error, answer.error
        return answer.image

    def picture(self, name, render_pass="BEAUTY"):
        self.wait_state(name)
        return decode_pfm(self.image(name, **{"pass": render_pass}))
