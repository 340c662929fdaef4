import json

import numpy as np
import pytest
from scipy import stats

from microexpr.core.results import ApexByMethod, Event
from microexpr.models.agreement.anova import repeated_measures_anova
from microexpr.models.agreement.differences import agreement
from microexpr.models.agreement.timing import Timing, facial_area
from microexpr.models.datasets.loading import load_dataset
from tests.models import lookalikes


def timing(flow, clm, lbp, area="mouth", **frames):
    apexes = ApexByMethod(flow=50 + flow, clm=50 + clm, lbp=50 + lbp)
    return Timing(clip="clip", area=area, coded_apex_frame=50, apex_by_method=apexes, **frames)


def test_early_and_late_errors_cancel_in_the_mean_but_not_in_the_absolute_mean():
    result = agreement([timing(0, 10, 1), timing(0, -10, 2), timing(0, 0, 6, area="eyebrow")])

    assert result.apex["clm"].mean_frames == 0
    assert result.apex["clm"].mean_absolute_frames == pytest.approx(20 / 3)
    assert result.apex["lbp"].standard_error_frames == pytest.approx(stats.sem([1, 2, 6]))
    assert result.by_area["mouth"].apex["lbp"].mean_frames == 1.5
    assert result.by_area["eyebrow"].apex["lbp"].standard_error_frames is None
    assert result.differences[1].apex_frames == {"flow": 0, "clm": -10, "lbp": 2}


def test_a_clip_with_no_event_is_counted_as_coded_but_not_measured():
    found = timing(1, 1, 1, coded_onset_frame=0, onset_frame=3, coded_offset_frame=90)
    result = agreement([found, Timing(clip="still", area=None, coded_apex_frame=9)])

    assert (result.clips, result.apex["flow"].coded, result.apex["flow"].measured) == (2, 2, 1)
    assert result.onset.mean_frames == 3
    assert (result.offset.coded, result.offset.mean_frames) == (1, None)
    assert result.anova is None


def test_the_anova_of_two_methods_is_the_paired_t_test():
    values = np.random.default_rng(0).normal([0, 0.5], size=(20, 2))
    anova, paired = repeated_measures_anova(values, "ab"), stats.ttest_rel(*values.T)

    assert (anova.f, anova.p) == pytest.approx((paired.statistic**2, paired.pvalue))


def test_the_papers_anova_is_that_of_a_linear_model_of_the_frames_themselves():
    rng = np.random.default_rng(0)
    errors = rng.integers(-9, 12, size=(39, 3))
    frames = rng.integers(30, 300, size=(39, 1)) + np.c_[errors[:, 1:], np.zeros(39)]
    clips, methods = np.repeat(np.eye(39), 3, axis=0), np.tile(np.eye(3)[:, :2], (39, 1))
    without, full = (
        np.linalg.lstsq(x, frames.ravel())[1][0] for x in (clips, np.c_[clips, methods])
    )
    result = agreement([timing(*row) for row in errors.tolist()])

    assert result.paper_anova.degrees_of_freedom == (2, 76)
    assert result.paper_anova.f == pytest.approx((without - full) / 2 / (full / 76))
    assert result.anova.methods == ["flow", "clm", "lbp", "coder"]


@pytest.mark.parametrize(("error", "f", "p"), [(0, 0, 1), (2, None, 0)])
def test_errors_that_never_vary_still_give_plain_json(error, f, p):
    anova = json.loads(agreement([timing(error, error, error)] * 3).model_dump_json())["anova"]

    assert (anova["f"], anova["p"]) == (f, p)


@pytest.mark.parametrize(
    ("written", "area"),
    [("1+2", "eyebrow"), ("R14", "mouth"), ("4+L10", "mix"), ("9", "others"), ("?", None)],
)
def test_action_units_give_the_facial_area(written, area):
    assert facial_area(written) == area


def test_a_timing_joins_a_sample_to_its_event(tmp_path):
    lookalikes.casme_ii(tmp_path)
    sample = load_dataset(tmp_path).samples[1]
    apexes = ApexByMethod(flow=10, clm=11, lbp=9)
    event = Event.model_construct(onset_frame=9, apex_by_method=apexes, offset_frame=None)
    found, missed = agreement([Timing.of(sample, event), Timing.of(sample, None)]).differences

    assert (found.area, found.onset_frames, found.offset_frames) == ("mix", 1, None)
    assert found.apex_frames == {"flow": 0, "clm": 1, "lbp": -1}
    assert set(missed.apex_frames.values()) == {None}
