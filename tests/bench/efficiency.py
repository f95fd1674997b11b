"""The path tracer alone, with no gather: is it right, and how fast is it beside Cycles?"""

import re
import subprocess
import tempfile

from bench import renderers
from bench.measures import geometric_mean, psnr, region_median, row, squared_error
from support.bounce import Server


def efficiency(render, reference):
    return 1 / (squared_error(render.picture, reference) * render.cpu_s)


def embree_share(scene):
    """Of a worker's CPU time while it traces, by perf's sampling."""
    with tempfile.TemporaryDirectory() as folder:
        with Server(scene, "--roles", "strict", data=f"{folder}/data") as server:
            settings = {"width": 320, "height": 180, "quality": "final", "target_spp": 1 << 16}
            server.api("PATCH", "settings", settings)
            server.wait_for_status(lambda status: status["spp"] > 0, "samples")
            worker, profile = str(server.pids("bounce-indirect")[0]), f"{folder}/profile"
            record = ["perf", "record", "-qe", "cpu-clock", "-o", profile, "-p", worker]
            subprocess.run([*record, "sleep", "3"], check=True)
        report = ["perf", "report", "-i", profile, "--sort", "dso", "--stdio"]
        printed = subprocess.run(report, check=True, capture_output=True, text=True).stdout
    return float(re.search(r"([\d.]+)%\s+libembree", printed)[1])


def run(options):
    rows, ratios = [], []
    for name, scene in renderers.interiors(options).items():
        reference = renderers.cycles_reference(options, name, "raw")
        ours = renderers.bounce(scene, "320x180", 64, "--gather", "off", "--env", "none")
        (peer,) = renderers.cycles(options, scene, "320x180x64").values()
        mean = ours.picture.mean() / reference.mean() - 1
        region = region_median(ours.picture, reference)
        ratios.append(efficiency(ours, reference) / efficiency(peer, reference))
        figures = [f"{psnr(r.picture, reference):.1f} dB in {r.cpu_s:.1f}" for r in (ours, peer)]
        rows += [
            row(f"{name}: mean against Cycles", f"{mean:+.1%}", "within 6%", abs(mean) <= 0.06),
            row(f"{name}: median region", f"{region:.1%}", "within 6%", region <= 0.06),
            row(f"{name}: Bounce / Cycles, CPU-s", " / ".join(figures)),
            row(f"{name}: efficiency over Cycles'", f"{ratios[-1]:.1f}"),
            row(f"{name}: a worker's time in Embree", f"{embree_share(scene):.0f}%"),
        ]
    ratio = geometric_mean(ratios)
    return [*rows, row("Efficiency over Cycles'", f"{ratio:.1f}", "at least 3", ratio >= 3)]
