"""Presets, alignments, batch sizes and devices."""

import threading

import numpy as np
import pytest
import torch

from microexpr.core.analysis import examine
from microexpr.core.engine import Engine
from microexpr.core.errors import InputError
from microexpr.core.options import Options


def frames_of(analysis):
    return [(event.onset_frame, event.apex_frame, event.offset_frame) for event in analysis.events]


@pytest.mark.parametrize(
    "options", [{"preset": "paper"}, {"alignment": "flow_domain"}, {"alignment": "image_domain"}]
)
def test_the_papers_methods_measure_a_raised_lip(studio, options):
    frames = studio.film(studio.movement("10", peak_px=4), head_px=0)
    analysis = studio.analyze(
        np.stack([np.roll(f, i // 8, 1) for i, f in enumerate(frames)]), **options
    )
    assert analysis.event.apex_frame == pytest.approx(14, abs=2)
    assert analysis.curves.flow[14, 25] > 4 * analysis.curves.flow[2, 25]
    np.testing.assert_allclose(analysis.mdmo.vector[[61, 62]], np.pi / 2, atol=0.5)


def test_the_paper_preset_subtracts_the_nose_base(studio, smile):
    clm = studio.analyze(smile[:8], preset="paper").curves.clm
    assert clm[1:, 33].mean() < clm[1:, :17].mean() / 4


@pytest.mark.parametrize("batch_frames", [1, 7, 100])
def test_results_do_not_depend_on_the_batch_size(studio, batch_frames):
    frames = studio.film(studio.movement("12", peak_px=15))
    usual = studio.analyze(frames)
    other = examine(frames, Options(fps=100), Engine("cpu", batch_frames=batch_frames)).analysis
    assert frames_of(other) == frames_of(usual)
    np.testing.assert_allclose(other.curves.clm, usual.curves.clm, atol=1e-3)
    np.testing.assert_allclose(other.mdmo.magnitudes_px, usual.mdmo.magnitudes_px, atol=1e-2)


def test_the_callers_reduced_precision_is_neither_used_nor_changed(studio, smile, clean):
    before = torch.backends.cudnn.conv.fp32_precision, torch.get_num_threads()
    with torch.autocast("cpu", torch.bfloat16):
        analysis = studio.analyze(smile)
    np.testing.assert_array_equal(analysis.curves.clm, clean.curves.clm)
    assert (torch.backends.cudnn.conv.fp32_precision, torch.get_num_threads()) == before


def test_a_failed_analysis_leaves_no_thread_behind(studio):
    with pytest.raises(InputError, match="No face"):
        studio.analyze(np.zeros((300, 64, 64), np.uint8))
    assert not [each for each in threading.enumerate() if each.name.startswith("microexpr-stage")]
