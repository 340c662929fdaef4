"""Measuring one clip, or as much of it as the cache lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from microexpr.core.engine import Engine
from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import Feature
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from microexpr.core.records import Floats
from microexpr.models.extraction.cache import FeatureCache, Observation
from microexpr.models.windows import Windows


@dataclass(frozen=True, eq=False)
class Measured:
    """A clip's events and vectors. It is `cached` if nothing had to be measured."""

    observation: Observation
    vectors: dict[Feature, Floats]
    cached: bool


def measure_clip(
    path: Path, options: Options, features: Sequence[Feature], engine: Engine, cache: FeatureCache
) -> Measured:
    """The features of the range in `options`, which a coder has set to the onset and offset.

    With no range they are of the strongest event, if there is one, as a model will be given them.
    """
    entry = cache.entry(_content_sha256(path, options, engine), options)
    observation = entry.observation()
    vectors = {each: kept for each in features if (kept := entry.vector(each)) is not None}
    missing = [feature for feature in features if feature not in vectors]
    if observation and not missing:
        return Measured(observation, vectors, cached=True)

    windows = Windows(path, options, engine)
    analysis = windows.analysis
    observation = Observation(
        fps=analysis.clip.fps,
        first_frame=analysis.clip.frame_numbers[0],
        last_frame=analysis.clip.frame_numbers[-1],
        events=analysis.events,
        warnings=analysis.warnings,
    )
    entry.keep_observation(observation)
    is_coded = options.start_frame is not None or options.end_frame is not None
    for feature in missing:
        vectors[feature] = windows.vector(feature, None if is_coded else analysis.event)
        entry.keep_vector(feature, vectors[feature])
    return Measured(observation, vectors, cached=False)


def _content_sha256(path: Path, options: Options, engine: Engine) -> str:
    try:
        return open_clip(path, options, engine.limits).sha256()
    except OSError as error:
        detail = f"{error.filename or path} can't be read: {error.strerror}."
        raise InputError(Code.NOT_FOUND, detail) from error
