"""Bounce and its peers, each giving a linear picture and the CPU-seconds that it took."""

import ctypes
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.bounce import Server, render
from support.images import decode_pfm

INTERIORS = "white-room", "staircase", "breakfast-room", "veach-ajar"
CONVERGED_SAMPLES = 256


@dataclass
class Render:
    picture: np.ndarray
    cpu_s: float
    albedo: np.ndarray = None
    normal: np.ndarray = None


def interiors(options):
    """Their files by name; only the second under --quick."""
    names = INTERIORS[1:2] if options.quick else INTERIORS
    return {name: options.scenes / "interiors" / f"{name}.glb" for name in names}


def cycles_reference(options, name, kind):
    """Cycles' 512 samples: "raw" at 320x180, or "clean" (denoised) at 640x360."""
    return decode_pfm((options.references / f"{name}.{kind}.pfm").read_bytes())


def bounce(scene, size, samples, *arguments):
    """With one worker, so that the cost of the network counts."""
    with tempfile.NamedTemporaryFile() as stats:
        common = "--size", size, "--spp", samples, "--workers", 1, "--stats", stats.name
        picture = render(scene, *common, *arguments, timeout=3600)
        return Render(picture, json.loads(Path(stats.name).read_text())["render_cpu_s"])


def bounce_converged(options, scene):
    """Final quality at 640x360, with a seed of its own: "off" as pooled, and "oidn" denoised.
    Kept in the output folder between runs."""
    digest = hashlib.sha256(Path(scene).read_bytes() if scene != "demo" else b"").hexdigest()[:12]
    kept = options.output / f"{Path(scene).stem}.{digest}.npz"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as data, Server(scene, data=data) as server:
            settings = {"width": 640, "height": 360, "quality": "final", "seed": 1000}
            server.api("PATCH", "settings", settings | {"target_spp": CONVERGED_SAMPLES})
            server.wait_converged(3600)
            np.savez(kept, **{mode: gathered(server, mode) for mode in ("off", "oidn")})
    return np.load(kept)


def gathered(server, mode):
    server.api("PATCH", "settings", {"gather": mode})
    return server.picture()


def cycles(options, scene, *renders):
    """Each of `renders` is WIDTHxHEIGHTxSAMPLES. Returns them in a dict."""
    driver = Path(__file__).with_name("cycles_driver.py")
    with tempfile.TemporaryDirectory() as folder:
        command = [*shlex.split(options.blender), "-b", "--factory-startup", "-P", driver]
        command += ["--", scene.resolve(), folder, *renders]
        printed = subprocess.run(command, check=True, capture_output=True, text=True)
        times = dict(re.findall(r"^RESULT (\S+) (\S+)", printed.stdout, re.MULTILINE))
        assert len(times) == len(renders), printed.stdout + printed.stderr

        def read(name, part):
            return decode_pfm(Path(folder, f"{name}.{part}.pfm").read_bytes())

        return {
            key: Render(read(key, "color"), float(cpu_s), read(key, "albedo"), read(key, "normal"))
            for key, cpu_s in times.items()
        }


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
