"""Pictures as numpy arrays of height x width x 3, top row first."""

import io
import struct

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


def encode_bitmap(pixels, kind="PNG", **options):
    """From rows of RGB or RGBA, with values from 0 to 255."""
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, kind, **options)
    return file.getvalue()


def encode_hdr(picture):
    """Radiance's format, without compression."""
    height, width, _ = picture.shape
    exponents = np.frexp(picture.max(2, keepdims=True))[1]
    rgbe = np.dstack(
        [np.ldexp(picture, 8 - exponents), (exponents + 128) * picture.any(2)[..., None]]
    )
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n"
    return header.encode() + rgbe.astype(np.uint8).tobytes()


def encode_exr(picture):
    """Scan lines of 32-bit floats, without compression."""
    height, width, _ = picture.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R"))
    attributes = [
        (b"channels\0chlist", channels + b"\0"),
        (b"compression\0compression", b"\0"),
        (b"dataWindow\0box2i", window),
        (b"displayWindow\0box2i", window),
        (b"lineOrder\0lineOrder", b"\0"),
        (b"pixelAspectRatio\0float", struct.pack("<f", 1)),
        (b"screenWindowCenter\0v2f", bytes(8)),
        (b"screenWindowWidth\0float", struct.pack("<f", 1)),
    ]
    header = b"".join(name + struct.pack("<xi", len(value)) + value for name, value in attributes)
    header = b"v/1\1\2\0\0\0" + header + b"\0"
    rows = [row.T[::-1].astype("<f4").tobytes() for row in picture]
    lines = [struct.pack("<2i", y, len(row)) + row for y, row in enumerate(rows)]
    offsets = len(header) + 8 * height + len(lines[0]) * np.arange(height)
    return header + offsets.astype("<u8").tobytes() + b"".join(lines)
