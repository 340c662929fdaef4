"""A multi-page TIFF, as high-speed cameras write."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from PIL.ImageFile import ImageFile

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.clip import file_sha256
from microexpr.core.media.image import DAMAGE_ERRORS, open_image
from microexpr.core.media.names import Listing
from microexpr.core.media.sequence import ImageAt, ImageSequence
from microexpr.core.media.truncation import DAMAGE
from microexpr.core.options import Options


class TiffClip(ImageSequence):
    """Pages are numbered like a video's frames."""

    def __init__(self, path: Path, options: Options, limits: Limits) -> None:
        self._path = path
        with path.open("rb") as file:
            pages, whole = _count_pages(file, limits)
        numbers = list(range(options.first_frame_number, options.first_frame_number + pages))
        listing = Listing(numbers, [f"frame {number}" for number in numbers], [])
        damage = None if whole else DAMAGE
        super().__init__(listing, options, limits, damage)

    def sha256(self) -> str:
        return file_sha256(self._path)

    @contextmanager
    def _open(self) -> Iterator[ImageAt]:
        with self._path.open("rb") as file:
            try:
                image = open_image(file)
            except DAMAGE_ERRORS as error:
                raise InputError(
                    Code.UNDECODABLE, "The TIFF can't be read. Save it as 8 or 16-bit grey or RGB."
                ) from error

            def image_at(position: int) -> ImageFile:
                image.seek(position)
                return image

            yield image_at


def _count_pages(file: BinaryIO, limits: Limits) -> tuple[int, bool]:
    """The pages in the chain of directories, and whether the chain ends properly.

    Pillow's own count takes quadratic time, and takes a cut for the end.
    """
    signature = file.read(4)
    order = "<" if signature.startswith(b"II") else ">"
    big = b"+" in signature
    count_format, entry_bytes, offset_format = ("Q", 20, "Q") if big else ("H", 12, "I")

    def read(number_format: str) -> int:
        layout = struct.Struct(order + number_format)
        return int(layout.unpack(file.read(layout.size))[0])

    seen: set[int] = set()
    try:
        file.seek(8 if big else 4)
        offset = read(offset_format)
        while offset and offset not in seen:
            file.seek(offset)
            file.seek(read(count_format) * entry_bytes, 1)
            following = read(offset_format)
            seen.add(offset)
            limits.check("archive_members", len(seen), f"The TIFF has at least {len(seen):,} pages")
            offset = following
    except DAMAGE_ERRORS:
        return len(seen), False
    return len(seen), offset == 0
