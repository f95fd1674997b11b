"""Random materials with generated textures. Each method adds one to the scene, and returns it."""

import colorsys

import numpy as np

from support import gltf
from support.images import encode_bitmap

SIDE = 256


def clouds(rng, size_x, size_y=None):
    """Tiling noise from 0 to 1, whose features are about so many texels across."""
    x, y = np.meshgrid(np.fft.fftfreq(SIDE) * size_x, np.fft.fftfreq(SIDE) * (size_y or size_x))
    spectrum = np.fft.fft2(rng.normal(size=(SIDE, SIDE))) / (1 + 9 * (x * x + y * y))
    noise = np.fft.ifft2(spectrum).real
    return ((noise - noise.mean()) / noise.std() / 5 + 0.5).clip(0, 1)


class Finishes:
    def __init__(self, scene, rng):
        self.scene, self.rng = scene, rng

    def add(self, material):
        return self.scene.add("materials", material | {"doubleSided": True})

    def color(self, saturation=0.8, darkest=0.03):
        hue, depth = self.rng.random(), saturation * self.rng.random() ** 2
        return colorsys.hsv_to_rgb(hue, depth, self.rng.uniform(darkest, 0.9))

    def surface(self, color, roughness, image=None, heights=None):
        """A roughness of None is Lambertian."""
        material = gltf.matte(color) if roughness is None else gltf.shiny(color, 0, roughness)
        if image is not None:
            png = encode_bitmap(255 * image.clip(0, 1) ** (1 / 2.2))
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.scene.texture(png)
        if heights is not None:
            slopes = [np.roll(heights, 1, axis) - heights for axis in (1, 0)]
            normals = np.dstack([*slopes, np.ones_like(heights)])
            normals /= np.linalg.norm(normals, axis=2, keepdims=True)
            material["normalTexture"] = self.scene.texture(encode_bitmap(127.5 * normals + 127.5))
        return self.add(material)

    def sheen(self, matte_chance=0.3):
        return None if self.rng.random() < matte_chance else self.rng.uniform(0.15, 0.8) ** 1.5

    def paint(self):
        return self.surface(self.color(0.5, 0.55), self.sheen(0.8))

    def white(self):
        return self.surface([self.rng.uniform(0.7, 0.92)] * 3, self.sheen(0.5))

    def plastic(self):
        return self.surface(self.color(1), self.sheen(0.2))

    def wood(self):
        rng, planks = self.rng, np.arange(SIDE) // self.rng.choice([16, 32, 64, 256])
        grain = 0.4 + 0.8 * clouds(rng, 90, 3) + 0.3 * rng.normal(size=16)[planks][:, None] / 2
        grain[np.diff(planks, prepend=-1) > 0] *= rng.uniform(0.3, 1)
        tint = np.array([1, rng.uniform(0.4, 0.75), rng.uniform(0.12, 0.4)]) * rng.uniform(0.1, 0.7)
        return self.surface((1, 1, 1), self.sheen(0.15), grain[..., None] * tint)

    def tiles(self):
        rng, side = self.rng, self.rng.choice([16, 32, 64, 128])
        y, x = np.mgrid[:SIDE, :SIDE]
        joint = (x % side < 2) | (y % side < 2)
        checks = ((x // side + y // side) % 2 * (rng.random() < 0.3))[..., None]
        image = np.where(checks, self.color(), self.color(0.5, 0.4))
        image = image * (1 - rng.random() / 2 * clouds(rng, 30))[..., None]
        image[joint] = self.color(0.1)
        heights = np.where(joint, -0.5, 0) + clouds(rng, 60) if rng.random() < 0.5 else None
        return self.surface((1, 1, 1), self.sheen(0.1), image, heights)

    def fabric(self):
        rng = self.rng
        pattern = clouds(rng, rng.uniform(2, 40), rng.choice([None, 400]))
        pattern = pattern > 0.5 if rng.random() < 0.5 else pattern
        threads = pattern[..., None] > rng.random((SIDE, SIDE, 1))
        image = np.where(threads, self.color(), self.color())
        heights = clouds(rng, 4) if rng.random() < 0.25 else None
        return self.surface((1, 1, 1), self.sheen(0.8), image, heights)

    def picture(self):
        image = np.dstack([clouds(self.rng, 60) for _ in range(3)]) ** 2
        return self.surface((1, 1, 1), self.sheen(0.5), 2 * image * clouds(self.rng, 15)[..., None])

    def metal(self):
        tint = (0.9, 0.65, 0.3) if self.rng.random() < 0.25 else [self.rng.uniform(0.3, 0.9)] * 3
        return self.add(gltf.shiny(tint, 1, self.rng.uniform(0.15, 0.7) ** 2))

    def screen(self):
        return self.surface([self.rng.uniform(0, 0.03)] * 3, self.rng.uniform(0, 0.3))

    def mirror(self):
        return self.add(gltf.shiny((0.9, 0.9, 0.9), 1, 0))

    def glass(self, solid=False):
        return self.scene.add("materials", gltf.glass(solid=solid))

    def leaves(self):
        return self.surface((0.05, self.rng.uniform(0.1, 0.4), 0.03), self.sheen())

    def glow(self, nits):
        return self.add(gltf.matte((0, 0, 0), emission=tuple(nits)))

    def one_of(self, *kinds):
        return getattr(self, self.rng.choice(kinds))()

    def any(self):
        return self.one_of("white", "white", "plastic", "plastic", "wood", "wood", "metal", "paint")
