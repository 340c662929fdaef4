"""A batch: one task lists its clips, each clip is a task, and whichever is last ends the job."""

import json
from contextlib import suppress

from microexpr.app.jobs.assignment import Assignment
from microexpr.app.jobs.folder import JobFolder
from microexpr.app.jobs.inputs import open_inputs
from microexpr.app.jobs.queue import Task
from microexpr.app.jobs.records import BatchClip, JobKind, Status
from microexpr.app.problem import Problem
from microexpr.core.errors import Code, InputError
from microexpr.core.files import write_atomically
from microexpr.core.results import Analysis
from microexpr.models.datasets.clips import ClipIndex

_LIST = "clips.json"


def batch(work: Assignment) -> None:
    folder, number = work.folder, work.task.clip
    if number is None:
        return _share_out(work)
    if folder.part(number).exists():
        return _take_stock(folder)
    path = open_inputs(folder, work.settings).tree(_names(folder)[number], "dataset")
    return keep_clip(folder, number, work.analyzer.analyze(path, folder.order.checked_options))


def keep_clip(folder: JobFolder, number: int, outcome: Analysis | Problem) -> None:
    # A file name that isn't valid Unicode can't go into the result as it is.
    name = _names(folder)[number].encode(errors="backslashreplace").decode()
    if isinstance(outcome, Problem):
        clip = BatchClip(name=name, error=outcome)
    else:
        clip = BatchClip(name=name, analysis=outcome)
    folder.keep_part(clip.model_dump_json(), number)
    _take_stock(folder)


def _share_out(work: Assignment) -> None:
    folder = work.folder
    if not (folder.work / _LIST).exists():
        folder.advance("Finding the clips", 0)
        with suppress(FileExistsError):
            names = json.dumps(_find_clips(work))
            write_atomically(folder.work / _LIST, names.encode(), overwrite=False)
    for number in range(len(_names(folder))):
        if folder.is_open and not folder.part(number).exists():
            work.queue.add(Task(folder.id, number), JobKind.BATCH)
    _take_stock(folder)


def _find_clips(work: Assignment) -> list[str]:
    inputs = open_inputs(work.folder, work.settings)
    clips = ClipIndex(inputs.tree(work.folder.order.dataset or ".", "dataset")).clips
    if not clips:
        detail = f"{work.folder.order.name} holds no videos, ZIPs or folders of numbered frames."
        raise InputError(Code.BAD_DATASET, detail, "dataset")
    return [clip.path.relative_to(inputs.root).as_posix() for clip in clips]


def _names(folder: JobFolder) -> list[str]:
    names: list[str] = json.loads((folder.work / _LIST).read_bytes())
    return names


def _take_stock(folder: JobFolder) -> None:
    done, total = folder.count_parts(), len(_names(folder))
    if done == total:
        folder.end(Status.SUCCEEDED)
    else:
        folder.advance("Analysing clips", done / total)
