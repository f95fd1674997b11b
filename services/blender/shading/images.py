"""Blender's images as files."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np

from ..base import encode
from ..base.parts import Part

# The starts of the files that the importer reads just as Blender does.
_TEXTURE_FILES = b"\x89PNG", b"\xff\xd8\xff", b"RIFF"
_MAP_FILES = b"#?RADIANCE", b"#?RGBE", b"\x76\x2f\x31\x01"


@dataclass(frozen=True)
class Picture:
    name: str
    part: Part
    start: bytes  # Of the file.
    color_space: str
    alpha_mode: str

    @property
    def is_texture_file(self) -> bool:
        return self.start.startswith(_TEXTURE_FILES)

    @property
    def is_map_file(self) -> bool:
        return self.start.startswith(_MAP_FILES)

    @property
    def is_linear(self) -> bool:
        return self.color_space in ("Non-Color", "Linear Rec.709")


@lru_cache(maxsize=4096)
def _read_file(path: str, version: tuple[int, int]) -> tuple[Part, bytes]:
    """`version` is there so that a changed file is read again."""
    with open(path, "rb") as file:
        return Part.of_file(Path(path)), file.read(16)


def _encode_pixels(image: bpy.types.Image) -> bytes:
    width, height = image.size
    if not width:
        return b""
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    if image.channels < 3:
        pixels = pixels[:, :, :1].repeat(3, axis=2)
    return encode.exr(pixels) if image.is_float else encode.png(pixels)


def _read(image: bpy.types.Image) -> Picture | None:
    color_space, alpha_mode = image.colorspace_settings.name, image.alpha_mode
    is_file = image.source == "FILE" and not image.is_dirty
    if is_file and not image.packed_file:
        path = bpy.path.abspath(image.filepath, library=image.library)
        try:
            stat = os.stat(path)
            part, start = _read_file(path, (stat.st_mtime_ns, stat.st_size))
        except OSError:
            return None
        return Picture(image.name, part, start, color_space, alpha_mode)
    data = image.packed_file.data if is_file else _encode_pixels(image)
    if not is_file and image.is_float:
        color_space = "Linear Rec.709"
    return Picture(image.name, Part.of(data), data[:16], color_space, alpha_mode) if data else None


class Pictures:
    """Reads each image once, until told that it has changed."""

    def __init__(self) -> None:
        self._known: dict[int, Picture | None] = {}

    def get(self, image: bpy.types.Image) -> Picture | None:
        """None if it is missing or empty."""
        image = image.original
        if image.session_uid not in self._known:
            self._known[image.session_uid] = _read(image)
        return self._known[image.session_uid]

    def forget(self, image: bpy.types.Image) -> None:
        self._known.pop(image.original.session_uid, None)
