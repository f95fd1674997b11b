"""Pictures as numpy arrays of height x width x 3, top row first."""

import io

import numpy as np
from PIL import Image


def decode_pfm(data):
    kind, size, scale, pixels = data.split(b"\n", 3)
    assert kind == b"PF"
    width, height = map(int, size.split())
    floats = np.frombuffer(pixels, "<f4" if float(scale) < 0 else ">f4")
    return floats.reshape(height, width, 3)[::-1].astype(np.float64)


def decode_bitmap(data):
    """A PNG or JPEG, with values from 0 to 255."""
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), np.float64)
