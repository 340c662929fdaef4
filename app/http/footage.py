"""A finished job on one clip or recording, as the viewer's routes take it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import Depends

from microexpr.app.http.jobs import CurrentJobs
from microexpr.app.jobs.folder import JobFolder
from microexpr.app.jobs.records import JobKind
from microexpr.app.viewer.review_file import ReviewFile
from microexpr.core.errors import Code, InputError
from microexpr.core.exports.columns import Result
from microexpr.core.options import Options
from microexpr.core.spotting.results import Spotting

_Result = TypeVar("_Result", bound=Result)

FOOTAGE_PROBLEMS = {
    404: "There is no such job or event, the job is of another kind, or its upload was not kept.",
    409: "The job has not succeeded, or not yet.",
    422: "The request is at fault, or those frames can't be measured.",
    503: "The service is busy, or the job's files are damaged.",
}


@dataclass(frozen=True)
class Footage:
    """A recording's `result` comes without its curves."""

    folder: JobFolder
    options: Options
    result: Result
    review_file: ReviewFile

    def result_as(self, kind: type[_Result]) -> _Result:
        """For a route that only a clip has, or only a recording."""
        if not isinstance(self.result, kind):
            raise wrong_kind(self.folder)
        return self.result


def wrong_kind(folder: JobFolder) -> InputError:
    detail = f"A job of the kind {folder.order.kind} has no such thing. /docs says which kinds do."
    return InputError(Code.NOT_FOUND, detail)


def _footage(id: str, jobs: CurrentJobs) -> Footage:
    folder = jobs.folder(id)
    result = _result(folder.path)
    return Footage(folder, folder.order.checked_options, result, ReviewFile(folder.path))


# Every key that a coder presses asks for the result, which never changes and may be large.
@lru_cache(maxsize=8)
def _result(path: Path) -> Result:
    folder = JobFolder(path)
    if folder.order.kind is JobKind.BATCH or not isinstance(result := folder.result(), Result):
        raise wrong_kind(folder)
    return result.model_copy(update={"curves": None}) if isinstance(result, Spotting) else result


CurrentFootage = Annotated[Footage, Depends(_footage)]
