"""The one place where Blender's units and axes become Bounce's."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Cycles counts light in watts, and Bounce in lumens. A pixel of 1 in Blender is this many nits.
LUMENS_PER_WATT = 683.0

LUMINANCE = (0.2126, 0.7152, 0.0722)

Matrix = NDArray[np.float64]

_Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float64)


def to_bounce(matrix: ArrayLike, metres: float) -> Matrix:
    """A 4 x 4 matrix into Blender's world, whose unit is `metres` long, as one into Bounce's."""
    moved = _Z_UP_TO_Y_UP @ np.asarray(matrix, np.float64)
    moved[:3] *= metres
    return moved


def from_bounce(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Vectors along the last axis, from Bounce's axes to Blender's."""
    return vectors @ _Z_UP_TO_Y_UP[:3, :3].astype(np.float32)


def columns(matrix: Matrix) -> list[float]:
    """The API's form of a matrix: 16 numbers, column by column."""
    return matrix.T.ravel().tolist()


def unit_vector(vector: Matrix) -> list[float]:
    return (vector / (np.linalg.norm(vector) or 1)).tolist()
