"""A job's folder. Any number of processes may work on it at once, and the first to write wins."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from microexpr.app.data_folder import is_disk_full
from microexpr.app.jobs.records import (
    SHAPES,
    Advance,
    Ending,
    Job,
    Order,
    Result,
    Status,
    formats_of,
)
from microexpr.app.problem import Problem
from microexpr.core.errors import Code, InputError, SetupError
from microexpr.core.files import write_atomically
from microexpr.core.records import Record

_Stored = TypeVar("_Stored", bound=Record)


class JobFolder:
    """`input` holds the upload and what came of it, and `work` what lets the job resume."""

    def __init__(self, path: Path) -> None:
        self.path, self.id = path, path.name
        self.input, self.work = path / "input", path / "work"
        self.upload = self.input / "upload"
        self._results = path / "results"
        self._order, self._ending = path / "order.json", path / "ending.json"
        self._advance = self.work / "advance.json"

    def create(self, order: Order, upload: Path | None) -> None:
        """Take the upload in. The order is written last, and from then on the job exists."""
        for folder in (self.input, self.work, self._results):
            folder.mkdir(parents=True)
        if upload:
            shutil.move(upload, self.upload)
            with self.upload.open("rb") as file:
                os.fsync(file.fileno())
        write_atomically(self._order, order.model_dump_json().encode())

    @property
    def exists(self) -> bool:
        return self._order.exists()

    @property
    def has_ended(self) -> bool:
        return self._ending.exists()

    @property
    def is_open(self) -> bool:
        """Whether work is still wanted."""
        return not self.has_ended and self.exists

    @cached_property
    def order(self) -> Order:
        if order := self._read(self._order, Order):
            return order
        raise no_such_job(self.id)

    def job(self) -> Job:
        """Its state at this moment."""
        # In this order, a job that ends meanwhile can't seem queued again.
        advance, ending = self._read(self._advance, Advance), self._read(self._ending, Ending)
        if ending:
            advance = Advance(progress=ending.status is Status.SUCCEEDED, stage=None)
        else:
            ending = Ending(status=Status.RUNNING if advance else Status.QUEUED, ended_at=None)
        return Job(
            id=self.id,
            formats=formats_of(self.order),
            **dict(self.order) | dict(ending) | dict(advance or Advance(progress=0, stage=None)),
        )

    def advance(self, stage: str, progress: float) -> None:
        """Work that is repeated after a crash doesn't set the progress back."""
        earlier = self._read(self._advance, Advance)
        latest = Advance(progress=max(progress, earlier.progress if earlier else 0), stage=stage)
        write_atomically(self._advance, latest.model_dump_json().encode())

    def part(self, number: int = 0) -> Path:
        """Where a result lies. A batch has a part for each clip, and the other kinds have one."""
        return self._results / f"{number}.json"

    def keep_part(self, text: str, number: int = 0) -> None:
        with suppress(FileExistsError):
            write_atomically(self.part(number), text.encode(), overwrite=False)

    def parts(self) -> Iterator[bytes]:
        """The JSON of each, read as it is wanted. Raises at once unless the job has succeeded."""
        job = self.job()
        if job.status is not Status.SUCCEEDED:
            reason = f" {job.error.detail}" if job.error else ""
            detail = f"The job has no result, since its status is {job.status}.{reason}"
            raise InputError(Code.NO_RESULT, detail)
        count = sum(1 for _ in self._results.glob("[0-9]*.json"))
        # If none is left the job was deleted this instant, as reading one will say.
        return map(self._read_part, range(count or 1))

    def result(self) -> Result:
        """Of any kind but a batch, whose clips are read one at a time from `parts`."""
        return self._parsed(next(self.parts()), SHAPES[self.order.kind].result, "result")

    def kept_upload(self) -> Path:
        if not (self.order.keep and self.upload.exists()):
            detail = "The job's upload was not kept. Send it again with keep=true."
            raise InputError(Code.NOT_FOUND, detail)
        return self.upload

    def end(self, status: Status, error: Problem | None = None) -> bool:
        """Only the first call counts, whichever process makes it. True if this was that call."""
        ending = Ending(status=status, error=error).model_dump_json().encode()
        try:
            write_atomically(self._ending, ending, overwrite=False)
        except (FileExistsError, FileNotFoundError):
            return False
        except OSError as fault:
            if not (is_disk_full(fault) and self.is_open):
                raise
            self._clear(status)  # That makes room to say what happened.
            write_atomically(self._ending, ending, overwrite=False)
        finally:
            self.tidy()
        return True

    def tidy(self) -> None:
        """Delete what an ended or deleted job has no more use for, or a late worker has added."""
        try:
            # NFS may remember for a while that a name was absent, but it checks before it lists.
            is_deleted = self._order not in self.path.iterdir()
        except FileNotFoundError:
            return
        if is_deleted:
            shutil.rmtree(self.path, ignore_errors=True)
        elif ending := self._read(self._ending, Ending):
            self._clear(ending.status)

    def remove(self) -> None:
        self._order.unlink(missing_ok=True)
        self.tidy()

    def _clear(self, status: Status) -> None:
        unwanted = [self.work]
        if status is not Status.SUCCEEDED:
            unwanted.append(self._results)
        if status is Status.CANCELLED or not self.order.keep:
            unwanted.append(self.input)
        for folder in unwanted:
            shutil.rmtree(folder, ignore_errors=True)

    def _read_part(self, number: int) -> bytes:
        try:
            return self.part(number).read_bytes()
        except FileNotFoundError:
            raise no_such_job(self.id) from None

    def _read(self, path: Path, record: type[_Stored]) -> _Stored | None:
        try:
            return self._parsed(path.read_bytes(), record, path.name)
        except FileNotFoundError:
            return None

    def _parsed(self, text: bytes, record: type[_Stored], name: str) -> _Stored:
        try:
            return record.model_validate_json(text)
        except ValidationError as error:
            detail = f"The {name} of job {self.id} is damaged, or from a later microexpr."
            raise SetupError(Code.UNAVAILABLE, detail) from error


def no_such_job(job_id: str) -> InputError:
    return InputError(Code.NOT_FOUND, f"There is no job {job_id!r}. It may have been deleted.")
