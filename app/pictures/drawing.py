"""Regions, arrows and words on a picture, for a video. A page draws its own, at any size."""

from collections.abc import Container
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from microexpr.app.figures.theme import INK
from microexpr.app.pictures.film import Film

_FINE = 2  # Pillow's lines are jagged, so they are drawn this much larger and then reduced
_OUTLINE, _MOVING, _ARROW = "#ffffff90", "#56b4e94d", "#f0e442"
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
    layer = Image.new("RGBA", (face.width * _FINE, face.height * _FINE))
    draw, polygons = ImageDraw.Draw(layer), film.study.measurement.canvas.polygons

    def pixels(*points: complex) -> list[float]:
        places = film.framing.in_pixels(np.array([(p.real, p.imag) for p in points]))
        return list(_FINE * places.ravel())

    corners = polygons @ [1, 1j]
    for number, polygon in enumerate(corners, 1):
        draw.polygon(pixels(*polygon), _MOVING if number in moving else None, _OUTLINE)
    for start, vector in zip(corners.mean(1), film.motion.arrows[row] @ [1, 1j], strict=True):
        if abs(vector) >= _SHORTEST:
            tip = start + vector
            left, right = tip - _BARBS * vector * min(_HEAD / abs(vector), 0.5)
            for colour, width in (INK, 4 * _FINE), (_ARROW, 2 * _FINE):
                draw.line(pixels(start, tip, left, tip, right), colour, width)
    return Image.alpha_composite(face.convert("RGBA"), layer.reduce(_FINE))
