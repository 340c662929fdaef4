"""Accuracy on simulated clips of faces that were kept out of tuning and training.

    python -m benchmarks.accuracy PORTRAITS FOLDER [--only moving faint trimmed still directions]

The conditions are `Scene`'s defaults, in H.264 at CRF 14. Filming takes about half an hour, and
FOLDER keeps the clips for the next run. Empty it when the simulator changes.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import numpy as np

import microexpr
from microexpr.core.anatomy.actions import Deformation
from microexpr.core.anatomy.layout import BROWS, NOSE, OUTER_LIPS
from microexpr.core.anatomy.regions import region_polygons
from microexpr.core.engine import Engine
from microexpr.core.media.encode import write_video
from microexpr.core.records import Floats
from microexpr.core.results import Analysis
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, blink, expression
from microexpr.models.starter import CLASSES, one_sided, split_portraits

ACTIONS = [(label, code) for label, codes in CLASSES.items() for code in codes]
SCORED_LANDMARKS = BROWS + NOSE + OUTER_LIPS


@dataclass
class Studio:
    """Films scenes, each on the next portrait and with a new seed."""

    portraits: Iterator[Portrait]
    rng: np.random.Generator
    folder: Path

    def course(self) -> Course:
        onset = int(self.rng.integers(8, 35))
        apex = onset + int(self.rng.integers(10, 25))
        return Course(onset, apex, min(apex + int(self.rng.integers(14, 40)), 97))

    def act(self, portrait: Portrait, code: str, course: Course, peak_px: float = 1) -> Scene:
        shape = expression(code, portrait.landmarks, self.rng)
        return Scene(movements=(Movement(shape, peak_px, course),))

    def record(self, portrait: Portrait, scene: Scene) -> tuple[Path, Simulation]:
        simulation = Simulation(portrait, replace(scene, seed=int(self.rng.integers(2**31))))
        path = self.folder / f"{simulation.scene.seed}.mp4"
        if not path.exists():
            write_video(self.folder / "partial.mp4", simulation.frames(), fps=scene.fps)
            (self.folder / "partial.mp4").rename(path)
        return path, simulation

    def film(self, portrait: Portrait, scene: Scene) -> tuple[Simulation, Analysis]:
        path, simulation = self.record(portrait, scene)
        return simulation, microexpr.analyze(path)


def clm_score(
    measured: Floats, truth: Floats, apex: int, peak_px: float = 1
) -> tuple[float, float]:
    """The mean squared error of curves `(T, 66)`, and their size in row `apex` over the truth's.

    The size is of the landmarks that move by over half the peak, and NaN if none does.
    """
    measured, truth = measured[:, SCORED_LANDMARKS], truth[:, SCORED_LANDMARKS]
    leading = truth[apex] > peak_px / 2
    size = measured[apex, leading].sum() / truth[apex, leading].sum() if leading.any() else np.nan
    return np.mean((measured - truth) ** 2), size


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({np.mean(flags):.1%})"


def moving(studio: Studio, peak_px: float = 1) -> None:
    """Every action of the class table, twice on both sides and once on each."""
    found, errors, clm_scores, named, further = [], [], [], [], 0
    right: Counter[str] = Counter()
    sides = ("", "", "L", "R")
    for label, code in ACTIONS:
        for side in sides:
            portrait, course, acted = next(studio.portraits), studio.course(), one_sided(code, side)
            scene = studio.act(portrait, acted, course, peak_px)
            simulation, analysis = studio.film(portrait, scene)
            truth = np.linalg.norm(simulation.motion_px(analysis.face.landmarks), axis=-1)
            apex = int(course.apex_frame)
            clm_scores.append(clm_score(analysis.curves.clm, truth, apex, peak_px))
            event = analysis.event
            found.append(
                bool(event and course.onset_frame < event.apex_frame < course.offset_frame)
            )
            further += len(analysis.events) - found[-1]
            if not (event and found[-1] and analysis.emotion):
                continue
            right[label] += analysis.emotion.label == label
            units = {f"AU{unit}" for unit in code.split("+")}
            named.append(bool(event.action_units) and event.action_units[0].name in units)
            ends = np.array([event.onset_frame, event.offset_frame], float)
            apexes = np.array([*dict(event.apex_by_method).values()]) - apex
            errors.append([*apexes, *ends - [course.onset_frame, course.offset_frame]])
    recalls = {label: right[label] / len(codes) / len(sides) for label, codes in CLASSES.items()}
    names = ("apex by flow", "apex by CLM", "apex by LBP", "onset", "offset")
    print(f"{peak_px} px movements found: {share(found)}, with {further} false events")
    for name, error in zip(names, np.abs(errors).T, strict=True):
        print(f"  {name}: off by {np.nanmean(error):.2f} frames, null in {np.isnan(error).sum()}")
    print(f"  first action unit is one that was made: {share(named)}")
    clm_errors, sizes = np.transpose(clm_scores)
    print(f"  CLM curves: RMS error {np.sqrt(np.mean(clm_errors)):.3f} px")
    print(f"  size of the moving landmarks at the apex: {np.nanmean(sizes):.2f} of the truth")
    print(
        f"  starter UAR {np.mean([*recalls.values()]):.3f}:",
        *(f"{k} {v:.2f}" for k, v in recalls.items()),
    )


def faint(studio: Studio) -> None:
    moving(studio, peak_px=0.5)


def trimmed(studio: Studio) -> None:
    """The same movements, cut from onset to offset."""
    found = []
    shapes = cycle((frames, fps) for frames in (10, 16, 30, 60, 100, 150) for fps in (60, 200))
    for _, code in ACTIONS:
        for side in ("", "L", "R"):
            portrait, (frames, fps) = next(studio.portraits), next(shapes)
            course = Course(0, round((frames - 1) * studio.rng.uniform(0.3, 0.6)), frames - 1)
            scene = studio.act(portrait, one_sided(code, side), course)
            found.append(
                bool(studio.film(portrait, replace(scene, frames=frames, fps=fps))[1].event)
            )
    print(f"Trimmed movements found: {share(found)}")


def still(studio: Studio) -> None:
    """No expression: head motion and flicker, flicker alone, and a blink with both."""
    quiet, blinks = [], []
    for _ in range(34):
        blinking = (blink(studio.rng.integers(3, 55), 200, studio.rng.uniform(0.12, 0.22)),)
        for scene in (Scene(), Scene(head_px=0), Scene(blinks=blinking)):
            analysis = studio.film(next(studio.portraits), scene)[1]
            quiet.append(analysis.event is None)
            blinks.append(len(analysis.blinks) == len(scene.blinks))
    print(f"Clips without an expression that give no event: {share(quiet)}")
    print(f"  with the right number of blinks: {share(blinks)}")


def directions(studio: Studio) -> None:
    """A patch of skin moved 1 px in each of eight directions, and a raise of both brows."""
    cases = [([region], eighth * np.pi / 4) for region in (2, 22, 27) for eighth in range(8)]
    errors: dict[str, list[float]] = {"whole clip": [], "event": []}
    for regions, angle in cases + [([1, 2, 5, 6], np.pi / 2)] * 8:
        portrait, rows = next(studio.portraits), np.array(regions) - 1
        centres = region_polygons(portrait.landmarks)[rows].mean(1)
        vectors = np.tile([np.cos(angle), -np.sin(angle)], (len(rows), 1))
        shape = Deformation(centres, vectors, np.full_like(centres, 0.18))
        analysis = studio.film(portrait, Scene(movements=(Movement(shape, 1, studio.course()),)))[1]
        for name, window in (("whole clip", analysis), ("event", analysis.event)):
            if window:
                turns = np.exp(1j * (window.mdmo.vector[36 + rows] - angle))
                errors[name].append(np.degrees(np.abs(np.angle(turns))).max())
    for name, degrees in errors.items():
        print(
            f"MDMO direction of the {name}: off by {np.mean(degrees):.1f}° on average and "
            f"{max(degrees):.1f}° at most; within 25° in {share([d <= 25 for d in degrees])}"
        )


def main() -> None:
    parts = {part.__name__: part for part in (moving, trimmed, still, directions, faint)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("portraits", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--tuning", action="store_true", help="use the tuning faces instead")
    arguments = parser.parse_args()
    landmarker = Engine().landmarker()
    paths = split_portraits(arguments.portraits)[0 if arguments.tuning else 1]
    portraits = [Portrait.load(path, landmarker) for path in paths]
    for seed, (name, part) in enumerate(parts.items()):
        if name in arguments.only:
            rng = np.random.default_rng([seed, arguments.tuning, 2016])
            (arguments.folder / name).mkdir(parents=True, exist_ok=True)
            part(Studio(cycle(portraits), rng, arguments.folder / name))


if __name__ == "__main__":
    main()
