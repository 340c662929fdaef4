"""Fixtures that every part of the suite may use."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def default_settings():
    """Of the caller's own settings, only where the weights lie reaches a test."""
    kept = ("MICROEXPR_WEIGHTS_DIR", "MICROEXPR_TEST_")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("MICROEXPR_") and not name.startswith(kept):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real portraits and videos of ../shared/data are absent")
    return folder
