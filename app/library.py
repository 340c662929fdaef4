"""The functions that `import microexpr` offers."""

from functools import lru_cache
from typing import Any

from microexpr.app.analyzer import Analyzer
from microexpr.app.settings import Settings
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.results import Analysis

# The networks stay loaded between calls, for as long as the settings stay the same.
_analyzer = lru_cache(maxsize=1)(Analyzer)


def analyze(source: Source, **options: Any) -> Analysis:
    """Analyse a video, a folder or ZIP of frames, a multi-page TIFF, or an array of frames.

    `options` are the fields of `microexpr.core.options.Options`, such as `fps`, `start_frame` and
    `model`. Raises `InputError` if the clip or an option is at fault, and `SetupError` if the
    installation is.

    >>> analyze("clip.mp4", start_frame=20, end_frame=10)
    Traceback (most recent call last):
    microexpr.core.errors.InputError: end_frame: 10 is before start_frame 20
    """
    checked = Options.checked(**options)
    return _analyzer(Settings.from_environment()).analyze(source, checked)
