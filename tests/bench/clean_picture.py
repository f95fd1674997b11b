"""CPU time to a clean 640x360 picture of a daylit room, beside the quickest peer.

Clean is the PSNR of Cycles at 4 samples with Open Image Denoise. Each renderer is compared with
its own denoised reference, so that a difference between their materials does not count as noise.
"""

import math
from collections import namedtuple

import numpy as np

from bench import figures, peers, renderers, rooms
from bench.measures import geometric_mean, psnr, row

GOAL_SAMPLES, SEEDS = 4, 16
PEER_SAMPLES = {peers.CYCLES: (2, GOAL_SAMPLES, 8), peers.OSPRAY: (2, 4, 8)}
OUR_SAMPLES = 1, 2, 4, 8, 16, 32
TARGETS = {"smooth": 8, "oidn": 6}  # one part in so many

Point = namedtuple("Point", "samples cpu_s psnr picture")


def point(samples, render, reference):
    return Point(samples, render.cpu_s, psnr(render.picture, reference), render.picture)


def peer_curves(options, room):
    curves = {}
    for peer, counts in PEER_SAMPLES.items():
        reference = peers.reference(options, peer, room)["oidn"]
        noisy = peers.renders(options, peer, room, counts)
        for quality in "fast", "high":
            clean = {count: renderers.denoised(each, quality) for count, each in noisy.items()}
            curves[f"{peer} + OIDN {quality}"] = [point(*each, reference) for each in clean.items()]
    return curves


def preview(room, gather, samples, reference):
    arguments = *room.arguments[1:], "--quality", "preview", "--gather", gather
    render = renderers.bounce(room.scene, renderers.SIZE, samples, *arguments)
    return point(samples, render, reference)


def our_curve(room, gather, reference, goal_db):
    """Doubles the samples until the picture is as good as the goal."""
    curve = []
    for samples in OUR_SAMPLES:
        curve.append(preview(room, gather, samples, reference))
        if curve[-1].psnr >= goal_db and len(curve) > 1:
            break
    return curve


def time_to_reach(curve, goal_db):
    """Between two measured points, PSNR is taken as linear in the logarithm of time."""
    if max(p.psnr for p in curve) < goal_db:
        return math.inf
    reached = next(i for i, p in enumerate(curve) if p.psnr >= goal_db)
    around = curve[max(reached - 1, 0):reached + 1]
    times = [math.log(p.cpu_s) for p in around]
    return math.exp(np.interp(goal_db, [p.psnr for p in around], times))


def at_equal_time(room, curves, reference):
    """Everyone gets about the time of Cycles' quickest picture."""
    points = {"Cycles + OIDN": curves["Cycles + OIDN fast"][0]}
    cpu_s = points["Cycles + OIDN"].cpu_s
    ospray = curves["OSPRay + OIDN fast"] + curves["OSPRay + OIDN high"]
    points["OSPRay + OIDN"] = min(ospray, key=lambda p: abs(p.cpu_s - cpu_s))
    first, *_, last = curves["Bounce, smooth"]
    sample_s = max((last.cpu_s - first.cpu_s) / (last.samples - first.samples), 0.05)
    samples = max(1, int(1 + (cpu_s - first.cpu_s) / sample_s))
    points["Bounce, smooth"] = preview(room, "smooth", samples, reference)
    return points


def preview_brightnesses(room, final, seeds):
    with renderers.serving(room) as server:
        for seed in range(seeds):
            # Another lighting empties the light cache, as opening the room anew would.
            gain = 1 + (seed + 1) * 1e-6
            server.api("PATCH", "edits", {"gains": {"environment": gain, "emission": gain}})
            renderers.finish(server, quality="preview", target_spp=4, seed=seed)
            yield renderers.gathered(server, "smooth").mean() / final.mean() - 1


def run(options):
    ratios, all_curves = {gather: [] for gather in TARGETS}, {}
    for room in rooms.daylit(options):
        references = renderers.reference(options, room)
        curves = all_curves[room.name] = peer_curves(options, room)
        goal_db = next(p.psnr for p in curves["Cycles + OIDN high"] if p.samples == GOAL_SAMPLES)
        peer_s, peer = min((time_to_reach(curve, goal_db), name) for name, curve in curves.items())
        yield row(f"{room.name}: {peer}", f"{goal_db:.1f} dB in {peer_s:.1f} CPU-s")
        for gather in TARGETS:
            curve = our_curve(room, gather, references["like the peers'"], goal_db)
            curves[f"Bounce, {gather}"], cpu_s = curve, time_to_reach(curve, goal_db)
            ratios[gather].append(cpu_s / peer_s)
            yield row(f"{room.name}: {gather}", f"{cpu_s:.2f} CPU-s, {ratios[gather][-1]:.2f}")
        if room.name == "kitchen":
            points = at_equal_time(room, curves, references["like the peers'"])
            figures.contact_sheet(points, options.output / "equal-time.jpg")
        seeds = 2 if options.quick else SEEDS
        worst = max(preview_brightnesses(room, references["off"], seeds), key=abs)
        measure = f"{room.name}: mean of a 4-sample preview against final, worst of {seeds} seeds"
        yield row(measure, f"{worst:+.1%}", "within 3%", abs(worst) <= 0.03)
    for gather, parts in TARGETS.items():
        ratio = geometric_mean(ratios[gather])
        measure = f"Time to a clean picture with {gather}, over the quickest peer's"
        yield row(measure, f"{ratio:.3f}", f"at most 1/{parts}", ratio <= 1 / parts)
    figures.plot_error(all_curves, options.output / "error-against-time.png")
