"""Delivering a job: the client's first picture, the queue of stills, and many visitors."""

import multiprocessing
import os
import signal
import tempfile
import time

from bench.measures import row
from bench.motion import orbit, orbited
from support import browser
from support.bounce import Server
from support.delivery import Visitor, finished
from support.programs import wait_for

SLOW_LINK = {"offline": False, "latency": 40, "downloadThroughput": 5e6 / 8, "uploadThroughput": -1}
VISITORS, SECONDS_A_PICTURE = 200, 4
BEFORE_THE_PICTURE = """
const files = performance.getEntriesByType('resource');
const first = files.find((file) => file.name.endsWith('.preview.jpg'));
if (!first || !document.getElementById('picture').naturalWidth) return null;
const pages = performance.getEntriesByType('navigation');
const begun = [...pages, ...files].filter((file) => file.startTime < first.responseEnd);
const bytes = begun.reduce((sum, file) => sum + file.transferSize, 0);
return [1 + pages[0].redirectCount, bytes, first.responseEnd];
"""


def save_views(server, count):
    camera = server.api("GET", "camera")
    names = [f"View {index + 1}" for index in range(count)]
    for index, name in enumerate(names):
        server.api("PUT", f"views/{name.replace(' ', '%20')}", orbited(camera, index / 2))
    return names


def first_picture(server, link):
    server.api("PUT", "workers", {"requested": 0})
    with browser.chromium(1440, 900) as driver:
        driver.execute_cdp_cmd("Network.enable", {})
        driver.execute_cdp_cmd("Network.emulateNetworkConditions", SLOW_LINK)
        driver.get(link["url"])
        pages, size, ms = wait_for(lambda: driver.execute_script(BEFORE_THE_PICTURE), "the picture")
    server.api("PUT", "workers", {"requested": 1})
    value = f"{pages} page and {size / 1e3:.0f} kB, after {ms / 1e3:.2f} s"
    measure = "The client's first picture over 5 Mbit/s, with no workers"
    return row(measure, value, "one page and under 500 kB", pages == 1 and size < 500e3)


def seconds_for(server, order):
    start_s = time.monotonic()
    for still in server.api("POST", "stills", order)["stills"]:
        while server.api("GET", f"stills/{still['id']}")["state"] not in ("done", "failed"):
            time.sleep(0.05)
        finished(server, still)
    return time.monotonic() - start_s


def queue(server, views, size):
    order = {"size": size, "spp": 8}
    seconds_for(server, order | {"views": views[:1]})  # loads the scene
    alone = [seconds_for(server, order | {"views": [view]}) for view in views[1::4]]
    ratio = seconds_for(server, order | {"views": views}) / (len(views) * sum(alone) / len(alone))
    measure = "Twelve queued stills, against twelve times one"
    return row(measure, f"{ratio:.2f}", "at most 1.05", ratio <= 1.05)


def work_redone(server, seconds):
    """The kill falls just before a checkpoint is due, which is the worst moment."""
    route = f"stills/{server.api('POST', 'stills', {'size': 640, 'spp': 1 << 16})['id']}"

    def progress_after(condition):
        return wait_for(lambda: condition(now := server.api("GET", route)) and now, route, 120, 0.2)

    before = progress_after(lambda still: still["render_s"] > seconds)
    (direct,) = server.pids("bounce-direct")
    os.kill(direct, signal.SIGKILL)
    progress_after(lambda still: still["progress"] < before["progress"])
    after = progress_after(lambda still: still["progress"] > 0)
    server.api("DELETE", route)
    lost_s = before["render_s"] * max(1 - after["progress"] / before["progress"], 0)
    measure = f"Work redone after the direct process is killed {seconds} s into a still"
    return row(measure, f"{lost_s:.0f} s", "at most 30 s", lost_s <= 30)


def browse(visitors, stop):
    """Each visitor opens another picture every few seconds. One process plays them all."""
    pictures, start_s = visitors[0].api("GET", "link")["pictures"], time.monotonic()
    for turn in range(1 << 30):
        if stop.wait(start_s + turn * SECONDS_A_PICTURE / len(visitors) - time.monotonic()):
            return
        visitors[turn % len(visitors)].file(pictures[turn % len(pictures)], "preview")


def frame_rate(server, link, seconds):
    visitors, camera = [Visitor(server, link) for _ in range(VISITORS)], server.api("GET", "camera")
    frames = {False: 0, True: 0}
    with server.stream() as stream:
        orbit(server, stream, camera, 2)
        for visited in False, True, True, False:
            stop = multiprocessing.Event()
            crowd = multiprocessing.Process(target=browse, args=(visitors, stop))
            if not visited:
                stop.set()
            crowd.start()
            frames[visited] += len(orbit(server, stream, camera, seconds))
            stop.set()
            crowd.join()
            assert crowd.exitcode == 0
    share = frames[True] / max(frames[False], 1)
    measure = f"The designer's frame rate while {VISITORS} visitors (simulated) look at stills"
    return row(measure, f"{share:.0%}", "at least 90%", share >= 0.9)


def run(options):
    scene = options.scenes / "interiors/white-room.glb"
    with tempfile.TemporaryDirectory() as data, Server(scene, data=data) as server:
        server.api("PATCH", "settings", {"target_spp": 1})
        views = save_views(server, 12)
        size = 640 if options.quick else 1920
        link = server.api("POST", "links", {"views": views[:2], "size": size, "spp": 2})
        Visitor(server, link).wait_for_pictures()
        yield first_picture(server, link)
        yield queue(server, views, 160 if options.quick else 480)
        yield work_redone(server, 3 if options.quick else 39)
        yield frame_rate(server, link, 1 if options.quick else 4)
