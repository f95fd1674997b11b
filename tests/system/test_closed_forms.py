"""Measured light against values that are derived here, in the kinds of test that CIE 171 uses.

Each test prints its largest deviation, which docs/validation.md lists.
"""

import math

import numpy as np
import pytest

from support import gltf, photometry
from support.bounce import Server
from support.measuring import BLACK, DARK, column, measure, open_floor, plane, show

pytestmark = pytest.mark.unsanitized

UP, LAMP = np.array([0.0, 1, 0]), np.array([0.0, 2, 0])
FLOOR = {"Floor": plane((0.2, 0, 0.1), 3, 2, 1)}
OVERCAST = {"environment": {"kind": "overcast", "lux": 10000}}
ROOM_LOW, ROOM_HIGH = np.array([-2.0, 0, -2]), np.array([2.0, 3, 2])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("demo", "--workers", 0, data=tmp_path_factory.mktemp("data")) as running:
        running.api("PATCH", "settings", {"width": 8, "height": 8, "target_spp": 1})
        text = photometry.ies(photometry.wall_washer, range(0, 361, 5), np.arange(0, 91, 2.5))
        running.api("PUT", "profiles/washer.ies", text.encode())
        yield running


def check(got, want):
    deviation = np.max(abs(np.divide(got, want) - 1))
    print(f"deviation {100 * deviation:.2f}%")
    assert deviation < 0.01, (got, want)


def readings(server, scene, edits, key="lux", **order):
    """The positions and values of the one plane."""
    show(server, scene, edits)
    (result,) = measure(server, **order)["planes"].values()
    return column(result, "position"), column(result, key)


def patch_points(centre, u, v, steps=200):
    """The middles of equal cells of the rectangle centre +- u +- v."""
    s, t = np.meshgrid(*[(np.arange(steps) + 0.5) * 2 / steps - 1] * 2)
    return np.array(centre) + s.reshape(-1, 1) * u + t.reshape(-1, 1) * v


def lux_from(sources, candela, point):
    """On a floor, from a lamp whose intensity is shared evenly among the sources."""
    way = point - sources
    distance = np.linalg.norm(way, axis=1)
    cosine = -way[:, 1] / distance
    c, gamma = np.degrees(np.arctan2(-way[:, 2], way[:, 0])), np.degrees(np.arccos(cosine))
    return np.mean(candela(c, gamma) * cosine / distance**2)


def form_factor(corners, point, normal):
    """Lambert's formula for a polygon."""
    rays = [(corner - point) / np.linalg.norm(corner - point) for corner in np.array(corners)]
    total = 0
    for a, b in zip(rays, rays[1:] + rays[:1]):
        total += math.acos(a @ b) * (np.cross(a, b) @ normal) / np.linalg.norm(np.cross(a, b))
    return abs(total) / (2 * math.pi)


def under(server, **lamp):
    edits = DARK | {"lamps": {"Lamp": {"position": list(LAMP), **lamp}}, "planes": FLOOR}
    return readings(server, open_floor(), edits, bounces=0)


@pytest.mark.parametrize("radius", [0, 0.3])
def test_a_point_or_a_sphere(server, radius):
    points, lux = under(server, type="point", lumens=1000, radius=radius)
    check(lux, [lux_from(LAMP[None], lambda *_: 1000 / (4 * math.pi), p) for p in points])


def test_a_point_with_a_profile(server):
    points, lux = under(server, type="point", profile="washer.ies")
    check(lux, [lux_from(LAMP[None], photometry.wall_washer, p) for p in points])


@pytest.mark.parametrize("kind, width, height", [("rectangle", 1.5, 1), ("strip", 4, 0.02)])
def test_a_diffuse_rectangle(server, kind, width, height):
    points, lux = under(server, type=kind, width=width, height=height, lumens=1000, spin_deg=30)
    turn = math.radians(30)
    u = np.array([math.cos(turn), 0, math.sin(turn)]) * width / 2
    v = np.array([-math.sin(turn), 0, math.cos(turn)]) * height / 2
    corners = LAMP - u - v, LAMP + u - v, LAMP + u + v, LAMP - u + v
    check(lux, [1000 / (width * height) * form_factor(corners, p, UP) for p in points])


def test_a_diffuse_disc(server):
    points, lux = under(server, type="disc", radius=0.8, lumens=1000)
    aside2, height2, radius2 = points[:, 0] ** 2 + points[:, 2] ** 2, LAMP[1] ** 2, 0.8**2
    root = np.sqrt((height2 + aside2 + radius2) ** 2 - 4 * aside2 * radius2)
    check(lux, 1000 / (math.pi * radius2) * (1 - (height2 + aside2 - radius2) / root) / 2)


def test_a_rectangle_with_a_profile(server):
    points, lux = under(server, type="rectangle", width=1.5, height=1, profile="washer.ies")
    sources = patch_points(LAMP, (0.75, 0, 0), (0, 0, 0.5))
    check(lux, [lux_from(sources, photometry.wall_washer, p) for p in points])


def room_with_opening(axis, low, high):
    """A black room whose upper face along `axis` has a hole, between two corners on it."""
    scene = gltf.Scene()
    material = scene.add("materials", BLACK)

    def face(start, end):
        u, v = np.diag((end - start) / 2)[np.flatnonzero(end - start)]
        scene.quad((start + end) / 2, u, v, material)

    def moved(point, index, to):
        return np.where(np.arange(3) == index, to, point)

    for each in range(3):
        face(ROOM_LOW, moved(ROOM_HIGH, each, ROOM_LOW))
        if each != axis:
            face(moved(ROOM_LOW, each, ROOM_HIGH), ROOM_HIGH)
    start, end = moved(ROOM_LOW, axis, ROOM_HIGH), ROOM_HIGH
    for each in {0, 1, 2} - {axis}:
        face(start, moved(end, each, low))
        face(moved(start, each, high), end)
        start, end = moved(start, each, low), moved(end, each, high)
    scene.camera((0, 1.5, 1.9), (0, 1.5, 0))
    return scene


def test_the_flux_through_an_opening_all_arrives(server):
    planes = {
        "Floor": plane((0, 0, 0), 4, 4, 0.25),
        "Wall": plane((0, 1.5, -2), 4, 3, 0.25, normal=[0, 0, 1]),
    }
    show(server, room_with_opening(1, (-0.5, 3, -1), (0.5, 3, 1)), OVERCAST | {"planes": planes})
    server.api(
        "PATCH", "edits", {"planes": {"Side": plane((-2, 1.5, 0), 4, 3, 0.25, normal=[1, 0, 0])}}
    )
    mean = {
        name: each["mean_lux"]
        for name, each in measure(server, bounces=0, error=0.1)["planes"].items()
    }
    check(16 * mean["Floor"] + 2 * 12 * (mean["Wall"] + mean["Side"]), 10000 * 2)


@pytest.mark.parametrize(
    "axis, low, high",
    [(1, (-1, 3, -1), (1, 3, 1)), (0, (2, 0.9, -1.5), (2, 2.6, 1.5))],
    ids=["roof light", "window"],
)
def test_the_sky_component(server, axis, low, high):
    edits = DARK | {"planes": {"Floor": plane((0.5, 0, 0.2), 2, 1, 1)}}
    order = {"bounces": 0, "daylight_factor": True, "error": 0.002}
    points, factor = readings(
        server, room_with_opening(axis, low, high), edits, "daylight_factor", **order
    )
    u, v = np.diag(np.subtract(high, low) / 2)[[each for each in range(3) if each != axis]]
    area = 4 * np.linalg.norm(np.cross(u, v))

    def component(point):
        way = patch_points(np.add(low, high) / 2, u, v) - point
        distance = np.linalg.norm(way, axis=1)
        up, through = way[:, 1] / distance, way[:, axis] / distance
        return (
            100
            * area
            * np.mean((1 + 2 * up) / 3 * up * through / distance**2)
            * 9
            / (7 * math.pi)
        )

    check(factor, [component(point) for point in points])


def through_a_pane(angle, index=1.5):
    """Fresnel's equations for unpolarised light, with all reflections between the faces."""
    outside, inside = math.cos(angle), math.sqrt(1 - (math.sin(angle) / index) ** 2)
    across = ((outside - index * inside) / (outside + index * inside)) ** 2
    along = ((inside - index * outside) / (inside + index * outside)) ** 2
    reflected = (across + along) / 2
    return (1 - reflected) / (1 + reflected)


def test_glass_at_each_angle(server):
    scene = open_floor()
    scene.box((-9, 1, -9), (9, 1.006, 9), gltf.glass(solid=True))
    scene.lamp("directional", 1000, (0, 5, 0), (0, 0, 0), name="Sun")
    show(server, scene, DARK | {"planes": {"Floor": plane((0, 0, 0), 1, 1, 1)}})
    angles, lux = np.radians(range(0, 81, 10)), []
    for angle in angles:
        aim = {"direction": [math.sin(angle), -math.cos(angle), 0]}
        server.api("PATCH", "edits", {"lamps": {"Sun": aim}})
        lux.append(measure(server)["planes"]["Floor"]["mean_lux"])
    check(lux, [1000 * math.cos(angle) * through_a_pane(angle) for angle in angles])


def test_diffuse_reflection_past_an_obstruction(server):
    """Seen from above a low black wall, it hides the near part of a sunlit patch of ground."""
    scene = gltf.Scene()
    scene.quad((4, 0, 0), (0, 0, 3), (3, 0, 0), gltf.matte((0.3, 0.3, 0.3)))
    scene.quad((1, 0.5, 0), (0, 0.5, 0), (0, 0, 9), BLACK)
    scene.lamp("directional", 10000, (0, 5, 0), (0, 0, 0))
    wall = plane((0, 2.5, 0), 1, 2, 1, normal=[1, 0, 0])
    points, lux = readings(server, scene, DARK | {"planes": {"Wall": wall}}, error=0.002)

    def reflected(point):
        first_seen = point[1] / (point[1] - 1)
        corners = (first_seen, 0, -3), (7, 0, -3), (7, 0, 3), (first_seen, 0, 3)
        return 0.3 * 10000 * form_factor(corners, point, np.array([1, 0, 0]))

    check(lux, [reflected(point) for point in points])


@pytest.mark.parametrize("reflectance", [0, 0.2, 0.5, 0.8, 0.9, 0.95])
def test_a_closed_room(server, reflectance):
    """All the flux lands, then that share of it, and so on. A cube's face gets a sixth."""
    scene = gltf.Scene()
    scene.box((-2, 0, -2), (2, 4, 2), gltf.matte([reflectance] * 3))
    lamps = {"Lamp": {"type": "point", "position": [0, 2, 0], "lumens": 10000}}
    show(server, scene, DARK | {"lamps": lamps, "planes": {"Floor": plane((0, 0, 0), 4, 4, 0.25)}})
    floor = measure(server, error=0.1)["planes"]["Floor"]  # the first paths give a mean to 0.25%
    check(floor["mean_lux"], 10000 / 96 / (1 - reflectance))
