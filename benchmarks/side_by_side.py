"""A whole warm HTTP request beside the OpenCV pipelines of `benchmarks.peer`: speed and error.

    python -m benchmarks.side_by_side PORTRAITS [--seed N] [--chart docs/images/speed.svg]

Run it on an idle machine; it takes about 4 minutes on 2 cores. The clips are the 1 px ones of
`benchmarks.accuracy`, on faces kept out of tuning. The methods take turns on each clip, so a
drift in the machine's speed hits them alike. The chart needs `chromium` on the path.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np

from benchmarks import peer
from benchmarks.accuracy import ACTIONS, Studio, clm_score
from benchmarks.chart import Point, write_chart
from microexpr.core.engine import Engine
from microexpr.core.records import Floats
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.models.starter import one_sided, split_portraits
from tests.app.serving import Server, post_clip, running_server

OURS = "microexpr"
# Each frame is measured against the first alone, so a slow flow can be judged on a sample of the
# frames. Fewer clips would not do, as a pipeline's error differs fourfold from clip to clip.
FRAME_STEPS = {"RLOF": 5, "TV-L1": 16}
# Before every turn. After some flows, idle threads spin for 0.1 s, on the next method's time.
PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class Clip:
    path: Path
    simulation: Simulation
    apex_frame: int


@dataclass(frozen=True)
class Curves:
    """A method's CLM curves `(frames, 66)` of these landmarks, in those frames of a clip."""

    clm: Floats
    landmarks_px: Floats
    frames: list[int]


Method = Callable[[Clip], Curves]


def film(folder: Path, portraits: Path, count: int, seed: int) -> Iterator[Clip]:
    """Faces and actions are drawn without repeats; half the movements are on one side."""
    landmarker, rng = Engine().landmarker(), np.random.default_rng(seed)
    paths = rng.permutation(split_portraits(portraits)[1])
    faces = (Portrait.load(path, landmarker) for path in np.resize(paths, count))
    studio = Studio(faces, rng, folder)
    for number, code in enumerate(np.resize(rng.permutation(ACTIONS)[:, 1], count)):
        portrait, course = next(studio.portraits), studio.course()
        scene = studio.act(portrait, one_sided(code, ("", "L", "", "R")[number % 4]), course)
        yield Clip(*studio.record(portrait, scene), int(course.apex_frame))


def by_request(server: Server, clip: Clip) -> Curves:
    answer = post_clip(server.client, clip.path).raise_for_status().json()
    clm, landmarks = np.array(answer["curves"]["clm"], float), np.array(answer["face"]["landmarks"])
    return Curves(clm, landmarks, answer["clip"]["frame_numbers"])


def by_peer(flow: str, anchors: tuple[int, ...], clip: Clip) -> Curves:
    step, simulation = FRAME_STEPS.get(flow, 1), clip.simulation
    frames = sorted({0, *range(clip.apex_frame % step, simulation.scene.frames, step)})
    result = peer.analyze(clip.path, simulation.landmarks_px, flow, anchors, frames)
    return Curves(result.clm, simulation.landmarks_px, frames)


PEERS: dict[str, Method] = {
    **{flow: partial(by_peer, flow, peer.PAPER_ANCHORS) for flow in peer.FLOWS},
    "DIS medium, inner landmarks": partial(by_peer, "DIS medium", peer.INNER_ANCHORS),
}


def trial(method: Method, clip: Clip) -> tuple[int, float, float, float]:
    """The frames measured, their number a second, the mean squared error and the size."""
    sleep(PAUSE_SECONDS)
    start = perf_counter()
    curves = method(clip)
    seconds, frames = perf_counter() - start, curves.frames
    truth = np.linalg.norm(clip.simulation.motion_px(curves.landmarks_px), axis=-1)[frames]
    score = clm_score(curves.clm, truth, frames.index(clip.apex_frame))
    return len(frames), len(frames) / seconds, *score


def race(methods: dict[str, Method], clips: list[Clip]) -> dict[str, Point]:
    """Each method's median speed and pooled error. A different one goes first on each clip."""
    trials = defaultdict(list)
    for name in methods.keys() - FRAME_STEPS:
        methods[name](clips[0])
    for number, clip in enumerate(clips):
        for name in np.roll([*methods], number):
            trials[name].append(trial(methods[name], clip))
    columns = {name: zip(*trials[name], strict=True) for name in methods}
    return {
        name: Point(sum(frames), median(rates), np.sqrt(np.mean(squares)), np.nanmean(sizes))
        for name, (frames, rates, squares, sizes) in columns.items()
    }


def table(points: dict[str, Point]) -> Iterator[str]:
    yield (
        "| Method | Frames | Frames a second | microexpr's speed | RMS error, px "
        "| microexpr's error | Size at the apex |"
    )
    yield "|---" * 7 + "|"
    for name, point in points.items():
        faster, finer = points[OURS].rate / point.rate, points[OURS].error_px / point.error_px
        yield (
            f"| {name} | {point.frames:,} | {point.rate:.{0 if point.rate >= 10 else 1}f} "
            f"| {faster:.1f}× | {point.error_px:.3f} | {finer:.2f}× | {point.size:.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("portraits", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="draws the faces and the movements")
    parser.add_argument("--clips", type=int, default=16, help="how many")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, running_server(Path(scratch), {}) as server:
        clips = list(film(Path(scratch), arguments.portraits, arguments.clips, arguments.seed))
        peers = {name: PEERS[name] for name in arguments.peers}
        points = race({OURS: partial(by_request, server)} | peers, clips)
    caption = f"{len(clips)} simulated 640×480 clips of 1 px movements, {os.cpu_count()} CPU cores"
    print(f"{caption}, seed {arguments.seed}\n", *table(points), sep="\n")
    if arguments.chart:
        write_chart(arguments.chart, points, OURS, caption)


if __name__ == "__main__":
    main()
