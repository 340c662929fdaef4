"""The comparison's own arithmetic, on methods whose errors are known."""

from functools import partial

import numpy as np
import pytest

from benchmarks.chart import Point, speed_figure
from benchmarks.side_by_side import OURS, Clip, Curves, race, table
from microexpr.core.engine import Engine
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, expression


def oracle(clip, frames, gain=1.0, bias_px=0.0):
    landmarks = clip.simulation.landmarks_px
    truth = np.linalg.norm(clip.simulation.motion_px(landmarks), axis=-1)
    return Curves(gain * truth[frames] + bias_px, landmarks, frames)


def test_each_method_is_scored_on_the_frames_that_it_measured(tmp_path):
    portrait = Portrait.load(None, Engine("cpu").landmarker())
    smile = expression("12", portrait.landmarks, np.random.default_rng(0))
    scene = Scene(frames=20, movements=(Movement(smile, 1, Course(2, 9, 18)),))
    methods = {
        "biased": partial(oracle, frames=[*range(20)], bias_px=0.25),
        "exact": partial(oracle, frames=[0, 4, 9, 14]),
        "halved": partial(oracle, frames=[0, 4, 9, 14], gain=0.5),
    }
    points = race(methods, [Clip(tmp_path, Simulation(portrait, scene), 9)] * 2)

    assert (points["biased"].frames, points["biased"].error_px) == (40, pytest.approx(0.25))
    assert (points["exact"].frames, points["exact"].error_px, points["exact"].size) == (8, 0, 1)
    assert points["halved"].size == pytest.approx(0.5)


def test_the_table_and_the_chart_set_every_method_beside_ours():
    points = {OURS: Point(100, 300, 0.1, 0.9), "RLOF": Point(20, 7.5, 0.4, 1.5)}
    figure = speed_figure(points, OURS, "")

    assert [*table(points)][-1] == "| RLOF | 20 | 7.5 | 40.0× | 0.400 | 0.25× | 1.50 |"
    assert [(*each.text, *each.x, *each.y) for each in figure.data] == [
        (OURS, 300, 0.1),
        ("RLOF", 7.5, 0.4),
    ]
