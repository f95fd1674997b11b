"""The document's objects. Each has a matrix, and pieces that are placed relative to it, so that
moving a thousand instances changes sixteen numbers."""

from dataclasses import dataclass, field

import numpy as np

from ..base.parts import Entry, Json, Part
from ..base.units import Matrix, columns, to_bounce

_MOST_INLINE_MATRICES = 2
_IDENTITY = np.identity(4)

Piece = tuple[Part, str]  # A mesh, and the name of its material.


@dataclass
class Placed:
    """An object, and all that it shows. The matrices lead into Blender's world."""

    matrix: Matrix
    pieces: dict[Piece, list[Matrix]] = field(default_factory=dict)


class Objects:
    """Remembers the relative matrices, which a move changes by their rounding alone."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, Piece], tuple[Matrix, Entry]] = {}

    def describe(self, objects: dict[str, Placed], metres: float) -> dict[str, Entry]:
        earlier, self._known = self._known, {}
        return {name: self._describe(name, placed, metres, earlier)
                for name, placed in objects.items() if placed.pieces}

    def _describe(self, name: str, placed: Placed, metres: float,
                  earlier: dict[tuple[str, Piece], tuple[Matrix, Entry]]) -> Entry:
        alone = all(len(ms) == 1 and ms[0] is placed.matrix for ms in placed.pieces.values())
        frame = placed.matrix if alone or np.linalg.cond(placed.matrix) < 1e12 else _IDENTITY
        entry, pieces = Entry(), []
        for piece, matrices in placed.pieces.items():
            fields: Json = {"mesh": entry.refer(piece[0]), "material": piece[1]}
            if not alone:
                known = _instances(frame, np.array(matrices), earlier.get((name, piece)))
                self._known[name, piece] = known
                fields |= known[1].fields
                entry.parts += known[1].parts
            pieces.append(fields)
        entry.fields = {"matrix": columns(to_bounce(frame, metres)), "pieces": pieces}
        return entry


def _instances(frame: Matrix, matrices: Matrix,
               earlier: tuple[Matrix, Entry] | None) -> tuple[Matrix, Entry]:
    if earlier and earlier[0].shape == matrices.shape:
        rounding = 2e-6 * np.abs(matrices).max(axis=(0, 1))  # Blender's are 32-bit floats.
        if (np.abs(frame @ earlier[0] - matrices) <= rounding).all():
            return earlier
    relative, entry = np.linalg.solve(frame[None], matrices), Entry()
    relative[:, 3] = 0, 0, 0, 1
    if len(relative) > _MOST_INLINE_MATRICES:
        data = relative.transpose(0, 2, 1).astype("<f4").tobytes()
        entry.fields["instances"] = entry.refer(Part.of(data))
    else:
        entry.fields["instances"] = [columns(matrix.round(7) + 0.0) for matrix in relative]
    return relative, entry
