"""The flow's error beside OpenCV's, on Middlebury's RubberWhale and on simulated faces.

    python -m benchmarks.flow RUBBERWHALE PORTRAITS

Every method gets the same two pictures. On faces ours is what an analysis uses, the tracker
included, and all are scored at its lattice of sites. On RubberWhale it is the solver alone.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from scipy import ndimage

from microexpr.core.anatomy.layout import transform
from microexpr.core.engine import Engine
from microexpr.core.face.landmarks import Face
from microexpr.core.flow.filters import blur
from microexpr.core.flow.solver import CELL_PX, FlowSettings, FlowSolver
from microexpr.core.flow.texture import texture
from microexpr.core.media.clip import Frame, Pixels
from microexpr.core.options import Options, Preset
from microexpr.core.presets import Method
from microexpr.core.records import Floats
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, expression
from microexpr.core.tracking.canvas import Canvas
from microexpr.core.tracking.reading import PAPER_FLOW, Reader
from microexpr.core.tracking.tracker import Tracker
from microexpr.models.starter import split_portraits

CONDITIONS = {
    "still head": {"head_px": 0, "flicker": 0},
    "moving head": {"flicker": 0},
    "and 4% flicker": {"flicker": 0.04},
}


def peers(first: Pixels, second: Pixels) -> Iterator[tuple[str, Floats]]:
    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    yield "OpenCV DIS, medium", dis.calc(first, second, None)
    colour = [cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) for image in (first, second)]
    yield "OpenCV RLOF", cv2.optflow.calcOpticalFlowDenseRLOF(*colour, None)
    yield "OpenCV TV-L1", cv2.optflow.DualTVL1OpticalFlow_create().calc(first, second, None)


def solver_flow(first: Pixels, second: Pixels, preset: Preset) -> Floats:
    height, width = first.shape
    padding = ((0, 0), (1, 1 + -height % 32), (1, 1 + -width % 32))
    pair = blur(torch.tensor(np.pad([first, second], padding, "edge")).float(), 2)
    pair = (pair - pair[0].mean()) / pair[0].std()
    pair, settings = (
        (texture(pair), PAPER_FLOW) if preset is Preset.PAPER else (pair, FlowSettings())
    )
    cells, _ = FlowSolver(pair[:1], settings)(pair[1:])
    dense = torch.nn.functional.interpolate(cells, scale_factor=CELL_PX, mode="bilinear")
    return dense[0, :, :height, :width].permute(1, 2, 0).numpy()


def tracked_flow(first: Pixels, second: Pixels, canvas: Canvas, preset: Preset) -> Floats:
    tracker = Tracker(canvas, Frame(0, 0, first), [], None)
    (tracked,) = tracker.follow([Frame(1, 1, second)], with_landmarks=False)
    reader = Reader(canvas, tracker.reference, Method.of(Options(preset=preset)))
    moved = canvas.sites + reader(tracked.image[None]).flow[0, canvas.site_rows].numpy()
    start = transform(canvas.face_to_source, canvas.sites)
    return transform(tracked.pose @ canvas.face_to_canvas, moved) - start


def rubber_whale_errors(folder: Path) -> Iterator[tuple[str, Floats]]:
    first, second = (np.array(Image.open(folder / f"frame{n}.png").convert("L")) for n in (10, 11))
    truth = cv2.readOpticalFlow(str(folder / "flow10.flo"))
    ours = [(f"microexpr, {preset}", solver_flow(first, second, preset)) for preset in Preset]
    for name, flow in [*ours, *peers(first, second)]:
        yield name, (flow - truth)[(np.abs(truth) < 1e8).all(-1)]


def face_errors(portrait: Portrait, seed: int, **conditions: float) -> Iterator[tuple[str, Floats]]:
    """A frown and a smile of 1 px, at their apex."""
    shape = expression("4+12", portrait.landmarks, np.random.default_rng(seed))
    movements = (Movement(shape, 1, Course(0, 4, 8)),)
    scene = Scene(5, 12, 320, 384, movements=movements, seed=seed, **conditions)
    simulation = Simulation(portrait, scene)
    first, *_, apex = simulation.frames()
    canvas = Canvas(Face(simulation.landmarks_px), first.shape, torch.device("cpu"))
    sites = transform(canvas.face_to_source, canvas.sites)
    truth = simulation.flow_px(sites, 4)
    for preset in Preset:
        yield f"microexpr, {preset}", tracked_flow(first, apex, canvas, preset) - truth
    for name, flow in peers(first, apex):
        at_sites = [ndimage.map_coordinates(flow[..., i], sites.T[::-1], order=1) for i in (0, 1)]
        yield name, np.transpose(at_sites) - truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rubber_whale", type=Path)
    parser.add_argument("portraits", type=Path)
    arguments = parser.parse_args()
    landmarker = Engine("cpu").landmarker()
    portraits = [Portrait.load(p, landmarker) for p in split_portraits(arguments.portraits)[1][:8]]
    cases = {"RubberWhale": [rubber_whale_errors(arguments.rubber_whale)]} | {
        name: [face_errors(portrait, seed, **conditions) for seed, portrait in enumerate(portraits)]
        for name, conditions in CONDITIONS.items()
    }
    table = defaultdict(lambda: defaultdict(list))
    for case, pairs in cases.items():
        for method, errors in (row for pair in pairs for row in pair):
            table[method][case].append(np.linalg.norm(errors, axis=1).mean())
    print("| Mean endpoint error, px |", " | ".join(cases), "|")
    for method, errors in table.items():
        print(f"| {method} |", " | ".join(f"{np.mean(errors[case]):.3f}" for case in cases), "|")


if __name__ == "__main__":
    main()
