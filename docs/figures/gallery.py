"""Keeps the list of drawings, and writes them as PNG files."""

import argparse
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from twinlearn_fast.plot.style import COLORS, DASHES

STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": cycler(color=COLORS[:4], linestyle=DASHES),
    "figure.dpi": 130,
    "figure.constrained_layout.use": True,
}
FIGURES = {}


def figure(width, height):
    """Register a drawing, with its size in inches."""

    def register(draw):
        FIGURES[draw.__name__.replace("_", "-")] = draw, (width, height)

    return register


def write(name, folder):
    """Draw one figure, and save it with a palette to keep the file small."""
    draw, size = FIGURES[name]
    with matplotlib.style.context(["default", STYLE]):
        canvas = FigureCanvasAgg(Figure(size))
        draw(canvas.figure)
        canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(folder / f"{name}.png", optimize=True)


def main():
    parser = argparse.ArgumentParser(description="Redraw the chapters' figures.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(FIGURES))
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in FIGURES]:
        parser.error(f"there is no figure {unknown[0]}; choose from {', '.join(FIGURES)}")
    for name in names or FIGURES:
        write(name, Path(__file__).parent)
