"""Nodes that ask about the ray. A texture cannot, so each gets one answer."""

import numpy as np

from . import graph
from .graph import Link, Value

# The outputs of the Light Path node that are not 0, for each kind of ray.
CAMERA = {"Is Camera Ray": 1.0, "Ray Length": 1.0}
DIFFUSE = {"Is Diffuse Ray": 1.0, "Is Reflection Ray": 1.0, "Ray Length": 1.0, "Ray Depth": 1.0,
           "Diffuse Depth": 1.0}
SHADOW = {"Is Shadow Ray": 1.0, "Ray Length": 1.0, "Ray Depth": 1.0}

_COSINES = np.sqrt((np.arange(64) + 0.5) / 64)  # Each stands for as much of the arriving light.


def seen_by(value: Value, ray: dict[str, float], from_behind: bool = False) -> Value:
    def answer(link: Link) -> Value | None:
        if link.node.kind == "LightPath":
            return ray.get(link.socket, 0.0)
        return float(from_behind) if link.socket == "Backfacing" else None

    return graph.replace(value, answer)


def fresnel_ior(value: Value) -> float | None:
    """The index of refraction, if the value is a node's Fresnel reflectance."""
    if not isinstance(value, Link):
        return None
    setting = next(iter(value.node.inputs.values()), None)
    if value.node.kind == "Fresnel":
        return max(setting, 1e-5) if isinstance(setting, float) else 1.5
    if value.node.kind == "LayerWeight" and value.socket == "Fresnel":
        return 1 / max(1 - setting, 1e-5) if isinstance(setting, float) else 2.0
    return None


def _mean_reflectance(ior: float) -> float:
    c = _COSINES
    g = np.sqrt(np.maximum(ior * ior - 1 + c * c, 0))
    across, along = (g - c) / (g + c), (c * (g + c) - 1) / (c * (g - c) + 1)
    return float(np.mean(0.5 * across ** 2 * (1 + along ** 2)))


def _mean_facing(blend: float) -> float:
    blend = min(max(blend, 0), 1 - 1e-5)
    return float(np.mean(1 - _COSINES ** (2 * blend if blend < 0.5 else 0.5 / (1 - blend))))


def over_all_angles(value: Value) -> Value:
    """With the Fresnel and Layer Weight nodes at their means."""
    def answer(link: Link) -> Value | None:
        if ior := fresnel_ior(link):
            return _mean_reflectance(ior)
        if link.node.kind != "LayerWeight":
            return None
        blend = link.node.inputs["Blend"]
        return _mean_facing(blend if isinstance(blend, float) else 0.5)

    return graph.replace(value, answer)
