"""No process ends because of its sockets, whichever addresses they have and whoever dials them."""

import socket
from pathlib import Path

import pytest

from support import gltf, stress
from support.direct import Direct
from support.namespace import can_make_namespaces, run_in_namespace
from support.programs import wait_for
from support.release import VARIABLE, built_release

needs_namespaces = pytest.mark.skipif(
    not can_make_namespaces(), reason="network namespaces cannot be made here"
)


@pytest.mark.threads
@pytest.mark.parametrize("trial", [stress.switch_scenes, stress.drop_connections])
def test_no_process_ends_and_descriptors_stay_flat(tmp_path, trial):
    with Direct(tmp_path, *stress.OPTIONS) as direct:
        trial(direct, 30)


@needs_namespaces
@pytest.mark.unsanitized
def test_nor_does_one_hang_when_a_message_takes_many_writes(tmp_path):
    run_in_namespace("small_packets.py", tmp_path, 60)


def test_a_worker_of_the_last_release_is_told_why_it_is_refused(tmp_path):
    if not (programs := built_release()):
        pytest.skip(f"{VARIABLE} does not name a built tree of the last release")
    with Direct(tmp_path, *stress.OPTIONS) as direct:
        old, _ = direct.add_worker(programs=programs), direct.add_worker()
        for side in "protocol 1 and this one protocol 2", "protocol 2 and this one protocol 1":
            wait_for(lambda: side in direct.log(), side)
        stress.settle(direct, direct.compile(gltf.small_room()))
        assert len(direct.status.workers) == 1 and old.poll() is None
        direct.workers.remove(old)
        old.kill()  # It may hang in closing its sockets.
        old.wait()


@needs_namespaces
@pytest.mark.unsanitized
@pytest.mark.parametrize("addresses", ["fd00::1", "10.9.0.1", "fd00::1,10.9.0.1"])
def test_workers_join_over_whichever_families_the_machine_has(tmp_path, addresses):
    if ":" in addresses and not Path("/proc/net/if_inet6").exists():
        pytest.skip("this kernel has no IPv6")
    run_in_namespace("families.py", tmp_path, *addresses.split(","))


def test_a_worker_starts_over_with_a_dial_that_gets_no_answer(tmp_path):
    """A listener whose queue is full drops what arrives, as a route to a pod that has gone does."""

    def dialling_ports():
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        syn_sent = "02"
        return {row[1] for row in rows if row[2].endswith(f":{port:04X}") and row[3] == syn_sent}

    with Direct(tmp_path, *stress.OPTIONS) as direct:
        direct.kill()
        port = direct.port
        with socket.create_server(("127.0.0.1", port), backlog=0):
            with socket.create_connection(("127.0.0.1", port)):
                direct.add_worker()
                first = wait_for(dialling_ports, "a dial")
                wait_for(lambda: not first & dialling_ports(), "it to give that up")
        direct.start()
        stress.settle(direct, direct.compile(gltf.small_room()))
        assert len(direct.status.workers) == 1
