"""The path tracer alone, with no gather: is it right, and how fast is it beside its peers?"""

import re
import subprocess
import tempfile

from bench import peers, renderers, rooms
from bench.measures import geometric_mean, psnr, region_median, row, shrunk, squared_error
from support.bounce import Server
from support.programs import BIN

DAYLIT_SAMPLES = 8  # at 640x360, which is then halved


def efficiency(render, reference):
    return 1 / (squared_error(render.picture, reference) * render.cpu_s)


def tree_share(scene):
    """Of a worker's CPU time while it traces, by perf's sampling."""
    with tempfile.TemporaryDirectory() as folder:
        with Server(scene, "--roles", "strict", data=f"{folder}/data") as server:
            settings = {"width": 320, "height": 180, "quality": "final", "target_spp": 1 << 16}
            server.api("PATCH", "settings", settings)
            server.wait_for_status(lambda status: status["spp"] > 0, "samples")
            worker, profile = str(server.pids("bounce-indirect")[0]), f"{folder}/profile"
            record = ["perf", "record", "-qe", "cpu-clock", "-o", profile, "-p", worker]
            subprocess.run([*record, "sleep", "3"], check=True)
        report = ["perf", "report", "-i", profile, "--sort", "symbol", "--stdio"]
        printed = subprocess.run(report, check=True, capture_output=True, text=True).stdout
    return float(re.search(r"([\d.]+)%\s+\[\.\] bn_tree_walk", printed)[1])


def halved_efficiency(render, reference):
    halved = renderers.Render(shrunk(render.picture, 2), render.cpu_s)
    return efficiency(halved, shrunk(reference, 2))


def mean_row(room, ours, cycles):
    mean = ours.mean() / cycles.mean() - 1
    return row(f"{room.name}: mean against Cycles", f"{mean:+.1%}", "within 1%", abs(mean) <= 0.01)


def unfiltered(room, size, samples, programs=BIN):
    arguments = *room.arguments[1:], "--gather", "off"
    return renderers.bounce(room.scene, size, samples, *arguments, programs=programs)


def on_interiors(options):
    ratios = []
    for room in rooms.interiors(options):
        reference, ours = peers.published_reference(options, room), unfiltered(room, "320x180", 64)
        (peer,) = peers.renders(options, peers.CYCLES, room, [64], "320x180").values()
        region = region_median(ours.picture, reference)
        ratios.append(efficiency(ours, reference) / efficiency(peer, reference))
        figures = [f"{psnr(r.picture, reference):.1f} dB in {r.cpu_s:.1f}" for r in (ours, peer)]
        yield mean_row(room, ours.picture, reference)
        yield row(f"{room.name}: median region", f"{region:.1%}", "within 6%", region <= 0.06)
        yield row(f"{room.name}: Bounce / Cycles, CPU-s", " / ".join(figures))
        yield row(f"{room.name}: efficiency over Cycles'", f"{ratios[-1]:.1f}")
        yield row(f"{room.name}: a worker's time in the tree", f"{tree_share(room.scene):.0f}%")
    ratio = geometric_mean(ratios)
    yield row("Efficiency on the interiors, over Cycles'", f"{ratio:.1f}", "at least 6", ratio >= 6)


def on_daylit_rooms(options):
    """Each renderer against its own denoised reference."""
    ratios = []
    for room in rooms.daylit(options):
        own, theirs = renderers.reference(options, room), {}
        for peer in peers.CYCLES, peers.OSPRAY:
            reference = peers.reference(options, peer, room)
            (render,) = peers.renders(options, peer, room, [DAYLIT_SAMPLES]).values()
            theirs[peer] = halved_efficiency(render, reference["oidn"])
            if peer == peers.CYCLES:
                yield mean_row(room, own["off"], reference["off"])
        ours = unfiltered(room, renderers.SIZE, DAYLIT_SAMPLES)
        better = max(theirs, key=theirs.get)
        ratios.append(halved_efficiency(ours, own["like the peers'"]) / theirs[better])
        yield row(f"{room.name}: efficiency over that of {better}", f"{ratios[-1]:.1f}")
    ratio, measure = geometric_mean(ratios), "Efficiency on daylit rooms, over the better peer's"
    yield row(measure, f"{ratio:.1f}", "at least 10", ratio >= 10)


def run(options):
    yield from on_interiors(options)
    yield from on_daylit_rooms(options)
