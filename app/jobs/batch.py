"""A batch: one task lists its clips, each clip is a task, and whichever is last ends the job."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from microexpr.app.jobs.assignment import Assignment
from microexpr.app.jobs.folder import JobFolder
from microexpr.app.jobs.inputs import Inputs, open_inputs
from microexpr.app.jobs.queue import Task
from microexpr.app.jobs.records import BatchClip, JobKind, Order, Status
from microexpr.app.jobs.unpacking import faults_of
from microexpr.app.problem import Problem
from microexpr.core.errors import Code, InputError
from microexpr.core.files import write_atomically
from microexpr.core.results import Analysis
from microexpr.models.datasets.clips import ClipIndex, clip_of

_LIST = "clips.json"


def batch(work: Assignment) -> None:
    folder, number = work.folder, work.task.clip
    if number is None:
        return _share_out(work)
    if folder.part(number).exists():
        return _take_stock(folder, number + 1)
    path = open_inputs(folder, work.settings).tree(_names(folder)[number], "dataset")
    return keep_clip(folder, number, work.analyzer.analyze(path, folder.order.checked_options))


def keep_clip(folder: JobFolder, number: int, outcome: Analysis | Problem) -> None:
    """Store it, and end the job if no other clip is left."""
    _keep(folder, number, outcome)
    _take_stock(folder, number + 1)


def _keep(folder: JobFolder, number: int, outcome: Analysis | Problem) -> None:
    # A file name that isn't valid Unicode can't go into the result as it is.
    name = _names(folder)[number].encode(errors="backslashreplace").decode()
    if isinstance(outcome, Problem):
        clip = BatchClip(name=name, error=outcome)
    else:
        clip = BatchClip(name=name, analysis=outcome)
    folder.keep_part(clip.model_dump_json(), number)


def _share_out(work: Assignment) -> None:
    folder = work.folder
    folder.advance("Finding the clips", 0)
    inputs = open_inputs(folder, work.settings)
    spoiled = _spoiled_clips(inputs) if folder.order.uploaded else {}
    if not (folder.work / _LIST).exists():
        with suppress(FileExistsError):
            names = json.dumps(_find_clips(folder.order, inputs, spoiled))
            write_atomically(folder.work / _LIST, names.encode(), overwrite=False)
    for number, name in enumerate(_names(folder)):
        if not folder.is_open or folder.part(number).exists():
            continue
        if name in spoiled:
            _keep(folder, number, work.problem(spoiled[name]))
        else:
            work.queue.add(Task(folder.id, number), JobKind.BATCH)
    _take_stock(folder, 0)


def _spoiled_clips(inputs: Inputs) -> dict[str, InputError]:
    """By name, those with a file that couldn't be unpacked."""
    faults = faults_of(inputs.root).items()
    return {str(clip): fault for file, fault in faults if (clip := clip_of(PurePosixPath(file)))}


def _find_clips(order: Order, inputs: Inputs, spoiled: Iterable[str]) -> list[str]:
    top = inputs.tree(order.dataset or ".", "dataset")
    paths = [clip.path for clip in ClipIndex(top).clips]
    # A clip whose name the file system refused is listed too, so that its error is seen.
    paths += [inputs.root / name for name in spoiled if (inputs.root / name).is_relative_to(top)]
    if not paths:
        detail = f"{order.name} holds no videos, ZIPs or folders of numbered frames."
        raise InputError(Code.BAD_DATASET, detail, "dataset")
    return [path.relative_to(inputs.root).as_posix() for path in dict.fromkeys(paths)]


def _names(folder: JobFolder) -> Sequence[str]:
    return _listed(folder.work / _LIST)


@lru_cache(maxsize=4)
def _listed(path: Path) -> Sequence[str]:
    """A list is written once, and every clip's task needs it."""
    return tuple(json.loads(path.read_bytes()))


def _take_stock(folder: JobFolder, reached: int) -> None:
    """Clips are handed out in order, so how many have been `reached` measures the progress."""
    total = len(_names(folder))
    # From the back, so that this takes one look until the last clip is done.
    if all(folder.part(number).exists() for number in reversed(range(total))):
        folder.end(Status.SUCCEEDED)
    else:
        folder.advance("Analysing clips", min(reached, total - 1) / total)
