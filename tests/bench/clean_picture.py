"""CPU time to a clean 640x360 picture, beside Cycles at 4 samples with Open Image Denoise.

Each renderer is compared with its own denoised final render, so that a difference between their
materials does not count as noise.
"""

import itertools
import math
from collections import namedtuple

import numpy as np

from bench import figures, renderers
from bench.measures import geometric_mean, psnr, row

SIZE, PEER_SAMPLES, MOST_SAMPLES = "640x360", 4, 256
TARGETS = {"smooth": 1 / 2, "oidn": 1 / 5}

Point = namedtuple("Point", "samples cpu_s psnr picture")


def point(samples, render, reference):
    return Point(samples, render.cpu_s, psnr(render.picture, reference), render.picture)


def peer_curves(options, name, scene):
    reference = renderers.cycles_reference(options, name, "clean")
    counts = [PEER_SAMPLES] if options.quick else [1, 2, PEER_SAMPLES, 8]
    renders = renderers.cycles(options, scene, *(f"{SIZE}x{count}" for count in counts))
    noisy = dict(zip(counts, renders.values()))
    clean = {count: renderers.denoised(render, "high") for count, render in noisy.items()}
    return {
        label: [point(count, render, reference) for count, render in curve.items()]
        for label, curve in (("Cycles", noisy), ("Cycles + OIDN", clean))
    }


def preview(scene, gather, samples, reference):
    arguments = "--quality", "preview", "--gather", gather
    return point(samples, renderers.bounce(scene, SIZE, samples, *arguments), reference)


def our_curve(scene, gather, reference, goal):
    """Doubles the samples until the picture is as good as the goal."""
    curve = []
    for samples in (2**k for k in itertools.count()):
        curve.append(preview(scene, gather, samples, reference))
        if (curve[-1].psnr >= goal.psnr and samples >= 8) or samples == MOST_SAMPLES:
            return curve


def time_to_reach(curve, goal):
    """Between two measured points, PSNR is taken as linear in the logarithm of time."""
    if max(p.psnr for p in curve) < goal.psnr:
        return math.inf
    reached = next(i for i, p in enumerate(curve) if p.psnr >= goal.psnr)
    around = curve[max(reached - 1, 0):reached + 1]
    return math.exp(
        np.interp(goal.psnr, [p.psnr for p in around], [math.log(p.cpu_s) for p in around])
    )


def at_equal_time(scene, gather, curve, reference, cpu_s):
    rate = (curve[-1].samples - curve[0].samples) / (curve[-1].cpu_s - curve[0].cpu_s)
    return preview(scene, gather, max(1, int(1 + rate * (cpu_s - curve[0].cpu_s))), reference)


def run(options):
    rows, ratios, all_curves, equal_time = [], {gather: [] for gather in TARGETS}, {}, {}
    for name, scene in renderers.interiors(options).items():
        converged = renderers.bounce_converged(options, scene)
        curves = all_curves[name] = peer_curves(options, name, scene)
        goal = next(p for p in curves["Cycles + OIDN"] if p.samples == PEER_SAMPLES)
        rows.append(row(f"{name}: the peer", f"{goal.psnr:.1f} dB in {goal.cpu_s:.1f} CPU-s"))
        equal_time[name] = {label: curve[0] for label, curve in curves.items()}
        for gather in TARGETS:
            label = f"Bounce, {gather}"
            curves[label] = our_curve(scene, gather, converged["oidn"], goal)
            cpu_s = time_to_reach(curves[label], goal)
            ratios[gather].append(cpu_s / goal.cpu_s)
            rows.append(row(f"{name}: {gather}", f"{cpu_s:.2f} CPU-s, {ratios[gather][-1]:.2f}"))
            budget_s = curves["Cycles + OIDN"][0].cpu_s
            equal_time[name][label] = at_equal_time(
                scene, gather, curves[label], converged["oidn"], budget_s
            )
        four = next(p for p in curves["Bounce, smooth"] if p.samples == 4)
        bias = four.picture.mean() / converged["off"].mean() - 1
        rows.append(row(f"{name}: preview's mean", f"{bias:+.1%}", "within 5%", abs(bias) <= 0.05))
    for gather, target in TARGETS.items():
        ratio = geometric_mean(ratios[gather])
        measure = f"Time to the peer's PSNR with {gather}, over the peer's"
        rows.append(row(measure, f"{ratio:.2f}", f"at most {target}", ratio <= target))
    figures.plot_error(all_curves, options.output / "error-against-time.png")
    figures.contact_sheet(equal_time, options.output / "equal-time.jpg")
    return rows
