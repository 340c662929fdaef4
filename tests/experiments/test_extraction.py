"""Measuring a dataset, and its cache."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from microexpr import core
from microexpr.core.errors import InputError
from microexpr.core.features.catalogue import FlowGrid, MainDirections
from microexpr.core.media.encode import write_video
from microexpr.core.options import Options
from microexpr.models.extraction.cache import FeatureCache, code_fingerprint
from microexpr.models.extraction.clip import measure_clip
from microexpr.models.extraction.dataset import Extractor, read_dataset
from microexpr.models.options import DatasetOptions
from tests.models.lookalikes import Coded, casme_ii

MDMO = MainDirections()
CODED = Options(start_frame=3, end_frame=13)


@pytest.fixture
def cache(tmp_path):
    return FeatureCache(tmp_path / "cache")


def extract(folder, extractor, **options):
    options = DatasetOptions(**options)
    return extractor.extract(read_dataset(folder, options), options, [MDMO])


def test_the_cache_goes_by_content_and_settings(dataset, engine, cache, tmp_path):
    def measure(options=CODED, features=(MDMO,)):
        return measure_clip(copy, options, features, engine, cache)

    first = measure_clip(dataset / "positive1.mp4", CODED, [MDMO], engine, cache)
    copy = shutil.copy(dataset / "positive1.mp4", tmp_path / "renamed.mp4")
    assert (first.cached, measure().cached) == (False, True)
    np.testing.assert_array_equal(measure().vectors[MDMO], first.vectors[MDMO])

    assert not measure(features=[MDMO, FlowGrid()]).cached
    assert not measure(CODED.model_copy(update={"end_frame": 12})).cached
    shutil.copy(dataset / "surprise1.mp4", copy)
    assert not measure().cached


@pytest.mark.parametrize(("name", "kept"), [("*.npz", 0), ("*.npz", 200), ("*.json", 20)])
def test_a_damaged_entry_is_measured_again(dataset, engine, cache, tmp_path, name, kept):
    def measure():
        return measure_clip(dataset / "positive1.mp4", CODED, [MDMO], engine, cache)

    measure()
    (path,) = tmp_path.rglob(name)
    path.write_bytes(path.read_bytes()[:kept])
    assert [measure().cached, measure().cached] == [False, True]


def test_a_change_to_the_measuring_code_starts_a_new_cache(monkeypatch, tmp_path):
    copy = shutil.copytree(core.__path__[0], tmp_path / "core")
    monkeypatch.setattr(core, "__file__", str(copy / "__init__.py"))
    before = code_fingerprint()
    with (copy / "flow" / "solver.py").open("a") as file:
        file.write("\nSTEPS = 2\n")
    assert code_fingerprint() != before


def test_a_process_whose_code_is_replaced_under_it_keeps_to_the_old_cache(tmp_path):
    script = f"""
import pathlib
from microexpr.core.options import Options
from microexpr.models.extraction.cache import FeatureCache
pathlib.Path.read_bytes = lambda _: b"a newer release"
print(FeatureCache(pathlib.Path({str(tmp_path)!r})).entry("", Options()).folder)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == str(FeatureCache(tmp_path).entry("", Options()).folder)


def test_an_interrupted_run_keeps_its_work_and_the_next_accounts_for_every_row(
    dataset, engine, cache
):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    steps = []
    with pytest.raises(KeyboardInterrupt):
        extract(dataset, Extractor(engine, cache, interrupt))
    data = extract(dataset, Extractor(engine, cache, lambda *step: steps.append(step))).coverage

    assert data.cached >= 2
    assert (data.rows, data.clips, data.subjects) == (8, 6, 3)
    assert [(each.clip, each.line, each.code) for each in data.failed] == [("1/wall", 8, "no_face")]
    assert [row.clip for row in data.skipped] == ["lost"]
    assert steps == [("Measuring clips", done, 7) for done in range(8)]


def test_a_wrong_rate_and_a_still_clip_are_reported(film, engine, cache, tmp_path):
    def write(folder, coded, name):
        folder.parent.mkdir(parents=True, exist_ok=True)
        frames = list(film().frames())
        still = coded.label == "others"
        write_video(folder.with_suffix(".avi"), frames[:1] * 17 if still else frames, fps=60)

    coded = [Coded(1, 1, "happiness", 4, 9, 14), Coded(1, 2, "others", 4, 9, 14)]
    casme_ii(tmp_path / "casme", coded, write)
    data = extract(tmp_path / "casme", Extractor(engine, cache)).coverage

    assert (data.no_event, data.no_event_share) == (["01/EP02_01f"], 0.5)
    (rate,) = [each for each in data.clip_warnings if each.code == "unexpected_frame_rate"]
    assert rate.clips == ["01/EP01_01f", "01/EP02_01f"]


def test_with_no_measurable_clip_the_reason_is_given(dataset, engine, cache, sheet):
    with pytest.raises(InputError, match=r"None of the 1 clips .* No face was found"):
        extract(dataset, Extractor(engine, cache), labels=sheet("1,wall,positive"))
