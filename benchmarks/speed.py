"""The speed and memory of warm HTTP requests, and of a cold command. Run it on an idle machine.

    python -m benchmarks.speed PORTRAIT

The server is a real process on loopback. Memory is its peak resident size, which needs Linux.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from microexpr.core.engine import Engine
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.sample import simulate
from tests.app.serving import COMMAND, Server, post_clip, running_server

_SHORT = {"frames": 10, "onset_frame": 0, "apex_frame": 4, "offset_frame": 9}
# Name, the clip, the request's fields, and how often it is timed. Memory grows down the list.
CASES = [
    ("640×480, 100 frames", {}, {}, 15),
    ("640×480, 10 frames", _SHORT, {}, 9),
    ("280×340, 100 frames", {"width": 280, "height": 340}, {}, 9),
    ("640×480, 100 frames, `preset=paper`", {}, {"preset": "paper"}, 3),
    ("640×480, 1,000 frames", {"frames": 1000}, {}, 3),
    (
        "3840×2160, 100 frames",
        {"width": 3840, "height": 2160, "interocular_px": 400, "noise": 0},
        {},
        1,
    ),
]


def seconds(call: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return median(once() for _ in range(repeats))


def request(server: Server, path: Path, fields: dict[str, str]) -> None:
    post_clip(server.client, path, **fields).raise_for_status()


def peak_bytes(process: int) -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("portrait", type=Path)
    parser.add_argument("--clips", type=Path, help="a folder that keeps the clips between runs")
    arguments = parser.parse_args()
    landmarker = Engine().landmarker()
    with tempfile.TemporaryDirectory() as scratch:
        paths = [(arguments.clips or Path(scratch)) / f"{n}.mp4" for n in range(len(CASES))]
        for path, (_, clip, _, _) in zip(paths, CASES, strict=True):
            if not path.exists():
                simulate(
                    path,
                    SimulationOptions(portrait=arguments.portrait, peak_px=1, **clip),
                    landmarker,
                )
        with running_server(Path(scratch), {}) as server:
            for path, (name, clip, fields, repeats) in zip(paths, CASES, strict=True):
                took = seconds(partial(request, server, path, fields), repeats)
                rate, memory = clip.get("frames", 100) / took, peak_bytes(server.process_id) / 1e9
                print(f"| {name} | {took:.2f} s | {rate:.0f} frames/s | {memory:.2f} GB |")
        for words in (["--help"], ["analyze", paths[0]]):
            run = partial(subprocess.run, [COMMAND, *words], check=True, capture_output=True)
            print(f"microexpr {words[0]}, cold: {seconds(run, 5):.2f} s")


if __name__ == "__main__":
    main()
