"""Doing one piece of work through Python, the command line or HTTP, for `benchmarks.speed`.

Each interface works in child processes, on the data folder that the environment names.
"""

import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import httpx

import microexpr
from microexpr.app.analyzer import Analyzer
from microexpr.app.pictures.video import write_overlay
from microexpr.app.reports.clip import clip_report
from microexpr.app.settings import Settings
from microexpr.core.analysis import Study
from microexpr.core.engine import Engine
from microexpr.core.options import Options
from microexpr.models.datasets.clips import ClipIndex
from microexpr.models.experiments.compare import compare_features
from microexpr.models.experiments.evaluate import evaluate_dataset
from microexpr.models.extraction.cache import FeatureCache
from microexpr.models.extraction.dataset import Extractor
from microexpr.models.options import CompareOptions, EvaluateOptions
from microexpr.models.recognition import studied
from tests.app.serving import COMMAND, post_clip, running_server


@dataclass(frozen=True)
class Work:
    """`kind` is a command, a kind of job or a thing to look at, and `options` are its fields."""

    kind: str
    path: Path
    options: dict[str, str]


Doer = Callable[[Work], object]


@contextmanager
def python() -> Iterator[Doer]:
    """One interpreter that stays warm."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield lambda work: pool.submit(_call, work).result()


@contextmanager
def command_line() -> Iterator[Doer]:
    """A cold process each time."""
    yield lambda work: subprocess.run([COMMAND, *_words(work)], check=True, capture_output=True)


@contextmanager
def http() -> Iterator[Doer]:
    """A warm server on loopback, with its worker. A job lasts until its result has arrived."""
    with running_server(Settings.from_environment().data_dir, {}) as server:
        yield lambda work: _request(server.client, work)


def _call(work: Work) -> None:
    path, options = work.path, work.options
    match work.kind:
        case "analyze":
            microexpr.analyze(path, **options)
        case "spot":
            microexpr.spot(path, **options)
        case "report":
            _scratch("report.html").write_bytes(clip_report(path.name, *_studied(work)).html())
        case "overlay":
            write_overlay(_scratch("overlay.mp4"), *_studied(work))
        case "batch":
            for clip in _clips(path):
                microexpr.analyze(clip, **options)
        case "evaluate":
            evaluate_dataset(path, EvaluateOptions(**options), _extractor())
        case "compare":
            compare_features(path, CompareOptions(**options), _extractor())
        case kind:
            raise ValueError(f"Python has no {kind}")


@cache
def _analyzer() -> Analyzer:
    return Analyzer(Settings.from_environment())


def _extractor() -> Extractor:
    return Extractor(_analyzer().engine, FeatureCache(Settings.from_environment().cache_dir))


def _studied(work: Work) -> tuple[Study, Engine]:
    options, engine = Options(**work.options), _analyzer().engine
    return studied(work.path, options, engine=engine, store=_analyzer().store), engine


def _scratch(name: str) -> Path:
    return Settings.from_environment().data_dir / name


def _clips(folder: Path) -> list[Path]:
    return [clip.path for clip in ClipIndex(folder).clips]


def _words(work: Work) -> list[str | Path]:
    flags = ["--json", *(f"--{name}={value}" for name, value in work.options.items())]
    match work.kind:
        case "help":
            return ["--help"]
        case "batch":
            return ["analyze", *_clips(work.path), *flags]
        case "report":
            return ["analyze", work.path, "--report", _scratch("report.html"), *flags]
        case "overlay":
            return [
                "analyze",
                work.path,
                "--overlay",
                _scratch("overlay.mp4"),
                "--overwrite",
                *flags,
            ]
        case "spot-report":
            return ["spot", work.path, "--report", _scratch("report.html"), *flags]
    return [work.kind, work.path, *flags]


def _request(client: httpx.Client, work: Work) -> None:
    match work.kind:
        case "analyze":
            answer = post_clip(client, work.path, **work.options)
        case "report":
            # The viewer's way to the same pictures.
            kept = Work("analyze", work.path, work.options | {"keep": "true"})
            answer = client.get(f"{_finished_job(client, kept)}/view")
        case _:
            answer = client.get(f"{_finished_job(client, work)}/result")
    answer.raise_for_status()


def _finished_job(client: httpx.Client, work: Work) -> str:
    """The job's address. A file is uploaded, and a folder is named in the datasets folder."""
    if work.path.is_dir():
        form = {"files": {"dataset": (None, work.path.name)}}
    else:
        form = {"files": {"file": (work.path.name, work.path.read_bytes())}}
    accepted = client.post(f"/v1/jobs/{work.kind}", data=work.options, **form).raise_for_status()
    address, start = accepted.headers["Location"], time.monotonic()
    while not (job := client.get(address).json())["ended_at"]:
        # Asking often would take the cores from the job; this adds 2% at most to a long one.
        time.sleep(max(0.02, (time.monotonic() - start) / 50))
    if job["status"] != "succeeded":
        raise RuntimeError(f"the {work.kind} job ended as {job['status']}: {job['error']}")
    return address
