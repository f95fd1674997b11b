"""Image files from arrays whose rows run from the bottom, as Blender's do. Blender's own writers
need an image in its database, which only the main thread may make."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def srgb(linear: Floats) -> Floats:
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def png(pixels: Floats) -> bytes:
    """Three or four channels from 0 to 1."""
    height, width, channels = pixels.shape
    rows = np.zeros((height, 1 + width * channels), np.uint8)  # Each starts with its filter: none.
    rows[:, 1:] = np.rint(np.clip(pixels[::-1], 0, 1) * 255).reshape(height, -1)

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, 8, 6 if channels == 4 else 2, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes(), 1), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def hdr(pixels: Floats) -> bytes:
    """A Radiance picture of the first three channels."""
    rgb = np.clip(np.nan_to_num(pixels[::-1, :, :3]), 0, 1e30)
    brightest = rgb.max(axis=2, keepdims=True)
    _, exponent = np.frexp(brightest * (1 + 1 / 256))  # With room for rounding up.
    rgbe = np.concatenate([np.rint(np.ldexp(rgb, 8 - exponent)), exponent + 128], axis=2)
    rgbe *= brightest > 1e-30
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % rgb.shape[:2]
    return header + rgbe.astype(np.uint8).tobytes()


def ies(candela: Floats) -> bytes:
    """An LM-63 file of type C. Rows go evenly round from C0 to C360, or there is one for all;
    columns go evenly from straight down to straight up."""
    planes, angles = candela.shape
    lines = [np.linspace(0, 180, angles), np.linspace(0, 360, planes), *candela]
    head = f"IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 {angles} {planes} 1 2 0 0 0\n1 1 0\n"
    return (head + "".join(" ".join(f"{x:.5g}" for x in line) + "\n" for line in lines)).encode()
