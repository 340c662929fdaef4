"""Measure spotting. DATA holds `portraits/` and `video/`; recordings are cached in `--work`.

    python -m benchmarks.spotting DATA simulated   # F1, beside a plain flow threshold
    python -m benchmarks.spotting DATA injected    # known movements added to real videos
    python -m benchmarks.spotting DATA resting     # every event reported on real resting faces
    python -m benchmarks.spotting DATA strangers   # how often a cut swaps the face
    python -m benchmarks.spotting DATA speed       # 640×480; run it on an idle machine
    python -m benchmarks.spotting DATA length      # 30 minutes against 3; likewise

The portraits are those kept out of tuning and training.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

import microexpr
from benchmarks.recordings import inject, repeat, simulate
from microexpr.core.engine import Engine
from microexpr.core.events.series import runs, smoothed
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Scene
from microexpr.models.spotting.scores import Interval, Tally, Trial, count_matches, score_spotting
from microexpr.models.starter import split_portraits

SIMULATED = {30: (8, 30), 60: (6, 24), 200: (5, 15)}  # at each rate: recordings, and seconds
BASELINE_THRESHOLDS_PX = np.geomspace(0.05, 2, 25)
INJECTED = {"resting-1080p.mp4": 6, "webcam.mp4": 2}  # copies of each, for each size
INJECTED_SIZES = (0.01, 0.02, 0.04, 0.08)  # face units
RESTING = ("resting-1080p.mp4", "same-clip.mp4", "small-face.mkv", "two-faces.gif")
FIRST_SEED = 1000  # tuning used seeds from 0


def trial(spotted: list[Interval], courses: list[Course], result: microexpr.Spotting) -> Trial:
    coded = [Interval(round(each.onset_frame), round(each.offset_frame)) for each in courses]
    return Trial(spotted, coded, result.clip.frames / result.clip.fps)


def intervals(result: microexpr.Spotting) -> list[Interval]:
    return [Interval.of(event) for event in result.events]


def above_threshold(result: microexpr.Spotting, threshold_px: float) -> list[Interval]:
    """The baseline: where the largest region's flow, less its median in the segment, is high."""
    assert result.curves is not None
    flows = [result.curves.flow[s.start_frame : s.end_frame + 1] for s in result.segments]
    level = np.concatenate([np.abs(flow - np.nanmedian(flow, 0)).max(1) for flow in flows])
    high = smoothed(np.nan_to_num(level), 0.02 * result.clip.fps) > threshold_px
    found = [rows for rows in runs(high) if rows.stop - rows.start >= 0.1 * result.clip.fps]
    blinking = np.zeros(len(high), bool)
    for blink in result.blinks:
        blinking[blink.onset_frame : blink.offset_frame + 1] = True
    return [Interval(rows.start, rows.stop - 1) for rows in found if blinking[rows].mean() < 0.5]


def row(*cells: object) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def overall(trials: list[Trial]) -> Tally:
    return score_spotting(trials).overall


def portraits(data: Path) -> Iterator[Portrait]:
    landmarker = Engine().landmarker()
    return (Portrait.load(path, landmarker) for path in split_portraits(data / "portraits")[1])


def simulated(data: Path, work: Path) -> None:
    """The baseline is given its best threshold for each row, chosen on these very recordings."""
    faces, outcomes = enumerate(portraits(data), FIRST_SEED), []
    for fps, (count, seconds) in SIMULATED.items():
        for _, (seed, portrait) in zip(range(count), faces, strict=False):
            path = work / f"simulated-{seed}.mp4"
            scene = Scene(frames=fps * seconds, fps=fps, width=352, height=400, seed=seed)
            courses = simulate(path, portrait, scene)
            outcomes.append((fps, courses, microexpr.spot(path, curves=True)))
    row("fps", "Events", "Precision", "Recall", "F1", "False a minute", "Baseline's F1")
    for rate in (*SIMULATED, "all"):
        chosen = [(courses, result) for fps, courses, result in outcomes if rate in (fps, "all")]
        ours = overall([trial(intervals(result), courses, result) for courses, result in chosen])
        baseline = max(
            overall([trial(above_threshold(r, threshold), c, r) for c, r in chosen]).f1 or 0.0
            for threshold in BASELINE_THRESHOLDS_PX
        )
        figures = ours.precision, ours.recall, ours.f1, ours.false_alarms_per_minute
        row(rate, ours.coded, *figures, baseline)


def injected(data: Path, work: Path) -> None:
    """`New` false alarms match neither an added movement nor an event of the plain video."""
    landmarker = Engine().landmarker()
    row("Video", "Size, %", "px", "Added", "Found", "Recall", "False a minute", "New a minute")
    for name, copies in INJECTED.items():
        plain = microexpr.spot(data / "video" / name)
        for size in INJECTED_SIZES:
            trials = []
            for seed in range(FIRST_SEED, FIRST_SEED + copies):
                path = work / f"injected-{name}-{size}-{seed}.mp4"
                courses = inject(path, data / "video" / name, size, seed, landmarker)
                result = microexpr.spot(path)
                trials.append(trial(intervals(result), courses, result))
            tally, minutes = overall(trials), sum(each.seconds for each in trials) / 60
            known = sum(count_matches(t.spotted, [*t.coded, *intervals(plain)]) for t in trials)
            found = tally.coded, tally.matched, tally.recall
            false = tally.false_alarms_per_minute, (tally.spotted - known) / minutes
            row(name, round(100 * size), size * plain.face.interocular_px, *found, *false)


def resting(data: Path, work: Path) -> None:
    row("Video", "Seconds", "Events: kind, onset, apex, offset, px")
    for name in RESTING:
        result = microexpr.spot(data / "video" / name)
        events = [
            f"{e.kind} {e.onset_frame} {e.apex_frame} {e.offset_frame} {e.peak_px:.1f}"
            for e in result.events
        ]
        row(name, result.clip.frames / result.clip.fps, "; ".join(events) or "none")


def strangers(data: Path, work: Path) -> None:
    """Each person's neutral portrait, cut to their own smile and to six other people's."""
    paths, landmarker = split_portraits(data / "portraits")[1], Engine().landmarker()

    def filmed(path: Path) -> np.ndarray:
        scene = Scene(frames=2, width=352, height=400, head_px=0)
        return np.stack([*Simulation(Portrait.load(path, landmarker), scene).frames()])

    def is_followed(first: np.ndarray, then: np.ndarray) -> bool:
        gaps = microexpr.spot(np.concatenate([first, then]), fps=30).unmeasured
        return all(gap.reason != "face_lost" for gap in gaps)

    faces = [filmed(path) for path in paths]
    smiles = [filmed(path.with_stem(path.stem.replace("neutral", "smile"))) for path in paths]
    others = [(face, faces[i - step]) for i, face in enumerate(faces) for step in range(1, 7)]
    row("Cut to", "Pairs", "Followed")
    for name, pairs in (("own smile", [*zip(faces, smiles, strict=True)]), ("another", others)):
        row(name, len(pairs), sum(is_followed(*pair) for pair in pairs))


def repeated(data: Path, work: Path, fps: int, seconds: int, times: int) -> Path:
    """A simulated recording of 640×480, played so many times."""
    once, path = work / f"vga-{fps}.mp4", work / f"vga-{fps}-{times}.mp4"
    simulate(once, next(portraits(data)), Scene(frames=fps * seconds, fps=fps, seed=FIRST_SEED))
    if not path.exists():
        repeat(path, once, times)
    return path


def speed(data: Path, work: Path) -> None:
    """From the call to the result, with the networks loaded: the median of three runs."""
    row("fps", "Frames", "Frames a second")
    for fps, seconds in ((30, 20), (200, 3)):
        path, rates = repeated(data, work, fps, seconds, 5), []
        microexpr.spot(path, end_frame=30)
        for _ in range(3):
            start = perf_counter()
            frames = microexpr.spot(path).clip.frames
            rates.append(frames / (perf_counter() - start))
        row(fps, frames, round(median(rates)))


def length(data: Path, work: Path, minutes: list[int]) -> None:
    """The whole command, start-up included, in a process of its own."""
    row("Minutes", "Seconds taken", "Peak memory, MB")
    for count in minutes:
        path = repeated(data, work, 30, 20, 3 * count)
        command = [str(Path(sys.executable).with_name("microexpr")), "spot", str(path), "--json"]
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        start = perf_counter()
        child = os.posix_spawn(command[0], command, os.environ, file_actions=quiet)
        _, status, usage = os.wait4(child, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        row(count, perf_counter() - start, usage.ru_maxrss // 1024)


def main() -> None:
    parts = {part.__name__: part for part in (simulated, injected, resting, strangers, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=[*parts, "length"])
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "spotting")
    parser.add_argument("--minutes", type=int, nargs="+", default=[3, 30], help="for `length`")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    if arguments.part == "length":
        length(arguments.data, arguments.work, arguments.minutes)
    else:
        parts[arguments.part](arguments.data, arguments.work)


if __name__ == "__main__":
    main()
