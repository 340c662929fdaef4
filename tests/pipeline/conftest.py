"""A studio that films the public-domain astronaut with known motion."""

import os

import numpy as np
import pytest
import torch

from microexpr.core.analysis import examine
from microexpr.core.engine import Engine
from microexpr.core.options import Options
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, expression


class Studio:
    """Short clips at 100 fps, whose movement by default runs through frames 6, 14 and 26."""

    course = Course(6, 14, 26)

    def __init__(self, engine):
        self.engine = engine
        self.portrait = Portrait.load(None, engine.landmarker())

    def movement(self, code, peak_px=1.5, course=course):
        shape = expression(code, self.portrait.landmarks, np.random.default_rng(0))
        return Movement(shape, peak_px, course)

    def stage(self, *movements, **scene):
        conditions = {"frames": 32, "fps": 100, "width": 352, "height": 400} | scene
        return Simulation(self.portrait, Scene(movements=movements, **conditions))

    def film(self, *movements, **scene):
        return np.stack(list(self.stage(*movements, **scene).frames()))

    def analyze(self, source, **options):
        return examine(source, Options(**{"fps": 100} | options), self.engine).analysis


@pytest.fixture(scope="session")
def studio():
    return Studio(Engine("cpu"))


@pytest.fixture(scope="session")
def smile(studio):
    return studio.film(studio.movement("12"))


@pytest.fixture(scope="session")
def clean(studio, smile):
    return studio.analyze(smile)


@pytest.fixture
def cuda():
    if not torch.cuda.is_available():
        give_up = pytest.fail if os.environ.get("MICROEXPR_TEST_REQUIRE_CUDA") else pytest.skip
        give_up("no CUDA device")
    return "cuda"
