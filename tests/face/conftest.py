import os
from pathlib import Path

import pytest
import torch

from microexpr.core.face.backend import load_landmarker
from microexpr.core.face.weights import ensure_weights
from microexpr.core.options import LandmarkBackend
from tests.face.scenes import ASTRONAUT


@pytest.fixture(scope="session")
def weights_dir():
    named = os.environ.get("MICROEXPR_WEIGHTS_DIR")
    return ensure_weights(Path(named) if named else None)


@pytest.fixture(scope="session")
def mesh(weights_dir):
    return load_landmarker(
        LandmarkBackend.MESH, device=torch.device("cpu"), weights_dir=weights_dir
    )


@pytest.fixture(scope="session")
def astronaut(mesh):
    (face,) = mesh.find(ASTRONAUT)
    return face
