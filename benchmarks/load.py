"""The service under many clients who send good and bad requests. Run it on an idle Linux machine.

    python -m benchmarks.load

The server is a real process on loopback, and the clients share its cores. The library does the
same work before and after, on as many threads as the service uses. The exit status is 1 if any
answer is wrong or any file is left; the figures of speed and memory are only reported.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np
import psutil

from microexpr.app.analyzer import Analyzer
from microexpr.app.problem import Problem
from microexpr.app.settings import Settings
from microexpr.core.errors import InputError
from microexpr.core.limits import Limits
from microexpr.core.media.encode import write_video
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.sample import simulate
from tests.app.serving import END, FORM, PATIENCE_SECONDS, Server, eventually, part, running_server

BAD_SHARE = 0.4
# Batches that requests share may round differently. Another clip's result differs by far more.
TOLERANCE = 1e-3
HEALTH_PAUSE_SECONDS = 0.1
MEMORY_PAUSE_SECONDS = 2

Document = dict[str, Any]


@dataclass(eq=False)
class Case:
    """A request, and what the library answers to it."""

    path: Path
    fields: dict[str, str] = field(default_factory=dict)
    expected: Document = field(default_factory=dict)

    def body(self) -> bytes:
        fields = (part(name, text.encode()) for name, text in self.fields.items())
        return b"".join([part("file", self.path.read_bytes()), *fields, END])


def make_cases(folder: Path, analyzer: Analyzer) -> tuple[list[Case], list[Case]]:
    """Good ones, of 60 or 100 frames of 640×480 and all different, and bad ones."""
    simulate(folder / "smile.mp4", SimulationOptions(), analyzer.engine.landmarker())
    clip = open_clip(folder / "smile.mp4", Options(), Limits())
    smile = np.stack([frame.pixels for frame in clip.frames()])

    def video(name: str, frames: Any) -> Path:
        write_video(folder / f"{name}.mp4", frames, fps=200)
        return folder / f"{name}.mp4"

    def file(name: str, content: bytes) -> Path:
        (folder / name).write_bytes(content)
        return folder / name

    clips = [video(f"smile-{n}", np.roll(smile, 15 * n, axis=2)) for n in range(4)]
    options = [{}, {"fps": "150"}, {"start_frame": "15", "end_frame": "74"}]
    bad = [
        Case(file("empty", b"")),
        Case(file("noise", random.Random(0).randbytes(300_000))),
        Case(file("half", clips[0].read_bytes()[: clips[0].stat().st_size // 2])),
        Case(file("broken-zip", b"PK\3\4" + bytes(1000))),
        Case(video("one-frame", smile[:1])),
        Case(video("no-face", np.full((4, 96, 128), 128, np.uint8))),
        Case(clips[1], {"fps": "fast"}),
        Case(clips[2], {"end_frame": "9999"}),
        Case(clips[3], {"model": "unheard-of"}),
    ]
    return [Case(clip, fields) for clip in clips for fields in options], bad


def library_answer(analyzer: Analyzer, case: Case) -> Any:
    try:
        return analyzer.analyze(case.path, Options.checked(**case.fields))
    except InputError as error:
        return Problem.from_error(error)


def library_seconds(analyzer: Analyzer, cases: list[Case]) -> float:
    with ThreadPoolExecutor(analyzer.engine.clips_at_once) as pool:
        start = perf_counter()
        for _ in pool.map(lambda case: library_answer(analyzer, case), cases):
            pass
        return perf_counter() - start


def verdict(case: Case, status: int, content: bytes) -> str:
    """`right`, or the way in which the answer differs from the library's."""
    if status != case.expected.get("status", 200):
        return f"status {status}"
    got, expected = json.loads(content), case.expected
    if status != 200:
        return "right" if got == expected else "wrong problem"
    names = ("input_sha256", "settings")
    if any(got["provenance"][name] != expected["provenance"][name] for name in names):
        return "swapped"
    same = got["clip"] == expected["clip"] and all(
        np.allclose(ours, theirs, rtol=0, atol=TOLERANCE, equal_nan=True)
        for ours, theirs in zip(measurements(got), measurements(expected), strict=True)
    )
    return "right" if same else "wrong result"


def measurements(analysis: Document) -> list[np.ndarray]:
    parts = [
        analysis["face"]["landmarks"],
        analysis["mdmo"]["magnitudes_px"],
        *(analysis["curves"][name] for name in ("flow", "clm")),
        (analysis["event"] or {}).get("apex_frame"),
        (analysis["emotion"] or {}).get("probabilities", {}).get("positive"),
    ]
    return [np.array(each, float) for each in parts]


@dataclass
class Run:
    """What the clients and the watchers saw."""

    answers: list[tuple[Case, int, bytes]] = field(default_factory=list)
    health_ms: list[float] = field(default_factory=list)
    memory_bytes: list[int] = field(default_factory=list)
    seconds: float = 0


def tree_bytes(server: Server) -> int:
    """The resident memory of the server, its workers and its decoders."""
    root, total = psutil.Process(server.process_id), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def load(server: Server, cases: list[Case], clients: int) -> Run:
    """The clients use `http.client` and ready-made bodies, to take little of the server's cores."""
    run, waiting, done = Run(), iter(cases), Event()
    bodies = {case: case.body() for case in set(cases)}
    connect = partial(HTTPConnection, "127.0.0.1", server.client.base_url.port, PATIENCE_SECONDS)

    def send() -> None:
        with closing(connect()) as connection:
            for case in waiting:
                connection.request("POST", "/v1/analyze", bodies[case], {"Content-Type": FORM})
                response = connection.getresponse()
                run.answers.append((case, response.status, response.read()))

    def watch_health() -> None:
        with closing(connect()) as connection:
            while not done.wait(HEALTH_PAUSE_SECONDS):
                start = perf_counter()
                connection.request("GET", "/healthz")
                assert json.load(connection.getresponse())["status"] == "alive"
                run.health_ms.append(1000 * (perf_counter() - start))

    def watch_memory() -> None:
        while not done.wait(MEMORY_PAUSE_SECONDS):
            run.memory_bytes.append(tree_bytes(server))

    with ThreadPoolExecutor(clients + 2) as pool:
        watchers = [pool.submit(watch_health), pool.submit(watch_memory)]
        start = perf_counter()
        senders = wait([pool.submit(send) for _ in range(clients)]).done
        run.seconds = perf_counter() - start
        done.set()
    for task in (*senders, *watchers):
        task.result()
    return run


def report(run: Run, left: list[Path], library_rate: float) -> bool:
    """Print the table, and return whether everything was right."""
    verdicts = Counter(verdict(*each) for each in run.answers)
    statuses = Counter(status for _, status, _ in run.answers)
    rate = len(run.answers) / run.seconds
    fifths = [np.median(each) for each in np.array_split(run.memory_bytes, 5) if len(each)]
    rows = {
        "Answers by status": dict(sorted(statuses.items())),
        "500s": statuses[500],
        "Against the library's": dict(verdicts),
        "Files left": [path.name for path in left] or 0,
        "Memory of all processes, by fifth": ", ".join(f"{n / 1e6:.0f} MB" for n in fifths),
        "/healthz, median": f"{np.median(run.health_ms):.1f} ms",
        "/healthz, 99th percentile": f"{np.percentile(run.health_ms, 99):.1f} ms",
        "The service": f"{rate:.2f} requests/s",
        "The library": f"{library_rate:.2f} requests/s",
        "Their ratio": f"{rate / library_rate:.0%}",
    }
    for name, value in rows.items():
        print(f"| {name} | {value} |")
    return set(verdicts) == {"right"} and not left


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as clips, tempfile.TemporaryDirectory() as data:
        analyzer = Analyzer(Settings(data_dir=Path(data)))
        good, bad = make_cases(Path(clips), analyzer)
        for case in good + bad:
            case.expected = json.loads(library_answer(analyzer, case).model_dump_json())
        assert all(("status" in case.expected) == (case in bad) for case in good + bad)
        # The requests are ten shuffles of one round, so that a round is a fair sample of them.
        draw, size = random.Random(0), -(-arguments.requests // 10)
        round_ = [draw.choice(bad if n < BAD_SHARE * size else good) for n in range(size)]
        cases = [case for _ in range(10) for case in draw.sample(round_, size)]

        with running_server(Path(data), {}) as server:
            eventually(lambda: "microexpr_workers 0" not in server.client.get("/metrics").text)
            before = set(Path(data).rglob("*"))
            seconds = library_seconds(analyzer, cases[:size])
            run = load(server, cases, arguments.clients)
            seconds += library_seconds(analyzer, cases[-size:])
            left = [path for path in set(Path(data).rglob("*")) - before if path.is_file()]
    return 0 if report(run, left, 2 * size / seconds) else 1


if __name__ == "__main__":
    sys.exit(main())
