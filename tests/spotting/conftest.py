"""One simulated interview, and the means to film and spot others."""

import numpy as np
import pytest

from microexpr.app.analyzer import Analyzer
from microexpr.app.settings import Settings
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Movement, Scene, blink, expression
from microexpr.core.spotting.options import SpotOptions
from tests.spotting.interview import BLINK_FRAMES, EVENTS, FPS, FRAMES


@pytest.fixture(scope="session")
def analyzer(tmp_path_factory):
    return Analyzer(Settings(data_dir=tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def film(analyzer):
    """Frames of a portrait on which each (code, px, course) is played."""
    astronaut = Portrait.load(None, analyzer.engine.landmarker())

    def frames(count, *actions, portrait=astronaut, **conditions):
        rng = np.random.default_rng(0)
        movements = tuple(
            Movement(expression(code, portrait.landmarks, rng), px, course)
            for code, px, course in actions
        )
        small = {"fps": FPS, "width": 256, "height": 288, "interocular_px": 84}
        scene = Scene(frames=count, movements=movements, **small | conditions)
        return np.stack(list(Simulation(portrait, scene).frames()))

    return frames


@pytest.fixture(scope="session")
def spot(analyzer):
    return lambda source, **options: analyzer.spot(source, SpotOptions(**{"fps": FPS} | options))


@pytest.fixture(scope="session")
def still(film):
    return film(75)


@pytest.fixture(scope="session")
def interview(film, tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "interview.mkv"
    blinks = tuple(blink(frame, FPS) for frame in BLINK_FRAMES)
    write_video(path, film(FRAMES, *EVENTS, blinks=blinks), fps=FPS, preset="veryfast")
    return path


@pytest.fixture(scope="session")
def run(analyzer, interview):
    """The interview's result, its segments, and each report of progress."""
    segments, reports = [], []
    result = analyzer.spot(
        interview,
        SpotOptions(curves=True),
        keep=segments.append,
        progress=lambda _, done, total: reports.append((done, total)),
    )
    return result, segments, reports


@pytest.fixture(scope="session")
def spotted(run):
    return run[0]
