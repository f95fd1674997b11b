"""A worker that speaks the real protocol and traces nothing: every sum that it sends is 1."""

import asyncio
import collections
import contextlib
import functools
import hashlib
import importlib
import struct
import subprocess
import sys
import tempfile
import threading
import time

from support.programs import ROOT

PROTOCOL = 2
REQ, PUSH, SUB = 0x30, 0x50, 0x21  # nng's numbers for its protocols


@functools.cache
def messages(name):
    """The Python module of proto/NAME.proto."""
    with tempfile.TemporaryDirectory() as folder:
        files = map(str, (ROOT / "proto").glob("*.proto"))
        subprocess.run(["protoc", f"-I{ROOT}/proto", f"--python_out={folder}", *files], check=True)
        sys.path.append(folder)
        try:
            return importlib.import_module(f"{name}_pb2")
        finally:
            sys.path.remove(folder)


def greeting(protocol):
    """What opens an nng connection."""
    return struct.pack(">4sHH", b"\0SP\0", protocol, 0)


def signed(data, key=b""):
    return hashlib.blake2b(data, key=key, digest_size=32).digest()


class Link:
    """One direction of a simulated network, shared by all who send on it."""

    def __init__(self, bits_per_s=float("inf")):
        self.bytes_per_s, self.free_s, self.carried = bits_per_s / 8, 0, 0

    async def carry(self, size, delay_s):
        self.carried += size
        self.free_s = max(self.free_s, time.monotonic()) + size / self.bytes_per_s
        await asyncio.sleep(self.free_s - time.monotonic() + delay_s)


class Socket:
    @classmethod
    async def dial(cls, port, protocol):
        self = cls()
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
        self.writer.write(greeting(protocol))
        await self.reader.readexactly(8)
        return self

    def send(self, body):
        self.writer.write(struct.pack(">Q", len(body)) + body)

    async def receive(self):
        (size,) = struct.unpack(">Q", await self.reader.readexactly(8))
        return await self.reader.readexactly(size)


class StandIn:
    """Answers each job after the time that `paths_per_s` would take. With `fetches` it downloads
    each scene first. Override results_for or problem_of to misbehave."""

    def __init__(self, port, secret, name="stand-in", threads=1, paths_per_s=1e6, **options):
        self.port, self.secret, self.name = port, secret, name
        self.threads, self.paths_per_s = threads, paths_per_s
        self.up, self.down = options.get("up", Link()), options.get("down", Link())
        self.protocol, self.fetches, self.delay_s = options.get("protocol", PROTOCOL), False, 0
        self.work, self.sockets = messages("work"), []
        self.session, self.void, self.wanted, self.scenes = 0, set(), set(), set()
        self.fetched, self.orders, self.traced_s = set(), 0, collections.Counter()  # by seed
        self.refusal, self.answered, self.failed = None, 0, []

    def results_for(self, job, **timing):
        one = struct.pack("<f", 1)[2 if job.compact else 0:]
        sums = one * (job.planes * job.width * job.height)
        return [self.work.Result(lease=job.lease, sums=sums, **timing)]

    def problem_of(self, order):
        return None

    async def run(self):
        """Until it is cancelled or refused."""
        self.jobs, self.recalled = asyncio.Queue(), asyncio.Event()
        self.tasks = set()
        try:
            requests, self.deliveries = await self._dial(0, REQ), await self._dial(1, PUSH)
            challenge = (await self._ask(requests, hello=True)).challenge
            proof = signed(challenge, signed(b"work", signed(self.secret.encode())))
            join = {"proof": proof, "name": self.name, "threads": self.threads}
            self.session = (await self._ask(requests, join=join)).session
            for activity in self._trace(), self._beat():
                self._start(activity)
            while True:
                self._follow(await self._ask(requests, next=True))
        except PermissionError as refusal:
            self.refusal = str(refusal)
        finally:
            for task in self.tasks:
                task.cancel()
            for socket in self.sockets:
                socket.writer.close()

    def _start(self, activity):
        self.tasks.add(task := asyncio.create_task(activity))
        task.add_done_callback(self.tasks.discard)

    async def _dial(self, offset, protocol):
        self.sockets.append(socket := await Socket.dial(self.port + offset, protocol))
        return socket

    async def _ask(self, socket, **fields):
        request = self.work.Request(protocol=self.protocol, session=self.session, **fields)
        socket.send(b"\x80\0\0\1" + request.SerializeToString())
        body = await socket.receive()
        await self.down.carry(len(body), self.delay_s)
        reply = self.work.Reply.FromString(body[4:])
        if reply.refusal:
            raise PermissionError(reply.refusal)
        return reply

    def _follow(self, reply):
        if reply.recalled:
            self.void.update(reply.recalled)
            self.recalled.set()
        if reply.HasField("scenes"):
            self.wanted = set(reply.scenes.ids)
        for order in reply.scenes.added:
            self.orders += 1
            self._start(self._load(order))
        for job in reply.jobs:
            self.jobs.put_nowait((job, time.monotonic()))

    async def _fetch(self, socket, blob):
        data = b""
        while len(data) < blob.size:
            data += (await self._ask(socket, chunk={"blob": blob, "offset": len(data)})).chunk
        return data

    async def _load(self, order):
        scene = order.spec.scene
        if self.fetches and scene.hash not in self.fetched:
            socket = await self._dial(0, REQ)
            manifest = messages("scene").Manifest.FromString(await self._fetch(socket, scene))
            for blob in [*manifest.meshes, *manifest.textures]:
                await self._fetch(socket, blob)
            self.fetched.add(scene.hash)
        if problem := self.problem_of(order):
            self.failed.append({"id": order.id, "problem": problem})
        else:
            self.scenes.add(order.id)
        await self._report()

    async def _deliver(self, **content):
        delivery = self.work.Delivery(protocol=self.protocol, session=self.session, **content)
        body = delivery.SerializeToString()
        await self.up.carry(len(body), self.delay_s)
        self.deliveries.send(body)

    async def _report(self):
        readiness = {"ready": [*self.scenes & self.wanted], "failed": self.failed}
        await self._deliver(readiness=readiness)

    async def _beat(self):
        while True:
            await self._report()
            await asyncio.sleep(1)

    async def _trace(self):
        """On a timeline of its own, so that this process being late does not slow the worker."""
        free_s = 0
        while True:
            job, arrived_s = await self.jobs.get()
            start_s = max(free_s, arrived_s)
            free_s = start_s + job.width * job.height * job.samples / self.paths_per_s
            while job.lease not in self.void and time.monotonic() < free_s:
                self.recalled.clear()
                with contextlib.suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self.recalled.wait(), free_s - time.monotonic())
            if job.lease in self.void:
                self.void.remove(job.lease)
                free_s = max(start_s, min(free_s, time.monotonic()))
                results = [self.work.Result(lease=job.lease, traced_s=free_s - start_s)]
            else:
                timing = {"traced_s": free_s - start_s, "held_s": free_s - arrived_s}
                results = self.results_for(job, **timing)
            self.traced_s[job.sampling.seed] += free_s - start_s
            for result in results:
                self._start(self._deliver(result=result))
            self.answered += 1


@contextlib.contextmanager
def running(*stand_ins):
    """Keeps them at work on a thread of their own."""
    stopping = threading.Event()

    async def run_all():
        tasks = [asyncio.create_task(stand_in.run()) for stand_in in stand_ins]
        await asyncio.to_thread(stopping.wait)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    thread = threading.Thread(target=asyncio.run, args=[run_all()])
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
