"""Settings, and the Python interface that reads them."""

from pathlib import Path

import pytest

import microexpr
from microexpr.app.settings import Settings
from microexpr.core import engine
from microexpr.core.limits import Limits
from microexpr.models.store import ModelStore


def test_variables_set_plain_and_nested_values(monkeypatch):
    monkeypatch.setenv("MICROEXPR_DATA_DIR", "~/study")
    monkeypatch.setenv("MICROEXPR_LIMITS__FRAMES", "50")
    monkeypatch.setenv("MICROEXPR_BATCH_FRAMES", "")
    settings = Settings.from_environment()
    assert settings.models_dir == Path.home() / "study" / "models"
    assert (settings.limits, settings.batch_frames) == (Limits(frames=50), None)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("MICROEXPR_BATCH_FRAMES", "0"),
        ("MICROEXPR_LIMITS__FRAMES", "many\nmore"),
        ("MICROEXPR_LIMITS__FRAME", "50"),
        ("MICROEXPR_LIMITS", "none"),
    ],
)
def test_a_bad_value_is_one_line_that_names_its_variable(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(microexpr.SetupError, match=rf"^{variable} is [^\n]+$"):
        Settings.from_environment()


def test_python_keeps_its_networks_until_the_settings_change(clips, monkeypatch):
    load, loads = engine.load_landmarker, []
    monkeypatch.setattr(engine, "load_landmarker", lambda *a, **k: loads.append(a) or load(*a, **k))
    for _ in range(2):
        assert isinstance(microexpr.analyze(clips / "still.mp4"), microexpr.Analysis)
    assert len(loads) == 1

    monkeypatch.setenv("MICROEXPR_LIMITS__FRAMES", "5")
    with pytest.raises(microexpr.InputError, match="limit `frames` is 5"):
        microexpr.analyze(clips / "still.mp4")


def test_a_model_in_the_data_folder_can_be_chosen(clips):
    store = ModelStore(Settings().data_dir / "models")
    store.save(store.get("starter").renamed("ours"))
    assert microexpr.analyze(clips / "smile.mp4", model="ours").emotion.model == "ours"


def test_every_public_name_loads_and_no_other():
    assert [getattr(microexpr, name).__name__ for name in microexpr.__all__] == microexpr.__all__
    assert set(microexpr.__all__) <= set(dir(microexpr))
    assert not hasattr(microexpr, "Field")
