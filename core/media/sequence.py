"""What folders, ZIPs and multi-page TIFFs share: numbered images, timed by the caller's rate."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager

import numpy as np
from PIL.ImageFile import ImageFile

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media import notices
from microexpr.core.media.clip import Clip, Frame, Pixels
from microexpr.core.media.image import DAMAGE_ERRORS, loses_depth, read_pixels
from microexpr.core.media.names import Listing
from microexpr.core.media.ranges import check_enough, required_fps, select
from microexpr.core.options import Options

ImageAt = Callable[[int], ImageFile]


class ImageSequence(Clip):
    """Images keep their own numbers, so the rest are read past a damaged one.

    That one becomes a black frame, which keeps its row and in which nothing can be measured.
    """

    def __init__(
        self, listing: Listing, options: Options, limits: Limits, damage: str | None = None
    ) -> None:
        self._listing, self._limits = listing, limits
        self._positions = select(listing.numbers, options, limits, damage)
        self.fps = required_fps(options, "Image frames have")
        numbers = listing.numbers[self._positions.start : self._positions.stop]
        self._opening_notices = [
            *([notices.truncated(damage, numbers[0], numbers[-1])] if damage else []),
            *listing.warnings,
            *notices.frame_gaps(numbers),
        ]
        self.warnings = list(self._opening_notices)

    @abstractmethod
    def _open(self) -> AbstractContextManager[ImageAt]:
        """For one pass, a function that opens the image at a position in the listing."""

    def frames(self) -> Generator[Frame]:
        names = self._listing.names
        first: tuple[str, str] | None = None
        unreadable: list[str] = []
        depth_lost = False
        due = self._positions.start
        with self._open() as image_at:
            for position in self._positions:
                try:
                    image = image_at(position)
                    depth_lost |= loses_depth(image)
                    pixels = read_pixels(image, self._limits)
                except DAMAGE_ERRORS:
                    unreadable.append(names[position])
                    continue
                described = names[position], _layout(pixels)
                first = first or described
                _check_alike(first, described)
                yield from self._blanks(range(due, position), like=pixels)
                yield self._frame(position, pixels)
                due = position + 1
        self._summarise(unreadable, depth_lost)
        yield from self._blanks(range(due, self._positions.stop), like=pixels)

    def _frame(self, position: int, pixels: Pixels) -> Frame:
        numbers = self._listing.numbers
        return Frame(numbers[position], (numbers[position] - numbers[0]) / self.fps, pixels)

    def _blanks(self, positions: range, like: Pixels) -> Generator[Frame]:
        return (self._frame(position, np.zeros_like(like)) for position in positions)

    def _summarise(self, unreadable: Sequence[str], depth_lost: bool) -> None:
        damage = f"The clip has damaged images ({notices.listed(unreadable)})"
        check_enough(len(self._positions) - len(unreadable), damage)
        self.warnings = [
            *self._opening_notices,
            *([notices.unreadable_images(unreadable)] if unreadable else []),
            *([notices.DEPTH_REDUCED] if depth_lost else []),
        ]


def _layout(pixels: Pixels) -> str:
    return f"{pixels.shape[1]}×{pixels.shape[0]} at {8 * pixels.itemsize} bits"


def _check_alike(first: tuple[str, str], other: tuple[str, str]) -> None:
    (first_name, first_layout), (name, layout) = first, other
    if layout != first_layout:
        raise InputError(
            Code.UNDECODABLE,
            f"The frames differ: {first_name} is {first_layout}, and {name} is {layout}. "
            "Give frames of one size and depth.",
        )
