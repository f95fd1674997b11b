"""Whatever breaks, the picture is the undisturbed one, or the user is told why there is none."""

import contextlib
import os
import random
import signal
import socket
import struct

import pytest

from support import farm, stand_in
from support.namespace import can_make_namespaces, run_in_namespace
from support.programs import run, sockets_of, started, wait_for
from support.stand_in import StandIn

STRICT = "--roles", "strict", "--threads", 1


@pytest.fixture
def server(serve, room):
    return farm.settle(serve(room, *STRICT, env=farm.WITH_SECRET), 1)


@contextlib.contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@pytest.mark.threads
@pytest.mark.parametrize("program", ["bounce-direct", "bounce-gateway"])
def test_direct_or_gateway_may_be_killed_in_mid_frame(server, program):
    server.api("PATCH", "edits", {"lamps": {"Absent": {"on": False}}})
    with paused(*server.pids("bounce-indirect")):
        farm.begin(server)
        (victim,) = server.pids(program)
        os.kill(victim, signal.SIGKILL)
        wait_for(lambda: server.pids(program) not in ([], [victim]), "a new process")
    farm.assert_finishes_undisturbed(server)
    assert server.api("GET", "edits")["lamps"] == {"Absent": {"on": False}}


def test_a_worker_tries_again_once_a_damaged_cache_is_mended(server):
    server.wait_converged()
    for blob in (server.data / "cache").iterdir():
        blob.unlink()
    os.kill(*server.pids("bounce-indirect"), signal.SIGKILL)
    farm.begin(server)
    server.wait_for_status(lambda status: "fetch the scene" in str(status["problem"]), "the fault")
    (gateway,) = server.pids("bounce-gateway")
    os.kill(gateway, signal.SIGKILL)  # The next one imports what the cache lacks.
    wait_for(lambda: server.pids("bounce-gateway") not in ([], [gateway]), "a new gateway")
    farm.assert_finishes_undisturbed(server)


class SendsNans(StandIn):
    def results_for(self, job, **timing):
        (result,) = super().results_for(job)
        result.sums = result.sums[:-4] + struct.pack("<f", float("nan"))
        return [result]


class SendsTooLittle(StandIn):
    def results_for(self, job, **timing):
        (result,) = super().results_for(job)
        result.sums = result.sums[:-3]
        return [result]


class SendsOtherLeases(StandIn):
    def results_for(self, job, **timing):
        (result,) = super().results_for(job)
        leases = job.lease ^ 1, 0, *range(1, 40)
        return [self.work.Result(lease=lease, sums=result.sums) for lease in leases]


class SendsAfterHandingBack(StandIn):
    def results_for(self, job, **timing):
        return [self.work.Result(lease=job.lease), *super().results_for(job)]


class SendsTwice(StandIn):
    def results_for(self, job, **timing):
        return super().results_for(job) * 2


@pytest.mark.parametrize(
    "rogue, complaint",
    [
        (SendsNans, "not finite"),
        (SendsTooLittle, "wrong size"),
        (SendsOtherLeases, None),
        (SendsAfterHandingBack, None),
    ],
)
def test_a_worker_with_bad_results_spoils_nothing(server, rogue, complaint):
    worker = rogue(server.direct_port(), farm.SECRET, "rogue")
    with stand_in.running(worker):
        with paused(*server.pids("bounce-indirect")):
            wait_for(lambda: worker.scenes, "the rogue to be ready")
            farm.begin(server)
            wait_for(lambda: worker.answered, "its result")
        farm.assert_finishes_undisturbed(server)
        problem = {p["name"]: p["problem"] for p in server.status()["processes"]}["rogue"]
        assert complaint in problem if complaint else problem is None


def alone_with(server, worker):
    server.api("PUT", "workers", {"requested": 0})
    server.wait_for_status(lambda status: status["workers"] == 0, "the real worker to leave")
    server.api("PATCH", "settings", farm.SETTINGS | {"seed": 1})
    return stand_in.running(worker(server.direct_port(), farm.SECRET))


def test_a_result_sent_twice_counts_once(server):
    with alone_with(server, SendsTwice):
        server.wait_converged()
        assert (server.picture("samples") == farm.SAMPLES).all()


class HoldsItsJobs(StandIn):
    def results_for(self, job, **timing):
        self.held.append(job)
        return []


class AnswersForAnother(StandIn):
    async def _report(self):
        await super()._report()
        for job in self.other.held:
            sums = struct.pack("<f", 7) * (job.planes * job.width * job.height)
            await self._deliver(result={"lease": job.lease, "sums": sums})
            self.stolen = True


def test_a_result_for_another_workers_lease_is_ignored(server):
    """And the jobs of the one that holds them are dealt again when it hangs up."""
    port = server.direct_port()
    holder, thief = HoldsItsJobs(port, farm.SECRET), AnswersForAnother(port, farm.SECRET)
    holder.held, thief.other, thief.stolen, thief.problem_of = [], holder, False, lambda _: "idle"
    with stand_in.running(holder, thief), paused(*server.pids("bounce-indirect")):
        wait_for(lambda: holder.scenes, "the holder to be ready")
        farm.begin(server)
        wait_for(lambda: thief.stolen, "the theft")
    farm.assert_finishes_undisturbed(server)


def test_with_only_a_broken_worker_the_user_is_told(server):
    with alone_with(server, SendsNans):
        status = server.wait_for_status(lambda status: status["state"] == "failed", "the failure")
        assert "not finite" in status["problem"]


def test_strangers_and_other_releases_are_refused_with_the_reason(server):
    port = server.direct_port()
    stranger, newer = StandIn(port, "a guess"), StandIn(port, farm.SECRET, protocol=3)
    with stand_in.running(newer):
        assert "protocol 3" in wait_for(lambda: newer.refusal, "a refusal")
    with stand_in.running(stranger):
        assert "secret" in wait_for(lambda: stranger.refusal, "a refusal")
    assert server.status()["workers"] == 1 and not stranger.scenes
    assert "protocol 3" in server.log()


def test_a_refused_worker_says_why_and_keeps_its_connections(server, tmp_path):
    log = tmp_path / "worker.log"
    command = "bounce-indirect", "--direct", f"127.0.0.1:{server.direct_port()}"
    stranger = os.environ | {"BOUNCE_SECRET": "a guess"}
    with log.open("w") as stderr, started(*command, env=stranger, stderr=stderr) as worker:
        wait_for(lambda: "secret" in log.read_text(), "the reason")
        wait_for(lambda: len(sockets_of(worker.pid)) == 3, "its three connections")
        connections = sockets_of(worker.pid)
        wait_for(lambda: server.log().count("secret is wrong") > 1, "it to ask again")
        assert sockets_of(worker.pid) == connections and server.status()["workers"] == 1


def test_workers_past_the_limit_are_refused(tmp_path, server):
    address = f"127.0.0.1:{server.direct_port()}"
    server.stop()  # its ports are known to be free
    direct = "bounce-direct", "--listen", address
    with started(*direct, "--store", tmp_path, "--max-workers=2", env=farm.WITH_SECRET):
        assert run(*direct, "--probe").returncode == 0
        crowd = [StandIn(int(address.split(":")[1]), farm.SECRET) for _ in range(3)]
        with stand_in.running(*crowd):
            wait_for(lambda: all(w.session or w.refusal for w in crowd), "three answers")
    assert ["limit of 2" in w.refusal for w in crowd if not w.session] == [True]


def test_garbage_and_oversized_messages_on_every_socket(server):
    rng, port = random.Random(1), server.direct_port()
    protocols = {0: stand_in.REQ, 1: stand_in.PUSH, 3: stand_in.REQ, 4: stand_in.SUB}
    processes = sorted(server.pids(None))
    farm.begin(server)
    for offset, protocol in protocols.items():
        hello = stand_in.greeting(protocol)
        request_id = b"\x80\0\0\1" if protocol == stand_in.REQ else b""
        start = request_id + bytes([8, stand_in.PROTOCOL])
        bodies = [start + rng.randbytes(size) for size in range(0, 2000, 50)]
        framed = [struct.pack(">Q", len(body)) + body for body in bodies]
        huge, cut = struct.pack(">Q", 1 << 40) + bytes(1000), struct.pack(">Q", 900) + bytes(9)
        for data in rng.randbytes(5000), hello[:3], *(hello + m for m in [*framed, huge, cut]):
            send_and_wait_for_the_end(port + offset, data)
    farm.assert_finishes_undisturbed(server)
    assert sorted(server.pids(None)) == processes and "starting it again" not in server.log()
    assert "refused a worker's message" in server.log()


def send_and_wait_for_the_end(port, data):
    """Closing at once could reset the connection before the other end has read anything."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        with contextlib.suppress(OSError):
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(1 << 16):
                pass


@pytest.mark.unsanitized
def test_a_silent_partition_heals(room, tmp_path):
    if not can_make_namespaces():
        pytest.skip("network namespaces cannot be made here")
    run_in_namespace("partition.py", room, tmp_path / "data")
