"""Submitting, finding and deleting jobs."""

import logging
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from microexpr.app.data_folder import storing_in
from microexpr.app.jobs.folder import JobFolder, no_such_job
from microexpr.app.jobs.inputs import check_paths
from microexpr.app.jobs.presence import count_present
from microexpr.app.jobs.queue import Queue, Task
from microexpr.app.jobs.records import Job, JobKind, Order, Status
from microexpr.app.settings import Settings
from microexpr.core.errors import InputError, SetupError
from microexpr.models.store import ModelStore

_ID = re.compile("[0-9a-f]{32}")
_log = logging.getLogger(__name__)


class Jobs:
    """Every method blocks. Only `submit` and `check` need the database."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.queue = Queue(settings)
        self._ended: dict[str, Status] = {}

    def check(self) -> None:
        """Raise a `SetupError` unless a job could be queued."""
        self.queue.check()

    def submit(self, order: Order, upload: Path | None) -> Job:
        """Take the upload and queue the job, or raise and leave nothing behind."""
        self._refuse_what_would_fail(order)
        # The time comes first, so that ids sort by age.
        folder = self.place(f"{time.time_ns():016x}{token_hex(8)}")
        try:
            with storing_in(self.settings.jobs_dir):
                folder.create(order, upload)
            job = folder.job()
            self.queue.add(Task(folder.id), order.kind)
        except BaseException:
            folder.remove()
            raise
        _log.info("Queued the %s job %s.", order.kind, folder.id)
        return job

    def folder(self, job_id: str) -> JobFolder:
        """Raises an `InputError` if there is no such job."""
        folder = self.place(job_id)
        if not (_ID.fullmatch(job_id) and folder.exists):
            raise no_such_job(job_id)
        return folder

    def place(self, job_id: str) -> JobFolder:
        """The folder of an id of our own making, whether or not the job exists."""
        return JobFolder(self.settings.jobs_dir / job_id)

    def ids(self) -> list[str]:
        """The newest first, with any job that is being made or deleted."""
        names = (path.name for path in self.settings.jobs_dir.glob("*"))
        return sorted(filter(_ID.fullmatch, names), reverse=True)

    def __iter__(self) -> Iterator[Job]:
        """The newest first."""
        return filter(None, map(self._readable, self.ids()))

    def counts(self) -> dict[Status, int]:
        """A job that has ended never changes, and so is read only once."""
        statuses = {}
        for job_id in self.ids():
            if status := self._ended.get(job_id):
                statuses[job_id] = status
            elif job := self._readable(job_id):
                statuses[job_id] = job.status
        under_way = Status.QUEUED, Status.RUNNING
        self._ended = {key: status for key, status in statuses.items() if status not in under_way}
        return dict.fromkeys(Status, 0) | Counter(statuses.values())

    def workers(self) -> int:
        """How many have been heard from lately."""
        return count_present(self.settings)

    def delete(self, job_id: str) -> None:
        """Cancel a job that is under way and delete its files, or remove one that has ended."""
        folder = self.folder(job_id)
        if not (folder.is_open and folder.end(Status.CANCELLED)):
            folder.remove()
        # This only saves time, since a worker drops any task whose job has ended.
        with suppress(SetupError):
            self.queue.forget(self.queue.find(workflow_id_prefix=job_id, status="ENQUEUED"))

    def _refuse_what_would_fail(self, order: Order) -> None:
        options, store = order.checked_options, ModelStore(self.settings.models_dir)
        if order.kind is JobKind.TRAIN:
            store.require_free(options.name, overwrite=options.overwrite)
        elif order.kind is not JobKind.EVALUATE:
            store.get(options.model)
        if not order.uploaded:
            check_paths(order, self.settings)

    def _readable(self, job_id: str) -> Job | None:
        """A damaged job is logged, so that it doesn't hide the others."""
        try:
            return self.place(job_id).job()
        except InputError:
            return None
        except SetupError as error:
            _log.warning("%s", error)
            return None
