"""What every worker does besides its tasks, so that no job waits for an operator."""

import logging
import time
from collections.abc import Container
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from http import HTTPStatus

from dbos import DBOS

from microexpr.app.jobs.batch import keep_clip
from microexpr.app.jobs.folder import JobFolder
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.presence import Watch
from microexpr.app.jobs.queue import Lane, Task
from microexpr.app.jobs.records import Status
from microexpr.app.problem import Problem
from microexpr.core.errors import MicroexprError

# A folder that has no order is being made, unless it is older than this.
_ORPHANED_SECONDS = 600
# A worker that has lost a task asks the database what became of it.
_REMEMBERED = timedelta(minutes=10)
_DONE = ["SUCCESS", "ERROR"]
_UNDONE = ["ENQUEUED", "PENDING", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_CRASHED = Problem.of(
    HTTPStatus.INTERNAL_SERVER_ERROR,
    "worker_crashed",
    "Every worker that took this on died, as when memory runs out. Their log may say more.",
)
_log = logging.getLogger(__name__)


class Upkeep:
    """Each step is safe to repeat, and for several workers to take at once.

    `in_hand` holds, at any moment, the ids of the tasks that the worker `name` is at work on.
    """

    def __init__(self, jobs: Jobs, name: str, in_hand: Container[str]) -> None:
        self._jobs, self._queue = jobs, jobs.queue
        self._name, self._in_hand = name, in_hand
        self._idle: set[str] = set()
        self._watch = Watch(jobs.settings)
        self._sweep_due = 0.0
        self._tidied: set[str] = set()

    def run(self) -> None:
        """One round."""
        self._relieve_the_dead()
        self._return_the_dropped()
        self._try_suspects()
        if time.monotonic() >= self._sweep_due:
            self._sweep()
            long_ago = (datetime.now(UTC) - _REMEMBERED).isoformat()
            self._queue.forget(
                self._queue.find(status=_DONE, completed_before=long_ago, limit=5000)
            )
            self._sweep_due = time.monotonic() + self._jobs.settings.worker_timeout_seconds

    def _relieve_the_dead(self) -> None:
        busy = {str(task.executor_id) for task in self._queue.find(status="PENDING")}
        if dead := self._watch.silent(busy):
            _log.warning("Passing on the tasks of %s, silent for too long.", ", ".join(dead))
            DBOS.recover_workflows(dead)
            self._queue.bell.ring()

    def _return_the_dropped(self) -> None:
        """A task whose end couldn't be recorded, as on a full disk, would stay ours for good."""
        own = self._queue.find(status="PENDING", executor_id=self._name)
        idle = [task for task in own if task.workflow_id not in self._in_hand]
        # One that is idle for a single round may only be starting or ending.
        if dropped := [task for task in idle if task.workflow_id in self._idle]:
            self._queue.hand_back(dropped)
        self._idle = {task.workflow_id for task in idle}

    def _try_suspects(self) -> None:
        """A task may only have been beside the one that kills, so it runs apart before it fails."""
        for suspect in self._queue.find(status="MAX_RECOVERY_ATTEMPTS_EXCEEDED"):
            if suspect.queue_name != Lane.SUSPECTS:
                self._queue.hand_back([suspect], Lane.SUSPECTS)
                continue
            _log.error("Giving up the task %s, whose workers keep dying.", suspect.workflow_id)
            task = Task.of(suspect.workflow_id)
            folder = self._jobs.place(task.job_id)
            if task.clip is None:
                folder.end(Status.FAILED, _CRASHED)
            elif folder.is_open:
                keep_clip(folder, task.clip, _CRASHED)
            self._queue.forget([suspect])

    def _sweep(self) -> None:
        """Queue each open job that has no task, and delete what a crash has left lying."""
        for job_id in sorted(set(self._jobs.ids()) - self._tidied):
            folder = self._jobs.place(job_id)
            its_tasks = partial(self._queue.find, workflow_id_prefix=job_id)
            is_lost = folder.is_open and not its_tasks(status=_UNDONE, limit=1)
            # One that is damaged, or is deleted meanwhile, must not stop the round.
            with suppress(MicroexprError, FileNotFoundError):
                if is_lost:
                    self._queue.forget(its_tasks(status=_DONE))
                    self._queue.add(Task(job_id), folder.order.kind)
                elif folder.has_ended or (not folder.exists and _is_old(folder)):
                    folder.tidy()
                    self._tidied.add(job_id)


def _is_old(folder: JobFolder) -> bool:
    return time.time() - folder.path.stat().st_mtime > _ORPHANED_SECONDS
