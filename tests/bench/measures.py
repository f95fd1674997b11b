"""How close two linear pictures are, and the rows in which benchmarks report."""

import numpy as np


def displayed(image, reference):
    """Exposed so that the reference's log-average is 0.18, then x / (1 + x) and gamma 2.2."""
    exposure = 0.18 / np.exp(np.log(reference.mean(2).clip(0) + 1e-3 * reference.mean()).mean())
    x = (image * exposure).clip(0)
    return (x / (1 + x)) ** (1 / 2.2)


def squared_error(image, reference):
    return ((displayed(image, reference) - displayed(reference, reference)) ** 2).mean()


def psnr(image, reference):
    return -10 * np.log10(squared_error(image, reference))


def region_median(image, reference):
    """The median, over an 8 x 9 grid, of the relative error of a region's mean."""

    def regions(picture):
        rows = np.array_split(picture, 9)
        return np.array([[cell.mean() for cell in np.array_split(row, 8, 1)] for row in rows])

    want = regions(reference)
    return np.median(abs(regions(image) - want) / (want + 0.02 * want.mean()))


def box_mean(plane, side):
    """Over a square around each pixel, with zeros outside."""
    before = side // 2
    sums = np.pad(plane, (before + 1, side - before - 1)).cumsum(0).cumsum(1)
    columns = sums[side:] - sums[:-side]
    return (columns[:, side:] - columns[:, :-side]) / side**2


def flat_walls(normal, albedo):
    """Where a plain, flat surface lies all around for four pixels."""
    planes = np.dstack([normal, albedo])
    steps = np.maximum(*(abs(planes - np.roll(planes, 1, axis)).max(2) for axis in (0, 1)))
    return box_mean(1.0 * ((steps < 0.02) & normal.any(2)), 9) > 0.999


def blotchiness(image, reference, walls):
    """The RMS error on the walls that is left after blurring over 8, 16 and 32 pixels."""
    error = (displayed(image, reference) - displayed(reference, reference)).mean(2) * walls
    sides = 8, 16, 32
    blurred = [box_mean(error, side)[walls] / box_mean(1.0 * walls, side)[walls] for side in sides]
    return float(np.sqrt(np.square(blurred).mean()))


def shrunk(image, factor):
    height, width, _ = image.shape
    return image.reshape(height // factor, factor, width // factor, factor, 3).mean((1, 3))


def geometric_mean(values):
    return float(np.exp(np.log(list(values)).mean()))


def row(measure, value, target="", met=None):
    """`met` is None for a figure that has no target."""
    return {"measure": measure, "value": value, "target": target, "met": met}
