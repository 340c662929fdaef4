"""A simulated database in CASME II's layout: JPEG frames from onset to offset, and its sheet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from microexpr.core.face.backend import Landmarker
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, expression
from microexpr.models.starter import CLASSES, one_sided, split_portraits
from tests.models.lookalikes import Coded, casme_ii

CLIPS, SUBJECTS = 250, 26
# CASME II's label for each of the paper's classes, and that class's clips in its section 4.2.
_LABELS = {
    "positive": ("happiness", 31),
    "negative": ("disgust", 65),
    "surprise": ("surprise", 21),
    "others": ("others", 119),
}
_FRAMES = (24, 61, 141)  # CASME II's least, median and most
_PEAK_PX = (1.0, 3.0)  # with the eyes 120 px apart


def _coded(index: int) -> Coded:
    rng = np.random.default_rng([0, index])
    counts = np.array([count for _, count in _LABELS.values()])
    name = str(rng.choice(list(_LABELS), p=counts / counts.sum()))
    side = str(rng.choice(["", "L", "R"], p=[0.7, 0.15, 0.15]))
    frames = int(np.clip(rng.lognormal(np.log(_FRAMES[1]), 0.35), _FRAMES[0], _FRAMES[2]))
    onset = int(rng.integers(20, 150))
    return Coded(
        subject=index % SUBJECTS + 1,
        number=index // SUBJECTS + 1,
        label=_LABELS[name][0],
        onset=onset,
        apex=onset + round(frames * rng.uniform(0.3, 0.55)),
        offset=onset + frames - 1,
        action_units=one_sided(str(rng.choice(CLASSES[name])), side),
    )


@dataclass(frozen=True)
class _Camera:
    portraits: list[Portrait]

    def film(self, folder: Path, coded: Coded, file_name) -> None:
        """Write one clip, unless an earlier run did."""
        if (folder / file_name(coded.offset)).exists():
            return
        rng = np.random.default_rng([1, coded.subject, coded.number])
        portrait = self.portraits[coded.subject - 1]
        shape = expression(str(coded.action_units), portrait.landmarks, rng)
        course = Course(0, int(coded.apex) - coded.onset, coded.offset - coded.onset)
        scene = Scene(
            frames=coded.offset - coded.onset + 1,
            movements=(Movement(shape, rng.uniform(*_PEAK_PX), course),),
            head_px=rng.uniform(0, 2),
            seed=int(rng.integers(2**31)),
        )
        folder.mkdir(parents=True, exist_ok=True)
        for number, frame in enumerate(Simulation(portrait, scene).frames(), coded.onset):
            Image.fromarray(frame).save(folder / file_name(number), quality=90)


def write_database(folder: Path, portraits: Path, landmarker: Landmarker) -> None:
    """Complete the database in `folder`, from the portraits that are kept out of tuning."""
    paths = split_portraits(portraits)[1][:SUBJECTS]
    if len(paths) < SUBJECTS:
        raise SystemExit(f"{portraits} has {len(paths)} held-out portraits; {SUBJECTS} are needed.")
    camera = _Camera([Portrait.load(path, landmarker) for path in paths])
    casme_ii(folder, [_coded(index) for index in range(CLIPS)], camera.film)
