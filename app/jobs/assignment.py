"""A task in a worker's hands: its job, the means to do it, and whether it is still wanted."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from microexpr.app.analyzer import Analyzer
from microexpr.app.jobs.inputs import without_server_paths
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.queue import OutageError, Task
from microexpr.app.jobs.records import Status
from microexpr.app.problem import Problem
from microexpr.app.server_paths import for_a_caller
from microexpr.models.evaluation.work import Progress

_SECONDS_BETWEEN_REPORTS = 0.5


class UnwantedError(Exception):
    """The job has ended or was deleted, or the task has passed to another worker."""


class Assignment:
    """`is_mine` asks the database whether the task is still this worker's."""

    def __init__(
        self, task: Task, jobs: Jobs, analyzer: Analyzer, is_mine: Callable[[Task], bool]
    ) -> None:
        self.task, self.analyzer = task, analyzer
        self.settings, self.queue = jobs.settings, jobs.queue
        self.folder = jobs.place(task.job_id)
        self._is_mine = is_mine

    def require_wanted(self) -> None:
        """While the database is away the work goes on, as repeating it would do no harm."""
        with suppress(OutageError):
            if not (self.folder.is_open and self._is_mine(self.task)):
                raise UnwantedError

    def progress(self, stage_share: float = 1) -> Progress:
        """Each stage fills that share of what is left. It stops work that is no longer wanted."""
        stages, due = 0, 0.0

        def report(stage: str, done: int, total: int) -> None:
            nonlocal stages, due
            if not stages or (done == 0 and stage_share < 1):
                stages += 1
            elif monotonic() < due and self.folder.is_open:
                return
            self.require_wanted()
            left = (1 - stage_share) ** (stages - 1) * (1 - stage_share * done / max(total, 1))
            self.folder.advance(stage, min(max(1 - left, 0), 0.99))
            due = monotonic() + _SECONDS_BETWEEN_REPORTS

        return report

    def succeed(self, result_json: str) -> None:
        self.folder.keep_part(result_json)
        self.folder.end(Status.SUCCEEDED)

    def public(self, text: str) -> str:
        return without_server_paths(text, self.folder, self.settings)

    def problem(self, error: Exception) -> Problem:
        problem = Problem.from_error(error)
        problem = problem.model_copy(update={"detail": self.public(problem.detail)})
        return for_a_caller(problem, self.settings)
