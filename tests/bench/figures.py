"""The performance page's figures."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from bench.measures import displayed


def plot_error(curves, path):
    """From {scene: {renderer: points}}."""
    figure = Figure(figsize=(3 * len(curves), 3.4), layout="constrained")
    plots = figure.subplots(1, len(curves), squeeze=False)[0]
    for plot, (scene, renderers) in zip(plots, curves.items()):
        for label, curve in renderers.items():
            style = "o-" if label.startswith("Bounce") else "s--"
            plot.plot([p.cpu_s for p in curve], [p.psnr for p in curve], style, label=label, ms=3)
        plot.set(title=scene, xscale="log", xlabel="CPU-seconds")
        plot.set_xticks([0.3, 1, 3, 10])
        plot.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        plot.grid(alpha=0.3)
    plots[0].set_ylabel("PSNR (dB)")
    plots[0].legend(fontsize=8)
    figure.savefig(path, dpi=100)


def contact_sheet(points, path):
    """From three points by their renderer's name."""
    figure = Figure(figsize=(13, 7.9), layout="constrained")
    exposed_like = next(iter(points.values())).picture
    plots = figure.subplot_mosaic("aabb;.cc.").values()
    for plot, (label, point) in zip(plots, points.items()):
        plot.imshow(displayed(point.picture, exposed_like))
        plot.set_title(f"{label}: {point.cpu_s:.1f} CPU-s, {point.psnr:.1f} dB", fontsize=12)
        plot.axis("off")
    figure.savefig(path, dpi=100, pil_kwargs={"quality": 88})
