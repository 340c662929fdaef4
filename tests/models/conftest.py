import pytest

from microexpr.models.training import train
from tests.models.tables import SMALL_GRID, mdmo_table


@pytest.fixture(scope="session")
def model():
    table = mdmo_table(signal=2.5)
    return train(
        table.variants["mdmo"],
        table.labels,
        table.subjects,
        name="lab",
        trained_on="random vectors",
        real_clips=False,
        grid=SMALL_GRID,
    )
