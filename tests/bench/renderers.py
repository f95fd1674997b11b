"""Bounce and Open Image Denoise, each giving a linear picture and the CPU-seconds that it took."""

import contextlib
import ctypes
import json
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.bounce import Server, render
from support.programs import BIN

WIDTH, HEIGHT, SIZE = 640, 360, "640x360"
# Every renderer's reference has as many samples, so that its own error costs them all the same.
REFERENCE_SAMPLES = 32
CONVERGED_SAMPLES = 128  # for comparing gathers of up to 32


@dataclass
class Render:
    picture: np.ndarray
    cpu_s: float
    albedo: np.ndarray = None
    normal: np.ndarray = None


def bounce(scene, size, samples, *arguments, programs=BIN):
    """With one worker, so that the cost of the network counts."""
    with tempfile.NamedTemporaryFile() as stats:
        common = "--size", size, "--spp", samples, "--workers", 1, "--stats", stats.name
        picture = render(scene, *common, *arguments, timeout=3600, programs=programs)
        return Render(picture, json.loads(Path(stats.name).read_text())["render_cpu_s"])


@contextlib.contextmanager
def serving(room, *arguments):
    """A server that shows the room under its sky, and has nothing left to render."""
    with tempfile.TemporaryDirectory() as data, Server(room.scene, *arguments, data=data) as server:
        server.api("PATCH", "settings", {"width": 64, "height": 36, "target_spp": 1})
        environment = {"kind": "none"}
        if room.sky:
            server.api("PUT", f"environments/{room.sky.name}", room.sky.read_bytes())
            environment = {"kind": "map", "map": room.sky.name}
        server.api("PATCH", "edits", {"environment": environment})
        yield server


def finish(server, **settings):
    server.api("PATCH", "settings", {"width": WIDTH, "height": HEIGHT} | settings)
    server.wait_converged(7200)


def gathered(server, mode):
    server.api("PATCH", "settings", {"gather": mode})
    return server.picture()


def reference(options, room):
    """Final quality with a seed of its own, kept between runs: "off" as pooled, "oidn" denoised,
    "like the peers'" denoised at their count, and the passes "albedo" and "normal"."""
    kept = room.kept(options, "Bounce")
    if not kept.exists():
        with serving(room, "--workers", 0) as server:
            finish(server, quality="final", seed=1000, target_spp=REFERENCE_SAMPLES)
            pictures = {"like the peers'": gathered(server, "oidn")}
            finish(server, target_spp=CONVERGED_SAMPLES)
            pictures |= {mode: gathered(server, mode) for mode in ("off", "oidn")}
            pictures |= {name: server.picture(name) for name in ("albedo", "normal")}
        np.savez(kept, **{name: np.float32(picture) for name, picture in pictures.items()})
    with np.load(kept) as pictures:
        return {name: picture.astype(np.float64) for name, picture in pictures.items()}


def denoised(noisy, quality):
    """Open Image Denoise, "fast" or "high", whose running time alone is added to the render's."""
    device_cpu, format_float3, qualities = 1, 3, {"fast": 4, "high": 6}
    oidn = ctypes.CDLL(os.environ["BOUNCE_OIDN"])
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = ctypes.c_void_p
    inputs = {"color": noisy.picture, "albedo": noisy.albedo, "normal": noisy.normal}
    images = {name: np.ascontiguousarray(image, "f4") for name, image in inputs.items()}
    images["output"] = np.zeros_like(images["color"])
    height, width, _ = noisy.picture.shape

    device = ctypes.c_void_p(oidn.oidnNewDevice(device_cpu))
    oidn.oidnCommitDevice(device)
    denoiser = ctypes.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    layout = [ctypes.c_size_t(n) for n in (width, height, 0, 0, 0)]
    for name, image in images.items():
        pixels = image.ctypes.data_as(ctypes.c_void_p)
        oidn.oidnSetSharedFilterImage(denoiser, name.encode(), pixels, format_float3, *layout)
    oidn.oidnSetFilterBool(denoiser, b"hdr", True)
    oidn.oidnSetFilterInt(denoiser, b"quality", qualities[quality])
    oidn.oidnCommitFilter(denoiser)
    start = time.process_time()
    oidn.oidnExecuteFilter(denoiser)
    cpu_s = time.process_time() - start
    message = ctypes.c_char_p()
    assert not oidn.oidnGetDeviceError(device, ctypes.byref(message)), message.value
    oidn.oidnReleaseFilter(denoiser)
    oidn.oidnReleaseDevice(device)
    return Render(images["output"].astype(np.float64), noisy.cpu_s + cpu_s)
