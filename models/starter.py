"""Rebuilding the starter model from simulated actions.

    python -m microexpr.models.starter FOLDER

The folder holds the Face Research Lab London Set as `NNN_neutral.jpg` and `NNN_smile.jpg`. Only
every second person is trained on; the others are kept for `benchmarks/accuracy.py`.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from microexpr.core.analysis import examine
from microexpr.core.anatomy.actions import Deformation
from microexpr.core.engine import Engine
from microexpr.core.features.mdmo import mirrored
from microexpr.core.media.encode import write_video
from microexpr.core.options import Options
from microexpr.core.records import Floats
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, expression, photographed
from microexpr.models.model import Model
from microexpr.models.model_file import model_bytes
from microexpr.models.store import STARTER_PATH
from microexpr.models.svm.grids import make_grid
from microexpr.models.svm.settings import Encoding, Kernel
from microexpr.models.training import train

# The FACS prototypes of the MDMO paper's four classes. Databases differ, above all on AU4 alone.
CLASSES = {
    "positive": ("12", "6", "6+12", "6+7+12"),
    "negative": ("4", "4+7", "9", "10", "4+9", "1+4", "1+15", "1+2+4", "20"),
    "surprise": ("1+2", "2", "5", "1+2+5"),
    "others": ("14", "17", "15+17", "18", "23", "24"),
}
_CREDIT = (
    "Portraits from the Face Research Lab London Set, DeBruine and Jones (2017), "
    "doi:10.6084/m9.figshare.5047666, CC BY 4.0."
)
_NOTES = (
    "Not validated on spontaneous micro-expressions: the score is on simulated movements. "
    "It reads the shape of a movement, not what a person feels, and is no lie detector."
)


def split_portraits(folder: Path) -> tuple[list[Path], list[Path]]:
    """The neutral portraits for tuning and training, and those kept out of both."""
    portraits = sorted(folder.glob("*_neutral.jpg"))
    return portraits[::2], portraits[1::2]


def one_sided(code: str, side: str) -> str:
    """A FACS code with `L`, `R` or nothing before each action."""
    return "+".join(side + unit for unit in code.split("+"))


def _shapes(
    neutral: Portrait, smiling: Portrait, rng: np.random.Generator
) -> Iterator[tuple[str, Deformation]]:
    for label, codes in CLASSES.items():
        for code in codes:
            for side in ("", str(rng.choice(["L", "R"]))):
                # Real people differ from our templates far more than the simulator usually does.
                variety = rng.uniform(1, 3)
                yield label, expression(one_sided(code, side), neutral.landmarks, rng, variety)
    for _ in range(2):
        yield "positive", photographed(neutral.face, smiling.face)


def _vector(
    portrait: Portrait, shape: Deformation, rng: np.random.Generator, engine: Engine
) -> Floats:
    """The MDMO that an analysis gives this movement, filmed under random conditions."""
    frames = int(rng.integers(12, 22))
    course = Course(1, frames * rng.uniform(0.3, 0.55), frames - 2)
    peak_px = 0.9 * 8 ** rng.random() ** 2  # mostly faint
    scene = Scene(
        frames=frames,
        fps=60,
        width=320,
        height=384,
        movements=(Movement(shape, peak_px, course),),
        head_px=rng.uniform(0, 2),
        noise=rng.uniform(1, 2.5),
        seed=int(rng.integers(2**31)),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clip.mp4"
        write_video(path, Simulation(portrait, scene).frames(), fps=scene.fps, preset="veryfast")
        analysis = examine(path, Options(), engine).analysis
    return (analysis.event or analysis).mdmo.vector


def simulate_training(folder: Path, engine: Engine) -> tuple[list[Floats], list[str], list[str]]:
    """The vectors, labels and subjects of every action on each training portrait."""
    vectors, labels, subjects = [], [], []
    for seed, path in enumerate(split_portraits(folder)[0]):
        print(path.name, file=sys.stderr)
        rng = np.random.default_rng(seed)
        pair = path, path.with_stem(path.stem.replace("neutral", "smile"))
        neutral, smiling = (Portrait.load(each, engine.landmarker()) for each in pair)
        for label, shape in _shapes(neutral, smiling, rng):
            vectors.append(_vector(neutral, shape, rng, engine))
            labels.append(label)
            subjects.append(path.stem)
    return vectors, labels, subjects


def fit(vectors: list[Floats], labels: list[str], subjects: list[str]) -> Model:
    """Each movement is also learned in mirror image, as neither side means more."""
    # Narrower kernels fit our own simulator as well, and differently made movements worse.
    grid = make_grid(
        Encoding.SHARPENED, Kernel.RBF, magnitude_weights=(0.5,), cs=(3, 1), gammas=(0.25, 0.5)
    )
    return train(
        vectors + [mirrored(vector) for vector in vectors],
        labels * 2,
        subjects * 2,
        name="starter",
        trained_on="simulated facial actions",
        real_clips=False,
        credit=_CREDIT,
        notes=_NOTES,
        grid=grid,
        folds=6,
    )


if __name__ == "__main__":
    model = fit(*simulate_training(Path(sys.argv[1]), Engine()))
    STARTER_PATH.write_bytes(model_bytes(model))
    print(f"UAR on held-out faces: {model.card.score.uar:.3f}")
