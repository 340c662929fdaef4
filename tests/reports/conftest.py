"""Clips of known motion, each studied once."""

import numpy as np
import pytest

from microexpr.app.analyzer import Analyzer
from microexpr.app.cli import main
from microexpr.app.settings import Settings
from microexpr.core.media.encode import write_video
from microexpr.core.options import Options
from microexpr.core.simulation.scene import Course, blink
from microexpr.models.recognition import studied
from tests.pipeline.conftest import Studio
from tests.reports.known import BLINK_FRAME, BROWS, COVERED, FPS, PEAK_PX, SMIRK


@pytest.fixture(scope="package")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="package")
def analyzer(data_dir):
    weights_dir = Settings.from_environment().weights_dir
    return Analyzer(Settings(data_dir=data_dir, weights_dir=weights_dir))


@pytest.fixture(scope="package")
def studio(analyzer):
    return Studio(analyzer.engine)


@pytest.fixture(scope="package")
def study_of(analyzer):
    def study(source, **changes):
        options = Options(**{"fps": FPS} | changes)
        return studied(source, options, engine=analyzer.engine, store=analyzer.store)

    return study


@pytest.fixture(scope="package")
def staged(studio):
    """Raised brows, a blink, a smirk on the subject's left, and then a hand over the face."""
    movements = (
        studio.movement(code, PEAK_PX, Course(*course))
        for code, course in (("1+2", BROWS), ("L12", SMIRK))
    )
    return studio.stage(*movements, frames=72, fps=FPS, blinks=(blink(BLINK_FRAME, FPS),))


@pytest.fixture(scope="package")
def frames(staged):
    frames = np.stack(list(staged.frames()))
    frames[COVERED, 60:340] = 90
    return frames


@pytest.fixture(scope="package")
def video(frames, tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "eventful.mp4"
    write_video(path, frames, fps=FPS, preset="veryfast")
    return path


@pytest.fixture(scope="package")
def eventful(study_of, frames):
    return study_of(frames)


@pytest.fixture
def run(data_dir, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("MICROEXPR_DATA_DIR", str(data_dir))
    return lambda *arguments: (main([*map(str, arguments)]), *capsys.readouterr())
