"""Regions, arrows and words on a picture, for a video. A page draws its own, at any size."""

from collections.abc import Container
from functools import cache
from itertools import compress

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from microexpr.app.figures.theme import INK
from microexpr.app.pictures.film import Film
from microexpr.core.records import Floats

_FINE = 2  # Pillow's lines are jagged, so they are drawn this much larger and then reduced
# Multiplied by their opacity already, which Pillow would otherwise do to every pixel and undo.
_OUTLINE, _MOVING = (144, 144, 144, 144), (26, 54, 70, 77)
_ARROW_STROKES = (ImageColor.getrgb(INK), 4 * _FINE), (ImageColor.getrgb("#f0e442"), 2 * _FINE)
_HEAD, _SHORTEST = 0.05, 0.03  # face units
_BARBS = np.exp([0.5j, -0.5j])

_font = cache(ImageFont.load_default)


def write(
    draw: ImageDraw.ImageDraw,
    place: tuple[float, float],
    text: str,
    size_px: int,
    colour: str = INK,
    anchor: str = "la",
) -> None:
    """One line, in the font that comes with Pillow."""
    draw.text(place, " ".join(text.splitlines()), colour, _font(size_px), anchor)


def annotated(face: Image.Image, film: Film, row: int, moving: Container[int]) -> Image.Image:
    """The face with the 36 regions, those that are `moving` tinted, and that row's arrows."""
    layer = Image.new("RGBa", (face.width * _FINE, face.height * _FINE))
    draw, polygons = ImageDraw.Draw(layer), film.study.measurement.canvas.polygons

    def pixels(shapes: Floats) -> list[list[float]]:
        return list((_FINE * film.framing.in_pixels(shapes)).reshape(len(shapes), -1).tolist())

    for number, polygon in enumerate(pixels(polygons), 1):
        draw.polygon(polygon, _MOVING if number in moving else None, _OUTLINE)
    vectors = film.motion.arrows[row]
    paths = pixels(_arrow_paths(polygons.mean(1), vectors))
    for path in compress(paths, np.hypot(*vectors.T) >= _SHORTEST):
        for colour, width in _ARROW_STROKES:
            draw.line(path, colour, width)
    picture, layer = face.convert("RGB"), layer.reduce(_FINE)
    picture.paste(layer, mask=layer)
    return picture


def _arrow_paths(starts: Floats, vectors: Floats) -> Floats:
    """`(N, 5, 2)`: each arrow as one line, which visits its tip twice."""
    start, vector = starts @ [1, 1j], vectors @ [1, 1j]
    tip, head = start + vector, vector * _HEAD / np.maximum(abs(vector), 2 * _HEAD)
    left, right = tip - np.outer(_BARBS, head)
    path = np.stack([start, tip, left, tip, right], 1)
    return np.stack([path.real, path.imag], -1)
