"""Cameras in the API's terms. Both kinds start from Blender's projection matrix, which already
holds the sensor's fit, the shift and the viewport's zoom."""

import math

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..base.parts import Json
from ..base.units import to_bounce, unit_vector

Window = tuple[float, float, float, float]  # Left, bottom, right and top, from 0 to 1.

WHOLE: Window = (0, 0, 1, 1)
_FILM_HEIGHT_M = 0.024  # Of Bounce's camera, whose f-stop refers to it.
_F_STOPS, _WIDEST_DEG = (0.01, 1000), 179  # What the API allows.
_TARGET_DISTANCE_M = 3.0  # Only where a browser's view orbits.


def _describe(to_world: ArrayLike, projection: ArrayLike, clip: tuple[float, float], metres: float,
              window: Window = WHOLE) -> Json:
    right, up, back, position = to_bounce(to_world, metres)[:3].T
    right, up, back = (np.array(unit_vector(axis)) for axis in (right, up, back))
    p = np.array(projection, np.float64)
    is_parallel = p[3, 3] != 0
    # The corners of the window, on the plane that lies one unit ahead.
    centre = -p[:2, 3] if is_parallel else p[:2, 2]
    low, high = (2 * np.reshape(window, (2, 2)) - 1 + centre) / p.diagonal()[:2]
    height, (x, y) = float(high[1] - low[1]), ((low + high) / 2).tolist()
    near, far = (distance * metres for distance in clip)
    camera: Json = {"level": False, "f_stop": None, "focus_m": None, "shift_x": 0, "shift_y": 0}
    if is_parallel:
        behind = max(-near, 0)  # A viewport sees behind its eye too.
        position = position + (x * right + y * up) * metres + behind * back
        camera |= {"projection": "orthographic", "ymag": height / 2 * metres,
                   "near_m": near + behind, "far_m": far + behind}
    else:
        yfov_deg = min(math.degrees(2 * math.atan(height / 2)), _WIDEST_DEG)
        camera |= {"projection": "perspective", "yfov_deg": yfov_deg,
                   "shift_x": x / height, "shift_y": y / height, "near_m": near, "far_m": far}
    return camera | {"position": position.tolist(), "up": up.tolist(),
                     "target": (position - _TARGET_DISTANCE_M * back).tolist()}


def _focus(camera: Json, source: bpy.types.Object, metres: float) -> Json:
    dof = source.data.dof
    if not dof.use_dof or camera["projection"] != "perspective":
        return camera
    distance = dof.focus_distance
    if dof.focus_object:
        matrix = source.matrix_world
        offset = dof.focus_object.matrix_world.translation - matrix.translation
        distance = abs(offset.dot(matrix.col[2].xyz.normalized()))
    aperture_m = source.data.lens / 1000 / max(dof.aperture_fstop, 1e-5) * metres
    focal_length_m = _FILM_HEIGHT_M / 2 / math.tan(math.radians(camera["yfov_deg"]) / 2)
    f_stop = min(max(focal_length_m / aperture_m, _F_STOPS[0]), _F_STOPS[1])
    return camera | {"f_stop": f_stop, "focus_m": max(distance * metres, 1e-3)}


def of_object(source: bpy.types.Object, depsgraph: bpy.types.Depsgraph, metres: float,
              window: Window = WHOLE) -> Json:
    """An evaluated camera, framed as the scene's output is."""
    render, data = depsgraph.scene.render, source.data
    projection = source.calc_matrix_camera(
        depsgraph, x=render.resolution_x, y=render.resolution_y,
        scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y)
    clip = (data.clip_start, data.clip_end) if source.type == "CAMERA" else (0.1, 1000)
    camera = _describe(source.matrix_world, projection, clip, metres, window)
    if source.type != "CAMERA":
        return camera
    if data.type == "PANO":
        return camera | {"projection": "panorama", "shift_x": 0, "shift_y": 0}
    return _focus(camera, source, metres)


def for_document(source: bpy.types.Object, depsgraph: bpy.types.Depsgraph, metres: float) -> Json:
    """The same without its nulls, which in a patch would mean something else."""
    camera = of_object(source, depsgraph, metres)
    return {name: value for name, value in camera.items() if value is not None}


def of_viewport(space: bpy.types.SpaceView3D, view: bpy.types.RegionView3D,
                depsgraph: bpy.types.Depsgraph, metres: float) -> Json:
    source = space.camera if view.view_perspective == "CAMERA" else None
    source = source.evaluated_get(depsgraph) if source and source.type == "CAMERA" else None
    lens = source.data if source else space
    clip = lens.clip_start, lens.clip_end
    if not source and not view.is_perspective:
        clip = -space.clip_end / 2, space.clip_end / 2
    camera = _describe(view.view_matrix.inverted(), view.window_matrix, clip, metres)
    return _focus(camera, source, metres) if source else camera
