"""Many workspaces on one pool of workers: shares, sleep, memory, and how many cameras can move."""

import contextlib
import http.client
import statistics
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

from bench import motion, scale
from bench.measures import row
from support import direct
from support.bounce import Server
from support.client import Client
from support.programs import BIN, cpu_seconds, memory_mb, wait_for
from support.release import release_programs
from support.stand_in import SUB, messages

ENDLESS = {"quality": "live", "target_spp": 1 << 20}
HD = {"width": 1280, "height": 720}
ROOMS = "white-room", "staircase", "breakfast-room", "veach-ajar"
LIMIT_MB = 2**31 // 10**6


@contextlib.contextmanager
def served(scene, *arguments, **options):
    with tempfile.TemporaryDirectory() as data:
        with Server(scene, *arguments, data=data, **options) as server:
            yield server


def open_workspace(server, name, scene, settings, workers=0):
    server.api("PUT", f"workspaces/{name}", {"scene": scene})
    client = Client(f"{server.url}/w/{name}")
    client.api("PATCH", "settings", settings)
    client.api("PUT", "workers", {"requested": workers})
    return client


@contextlib.contextmanager
def in_background(*activities):
    """Each is called again and again on a thread of its own."""
    stopping = threading.Event()

    def repeat(activity):
        while not stopping.is_set():
            activity()

    threads = [threading.Thread(target=repeat, args=[each], daemon=True) for each in activities]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def dragging(client):
    camera = client.api("GET", "camera")

    def step():
        client.api("PUT", "camera", motion.swung(camera, time.monotonic()))
        time.sleep(1 / motion.REQUESTS_PER_S)

    return step


@contextlib.contextmanager
def watching(clients):
    """Yields, for each client, the epochs of its frames so far."""
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(client.stream()) for client in clients]
        epochs = [set() for _ in clients]
        readers = [lambda s=s, e=e: e.add(s.frame().epoch) for s, e in zip(streams, epochs)]
        with in_background(*readers):
            yield epochs


def workers_time(server):
    """Each workspace's seconds of the workers' threads, as the direct process reports them."""
    updates = direct.Channel(server.direct_port() + direct.UPDATES, SUB)
    with updates.socket, updates.reader:
        heard = map(messages("control").Update.FromString, iter(updates.receive, None))
        status = next(update.status for update in heard if update.HasField("status"))
    return {each.workspace: each.worker_s for each in status.workspaces}


def second_ones_share(scene, requests, dragged, seconds):
    with served(scene, "--threads", 1, "--workers", 0) as server:
        server.api("PATCH", "settings", scale.IDLE)
        clients = [
            open_workspace(server, name, scene.name, HD | ENDLESS, workers)
            for name, workers in zip("ab", requests)
        ]
        with watching(clients), in_background(*[dragging(clients[0])] * dragged):
            clients[1].wait_for_status(lambda s: s["workers"] == sum(requests), "the workers")
            wait_for(lambda: workers_time(server)["b"] > 2, "the workers to load the scene")
            before = workers_time(server)
            time.sleep(seconds)
            after = workers_time(server)
    first_s, second_s = (after[name] - before[name] for name in "ab")
    return second_s / (first_s + second_s)


def shares(scene, seconds):
    share = second_ones_share(scene, (1, 1), True, seconds)
    measure = "Beside a camera that is dragged without pause: the share of the workers' time"
    yield row(measure, f"{share:.0%}", "at least 45%", share >= 0.45)
    ratio = 1 / second_ones_share(scene, (3, 1), False, seconds) - 1
    met = abs(ratio - 3) <= 0.3
    yield row("Requests of 3 and 1", f"{ratio:.2f} to 1", "within a tenth of 3 to 1", met)


def alone(scene, programs, seconds):
    """Frames a second in an orbit, and paths a second at rest."""
    with served(scene, programs=programs) as server, server.stream() as stream:
        server.api("PATCH", "settings", HD | ENDLESS)
        server.wait_for_status(lambda s: s["spp"] and s["workers"], "a picture")
        camera = server.api("GET", "camera")
        motion.orbit(server, stream, camera, 1)  # warms the light cache
        frames = len(motion.orbit(server, stream, camera, seconds))
        stream.frame_of(server.api("PUT", "camera", camera)["epoch"])
        with in_background(stream.frame):
            before, start_s = server.wait_for_status(lambda s: s["spp"], "rest"), time.monotonic()
            time.sleep(seconds)
            paths = scale.total(server.status(), "indirect") - scale.total(before, "indirect")
            return frames / seconds, paths / (time.monotonic() - start_s)


def against_release(scene, options, seconds):
    both = BIN, release_programs(options.output)
    runs = [[alone(scene, each, seconds) for each in both] for _ in range(2 - options.quick)]
    for index, what in enumerate(["frame rate", "path rate"]):
        ratio = statistics.mean(now[index] / then[index] for now, then in runs)
        measure = f"One designer alone: the {what}, over the last release's"
        yield row(measure, f"{ratio:.2f}", "at least 0.95", ratio >= 0.95)


def crowd_of_workspaces(scenes, count, workers, seconds):
    """A stand-in has eight cores, each of half a million paths a second."""
    rate, settings = scale.CORES * 5e5, {"width": 640, "height": 360} | ENDLESS
    with scale.simulated(scenes[0], [rate] * workers) as (server, _):
        for scene in scenes[1:]:
            server.upload(scene)
        clients = [
            open_workspace(server, f"w{index}", scenes[index % len(scenes)].name, settings)
            for index in range(count)
        ]
        with watching(clients):
            for client in clients:
                client.wait_for_status(lambda status: status["progress"] > 0, "its first results")
            before, start_s = server.status(), time.monotonic()
            time.sleep(seconds)
            after, wall_s = server.status(), time.monotonic() - start_s
    paths = scale.total(after, "indirect", "worker") - scale.total(before, "indirect", "worker")
    share = paths / wall_s / (rate * workers)
    measure = f"Simulated: {count} watched workspaces on {len(scenes)} scenes, {workers} workers"
    return row(measure, f"{share:.0%} of the supply pooled", "at least 85%", share >= 0.85)


def exact_cpu_s(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def sleepers(count, seconds):
    def cost(server):
        """Megabytes, and the share of a core."""
        wait_for(
            lambda: all(each["asleep"] for each in server.api("GET", "workspaces")["workspaces"]),
            "all to sleep",
        )
        time.sleep(2)
        pids = server.pids(None)
        before_s = sum(map(exact_cpu_s, pids))
        time.sleep(seconds)
        return sum(map(memory_mb, pids)), (sum(map(exact_cpu_s, pids)) - before_s) / seconds

    def add(server, names):
        for name in names:
            settings = {"width": 160, "height": 90, "target_spp": 1}
            open_workspace(server, f"w{name}", "demo", settings).wait_converged()

    with served("demo", "--workers", 0, "--sleep-after", 0.5) as server:
        server.api("PATCH", "settings", scale.IDLE)
        add(server, ["first"])
        before = cost(server)
        add(server, range(count))
        after = cost(server)
    mb, cores = (after[0] - before[0]) / count, after[1] - before[1]
    value = f"{mb * 1e3:.0f} kB each; {cores:.2%} of a core in all"
    met = mb < 1 and cores < 0.002
    return row(f"{count} sleeping workspaces", value, "under 1 MB each; no CPU", met)


def moved_object(scene):
    """The scene has been imported before it is opened, so that only the opening counts."""

    def seconds_to_frame(method, route, body):
        start_s = time.monotonic()
        server.api(method, route, body)
        epoch = server.status()["epoch"]
        wait_for(lambda: epoch in epochs, "its frame", pause_s=0.001)
        return time.monotonic() - start_s

    with served("demo") as server, watching([server]) as (epochs,):
        server.upload(scene)
        server.wait_for_status(lambda status: status["workers"] and status["spp"], "a picture")
        open_s = seconds_to_frame("PUT", "scene", {"name": scene.name})
        name = server.api("GET", "pick?x=0.5&y=0.6")["object"]
        moves_s = []
        for step in range(1, 6):
            server.wait_for_status(lambda status: status["spp"], "the picture to rest")
            matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, step / 50, 0, 0, 1]
            edit = {"objects": {name: {"matrix": matrix}}}
            moves_s.append(seconds_to_frame("PATCH", "edits", edit))
    move_s = statistics.median(moves_s)
    value = f"{move_s * 1e3:.0f} ms of {open_s * 1e3:.0f} ms: {move_s / open_s:.2f}"
    measure = f"Moving an object in {scene.name}, against opening it"
    return row(measure, value, "at most 0.2", move_s <= open_s / 5)


def moving_cameras(scene, counts, seconds):
    """With no worker, so that it is the direct process's own bound."""
    with served(scene, "--workers", 0) as server:
        server.api("PATCH", "settings", scale.IDLE)
        (pid,), names = server.pids("bounce-direct"), range(max(counts))
        settings = HD | {"quality": "live", "target_spp": 1}
        clients = [open_workspace(server, f"w{name}", scene.name, settings) for name in names]
        for client in clients:
            client.wait_converged()
        for count in counts:
            moving = clients[:count]
            with watching(moving) as epochs, in_background(*map(dragging, moving)):
                wait_for(lambda: all(len(each) > 10 for each in epochs), "frames")
                before, before_s = list(map(len, epochs)), cpu_seconds(pid)
                time.sleep(seconds)
                frames = [len(each) - earlier for each, earlier in zip(epochs, before)]
                cpu_ms = 1e3 * (cpu_seconds(pid) - before_s) / sum(frames)
            value = f"the slowest {min(frames) / seconds:.1f} a second; {cpu_ms:.0f} CPU-ms a frame"
            yield row(f"Cameras moving at once: {count}", value)


def large_pictures(scene, live, still):
    def fetch(route):
        connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=1200)
        with contextlib.closing(connection):
            connection.request("GET", f"/api/v1/{route}")
            response = connection.getresponse()
            assert response.status == 200, response.read()

    with served(scene, "--workers", 0, "--memory-mb", LIMIT_MB) as server:
        (pid,), quick = server.pids("bounce-direct"), {"target_spp": 1, "gather": "smooth"}
        server.api("PATCH", "settings", {"width": live[0], "height": live[1]} | quick)
        with watching([server]):
            server.wait_converged(600)
            fetch("image.exr?layers=true")
            order = {"width": still[0], "height": still[1], "spp": 1, "gather": "smooth"}
            route = f"stills/{server.api('POST', 'stills', order)['id']}"
            ended = "done", "converged", "failed"
            wait_for(lambda: server.api("GET", route)["state"] in ended, "the still", 1200, 0.5)
            fetch(f"{route}/image.jpg")
        mb = memory_mb(pid, "VmHWM")
    measure = "{}x{} live, its EXR with layers, and a still of {}x{}".format(*live, *still)
    return row(measure, f"{mb:.0f} MB at most", f"within {LIMIT_MB} MB", mb <= LIMIT_MB)


def run(options):
    interiors, seconds = options.scenes / "interiors", 2 if options.quick else 5
    rooms = [interiors / f"{name}.glb" for name in ROOMS]
    yield from shares(rooms[0], seconds)
    yield from against_release(rooms[0], options, seconds)
    yield crowd_of_workspaces(rooms, *((8, 32) if options.quick else (32, 256)), 2 * seconds)
    yield sleepers(20 if options.quick else 200, seconds)
    yield moved_object(interiors / "kitchen.glb")
    yield from moving_cameras(rooms[0], (1, 2) if options.quick else (1, 2, 4, 8), seconds)
    if not options.quick:
        yield large_pictures("demo", (3840, 2160), (7680, 4320))
