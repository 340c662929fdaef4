"""Clips, and a real server, that the tests of all three interfaces share."""

import os
from pathlib import Path

import numpy as np
import pytest

from microexpr.core.engine import Engine
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.sample import sample_frames
from tests.app.serving import UPLOAD_LIMIT_BYTES, running_server


@pytest.fixture(autouse=True)
def own_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("MICROEXPR_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def smile_frames():
    weights_dir = os.environ.get("MICROEXPR_WEIGHTS_DIR")
    return sample_frames(Engine(weights_dir=weights_dir and Path(weights_dir)).landmarker())


@pytest.fixture(scope="session")
def clips(smile_frames, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    write_video(folder / "smile.mp4", smile_frames, fps=200)
    write_video(folder / "still.mp4", smile_frames[[0] * 12], fps=200)
    write_video(folder / "one-frame.mp4", smile_frames[:1], fps=200)
    write_video(folder / "no-face.mp4", np.full((4, 96, 128), 128, np.uint8), fps=200)
    (folder / "empty.mp4").touch()
    (folder / "text.mp4").write_text("These are notes, not a video.\n" * 20)
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    settings = {"MICROEXPR_LIMITS__UPLOAD_BYTES": str(UPLOAD_LIMIT_BYTES)}
    with running_server(tmp_path_factory.mktemp("server"), settings) as running:
        yield running
