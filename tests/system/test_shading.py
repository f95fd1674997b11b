"""glTF's rules for translucency, coats, tinted reflections and turned normal maps."""

import math

import numpy as np
import pytest

from support import gltf
from support.bounce import render
from support.images import encode_bitmap

PLAIN = "--gather", "off", "--env", "none", "--threads", 1, "--size", "8x8"


def panel(material, degrees=0):
    scene, angle = gltf.Scene(), math.radians(degrees)
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), material(scene) if callable(material) else material)
    scene.camera((math.sin(angle), 0, math.cos(angle)), (0, 0, 0), 1)
    return scene


def mean_of(scene, tmp_path, spp=4):
    return render(scene.save(tmp_path / "scene.glb"), *PLAIN, "--spp", spp).mean((0, 1))


def extended(material, name, **fields):
    material.setdefault("extensions", {})[f"KHR_materials_{name}"] = fields
    return material


@pytest.mark.parametrize("side, want", [(-1, (0.6, 0.3, 0.12)), (1, (0.2, 0.2, 0.2))])
def test_a_curtain_divides_its_light_between_its_sides(tmp_path, side, want):
    fields = {"diffuseTransmissionFactor": 0.6, "diffuseTransmissionColorFactor": (1, 0.5, 0.2)}
    scene = panel(extended(gltf.matte(), "diffuse_transmission", **fields))
    scene.lamp("directional", math.pi, (0, 0, side), (0, 0, 0))
    assert mean_of(scene, tmp_path) == pytest.approx(want, rel=0.005)


def test_a_coat_dims_emission_for_the_eye_and_for_the_room(tmp_path):
    coated = extended(gltf.matte((0, 0, 0), (1, 1, 1)), "clearcoat", clearcoatFactor=1)
    want = 0.96 * (1 - (1 - math.cos(math.radians(75))) ** 5)
    assert mean_of(panel(coated, 75), tmp_path) == pytest.approx([want] * 3, rel=0.005)

    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0.01, 0, 0), (0, 0.01, 0), gltf.matte((1, 1, 1)))
    scene.quad((0, 0, 1), (0, 200, 0), (200, 0, 0), coated)
    scene.camera((0, 0, 0.1), (0, 0, 0), 1)
    assert mean_of(scene, tmp_path, 128) == pytest.approx([0.96 * 20 / 21] * 3, rel=0.01)


def test_solid_glass_reflects_in_its_specular_colour(tmp_path):
    glass = extended(gltf.glass(solid=True), "specular", specularColorFactor=(2, 1, 0.5))
    glass["pbrMetallicRoughness"]["baseColorFactor"] = 0, 0, 0, 1
    scene = panel(glass)
    scene.quad((0, 0, 2), (0, 2, 0), (2, 0, 0), gltf.matte((0, 0, 0), (25, 25, 25)))
    assert mean_of(scene, tmp_path, 256) == pytest.approx((2, 1, 0.5), rel=0.02)


@pytest.mark.parametrize(
    "transform, lean",
    [({}, (0.6, 0)), ({"rotation": math.pi / 2}, (0, -0.6)), ({"scale": (-3, 1)}, (-0.6, 0))],
)
def test_bumps_turn_with_their_texture(tmp_path, transform, lean):
    def bumpy(scene):
        texture = scene.texture(encode_bitmap(np.full((2, 2, 3), (204, 128, 230))))
        return gltf.matte((1, 1, 1), normalTexture=texture | {"extensions": extensions})

    extensions = {"KHR_texture_transform": transform}
    scene = panel(bumpy)
    scene.lamp("directional", math.pi, (*lean, 0.8), (0, 0, 0))
    assert mean_of(scene, tmp_path) == pytest.approx([1] * 3, rel=0.005)
