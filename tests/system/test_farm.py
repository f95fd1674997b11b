"""Workers come and go, and the picture does not depend on them."""

import json
import os
import shutil
import signal
import time

import numpy as np
import pytest

from support import farm
from support.bounce import render
from support.programs import BIN, cpu_seconds, is_alive, wait_for

STRICT = "--roles", "strict", "--threads", 1
SIZE = "--size", "64x48"


@pytest.mark.threads
@pytest.mark.parametrize("roles, workers", [("strict", 1), ("strict", 3), ("shared", 2)])
def test_the_picture_does_not_depend_on_the_workers(room, roles, workers):
    options = "--spp", farm.SAMPLES, "--gather", "off", "--roles", roles, "--workers", workers
    np.testing.assert_allclose(render(room, *SIZE, *options), farm.undisturbed(), rtol=1e-4)


def test_under_strict_roles_workers_trace_k_times_ms_indirect_samples(room, tmp_path):
    stats = tmp_path / "stats.json"
    options = "--workers", 3, "--samples-per-worker", 5, "--gather", "off", "--stats", stats
    assert (render(room, *SIZE, *STRICT, *options, "--pass", "samples") == 15).all()
    direct, *workers = json.loads(stats.read_text())["processes"]
    assert (direct["direct_paths"], direct["indirect_paths"]) == (15 * 64 * 48, 0)
    assert sum(worker["indirect_paths"] for worker in workers) == 15 * 64 * 48
    assert not any(worker["direct_paths"] for worker in workers)


@pytest.mark.threads
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_a_worker_may_end_or_stop_while_it_holds_jobs(serve, room, fate):
    server = farm.settle(serve(room, *STRICT, "--workers", 2), 2)
    victim, other = server.pids("bounce-indirect")
    for worker in victim, other:  # so that the jobs that both are given stay unfinished
        os.kill(worker, signal.SIGSTOP)
    try:
        farm.begin(server)
        server.wait_for_status(lambda status: status["direct_spp"] == farm.SAMPLES, "direct light")
        os.kill(victim, fate)
        if fate == signal.SIGTERM:
            os.kill(victim, signal.SIGCONT)
        os.kill(other, signal.SIGCONT)
        farm.assert_finishes_undisturbed(server)
    finally:
        if is_alive(victim):
            os.kill(victim, signal.SIGCONT)


def test_a_busy_worker_leaves_within_two_seconds_of_sigterm(serve, room):
    server = farm.settle(serve(room, *STRICT), 1)
    server.api("PATCH", "settings", {"target_spp": 1 << 20})
    server.wait_for_status(lambda status: status["spp"] > 64, "deep jobs")
    (worker,) = server.pids("bounce-indirect")
    os.kill(worker, signal.SIGTERM)
    wait_for(lambda: not is_alive(worker), "the worker to end", timeout=2)


def test_strict_roles_wait_for_a_worker_and_say_so(serve, room):
    server = farm.settle(serve(room, *STRICT), 1)
    server.api("PUT", "workers", {"requested": 0})
    server.wait_for_status(lambda status: status["workers"] == 0, "the worker to leave")
    farm.begin(server)
    status = server.wait_for_status(lambda status: status["state"] == "waiting", "the wait")
    assert "no worker" in status["problem"]
    with server.stream() as stream:  # the camera still answers
        camera = server.api("GET", "camera")
        stream.frame_of(server.api("PUT", "camera", {"position": [0, 1, 1.5]})["epoch"])
        server.api("PUT", "camera", camera)
        server.api("PUT", "workers", {"requested": 2})
        farm.assert_finishes_undisturbed(server)


def test_asking_for_more_workers_resumes_a_finished_picture(serve, room):
    server = serve(room, "--threads", 1)
    settings = {"width": 64, "height": 48, "samples_per_worker": 4}
    epoch = server.api("PATCH", "settings", settings)["epoch"]
    assert server.wait_converged()["spp"] == 4
    server.api("PUT", "workers", {"requested": 3})
    status = server.wait_for_status(lambda s: s["converged"] and s["workers"] == 3, "3 workers")
    assert (status["spp"], status["epoch"]) == (12, epoch)
    assert server.request("PUT", "/api/v1/workers", {"requested": 1000}).status == 400


@pytest.mark.threads
def test_a_live_picture_ends_as_the_final_one_whatever_the_camera_did(serve, room):
    server = farm.settle(serve(room), 1)
    server.api("PATCH", "settings", farm.SETTINGS | {"quality": "live"})
    camera = server.api("GET", "camera")
    with server.stream() as stream:
        for step in range(6):
            moved = server.api("PUT", "camera", {"position": [0.1 * step, 1.3, 1.8]})
            stream.frame_of(moved["epoch"])
        server.api("PUT", "camera", camera)
        farm.assert_finishes_undisturbed(server)


def test_a_finished_picture_takes_no_processor_time(serve, room):
    server = farm.settle(serve(room), 1)
    with server.stream() as stream:
        server.wait_converged()
        pids = server.pids(None)
        before_s, start_s = sum(map(cpu_seconds, pids)), time.monotonic()
        wait_for(lambda: stream.frame() and time.monotonic() > start_s + 1, "a repeated frame")
        assert sum(map(cpu_seconds, pids)) - before_s < 0.1 * (time.monotonic() - start_s)


def test_a_time_limit_gives_every_pixel_the_same_samples(room):
    samples = render(room, *SIZE, "--time", 0.5, "--gather", "off", "--pass", "samples")
    assert 1 <= samples.min() == samples.max() < 1 << 20


def test_a_noise_level_ends_a_render_early(room):
    options = "--spp", 100_000, "--gather", "off", "--pass", "samples", "--size", "32x32"
    rough, fine = (render(room, *options, "--noise", level).max() for level in (0.2, 0.05))
    assert 4 * rough <= fine < 100_000


def test_a_dismissed_worker_that_hangs_is_killed(serve, tmp_path):
    programs, deaf = tmp_path / "bin", tmp_path / "deaf"
    shutil.copytree(BIN, programs)
    (programs / "bounce-indirect").write_text(
        "#!/usr/bin/python3\nimport signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        f"open({str(deaf)!r}, 'w').close()\nsignal.pause()\n"
    )
    server = serve("demo", "--workers", 1, programs=programs)
    wait_for(deaf.exists, "the stand-in to ignore SIGTERM")
    (worker,) = server.pids("bounce-indirect")
    server.api("PUT", "workers", {"requested": 0})
    wait_for(lambda: not is_alive(worker), "it to be killed")
