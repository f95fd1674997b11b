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


def _exr_line(y: int, planes: Floats) -> bytes:
    """EXR's zip takes the even bytes, then the odd ones, each less the one before."""
    plain = planes.tobytes()
    split = np.frombuffer(plain, np.uint8).reshape(-1, 2).T.ravel()
    packed = zlib.compress((np.diff(split, prepend=np.uint8(128)) + np.uint8(128)).tobytes(), 1)
    data = packed if len(packed) < len(plain) else plain
    return struct.pack("<2i", y, len(data)) + data


def exr(pixels: Floats) -> bytes:
    """The first three channels, as 32-bit floats."""
    height, width, _ = pixels.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R"))
    attributes = {
        b"channels\0chlist": channels + b"\0",
        b"compression\0compression": b"\2",  # Zip, line by line.
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
        b"pixelAspectRatio\0float": struct.pack("<f", 1),
        b"screenWindowCenter\0v2f": bytes(8),
        b"screenWindowWidth\0float": struct.pack("<f", 1),
    }
    header = b"v/1\1\2\0\0\0" + b"".join(
        name + struct.pack("<xi", len(value)) + value for name, value in attributes.items()) + b"\0"
    lines = [_exr_line(y, row.T[2::-1].astype("<f4")) for y, row in enumerate(pixels[::-1])]
    offsets = np.cumsum([len(header) + 8 * height, *map(len, lines[:-1])], dtype="<u8")
    return b"".join([header, offsets.tobytes(), *lines])


def ies(candela: Floats) -> bytes:
    """An LM-63 file of type C. Rows go evenly round from C0 to C360, or there is one for all;
    columns go evenly from straight down to straight up."""
    planes, angles = candela.shape
    lines = [np.linspace(0, 180, angles), np.linspace(0, 360, planes), *candela]
    head = f"IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 {angles} {planes} 1 2 0 0 0\n1 1 0\n"
    return (head + "".join(" ".join(f"{x:.5g}" for x in line) + "\n" for line in lines)).encode()
