"""A worker: it takes tasks from the queue, and does them on one device."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from http import HTTPStatus
from threading import Event, Semaphore, Thread
from typing import TypeVar

from dbos import DBOS
from dbos import error as dbos_errors

from microexpr.app.analyzer import Analyzer
from microexpr.app.jobs import batch, experiments, footage
from microexpr.app.jobs.assignment import Assignment, UnwantedError
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.presence import BEATS_A_TIMEOUT, Presence
from microexpr.app.jobs.queue import WORKFLOW, Lane, OutageError, Task
from microexpr.app.jobs.records import JobKind, Status
from microexpr.app.jobs.upkeep import Upkeep
from microexpr.app.logs import request_id
from microexpr.app.settings import Settings
from microexpr.core.errors import MicroexprError

# So a task has three tries in its own lane, and then three among the suspects.
_RECOVERIES = 2
_RETRY_SECONDS = 5
_LISTEN_SECONDS = 0.25
_SPARE_CLIPS = 2  # held ready, so that no core waits for the next look at the queue
# A signal to the whole process group may kill a decoder a moment before it is noticed here.
_DOUBT_SECONDS = 0.2
_WORK: dict[JobKind, Callable[[Assignment], None]] = {
    JobKind.ANALYZE: footage.analyze,
    JobKind.SPOT: footage.spot,
    JobKind.BATCH: batch.batch,
    JobKind.EVALUATE: experiments.evaluate,
    JobKind.TRAIN: experiments.train,
}
_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


class Worker:
    """A process has one, since DBOS is global."""

    def __init__(self, settings: Settings) -> None:
        self._jobs = Jobs(settings)
        self._analyzer = Analyzer(settings, isolated=True)
        # It is handed more clips than it should work on at once.
        self._clip_turns = Semaphore(self._analyzer.engine.clips_at_once)
        self._presence = Presence(settings)
        self._stopping = Event()
        self._in_hand: list[str] = []

    def start(self) -> None:
        """It takes no task until it can analyse, so that a broken machine fails no job."""
        self._analyzer.self_test()
        reserved = self._analyzer.engine.clips_at_once + _SPARE_CLIPS
        _patiently(lambda: self._jobs.queue.widen_batches(reserved))
        DBOS(config=_patiently(lambda: self._jobs.queue.worker_config(self._presence.name)))

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=_RECOVERIES)
        def workflow(task_id: str) -> None:
            DBOS.run_step({"name": "work"}, self._work, Task.of(task_id))

        DBOS.launch()
        self._jobs.queue.bell.ring()  # Tasks may be waiting already.
        beat_seconds = self._jobs.settings.worker_timeout_seconds / BEATS_A_TIMEOUT
        self._repeat(self._presence.beat, beat_seconds)
        self._repeat(Upkeep(self._jobs, self._presence.name, self._in_hand).run, beat_seconds)
        self._repeat(self._answer_the_bell, _LISTEN_SECONDS)
        _log.info("Worker %s (process %d) is taking jobs.", self._presence.name, os.getpid())

    def stop(self) -> None:
        """Hand the tasks back. Their threads go on, so the process must end after this."""
        self._stopping.set()
        DBOS.destroy()
        queue = self._jobs.queue
        queue.hand_back(queue.find(status="PENDING", executor_id=self._presence.name))
        self._presence.leave()

    def _work(self, task: Task) -> None:
        request_id.set(task.id)
        work = Assignment(task, self._jobs, self._analyzer, self._is_mine)
        self._in_hand.append(task.id)
        try:
            with nullcontext() if task.clip is None else self._clip_turns:
                if work.folder.is_open:
                    _patiently(lambda: _WORK[work.folder.order.kind](work))
        except UnwantedError:
            pass
        except Exception as error:
            # A worker that was taken for dead may fail for reasons of its own.
            self._stopping.wait(_DOUBT_SECONDS)
            if work.folder.is_open and _patiently(lambda: self._is_mine(task)):
                self._fail(work, error)
        finally:
            self._in_hand.remove(task.id)
            work.folder.tidy()
            work.queue.bell.ring()  # The lane is about to have room for the next.
        if self._stopping.is_set():
            Event().wait()  # To return would mark as done a task that is being handed back.

    def _fail(self, work: Assignment, error: Exception) -> None:
        problem = work.problem(error)
        if problem.code == "internal":
            _log.error("The task failed.", exc_info=error)
            self._require_health()
        else:
            _log.info("The task failed: %s", error)
        # What the installation lacks for one clip of a batch, it lacks for all.
        if work.task.clip is None or problem.status > HTTPStatus.INTERNAL_SERVER_ERROR:
            work.folder.end(Status.FAILED, problem)
        else:
            batch.keep_clip(work.folder, work.task.clip, problem)

    def _require_health(self) -> None:
        """Some faults of a GPU last as long as the process, and would fail every later job."""
        try:
            self._analyzer.self_test()
        except Exception:
            _log.exception("The worker can't analyse any more, and ends.")
            os._exit(1)

    def _is_mine(self, task: Task) -> bool:
        mine = {"status": "PENDING", "executor_id": self._presence.name}
        return not self._stopping.is_set() and bool(
            self._jobs.queue.find(workflow_ids=[task.id], **mine)
        )

    def _answer_the_bell(self) -> None:
        if self._jobs.queue.bell.is_ringing():
            with suppress(dbos_errors.DBOSException):  # The worker has just stopped.
                for lane in Lane:
                    DBOS.wake_queue(lane)

    def _repeat(self, duty: Callable[[], None], pause_seconds: float) -> None:
        def loop() -> None:
            while not self._stopping.is_set():
                try:
                    duty()
                except OutageError:
                    pass  # The queue has logged why.
                except Exception as error:
                    _log.warning("%s", error, exc_info=not isinstance(error, MicroexprError))
                self._stopping.wait(pause_seconds)

        Thread(target=loop, daemon=True).start()


def _patiently(work: Callable[[], _Result]) -> _Result:
    """Repeat the work until the database is back."""
    while True:
        try:
            return work()
        except OutageError:
            time.sleep(_RETRY_SECONDS)
