"""Boxes, turned shapes, rods and sheets, added to a glTF scene in a frame that can be moved."""

import math

import numpy as np

BOX_FACES = (0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)


def turn(angle):
    """About the vertical."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


class Frame:
    """A place and a heading. What is drawn in it is collected by material, with UVs in metres."""

    def __init__(self, parts=None, origin=(0, 0, 0), heading=0):
        self.parts = {} if parts is None else parts
        self.origin, self.heading = np.array(origin, float), heading

    def at(self, origin, heading=0):
        return Frame(self.parts, self.place(origin), self.heading + heading)

    def place(self, points):
        return np.asarray(points, float) @ turn(self.heading).T + self.origin

    def add(self, material, points, normals, uvs, triangles):
        part = self.place(points), normals @ turn(self.heading).T, uvs, np.asarray(triangles)
        self.parts.setdefault(material, []).append(part)

    def quad(self, material, corners):
        corners = np.asarray(corners, float)
        normal = unit(np.cross(corners[1] - corners[0], corners[3] - corners[0]))
        uvs = np.delete(corners, abs(normal).argmax(), 1)
        self.add(material, corners, np.tile(normal, (4, 1)), uvs, [(0, 1, 2), (0, 2, 3)])

    def box(self, material, low, high):
        if min(np.subtract(high, low)) <= 0:
            return
        corners = np.array([[(low, high)[i >> k & 1][k] for k in range(3)] for i in range(8)])
        for face in BOX_FACES:
            self.quad(material, corners[list(face)])

    def sheet(self, material, points):
        """A smooth surface through rows x columns of points."""
        rows, columns, _ = points.shape
        across, along = np.gradient(points, axis=1), np.gradient(points, axis=0)
        normals = unit(np.cross(across, along) + 1e-12).reshape(-1, 3)
        lengths = np.linalg.norm(across, axis=2).mean(), np.linalg.norm(along, axis=2).mean()
        uvs = np.mgrid[:rows, :columns][::-1].reshape(2, -1).T * lengths
        corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        triangles = corner + [0, 1, columns + 1, 0, columns + 1, columns]
        self.add(material, points.reshape(-1, 3), normals, uvs, triangles.reshape(-1, 3))

    def lathe(self, material, radii, heights, sides=20):
        angles = np.linspace(0, -2 * math.pi, sides + 1)
        x, z = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
        self.sheet(material, np.dstack([x, np.tile(np.array(heights)[:, None], sides + 1), z]))

    def cushion(self, material, centre, radii, roundness):
        """A superellipsoid: a sphere at a roundness of 1, and nearly a box near 0."""
        up, around = np.meshgrid(np.linspace(-1.57, 1.57, 17), np.linspace(0, -6.284, 33))
        sphere = np.dstack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)])
        points = np.sign(sphere) * abs(sphere) ** roundness * radii + centre
        self.sheet(material, points.transpose(1, 0, 2))

    def rod(self, material, start, end, radius):
        along = np.subtract(end, start)
        side = unit(np.cross(along, (0.3, 0.1, 0.9)))
        angles = np.linspace(0, 2 * math.pi, 9)[:, None]
        ring = radius * (np.cos(angles) * side + np.sin(angles) * np.cross(unit(along), side))
        self.sheet(material, np.array([ring + start, ring + end]))

    def add_to(self, scene):
        for material, parts in self.parts.items():
            firsts = np.cumsum([0] + [len(part[0]) for part in parts])
            points, normals, uvs = (np.concatenate([part[i] for part in parts]) for i in range(3))
            triangles = np.concatenate([part[3] + first for part, first in zip(parts, firsts)])
            scene.node(mesh=scene.mesh(points, triangles, material, NORMAL=normals, TEXCOORD_0=uvs))
