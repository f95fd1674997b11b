"""The real direct process under stand-in workers and a simulated link; then two real workers, and
200 real viewers."""

import contextlib
import os
import re
import selectors
import socket
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from bench import motion
from bench.measures import row
from support import farm, stand_in
from support.bounce import Server
from support.programs import cpu_seconds, memory_mb

CORES, GIGABIT, SAMPLES = 8, 1e9, 8192
PICTURE_THREADS = "trace", "draft", "frame"
IDLE = {"width": 16, "height": 16, "target_spp": 1, "quality": "final"}


def total(status, half, role=None):
    return sum(p[f"{half}_paths"] for p in status["processes"] if role in (None, p["role"]))


def thread_cpu_s(pid, *names):
    """Of the threads with one of those names."""
    tasks = [
        task
        for task in Path(f"/proc/{pid}/task").iterdir()
        if (task / "comm").read_text().strip() in names
    ]
    return sum(cpu_seconds(f"{pid}/task/{task.name}") for task in tasks)


@contextlib.contextmanager
def served(scene, *arguments, **options):
    with tempfile.TemporaryDirectory() as data:
        with Server(scene, "--threads", 1, *arguments, data=data, **options) as server:
            server.api("PATCH", "settings", IDLE)
            server.wait_converged()
            yield server


@contextlib.contextmanager
def simulated(scene, rates, delay_s=0):
    """A stand-in for each rate, behind one link. The last is `delay_s` away."""
    with served(scene, "--workers", 0, "--link-mbit", 1000, env=farm.WITH_SECRET) as server:
        port, up, down = server.direct_port(), stand_in.Link(GIGABIT), stand_in.Link(GIGABIT)
        crowd = [
            stand_in.StandIn(port, farm.SECRET, f"w{i}", CORES, rate, up=up, down=down)
            for i, rate in enumerate(rates)
        ]
        crowd[-1].delay_s = delay_s
        with stand_in.running(*crowd):
            server.wait_for_status(lambda _: all(worker.scenes for worker in crowd), "the workers")
            yield server, crowd


def render_for(server, seconds, samples=SAMPLES):
    """Watches a 1920x1080 picture until it is finished or time is up. Returns the seconds that
    passed, and the status at their start and end."""
    with server.stream():
        before, start_s = server.status(), time.monotonic()
        server.api(
            "PATCH",
            "settings",
            {"width": 1920, "height": 1080, "target_spp": samples, "quality": "live"},
        )
        while (after := server.status())["spp"] < samples and time.monotonic() < start_s + seconds:
            time.sleep(0.05)
        return time.monotonic() - start_s, before, after


def pooling(scene, rate, count, seconds):
    with simulated(scene, [rate] * count) as (server, crowd):
        (direct,) = server.pids("bounce-direct")
        start_cpu_s = cpu_seconds(direct) - thread_cpu_s(direct, *PICTURE_THREADS)
        wall_s, before, after = render_for(server, seconds)
        cores = (
            cpu_seconds(direct) - thread_cpu_s(direct, *PICTURE_THREADS) - start_cpu_s
        ) / wall_s
        paths = total(after, "indirect", "worker") - total(before, "indirect", "worker")
        share, mb = paths / wall_s / (rate * count), memory_mb(direct, "VmHWM")
        mbit = 8e-6 * crowd[0].up.carried / wall_s
        keeps_up = total(after, "direct") / total(after, "indirect")
        value = f"{paths / wall_s / 1e6:,.0f} M/s, {share:.0%}; {cores:.2f} cores; "
        value += f"{mb:.0f} MB; {mbit:.0f} Mbit/s; direct {keeps_up:.2f}"
        largest = count == 256
        met = keeps_up >= 0.5 and (not largest or (share >= 0.9 and cores <= 1 and mb < 1000))
        target = ("90%; 1 core; 1,000 MB; " if largest else "") + "direct 0.5"
        yield row(f"Simulated: {count} workers", value, target, met)
        if largest:
            with server.stream() as stream:
                camera = server.api("GET", "camera")
                delays = list(motion.delays_s(server, stream, camera, [1] * 20))
            yield motion.percentile_row("Simulated: a camera move under that load", delays, 150)


def crowded_fetch(scene, rate):
    """Of a small model, since the link carries it 256 times."""
    with simulated(scene, [rate] * 256) as (server, crowd), server.stream() as stream:
        server.api("PATCH", "settings", {"width": 1280, "height": 720})
        server.wait_converged()
        (direct,) = server.pids("bounce-direct")
        before_mb, delays = memory_mb(direct, "VmHWM"), []
        for worker in crowd:
            worker.fetches = True
        server.upload(scene.parents[1] / "gltf/TransmissionTest/TransmissionTest.glb")
        stream.frame_of(server.api("PUT", "scene", {"name": "TransmissionTest.glb"})["epoch"])
        camera, end_s, most_mb = server.api("GET", "camera"), time.monotonic() + 5, 0
        while time.monotonic() < end_s:
            delays += motion.delays_s(server, stream, camera, [0] * 5)
            most_mb = max(most_mb, memory_mb(direct))
        value = f"longest gap {max(delays) * 1e3:.0f} ms; {before_mb:.0f} to {most_mb:.0f} MB"
        return row(
            "Simulated: 256 workers fetching a scene",
            value,
            "frames go on; under twice the memory",
            max(delays) < 1 and most_mb < 2 * before_mb,
        )


def stragglers(scene, rate):
    def seconds(last_rate, delay_s=0):
        with simulated(scene, [rate] * 15 + [last_rate], delay_s) as (server, _):
            return render_for(server, 600, 128)[0]

    odd_ones = {"ten times slower": (rate / 10, 0), "50 ms away": (rate, 0.05)}
    even_s = np.median([seconds(rate) for _ in range(3)])
    for what, odd_one in odd_ones.items():
        delay = np.median([seconds(*odd_one) for _ in range(3)]) / even_s - 1
        yield row(
            f"Simulated: one worker of 16 is {what}", f"{delay:+.1%}", "under 10%", delay < 0.1
        )


def real_run(scene, roles, workers, samples, direct_first=False):
    """With each worker pinned to a core. Returns indirect paths a second, the CPU time outside
    the tracing threads as a share of that inside, and the direct process's share of it all.
    With `direct_first` the workers join once direct light is done, and have the cores alone."""
    settings = {"width": 320, "height": 180, "target_spp": samples}
    with served(scene, "--roles", roles, "--workers", workers) as server:
        if direct_first:
            server.api("PUT", "workers", {"requested": 0})
            server.wait_for_status(lambda status: status["workers"] == 0, "the workers to leave")
            server.api("PATCH", "settings", settings)
            server.wait_for_status(lambda status: status["direct_spp"] == samples, "direct light")
            server.api("PUT", "workers", {"requested": workers})
            server.wait_for_status(lambda status: status["spp"] > 1, "indirect light")
        server.wait_for_status(lambda status: status["workers"] == workers, "the workers")
        for pid, core in zip(server.pids("bounce-indirect"), sorted(os.sched_getaffinity(0))):
            for task in os.listdir(f"/proc/{pid}/task"):
                os.sched_setaffinity(int(task), {core})
        pids, (direct,) = server.pids(None), server.pids("bounce-direct")

        def clocks():
            tracing_s = sum(thread_cpu_s(pid, "trace") for pid in pids)
            return time.monotonic(), sum(map(cpu_seconds, pids)), tracing_s, cpu_seconds(direct)

        server.api("PATCH", "settings", settings)
        before, start = total(server.status(), "indirect"), clocks()
        while not (status := server.status())["converged"]:
            time.sleep(0.1)
        wall_s, all_s, tracing_s, direct_s = np.subtract(clocks(), start)
        return (
            (total(status, "indirect") - before) / wall_s,
            all_s / tracing_s - 1,
            direct_s / all_s,
        )


def watch(server, stalled, reading, stopping):
    """Keeps `reading` up to date with the newest epoch that each of its viewers has had."""
    request = b"GET /stream.mjpg HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with contextlib.ExitStack() as stack, selectors.DefaultSelector() as selector:
        for index in range(-stalled, len(reading)):
            viewer = stack.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
            )
            viewer.sendall(request)
            if index >= 0:
                selector.register(viewer, selectors.EVENT_READ, index)
        while not stopping.is_set():
            for key, _ in selector.select(0.1):
                for epoch in re.findall(rb"X-Bounce-Epoch: (\d+)\r", key.fileobj.recv(1 << 20)):
                    reading[key.data] = int(epoch)


def audience(scene):
    reading, stopping, delays = [0] * 199, threading.Event(), []
    with served(scene) as server:
        server.api("PATCH", "settings", {"width": 1280, "height": 720, "quality": "live"})
        watcher = threading.Thread(target=watch, args=(server, 1, reading, stopping))
        watcher.start()
        camera = server.api("GET", "camera")
        for step in range(60):
            start_s, epoch = (
                time.monotonic(),
                server.api("PUT", "camera", motion.orbited(camera, step / 5))["epoch"],
            )
            while min(reading) < epoch and time.monotonic() < start_s + 5:
                time.sleep(0.002)
            delays.append(time.monotonic() - start_s)
        stopping.set()
        watcher.join()
    return motion.percentile_row(
        "200 viewers, one stalled: a move reaches all the others", delays[1:], 500
    )


def run(options):
    scene, samples = options.scenes / "interiors/staircase.glb", 16 if options.quick else 48
    (one, _, _), (two, overhead, share) = (real_run(scene, "strict", k, samples) for k in (1, 2))
    alone, own_overhead, _ = real_run(scene, "shared", 0, samples)
    value = f"{two / one:.2f}; direct takes {share:.0%} of the CPU"
    yield row("Two real workers over one", value, "at least 1.8", two >= 1.8 * one)
    rates = [
        [real_run(scene, "strict", k, samples, direct_first=True)[0] for k in (1, 2)]
        for _ in range(3)
    ]
    ratio = np.median([two / one for one, two in rates])
    yield row("The same, once direct light is done", f"{ratio:.2f}", "at least 1.8", ratio >= 1.8)
    cost = overhead - own_overhead
    yield row("CPU that the network adds to tracing", f"{cost:.1%}", "under 5%", cost < 0.05)
    yield audience(scene)

    rate = CORES * alone
    yield row(f"A stand-in's rate: {CORES} times a measured core's", f"{rate / 1e6:.1f} M paths/s")
    for count in (256,) if options.quick else (1, 16, 64, 256):
        yield from pooling(scene, rate, count, 120 if count == 256 else 10)
    yield crowded_fetch(scene, rate)
    yield from stragglers(scene, rate)
