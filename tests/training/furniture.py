"""Random furniture. A piece stands on its frame's origin; one for a wall has its back at z = 0."""

import math

import numpy as np


def vessel(frame, finishes, rng):
    height, count = rng.uniform(0.06, 0.4), 9
    radii = np.interp(range(count), [0, 3, 6, 8], rng.uniform(0.02, 0.12, 4))
    heights = np.linspace(0.002, height, count)
    material = finishes.glass(solid=True) if rng.random() < 0.2 else finishes.any()
    inside = 0.9 * radii[:0:-1]
    frame.lathe(material, [0, *radii, *inside, 0], [0.002, *heights, *heights[:0:-1], heights[1]])


def plant(frame, finishes, rng, height=0.5):
    vessel(frame, finishes, rng)
    green, size = finishes.leaves(), rng.uniform(0.02, 0.08)
    for _ in range(rng.integers(5, 12)):
        tip = rng.normal(size=3) * height / 4 + (0, height, 0)
        frame.rod(green, (0, 0, 0), tip, 0.004)
        for share in rng.uniform(0.4, 1, 8):
            along, across = rng.normal(size=(2, 3)) * size
            frame.quad(green, tip * share + [0 * along, along + across / 3, 2 * along, along])


def clutter(frame, finishes, rng, width, depth):
    for _ in range(rng.integers(1, 6)):
        spot = frame.at(rng.uniform(-0.4, 0.4, 3) * (width, 0, depth), rng.uniform(0, 6))
        kind, size = rng.random(), rng.uniform(0.03, 0.13, 3)
        if kind < 0.5:
            vessel(spot, finishes, rng)
        elif kind < 0.65:
            plant(spot, finishes, rng, 0.3)
        elif kind < 0.8:
            spot.cushion(finishes.any(), (0, size[1], 0), size, rng.uniform(0.3, 1))
        else:
            spot.box(finishes.any(), -size * (1, 0, 1), size)


def slab_on_legs(frame, top, legs, rng, width, depth, height):
    frame.box(top, (-width / 2, height - 0.035, -depth / 2), (width / 2, height, depth / 2))
    radius, splay = rng.uniform(0.008, 0.03), rng.uniform(1, 1.2)
    for x, z in np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * (width, depth) * 0.42:
        frame.rod(legs, (x * splay, 0, z * splay), (x, height - 0.02, z), radius)


def chair(frame, material, rng):
    slab_on_legs(frame, material, material, rng, 0.42, 0.42, 0.45)
    for x in np.linspace(-0.18, 0.18, rng.integers(2, 8)):
        frame.rod(material, (x, 0.45, -0.19), (x, 0.9, -0.25), 0.01)
    frame.cushion(material, (0, 0.9, -0.25), (0.22, rng.uniform(0.02, 0.12), 0.018), 0.4)


def table(frame, finishes, rng):
    width, depth, height = rng.uniform((0.6, 0.5, 0.4), (1.8, 1, 0.8))
    top = finishes.glass() if rng.random() < 0.1 else finishes.any()
    slab_on_legs(frame, top, finishes.any(), rng, width, depth, height)
    clutter(frame.at((0, height, 0)), finishes, rng, width, depth)
    seats = finishes.any()
    for side in rng.permutation(4)[: rng.integers(0, 5)]:
        around = frame.at((0, 0, 0), side * math.pi / 2)
        place = 0, 0, -0.2 - (depth, width)[side % 2] / 2
        chair(around.at(place, rng.normal() / 4), seats, rng)


def sofa(frame, finishes, rng):
    cloth, seats, soft = finishes.one_of("fabric", "plastic", "white"), rng.integers(1, 4), 0.4
    for x in (np.arange(seats) - (seats - 1) / 2) * 0.62:
        frame.cushion(cloth, (x, 0.3, 0.5), (0.32, 0.2, 0.42), soft)
        frame.cushion(cloth, (x, 0.62, 0.2), (0.32, 0.3, 0.14), soft)
        if rng.random() < 0.5:
            frame.cushion(finishes.fabric(), (x, 0.65, 0.4), (0.2, 0.18, 0.08), 0.7)
    for x in (-1, 1):
        frame.cushion(cloth, (x * (seats * 0.31 + 0.08), 0.36, 0.48), (0.1, 0.32, 0.45), soft)


def panelled_door(frame, material, handle, rng, low, high, z):
    (left, bottom), (right, top), rail = np.add(low, 0.003), np.subtract(high, 0.003), 0.06
    frame.box(material, (left, bottom, z), (right, top, z + 0.008))
    for x in (left, right - rail):
        frame.box(material, (x, bottom, z + 0.008), (x + rail, top, z + 0.02))
    for y in (bottom, top - rail):
        frame.box(material, (left + rail, y, z + 0.008), (right - rail, y + rail, z + 0.02))
    middle = np.array([right - rail / 2, (bottom + top) / 2, z + 0.045])
    frame.rod(handle, middle - (0, 0.06, 0), middle + (0, 0.06, 0), rng.uniform(0.004, 0.01))


def cabinets(frame, finishes, rng):
    body, handle, count = finishes.any(), finishes.metal(), rng.integers(1, 6)
    half, tall = count * 0.25, rng.random() < 0.25
    rows = [(0.1, 2, 0.55)] if tall else [(0.1, 0.86, 0.55), (1.45, 2.1, 0.32)]
    for bottom, top, depth in rows[: rng.integers(1, 3)]:
        frame.box(body, (-half, bottom, 0), (half, top, depth))
        for x in np.arange(count) * 0.5 - half:
            panelled_door(frame, body, handle, rng, (x, bottom), (x + 0.5, top), depth)
    if not tall:
        top = finishes.one_of("wood", "tiles", "plastic", "screen")
        frame.box(top, (-half - 0.02, 0.86, 0), (half + 0.02, 0.9, 0.6))
        clutter(frame.at((0, 0.9, 0.3)), finishes, rng, 2 * half, 0.5)


def shelves(frame, finishes, rng):
    boards, covers = finishes.any(), [finishes.plastic() for _ in range(5)]
    half = rng.uniform(0.3, 0.8)
    for y in np.arange(rng.uniform(0.2, 1.2), 2, 0.38):
        frame.box(boards, (-half, y - 0.025, 0), (half, y, 0.28))
        edges = np.cumsum(rng.uniform(0.015, 0.05, rng.integers(2, 20))) - half
        for left, right in zip(edges, edges[1:]):
            height, depth = rng.uniform(0.17, 0.27, 2)
            frame.box(int(rng.choice(covers)), (left, y, 0.01), (right - 0.002, y + height, depth))
        vessel(frame.at((half - 0.15, y, 0.14)), finishes, rng)


def hanging(frame, finishes, rng):
    """A picture, a mirror or a screen."""
    half, low, high = rng.uniform((0.2, 0.7, 1.6), (0.9, 1.2, 2.1))
    frame.box(finishes.any(), (-half - 0.04, low - 0.04, 0), (half + 0.04, high + 0.04, 0.03))
    face = finishes.one_of("picture", "mirror", "mirror", "screen", "screen", "metal")
    frame.box(face, (-half, low, 0.03), (half, high, 0.034))


def radiator(frame, finishes, rng):
    material, height = finishes.one_of("white", "metal"), rng.uniform(0.6, 1.6)
    for x in np.arange(-0.4, 0.4, rng.uniform(0.04, 0.1)):
        frame.rod(material, (x, 0.15, 0.07), (x, height, 0.07), 0.014)


def stairs(frame, finishes, rng):
    treads, rails = finishes.any(), finishes.any()
    for step in range(9):
        x, y = step * 0.26 - 1.2, step * 0.19 + 0.19
        frame.box(treads, (x, y - 0.05, 0), (x + 0.29, y, 0.8))
        frame.rod(rails, (x + 0.1, y, 0.76), (x + 0.1, y + 0.8, 0.76), 0.012)
    frame.rod(rails, (-1.2, 0.92, 0.76), (1.1, 2.6, 0.76), 0.028)


def rug(frame, finishes, rng):
    half = rng.uniform(0.5, 1.2, 3) * (1, 0, 1)
    frame.box(finishes.fabric(), -half, half + (0, rng.uniform(0.005, 0.02), 0))


def tall_plant(frame, finishes, rng):
    plant(frame, finishes, rng, rng.uniform(0.7, 1.3))


AGAINST_WALLS = cabinets, cabinets, cabinets, sofa, shelves, hanging, hanging, radiator, stairs
FREE_STANDING = table, table, table, sofa, rug, tall_plant
