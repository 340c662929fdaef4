"""The work on one upload of footage: analysing a clip, or spotting a recording."""

from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

from pydantic import ValidationError

from microexpr.app.jobs.assignment import Assignment
from microexpr.core.files import write_atomically
from microexpr.core.spotting.results import Segment, Spotting


def analyze(work: Assignment) -> None:
    folder = work.folder
    folder.advance("Analysing the clip", 0)
    analysis = work.analyzer.analyze(folder.upload, folder.order.checked_options)
    work.succeed(analysis.model_dump_json())


def spot(work: Assignment) -> None:
    work.folder.advance("Opening the recording", 0)
    while True:
        # If a worker that was taken for dead stores a segment first, this one goes on from that.
        with suppress(FileExistsError):
            return work.succeed(_resume(work).model_dump_json())


def _resume(work: Assignment) -> Spotting:
    folder = work.folder

    def place(number: int) -> Path:
        return folder.work / f"segment-{number}.json"

    stored = list(takewhile(Path.exists, map(place, count())))
    try:
        kept = [Segment.model_validate_json(path.read_bytes()) for path in stored]
    except ValidationError:  # They are another release's, so the work starts again.
        kept = []
        for path in reversed(stored):
            path.unlink(missing_ok=True)
    places = map(place, count(len(kept)))

    def keep(segment: Segment) -> None:
        write_atomically(next(places), segment.model_dump_json().encode(), overwrite=False)

    options = folder.order.checked_options
    return work.analyzer.spot(
        folder.upload, options, progress=work.progress(), keep=keep, kept=kept
    )
