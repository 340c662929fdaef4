"""Which files are frames, and the numbers in their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from microexpr.core.errors import Code, InputError
from microexpr.core.media import notices
from microexpr.core.records import Notice

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff"}
_MAX_DIGITS = 15  # As for the frame options: JSON readers keep such integers exact.


@dataclass(frozen=True)
class Listing:
    """The frames of a folder or an archive, in numeric order."""

    numbers: list[int]
    names: list[str]
    warnings: list[Notice]


def list_frames(names: Iterable[str], holder: str) -> Listing:
    """Number the images among `names` by the last run of digits in each.

    `holder` is what messages call the folder or archive.

    >>> list_frames(["EP01_5-10.jpg", "EP01_5-9.jpg", "Thumbs.db"], "The folder").numbers
    [9, 10]
    """
    images = sorted(name for name in names if _is_image(_as_path(name)))
    if not images:
        raise InputError(Code.EMPTY, f"{holder} holds no JPEG, PNG, BMP or TIFF frames.")
    runs = {name: re.findall("[0-9]+", _as_path(name).stem) for name in images}
    unnumbered = [name for name in images if not runs[name] or len(runs[name][-1]) > _MAX_DIGITS]
    numbered = sorted(set(images) - set(unnumbered))
    if not numbered:
        raise InputError(
            Code.TOO_FEW_FRAMES if len(images) == 1 else Code.UNDECODABLE,
            f"{holder} holds no image with a frame number in its name, only "
            f"{notices.listed(images)}. Name the frames like img1.jpg, img2.jpg.",
        )
    _check_one_folder(numbered, holder)

    by_number: dict[int, str] = {}
    for name in numbered:
        number = int(runs[name][-1])
        if by_number.setdefault(number, name) != name:
            raise InputError(
                Code.UNDECODABLE,
                f"{by_number[number]} and {name} are both frame {number}. A frame's number is "
                "the last run of digits in its name, and each must be used once.",
            )
    numbers = sorted(by_number)
    warnings = [notices.unnumbered_images(unnumbered)] if unnumbered else []
    return Listing(numbers, [by_number[number] for number in numbers], warnings)


def _as_path(name: str) -> PurePosixPath:
    # Some Windows tools write ZIPs with backslashes.
    return PurePosixPath(name.replace("\\", "/"))


def _is_image(path: PurePosixPath) -> bool:
    hidden = path.name.startswith(".") or "__MACOSX" in path.parts
    return path.suffix.lower() in _SUFFIXES and not hidden


def _check_one_folder(names: list[str], holder: str) -> None:
    folders = sorted({f"{_as_path(name).parent}/" for name in names})
    if len(folders) > 1:
        raise InputError(
            Code.UNDECODABLE,
            f"{holder} holds frames in several folders: {notices.listed(folders)}. "
            "Give one clip at a time.",
        )
