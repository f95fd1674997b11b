"""Cycles and OSPRay. Their references are kept in the output folder between runs."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from bench.renderers import REFERENCE_SAMPLES, SIZE, Render, denoised
from support.images import decode_pfm

CYCLES, OSPRAY = "Cycles", "OSPRay"
PARTS = "color", "albedo", "normal"


def cycles_command(options):
    driver = Path(__file__).with_name("cycles_driver.py")
    return [*shlex.split(options.blender), "-b", "--factory-startup", "-P", driver, "--"], {}


def ospray_command(options):
    prefix = options.output.resolve() / "ospray"
    if not (prefix / "lib/libospray.so").exists():
        install = ["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "ospray"]
        subprocess.run(install, check=True, stdout=sys.stderr)
    driver = Path(__file__).with_name("ospray_driver.py")
    # It needs a newer C++ runtime than the one that numpy would load. -I keeps this folder's
    # modules from hiding Python's own.
    variables = {"LD_PRELOAD": str(prefix / "lib/libstdc++.so.6")}
    return [sys.executable, "-IB", driver, prefix / "lib/libospray.so"], variables


def renders(options, peer, room, counts, size=SIZE):
    """A new render for each number of samples, in a dict."""
    keys = {count: f"{size}x{count}" for count in counts}
    command, variables = {CYCLES: cycles_command, OSPRAY: ospray_command}[peer](options)
    with tempfile.TemporaryDirectory() as folder:
        sky = room.sky.resolve() if room.sky else "none"
        command += [room.scene.resolve(), folder, sky, *keys.values()]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        times = dict(re.findall(r"^RESULT (\S+) (\S+)", done.stdout, re.MULTILINE))
        assert len(times) == len(keys), done.stdout + done.stderr

        def load(key):
            files = (Path(folder, f"{key}.{part}.pfm") for part in PARTS)
            color, albedo, normal = (decode_pfm(file.read_bytes()) for file in files)
            return Render(color, float(times[key]), albedo, normal)

        return {count: load(key) for count, key in keys.items()}


def reference(options, peer, room):
    """The peer's own converged picture: "off" as it was traced, and "oidn" denoised."""
    kept = room.kept(options, f"{peer}.{SIZE}x{REFERENCE_SAMPLES}")
    if not kept.exists():
        (render,) = renders(options, peer, room, [REFERENCE_SAMPLES]).values()
        np.savez(kept, np.float32([render.picture, render.albedo, render.normal]))
    with np.load(kept) as parts:
        color, albedo, normal = parts["arr_0"].astype(np.float64)
    return {"off": color, "oidn": denoised(Render(color, 0, albedo, normal), "high").picture}


def published_reference(options, room):
    """Cycles' 512 samples of one of the four interiors, at 320x180."""
    return decode_pfm((options.references / f"{room.name}.raw.pfm").read_bytes())
