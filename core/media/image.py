"""One image, decoded by Pillow into grey, upright pixels."""

import struct
import zipfile
import zlib
from typing import IO

import numpy as np
from PIL import ImageOps
from PIL.BmpImagePlugin import BmpImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.clip import Pixels
from microexpr.core.media.grey import to_grey

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_READERS: dict[tuple[bytes, ...], type[ImageFile]] = {
    (b"\xff\xd8\xff",): JpegImageFile,
    (b"\x89PNG",): PngImageFile,
    (b"BM",): BmpImageFile,
    TIFF_SIGNATURES: TiffImageFile,
}

# What Pillow's parsers, and zipfile beneath them, raise on damaged bytes.
DAMAGE_ERRORS = (
    EOFError,
    LookupError,
    OSError,
    OverflowError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)


def open_image(file: IO[bytes]) -> ImageFile:
    """Read the header of a JPEG, PNG, BMP or TIFF.

    `Image.open` would apply Pillow's process-wide cap on pixels before `Limits` had its say.
    """
    file.seek(0)
    signature = file.read(4)
    file.seek(0)
    for signatures, reader in _READERS.items():
        if signature.startswith(signatures):
            return reader(file)
    raise ValueError("not a JPEG, PNG, BMP or TIFF")


def is_image(file: IO[bytes]) -> bool:
    """Whether `open_image` can read the file's header."""
    try:
        open_image(file)
    except DAMAGE_ERRORS:
        return False
    return True


def read_pixels(image: ImageFile, limits: Limits) -> Pixels:
    """Decode an opened image, or its current page, and apply its EXIF turn."""
    limits.check_frame_size(*image.size)
    if image.mode in ("I", "F"):
        raise InputError(
            Code.UNDECODABLE,
            "The images hold signed, 32-bit or floating-point values. Save them as 8 or 16 bit.",
        )
    image.draft("L", None)  # a JPEG stores its luma, so its colours needn't be decoded
    image.load()
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):
        return np.array(upright).astype(np.uint16, copy=False)
    return to_grey(np.asarray(upright if upright.mode in ("L", "RGB") else upright.convert("RGB")))


def loses_depth(image: ImageFile) -> bool:
    """Whether an image, not yet decoded, is 16-bit colour, which Pillow reads as 8-bit."""
    return not image.mode.startswith("I") and any(";16" in str(tile.args) for tile in image.tile)
