"""The smooth gather beside Open Image Denoise: error, blotches and cost."""

import statistics

from bench import renderers, rooms
from bench.measures import blotchiness, flat_walls, geometric_mean, psnr, row
from support import gltf
from support.programs import cpu_seconds

COMPARED_SAMPLES, SAMPLES, FRAMES = (4, 32), (1, 16, 256, 1024), 6


def beside_the_denoiser(room, reference):
    """For each number of samples: the dB that it is behind, and the ratio of their blotches."""
    walls, clean = flat_walls(reference["normal"], reference["albedo"]), reference["oidn"]
    with renderers.serving(room) as server:
        for samples in COMPARED_SAMPLES:
            renderers.finish(server, quality="final", target_spp=samples)
            ours, theirs = (renderers.gathered(server, mode) for mode in ("smooth", "oidn"))
            blotches = blotchiness(ours, clean, walls) / blotchiness(theirs, clean, walls)
            yield psnr(theirs, clean) - psnr(ours, clean), blotches


def model_outdoors(options):
    model = gltf.Scene()
    model.quad((0, 0, 0), (0, 0, 50), (50, 0, 0), gltf.matte())
    model.box((-1, 0, -1), (0, 2, 0), gltf.shiny((0.8, 0.3, 0.1), roughness=0.3))
    model.box((0.5, 0, -0.5), (1.5, 0.7, 0.5), gltf.shiny(metallic=1, roughness=0.2))
    model.camera((2.5, 2, 4), (0, 0.7, 0))
    scene = model.save(options.output / "outdoors.glb")
    return rooms.Room("model outdoors", scene, options.scenes / "env/noon_grass_1k.hdr")


def gains_db(room, reference):
    """The reference is unfiltered and independent, so that its noise favours neither."""
    with renderers.serving(room) as server:
        for samples in SAMPLES:
            renderers.finish(server, width=80, height=45, quality="final", target_spp=samples)
            smooth, off = (renderers.gathered(server, mode) for mode in ("smooth", "off"))
            yield psnr(smooth, reference) - psnr(off, reference)


def unfiltered_reference(room):
    with renderers.serving(room) as server:
        renderers.finish(server, width=80, height=45, quality="final", target_spp=4096, seed=1000)
        return renderers.gathered(server, "off")


def frame_cost_s(server):
    """The direct process's CPU time for a 1280x720 frame of the stream."""
    (direct,) = server.pids("bounce-direct")
    with server.stream() as stream:
        renderers.finish(server, width=1280, height=720, quality="final", target_spp=2)
        stream.frame()
        used_s = []
        for frame in range(FRAMES + 1):  # a setting that has changed makes it gather again
            server.api("PATCH", "settings", {"gather_angle": 89 - 0.01 * frame})
            server.wait_converged()
            used_s.append(cpu_seconds(direct))
        return (used_s[-1] - used_s[0]) / FRAMES


def cost_row(room):
    with renderers.serving(room, "--workers", 0) as server:
        ours_s = frame_cost_s(server)
        passes = renderers.gathered(server, "off"), *map(server.picture, ("albedo", "normal"))
    noisy = renderers.Render(passes[0], 0, *passes[1:])
    peer_s = statistics.median(renderers.denoised(noisy, "fast").cpu_s for _ in range(3))
    measure = "Gather, tone map and JPEG of 1280x720, over Open Image Denoise (fast)"
    value = f"{ours_s * 1e3:.0f} / {peer_s * 1e3:.0f} CPU-ms, {ours_s / peer_s:.2f}"
    return row(measure, value, "at most 0.25", ours_s <= peer_s / 4)


def run(options):
    daylit, results = rooms.daylit(options), []
    for room in daylit:
        results.append(list(beside_the_denoiser(room, renderers.reference(options, room))))
        value = "; ".join(f"{behind:+.1f} dB, {blotches:.2f}" for behind, blotches in results[-1])
        yield row(f"{room.name}: behind the denoiser, and blotches, at 4 and 32 samples", value)
    for samples, each in zip(COMPARED_SAMPLES, zip(*results)):
        behind, blotches = statistics.mean(r[0] for r in each), geometric_mean(r[1] for r in each)
        measure = f"Behind Open Image Denoise at {samples} samples"
        yield row(measure, f"{behind:.1f} dB", "at most 1", behind <= 1)
        measure = f"Blotchiness of walls at {samples} samples, over Open Image Denoise's"
        yield row(measure, f"{blotches:.2f}", "at most 1", blotches <= 1)
    yield cost_row(daylit[0])

    cornell = rooms.Room("Cornell box", options.scenes / "obj/cornell-box/CornellBox-Sphere.obj")
    for room in [model_outdoors(options), cornell][: 1 if options.quick else 2]:
        gains = list(gains_db(room, unfiltered_reference(room)))
        value = ", ".join(f"{gain:+.2f}" for gain in gains)
        measure = f"{room.name}: dB gained at {', '.join(map(str, SAMPLES))} samples"
        yield row(measure, value, "never below 0", round(min(gains), 2) >= 0)
