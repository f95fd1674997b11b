"""A scene as it is sent: a small document, and the parts that it names by their hashes."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def hash_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=32).hexdigest()


@dataclass(frozen=True)
class Part:
    hash: str
    size: int
    source: bytes | Path = field(compare=False, repr=False)

    @staticmethod
    def of(data: bytes) -> "Part":
        return Part(hash_of(data), len(data), data)

    @staticmethod
    def of_file(path: Path) -> "Part":
        """Leaves the bytes on the disk, since a scene's images may not fit in memory twice."""
        data = path.read_bytes()
        return Part(hash_of(data), len(data), path)

    def read(self) -> bytes:
        return self.source.read_bytes() if isinstance(self.source, Path) else self.source


@dataclass
class Entry:
    """An object, material, lamp or environment of a document, with all that goes with it."""

    fields: Json = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was approximated.
    waiting: bool = False  # For a bake. Until then, the fields are a stand-in.

    def refer(self, part: Part) -> str:
        self.parts.append(part)
        return part.hash

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


@dataclass(frozen=True)
class Export:
    """The whole scene at one moment. It never changes, so threads may share it."""

    document: Json
    parts: dict[str, Part]
    notes: dict[str, list[str]]  # By the name of what they concern.
    waiting: bool
