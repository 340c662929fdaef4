"""Opening whatever the caller has as a clip. The content decides its kind, never the name."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.archive import ArchiveClip
from microexpr.core.media.array import ArrayClip
from microexpr.core.media.clip import Clip
from microexpr.core.media.folder import FolderClip
from microexpr.core.media.image import TIFF_SIGNATURES, is_image
from microexpr.core.media.isolated import IsolatedClip
from microexpr.core.media.ranges import too_few_frames
from microexpr.core.media.tiff import TiffClip
from microexpr.core.options import Options

Source = str | os.PathLike[str] | np.ndarray[Any, Any]

_ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")


def open_clip(source: Source, options: Options, limits: Limits) -> Clip:
    """Open a video, a folder or ZIP of images, a multi-page TIFF, or an array of frames.

    Faults that headers reveal are raised here, as `InputError`; the others by `Clip.frames`.

    >>> frames = np.zeros((5, 48, 64), np.uint8)
    >>> clip = open_clip(frames, Options(fps=200, start_frame=3), Limits())
    >>> [(frame.number, frame.time_seconds) for frame in clip.frames()]
    [(3, 0.015), (4, 0.02)]
    """
    if isinstance(source, np.ndarray):
        return ArrayClip(source, options, limits)
    opener = partial(_open_path, Path(source), options, limits)
    return IsolatedClip(opener, limits.decoder_seconds) if limits.decoder_seconds else opener()


def _open_path(path: Path, options: Options, limits: Limits) -> Clip:
    try:
        if path.is_dir():
            return FolderClip(path, options, limits)
        if path.is_file():
            return _open_file(path, options, limits)
    except OSError as error:
        raise InputError(Code.NOT_FOUND, f"{path} can't be opened: {error.strerror}.") from error
    raise InputError(Code.NOT_FOUND, f"There is no file or folder at {path}.")


def _open_file(path: Path, options: Options, limits: Limits) -> Clip:
    with path.open("rb") as file:
        signature = file.read(4)
        if not signature:
            raise InputError(Code.EMPTY, "The file is empty.")
        if signature in _ZIP_SIGNATURES:
            return ArchiveClip(path, options, limits)
        if signature in TIFF_SIGNATURES:
            return TiffClip(path, options, limits)
        if is_image(file):
            raise too_few_frames(1)

    # Imported here so that arrays and images work where PyAV is not installed.
    from microexpr.core.media.video import VideoClip

    return VideoClip(path, options, limits)
