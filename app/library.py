"""The functions that `import microexpr` offers."""

from functools import lru_cache
from typing import Any

from microexpr.app.analyzer import Analyzer
from microexpr.app.settings import Settings
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.results import Analysis
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.results import Spotting
from microexpr.models.evaluation.work import Progress, unreported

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


def spot(source: Source, *, progress: Progress = unreported, **options: Any) -> Spotting:
    """Find the movements in a recording of any length, as candidates for a coder.

    `options` are the fields of `microexpr.core.spotting.options.SpotOptions`, such as
    `sensitivity`. `progress` is called every few seconds of the recording with a stage's name,
    the frames done and the frames in all; an error that it raises stops the work.

    >>> spot("interview.mp4", sensitivity=0)
    Traceback (most recent call last):
    microexpr.core.errors.InputError: sensitivity: Input should be greater than or equal to 0.25
    """
    checked = SpotOptions.checked(**options)
    return _analyzer(Settings.from_environment()).spot(source, checked, progress=progress)
