"""Pictures from the server, as Blender wants them: RGBA floats in its units, bottom row first."""

import http.client
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.encode import Floats
from ..base.units import LUMENS_PER_WATT

# What a mantissa of 1 is worth, for each exponent.
_STEPS = (2.0 ** (np.arange(256) - 136) / LUMENS_PER_WATT).astype(np.float32)


@dataclass(frozen=True)
class Frame:
    epoch: int
    samples: int  # 0 for a draft.
    pixels: Floats


def decode_rgbe(data: bytes, width: int, height: int) -> Floats:
    differences = np.frombuffer(zlib.decompress(data), np.uint8).reshape(height, 4, width)
    planes = differences[::-1].cumsum(axis=2, dtype=np.uint8)
    steps = _STEPS.take(planes[:, 3])
    pixels = np.ones((height, width, 4), np.float32)
    for channel in range(3):
        np.multiply(planes[:, channel], steps, out=pixels[:, :, channel])
    return pixels


def decode_pfm(data: bytes) -> Floats:
    """RGB, in the file's own units."""
    _, size, _, body = data.split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(body, "<f4").reshape(height, width, 3)


def read_stream(stream: http.client.HTTPResponse) -> Iterator[Frame]:
    """Leaves out the repeats of a picture at rest."""
    last = None
    while line := stream.readline():
        if not line.startswith(b"--"):
            continue
        headers = http.client.parse_headers(stream)
        length = int(headers.get("Content-Length", 0))
        data = stream.read(length)
        if not data or len(data) < length:
            return
        if last != (last := (headers["X-Bounce-Epoch"], data)):
            width, height = map(int, headers["X-Bounce-Rendered"].split("x"))
            yield Frame(int(headers["X-Bounce-Epoch"]), int(headers["X-Bounce-Spp"]),
                        decode_rgbe(data, width, height))
