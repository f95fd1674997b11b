"""Writes photometric files, from a function of C and gamma in degrees that gives candela."""

import numpy as np

GAMMAS = range(0, 91, 5)


def wall_washer(c, gamma):
    """A downlight that has no symmetry."""
    c, gamma = np.radians(c), np.radians(gamma)
    lean = 1 + np.sin(gamma) * (0.5 * np.cos(c) + 0.3 * np.sin(c))
    return 600 * np.cos(gamma).clip(0) ** 2 * lean


def numbers(values):
    return " ".join(f"{value:.6g}" for value in values)


def ies(candela, planes=range(0, 361, 15), gammas=GAMMAS, **changes):
    parts = {
        "edition": "IESNA:LM-63-2002",
        "keywords": "[MANUFAC] Example Lights\n[LUMINAIRE] Washer\n[LUMCAT] W-1",
        "tilt": "NONE",
        "multiplier": 1,
        "type": 1,
        "size": "2 0 0 0",
        "factors": "1 1",
        "watts": 18,
    } | changes
    head = "{edition}\n{keywords}\nTILT={tilt}\n1 -1 {multiplier} {0} {1} {type} {size}\n"
    lines = [(head + "{factors} {watts}").format(len(gammas), len(planes), **parts)]
    lines += [numbers(gammas), numbers(planes)]
    lines += [numbers(candela(c, gamma) for gamma in gammas) for c in planes]
    return "\n".join(lines) + "\n"


def ldt(candela, symmetry=0, stored=range(0, 360, 15), sets=(2000,), opening_mm=(0, 0)):
    """`candela` is that with the first of the lamp sets, which are given by their lumens."""
    lines = ["Example Lights", 3, symmetry, 24, 15, len(GAMMAS), 5, "", "Washer", "W-1", "w.ldt"]
    lines += ["2030-01-01", 100, 100, 50, *opening_mm, 0, 0, 0, 0, 100, 80, 1, 0, len(sets)]
    for lumens in sets:
        lines += [2, "LED", lumens, "3000K", 80, 18.5]
    lines += [0.5] * 10 + [*range(0, 360, 15), *GAMMAS]
    lines += [f"{candela(c, gamma) * 1000 / sets[0]:.6g}" for c in stored for gamma in GAMMAS]
    return "\n".join(map(str, lines)) + "\n"
