"""The curve under an annotated video's pictures."""

import numpy as np
from PIL import ImageDraw

from microexpr.app.figures.noise import axis_top_px
from microexpr.app.figures.theme import BLUE, INK, MUTED
from microexpr.app.pictures.drawing import write
from microexpr.core.events.series import runs
from microexpr.core.results import Analysis

_EVENT, _BLINK, _NOISE = "#e3f0f8", "#f2dde9", "#d8dde4"


class Strip:
    """The motion that events are read from, in a `box` of left, top, right and bottom."""

    def __init__(self, analysis: Analysis, box: tuple[int, int, int, int]) -> None:
        self._analysis = analysis
        self._left, self._top, self._right, self._bottom = box
        self._most_px = axis_top_px(analysis.curves.intensity_px, analysis, analysis.events)

    def draw(self, draw: ImageDraw.ImageDraw) -> None:
        """All but the cursor."""
        analysis, top, bottom = self._analysis, self._top, self._bottom
        numbers, curve = analysis.clip.frame_numbers, analysis.curves.intensity_px
        spans = [(e.mdmo.start_frame, e.mdmo.end_frame, "event", _EVENT) for e in analysis.events]
        spans += [(b.onset_frame, b.offset_frame, "blink", _BLINK) for b in analysis.blinks]
        for first, last, name, colour in spans:
            draw.rectangle((self._x(first), top, self._x(last), bottom), colour)
            if self._x(last) - self._x(first) > 36:
                write(draw, (self._x(first) + 3, top), name, 12, MUTED)
        floor_px = analysis.mdmo.noise_floor_px
        draw.rectangle((self._left, self._y(floor_px), self._right, bottom), _NOISE)
        for rows in runs(np.isfinite(curve)):
            points = zip(map(self._x, numbers[rows]), map(self._y, curve[rows]), strict=True)
            draw.line([*points], BLUE, 3, "curve")
        draw.line((self._left, top, self._left, bottom, self._right, bottom), MUTED)
        title = f"Motion of the moving regions; grey is the noise floor of {floor_px:.2f} px"
        write(draw, (self._left, top - 4), title, 13, MUTED, "lb")
        for px in 0, self._most_px:
            write(draw, (self._left - 6, self._y(px)), f"{px:.1f} px", 13, MUTED, "rm")
        for frame, anchor in (numbers[0], "la"), (numbers[-1], "ra"):
            write(draw, (self._x(frame), bottom + 3), f"frame {frame}", 13, MUTED, anchor)

    def draw_cursor(self, draw: ImageDraw.ImageDraw, frame: int) -> None:
        """A line at that frame."""
        draw.line((self._x(frame), self._top, self._x(frame), self._bottom), INK, 2)

    def _x(self, frame: int) -> float:
        ends = self._analysis.clip.frame_numbers[[0, -1]]
        return float(np.interp(frame, ends, [self._left, self._right]))

    def _y(self, px: float) -> float:
        return float(np.interp(px, [0, self._most_px], [self._bottom, self._top]))
