"""The smooth gather: what a frame costs, and that it never makes a picture worse."""

import tempfile

from bench import renderers
from bench.measures import geometric_mean, psnr, row, shrunk
from support import gltf
from support.bounce import Server
from support.programs import cpu_seconds

SAMPLES, FRAMES = (1, 16, 256, 1024), 10


def other_scenes(options):
    """Scenes unlike the interiors, on which the same defaults must hold."""
    model = gltf.Scene()
    model.quad((0, 0, 0), (0, 0, 50), (50, 0, 0), gltf.matte())
    model.box((-1, 0, -1), (0, 2, 0), gltf.shiny((0.8, 0.3, 0.1), roughness=0.3))
    model.box((0.5, 0, -0.5), (1.5, 0.7, 0.5), gltf.shiny(metallic=1, roughness=0.2))
    model.camera((2.5, 2, 4), (0, 0.7, 0))
    return {
        "demo": "demo",
        "Cornell box": options.scenes / "obj/cornell-box/CornellBox-Sphere.obj",
        "model outdoors": model.save(options.output / "outdoors.glb"),
    }


def gains_db(options, scene):
    """The reference is unfiltered and independent, so that its noise favours neither."""
    reference = shrunk(renderers.bounce_converged(options, scene)["off"], 4)
    with tempfile.TemporaryDirectory() as data, Server(scene, data=data) as server:
        for samples in SAMPLES:
            settings = {"width": 160, "height": 90, "quality": "final", "target_spp": samples}
            server.api("PATCH", "settings", settings)
            server.wait_converged(3600)
            smooth, off = (renderers.gathered(server, mode) for mode in ("smooth", "off"))
            yield psnr(smooth, reference) - psnr(off, reference)


def frame_costs_s(scene):
    """The direct process's CPU time for a redrawn 1280x720 JPEG, and the denoiser's."""
    with tempfile.TemporaryDirectory() as data, Server(scene, "--workers", 0, data=data) as server:
        settings = {"width": 1280, "height": 720, "quality": "final", "target_spp": 2}
        server.api("PATCH", "settings", settings)
        server.wait_converged()
        server.api("GET", "image.jpg")
        (direct,) = server.pids("bounce-direct")
        start_s = cpu_seconds(direct)
        for frame in range(FRAMES):  # a setting that has changed makes it gather again
            server.api("PATCH", "settings", {"gather_angle": 25 - 0.01 * frame})
            server.api("GET", "image.jpg")
        ours_s = (cpu_seconds(direct) - start_s) / FRAMES
        passes = renderers.gathered(server, "off"), *map(server.picture, ("albedo", "normal"))
    return ours_s, renderers.denoised(renderers.Render(passes[0], 0, *passes[1:]), "fast").cpu_s


def run(options):
    interiors = renderers.interiors(options)
    ours_s, peer_s = map(geometric_mean, zip(*map(frame_costs_s, interiors.values())))
    measure = "Gather, tone map and JPEG of 1280x720, over Open Image Denoise (fast)"
    value = f"{ours_s * 1e3:.0f} / {peer_s * 1e3:.0f} CPU-ms, {ours_s / peer_s:.3f}"
    rows = [row(measure, value, "at most 0.1", ours_s <= peer_s / 10)]
    for name, scene in (interiors | ({} if options.quick else other_scenes(options))).items():
        gains = list(gains_db(options, scene))
        value = ", ".join(f"{gain:+.2f}" for gain in gains)
        measure = f"{name}: dB gained at {', '.join(map(str, SAMPLES))} samples"
        rows.append(row(measure, value, "never below 0", round(min(gains), 2) >= 0))
    return rows
