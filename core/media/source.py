"""Opening whatever the caller has as a clip. The content decides its kind, never the name."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.array import ArrayClip
from microexpr.core.media.clip import Clip
from microexpr.core.options import Options

Source = str | os.PathLike[str] | np.ndarray[Any, Any]


def open_clip(source: Source, options: Options, limits: Limits) -> Clip:
    """Open a video, a folder or ZIP of images, a multi-page TIFF, or an array of frames."""
    if isinstance(source, np.ndarray):
        return ArrayClip(source, options, limits)
    path = Path(source)
    if not path.exists():
        raise InputError(Code.NOT_FOUND, f"There is no file or folder at {path}.")
    if path.stat().st_size == 0:
        raise InputError(Code.EMPTY, "The file is empty.")

    from microexpr.core.media.video import VideoClip

    return VideoClip(path, options, limits)
