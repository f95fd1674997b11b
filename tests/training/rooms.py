"""Seeded, varied rooms: their openings, furniture, finishes, lamps and skies.

    python3 -m training.rooms FOLDER FIRST_SEED END_SEED

For each seed it writes room-SEED.glb, with three cameras, and room-SEED.json, the edits that give
its daylight. A sky that is a map is room-SEED.hdr.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np

from support import gltf
from support.images import encode_hdr
from training import furniture
from training.finishes import Finishes
from training.shapes import Frame

WALL_M, CAMERAS = 0.2, 3
SKY_NITS = 3000


def mould(wall, material, rng, left, right, bottom, top):
    """A frame around a rectangle, of narrow steps and beads."""
    width = rng.uniform(0.008, 0.035)
    for out in np.arange(rng.integers(2, 6)) * width:
        x0, x1, y0, y1 = left - out, right + out, bottom - out, top + out
        depth = rng.uniform(0.005, 0.07)
        for x in (x0 - width, x1):
            wall.box(material, (x, y0 - width, 0), (x + width, y1 + width, depth))
            if depth > 0.05:
                middle = x + width / 2
                wall.rod(material, (middle, y0, depth), (middle, y1, depth), width / 2)
        for y in (y0 - width, y1):
            wall.box(material, (x0, y, 0), (x1, y + width, depth))


def dress_window(wall, finishes, rng, left, right, sill, top):
    """Bars, and perhaps a pane, a blind or curtains."""
    bars, half = finishes.one_of("white", "white", "plastic"), rng.uniform(0.008, 0.03)
    for x in np.linspace(left, right, rng.integers(2, 6)):
        wall.box(bars, (x - half, sill, -0.14), (x + half, top, -0.1))
    for y in np.linspace(sill, top, rng.integers(2, 6)):
        wall.box(bars, (left, y - half, -0.138), (right, y + half, -0.102))
    if rng.random() < 0.5:
        corners = (left, sill), (right, sill), (right, top), (left, top)
        wall.quad(finishes.glass(), [(x, y, -0.12) for x, y in corners])
    dressing = rng.random()
    if dressing < 0.3:
        tilt = rng.uniform(-0.015, 0.015)
        for y in np.arange(rng.uniform(sill, top), top, rng.uniform(0.04, 0.12)):
            ends = (left, y, -0.07), (right, y, -0.07), (right, y + tilt, -0.03)
            wall.quad(bars, [*ends, (left, y + tilt, -0.03)])
    elif dressing < 0.6:
        cloth = finishes.one_of("fabric", "white")
        for edge in (left, right):
            x, y = np.meshgrid(np.linspace(edge - 0.25, edge + 0.25, 48), [0.05, 1, top + 0.1])
            wall.sheet(cloth, np.dstack([x, y, 0.1 + 0.035 * np.sin(x * 50 + np.sin(9 * x + y))]))


def choose_holes(rng, kind, length, height):
    """Each as left, right, sill and top, from left to right."""
    if kind == "windows":
        count = rng.integers(1, max(2, int(length / 1.5) + 1))
        half = rng.uniform(0.2, 0.42) * length / count
        sill, top = rng.choice([0.1, 0.6, 0.9, 1.1]), height - rng.uniform(0.2, 0.5)
        centres = (np.arange(count) + 0.5) * length / count - length / 2
        return [(x - half, x + half, sill, top) for x in centres]
    x = rng.uniform(-0.3, 0.3) * length
    holes = {"door": [(x - 0.45, x + 0.45, 0, 2.05)], "slit": [(x, x + 0.15, 0.3, 2.2)]}
    return holes.get(kind, [])


def build_wall(wall, finishes, rng, paint, kind, length, height, glow):
    """Its inner face is at z = 0, and the room lies towards +z. A `glow` fills its openings."""
    start, trim = -length / 2 - WALL_M, finishes.white()
    detail = np.random.default_rng(int(1e6 * length))
    for left, right, sill, top in choose_holes(rng, kind, length, height):
        wall.box(paint, (start, 0, -WALL_M), (left, height, 0))
        wall.box(paint, (left, 0, -WALL_M), (right, sill, 0))
        wall.box(paint, (left, top, -WALL_M), (right, height, 0))
        if kind == "windows":
            dress_window(wall, finishes, rng, left, right, sill, top)
        if kind != "slit" and detail.random() < 0.7:
            mould(wall, trim, detail, left, right, sill, top)
        if glow is not None:
            corners = (left, sill), (right, sill), (right, top), (left, top)
            wall.quad(glow, [(x, y, -WALL_M) for x, y in corners])
        start = right
    wall.box(paint, (start, 0, -WALL_M), (length / 2, height, 0))
    for y, size in ((0, 0.1), (0.95, 0.03), (height - 0.08, 0.08))[: rng.integers(0, 4)]:
        if kind == "plain" or y != 0.95:
            wall.box(trim, (-length / 2, y, 0), (length / 2, y + size, rng.uniform(0.01, 0.03)))
    if kind == "plain" and detail.random() < 0.4:
        for x in np.arange(-length / 2 + 0.3, length / 2 - 0.7, 0.9):
            mould(wall, trim, detail, x, x + 0.5, 0.35, detail.choice([0.75, 2]))
    for x in np.arange(-length / 2 + 1, length / 2 - 0.6, 1.9) if kind == "plain" else []:
        if rng.random() < 0.85:
            rng.choice(furniture.AGAINST_WALLS)(wall.at((x, 0, 0.001)), finishes, rng)


def build_ceiling(room, finishes, rng, half_x, half_z, height, skylight):
    paint, x, z = finishes.white(), half_x + WALL_M, half_z + WALL_M
    hole_x, hole_z = rng.uniform(0.2, 0.8, 2) * skylight
    for low, high in ((-x, -z), (-hole_x, z)), ((hole_x, -z), (x, z)):
        room.box(paint, (low[0], height, low[1]), (high[0], height + WALL_M, high[1]))
    for near, far in (-z, -hole_z), (hole_z, z):
        room.box(paint, (-hole_x, height, near), (hole_x, height + WALL_M, far))
    beams = finishes.any()
    for at in np.arange(-half_x, half_x, 0.7) if rng.random() < 0.15 else []:
        room.box(beams, (at, height - 0.15, -half_z), (at + 0.1, height, half_z))


def add_lamp(scene, room, finishes, rng, place, lumens):
    """`place` is on the ceiling."""
    warmth, kind = rng.random(), rng.choice(["panel", "pendant", "spot", "globe", "bulb"])
    color = np.array([1, 1 - 0.4 * warmth, 1 - 0.75 * warmth])
    frame, drop = room.at(place), rng.uniform(0.4, 0.9)
    if kind == "panel":
        x, z = rng.uniform(0.05, 0.6, 2)
        corners = (-x, -0.02, -z), (x, -0.02, -z), (x, -0.02, z), (-x, -0.02, z)
        frame.quad(finishes.glow(color * lumens / (4 * x * z * math.pi)), corners)
    elif kind == "spot":
        target = frame.place((rng.normal(), -2, rng.normal()))
        cone = {"innerConeAngle": rng.uniform(0, 0.4), "outerConeAngle": rng.uniform(0.45, 0.9)}
        position = frame.place((0, -0.2, 0))
        scene.lamp("spot", lumens / 2, position, target, color=color.tolist(), spot=cone)
    else:
        frame.rod(finishes.metal(), (0, 0, 0), (0, 0.16 - drop, 0), 0.005)
        if kind != "globe":
            radii = rng.uniform(0.12, 0.3), 0.12, rng.uniform(0.02, 0.1)
            frame.lathe(finishes.any(), radii, np.array([-0.08, 0.05, 0.15]) - drop)
        if kind == "bulb":
            scene.lamp("point", lumens / 12, frame.place((0, -drop, 0)), color=color.tolist())
        else:
            radius = rng.uniform(0.03, 0.1)
            glow = finishes.glow(color * lumens / (2 * math.pi * radius) ** 2)
            angles = np.linspace(0, math.pi, 6)
            frame.lathe(glow, radius * np.sin(angles), -radius * np.cos(angles) - drop, 10)


def sky_map(rng):
    """Overcast, or with a bright side, or with a veiled sun."""
    down, around = np.meshgrid(np.linspace(0, math.pi, 64), np.linspace(0, 2 * math.pi, 128))
    height, around = np.cos(down).T, around.T
    glow = np.cos(around - rng.uniform(0, 6)) * np.sin(down).T + height * rng.uniform(0.2, 1) - 1
    sharpness = rng.choice([0, 0, 3, 60])
    nits = (1 + 2 * height) / 3 + sharpness * np.exp(sharpness * (glow - glow.max()))
    tint = 1 + rng.normal() * np.array([-0.1, 0, 0.15])
    return SKY_NITS * np.where(height > 0, nits, 0.1)[..., None] * tint


def choose_daylight(rng, path, outwards):
    """The sun is mostly on the side that `outwards` points to."""
    if rng.random() < 0.3:
        path.with_suffix(".hdr").write_bytes(encode_hdr(sky_map(rng)))
        return {"kind": "map", "map": path.with_suffix(".hdr").name}
    azimuth = math.degrees(math.atan2(outwards[0], -outwards[2])) + rng.uniform(-65, 65)
    sun = {"elevation_deg": rng.uniform(5, 40), "azimuth_deg": azimuth % 360}
    return {"kind": "sky", "sun": sun}


def write_room(folder, seed, under_sky=False):
    """Returns the path of the model. Unless it must be `under_sky`, it may have only lamps."""
    rng, scene, path = np.random.default_rng(seed), gltf.Scene(), folder / f"room-{seed}.glb"
    finishes, room = Finishes(scene, rng), Frame(heading=rng.uniform(0, 6) * rng.integers(2))
    half_x, half_z, height = rng.uniform((1.5, 1.8, 2.4), (3, 3.8, 3.4))
    daylit = rng.random() < 0.75 or under_sky
    paint = finishes.one_of("white", "white", "paint")
    openings = ["windows"] * 9 + ["door", "slit", "skylight"] if daylit else ["plain"]
    kinds = [rng.choice(openings), "plain", rng.choice(openings + ["plain"] * 16), "plain"]
    kinds = ["plain" if kind == "skylight" else kind for kind in rng.permutation(kinds)]
    # Many models stand in for the sky by glowing panes.
    glowing = daylit and "windows" in kinds and rng.random() < 0.3 and not under_sky
    glow = finishes.glow(SKY_NITS * rng.uniform(0.8, 1.2, 3)) if glowing else None
    outwards = 1, 0, 0
    for side, kind in enumerate(kinds):
        length, depth = ((half_x, half_z), (half_z, half_x))[side % 2]
        wall = room.at((0, 0, 0), side * math.pi / 2).at((0, 0, -depth))
        accent = rng.random() < 0.3
        finish = finishes.one_of("paint", "tiles", "wood", "fabric") if accent else paint
        build_wall(wall, finishes, rng, finish, kind, 2 * length, height, glow)
        if kind != "plain":
            outwards = wall.place((0, 0, -1)) - wall.origin
    skylight = daylit and not glowing and (set(kinds) == {"plain"} or rng.random() < 0.1)
    build_ceiling(room, finishes, rng, half_x, half_z, height, skylight)
    outer = np.array([half_x + WALL_M, 0, half_z + WALL_M])
    room.box(finishes.one_of("wood", "wood", "tiles", "plastic"), -outer - (0, 0.1, 0), outer)
    if daylit and not glowing and rng.random() < 0.5:
        room.box(finishes.leaves(), (-40, -0.3, -40), (40, -0.2, 40))

    inner = np.array([half_x, 0, half_z])
    for _ in range(rng.integers(1, 5)):
        frame = room.at(rng.uniform(-0.5, 0.5, 3) * inner, rng.uniform(0, 6))
        rng.choice(furniture.FREE_STANDING)(frame, finishes, rng)
    for _ in range(rng.integers(1, 5) if not daylit or rng.random() < 0.3 else 0):
        place = rng.uniform(-0.8, 0.8, 3) * inner + (0, height, 0)
        add_lamp(scene, room, finishes, rng, place, rng.uniform(500, 4000))
    for _ in range(CAMERAS):
        corner = rng.choice([-1, 1], 3) * rng.uniform(0.3, 0.7, 3) * inner
        position = corner + (0, rng.uniform(1.1, 1.7), 0)
        target = -corner + rng.normal(size=3) * (1, 0.2, 1) + (0, 1, 0)
        scene.camera(room.place(position), room.place(target), rng.uniform(35, 70))

    room.add_to(scene)
    has_sky = daylit and not glowing
    environment = choose_daylight(rng, path, outwards) if has_sky else {"kind": "none"}
    path.with_suffix(".json").write_text(json.dumps({"environment": environment}))
    return scene.save(path)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for room_seed in range(int(sys.argv[2]), int(sys.argv[3])):
        write_room(Path(sys.argv[1]), room_seed)
