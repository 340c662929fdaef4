"""A small simulated dataset, measured once for all the tests that only read its features."""

import numpy as np
import pytest

from microexpr.app.cli import main
from microexpr.app.settings import Settings
from microexpr.core.engine import Engine
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.sample import stage

ACTIONS = {"positive": "12", "surprise": "1+2"}
HEADER = "subject,file,label,onset,apex,offset,au\n"


@pytest.fixture(scope="package")
def engine():
    return Engine(weights_dir=Settings.from_environment().weights_dir)


@pytest.fixture(scope="package")
def film(engine):
    """Stages a movement from frame 3 to frame 13, counted from 0."""
    portrait = Portrait.load(None, engine.landmarker())
    size = {"width": 240, "height": 288, "interocular_px": 80, "frames": 17, "fps": 60}
    course = {"onset_frame": 3, "apex_frame": 8, "offset_frame": 13, "peak_px": 2.5, "head_px": 0.5}
    return lambda **changes: stage(SimulationOptions(**size | course | changes), portrait)


@pytest.fixture(scope="package")
def dataset(film, tmp_path_factory):
    """Three subjects with two classes each, then a clip with no face and a row with no clip."""
    folder = tmp_path_factory.mktemp("lab")
    rows = []
    for subject in (1, 2, 3):
        for label, actions in ACTIONS.items():
            frames = film(actions=actions, seed=len(rows)).frames()
            write_video(folder / f"{label}{subject}.mp4", frames, fps=60)
            rows.append(f"{subject},{label}{subject},{label},4,9,14,{actions}\n")
    write_video(folder / "wall.mp4", np.full((17, 96, 128), 128, np.uint8), fps=60)
    rows += ["1,wall,positive,4,9,14,12\n", "2,lost,positive,4,9,14,12\n"]
    (folder / "sheet.csv").write_text(HEADER + "".join(rows))
    return folder


@pytest.fixture
def sheet(tmp_path):
    def write(*rows):
        (tmp_path / "own.csv").write_text(HEADER + "\n".join(rows))
        return tmp_path / "own.csv"

    return write


@pytest.fixture(scope="package")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture
def run(data_dir, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("MICROEXPR_DATA_DIR", str(data_dir))
    return lambda *arguments: (main([*map(str, arguments)]), *capsys.readouterr())
