"""Small simulated footage, its undisturbed results, and the means to start programs."""

import json

import numpy as np
import pytest

from microexpr.app.analyzer import Analyzer
from microexpr.app.settings import Settings
from microexpr.core.media.encode import write_video
from microexpr.core.options import Options
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.sample import stage
from microexpr.core.spotting.options import SpotOptions
from tests.jobs.running import Program, findings


@pytest.fixture(scope="package")
def analyzer(tmp_path_factory):
    return Analyzer(Settings(data_dir=tmp_path_factory.mktemp("library")))


@pytest.fixture(scope="package")
def film(analyzer):
    """The frames of a movement from frame 3 to frame 13, counted from 0."""
    portrait = Portrait.load(None, analyzer.engine.landmarker())
    size = {"width": 240, "height": 288, "interocular_px": 80, "frames": 17, "fps": 60}
    course = {"onset_frame": 3, "apex_frame": 8, "offset_frame": 13, "peak_px": 2.5, "head_px": 0}

    def frames(**changes):
        return list(stage(SimulationOptions(**size | course | changes), portrait).frames())

    return frames


@pytest.fixture(scope="package")
def lab(film, tmp_path_factory):
    """A database of three subjects with two classes each, and one clip with no face."""
    folder = tmp_path_factory.mktemp("datasets") / "lab"
    folder.mkdir()
    rows = ["subject,file,label,onset,offset"]
    for subject in (1, 2, 3):
        for label, actions in {"positive": "12", "surprise": "1+2"}.items():
            frames = film(actions=actions, seed=len(rows))
            write_video(folder / f"{label}{subject}.mp4", frames, fps=60)
            rows.append(f"{subject},{label}{subject},{label},4,14")
    write_video(folder / "wall.mp4", np.full((17, 96, 128), 128, np.uint8), fps=60)
    (folder / "sheet.csv").write_text("\n".join([*rows, "1,wall,positive,4,14"]))
    return folder


@pytest.fixture(scope="package")
def clip(lab):
    return lab / "positive1.mp4"


@pytest.fixture(scope="package")
def analysed(analyzer, clip):
    return findings(json.loads(analyzer.analyze(clip, Options()).model_dump_json()))


@pytest.fixture(scope="package")
def recording(film, tmp_path_factory):
    """A smile every five seconds, for long enough to make five segments."""
    path = tmp_path_factory.mktemp("recordings") / "interview.mkv"
    write_video(path, np.stack(film(frames=60, fps=12) * 10), fps=12, preset="veryfast")
    return path


@pytest.fixture(scope="package")
def spotted(analyzer, recording):
    result = analyzer.spot(recording, SpotOptions())
    assert len(result.events) > 5
    return findings(json.loads(result.model_dump_json()))


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def start(data_dir, tmp_path):
    """Start a command on the test's data folder. Whatever is left running is killed."""
    programs = []

    def started(*arguments, **settings):
        log = tmp_path / f"{len(programs)}.log"
        programs.append(Program(arguments, {"data_dir": data_dir} | settings, log))
        return programs[-1]

    yield started
    for program in programs:
        program.kill()
        print(program.log.read_text())
