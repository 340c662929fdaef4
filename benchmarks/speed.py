"""The time and memory of each feature, through Python, the command line and HTTP.

    python -m benchmarks.speed PORTRAITS FOLDER [--rows ROW...] [--through INTERFACE...]

Run it on an idle machine. The simulated inputs are made in FOLDER once and kept; after that the
default rows take about 10 minutes on 2 cores. Python and HTTP are warm, and each command is cold.
Memory is the resident size of all the interface's processes together, at the highest of ten
samples a second. A warm process keeps what earlier rows made it take, so large inputs come last.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from shutil import rmtree
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import psutil

from benchmarks import inputs, interfaces
from benchmarks.inputs import DATABASE, RECORDING
from benchmarks.interfaces import Doer, Work
from microexpr.app.settings import Settings
from microexpr.core.features.catalogue import CATALOGUE, MainDirections

INTERFACES = {"python": interfaces.python, "cli": interfaces.command_line, "http": interfaces.http}


@dataclass(frozen=True)
class Row:
    """Unless it is `cached`, the feature cache is emptied before each run."""

    title: str
    kind: str = "analyze"
    input: str = "100-frames.mp4"
    options: dict[str, str] = field(default_factory=dict)
    through: tuple[str, ...] = tuple(INTERFACES)
    cached: bool = False

    def work(self, folder: Path) -> Work:
        return Work(self.kind, folder / self.input, self.options)


_CLASSES = {"classes": "paper"}
ROWS = {
    "help": Row("`--help`", "help", through=("cli",)),
    "10-frames": Row("640×480, 10 frames", input="10-frames.mp4"),
    "crop": Row("280×340, 100 frames", input="280x340.mp4"),
    "clip": Row("640×480, 100 frames"),
    "paper": Row("… with `preset=paper`", options={"preset": "paper"}),
    **{
        name: Row(f"… with `features={name}`", options={"features": name})
        for name in CATALOGUE
        if name != MainDirections.name
    },
    "report": Row("… with a report, or the viewer's pictures", "report"),
    "overlay": Row("… with an overlay video", "overlay", through=("python", "cli")),
    "1000-frames": Row("640×480, 1,000 frames", input="1000-frames.mp4"),
    "spot": Row("Spotting, 900 frames at 30 fps", "spot", RECORDING),
    "spot-report": Row("… with a report", "spot-report", RECORDING, through=("cli",)),
    "batch": Row("A batch of 250 clips", "batch", DATABASE, {"fps": "200"}),
    "evaluate": Row("Evaluating 250 clips", "evaluate", DATABASE, _CLASSES),
    "cached": Row("… from the feature cache", "evaluate", DATABASE, _CLASSES, cached=True),
    "4k": Row("3840×2160, 100 frames", input="4k.mp4"),
    "compare": Row("Comparing every feature on 250 clips", "compare", DATABASE, _CLASSES, ("cli",)),
}
DEFAULT_ROWS = [name for name in ROWS if name != "compare"]
# A job as well, so that the server's worker has started before anything is timed.
_WARM_UP = [ROWS["10-frames"], Row("", "spot", ROWS["10-frames"].input)]


def resident_bytes() -> int:
    """Of every process below this one. Libraries that they share count in each."""
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += child.memory_info().rss
    return total


def watched(call: Callable[[], object]) -> tuple[float, int]:
    """The seconds that it takes, and the most memory seen meanwhile."""
    start, peak = perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        while wait([running], 0.1).not_done:
            peak = max(peak, resident_bytes())
        running.result()
    return perf_counter() - start, max(peak, resident_bytes())


def runs(row: Row, do: Doer, folder: Path, least_seconds: float) -> Iterator[tuple[float, int]]:
    call = partial(do, row.work(folder))
    if row.cached:
        call()
    deadline = perf_counter() + least_seconds
    while True:
        if not row.cached:
            rmtree(Settings.from_environment().cache_dir, ignore_errors=True)
        yield watched(call)
        if perf_counter() > deadline:
            return


def column(interface: str, rows: list[Row], folder: Path, least_seconds: float) -> Iterator[str]:
    """Each row's cell: its median time and its peak memory."""
    with INTERFACES[interface]() as do:
        for row in _WARM_UP:
            do(row.work(folder))
        for row in rows:
            if interface not in row.through:
                yield ""
                continue
            seconds, peaks = zip(*runs(row, do, folder, least_seconds), strict=True)
            cell = f"{median(seconds):.3g} s, {max(peaks) / 1e9:.2f} GB"
            print(f"{interface}: {row.title}: {cell}, {len(seconds)} runs", file=sys.stderr)
            yield cell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("portraits", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=DEFAULT_ROWS)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--seconds", type=float, default=2, help="repeat each cell for this long")
    arguments = parser.parse_args()
    rows, folder = [ROWS[name] for name in arguments.rows], arguments.folder.resolve()
    for row in rows + _WARM_UP:
        inputs.make(row.input, folder, arguments.portraits)
    with TemporaryDirectory() as scratch:
        os.environ.update(MICROEXPR_DATA_DIR=scratch, MICROEXPR_DATASETS_DIR=str(folder))
        columns = [[*column(name, rows, folder, arguments.seconds)] for name in arguments.through]
    print("| Work |", " | ".join(arguments.through), "|")
    print("|---" * (1 + len(columns)) + "|")
    for row, *cells in zip(rows, *columns, strict=True):
        print(f"| {row.title} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
