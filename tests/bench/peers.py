"""Cycles and OSPRay. Their renders, times included, are kept in the output folder between runs."""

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


def run_peer(options, peer, room, keys):
    command, variables = {CYCLES: cycles_command, OSPRAY: ospray_command}[peer](options)
    with tempfile.TemporaryDirectory() as folder:
        command += [room.scene.resolve(), folder, room.sky.resolve() if room.sky else "none", *keys]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        times = dict(re.findall(r"^RESULT (\S+) (\S+)", done.stdout, re.MULTILINE))
        assert len(times) == len(keys), done.stdout + done.stderr
        for key, cpu_s in times.items():
            parts = [decode_pfm(Path(folder, f"{key}.{part}.pfm").read_bytes()) for part in PARTS]
            np.savez(room.kept(options, f"{peer}.{key}"), np.float32(parts), cpu_s=float(cpu_s))


def renders(options, peer, room, counts, size=SIZE):
    """A render for each number of samples, in a dict."""
    keys = {count: f"{size}x{count}" for count in counts}
    paths = {count: room.kept(options, f"{peer}.{key}") for count, key in keys.items()}
    if missing := [keys[count] for count in counts if not paths[count].exists()]:
        run_peer(options, peer, room, missing)

    def load(path):
        with np.load(path) as kept:
            color, albedo, normal = kept["arr_0"].astype(np.float64)
            return Render(color, float(kept["cpu_s"]), albedo, normal)

    return {count: load(path) for count, path in paths.items()}


def reference(options, peer, room):
    """The peer's own converged picture: "off" as it was traced, and "oidn" denoised."""
    (render,) = renders(options, peer, room, [REFERENCE_SAMPLES]).values()
    return {"off": render.picture, "oidn": denoised(render, "high").picture}


def published_reference(options, room):
    """Cycles' 512 samples of one of the four interiors, at 320x180."""
    return decode_pfm((options.references / f"{room.name}.raw.pfm").read_bytes())
