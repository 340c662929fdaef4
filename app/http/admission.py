"""How much work is let in. What is over the limit is refused before its upload is read."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import Request

from microexpr.app.jobs.records import Status
from microexpr.core.errors import Code, SetupError


class Places:
    """A place for each request that is uploading, waiting or running. For the event loop only."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.taken = 0

    @contextmanager
    def one(self) -> Iterator[None]:
        """Hold a place, or raise at once if none is free."""
        _require_under(self.taken, self._count, "requests", "MICROEXPR_MAX_REQUESTS")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


def room_for_a_job(request: Request) -> None:
    """A dependency of the routes that take jobs. Those still uploading don't count yet."""
    counts = request.state.jobs.counts()
    limit = request.app.state.settings.max_jobs
    _require_under(
        counts[Status.QUEUED] + counts[Status.RUNNING], limit, "jobs", "MICROEXPR_MAX_JOBS"
    )


def _require_under(count: int, limit: int, things: str, variable: str) -> None:
    if count >= limit:
        detail = f"There are {count:,} unfinished {things}, and {variable} is {limit:,}."
        raise SetupError(Code.BUSY, f"{detail} Try again shortly.")
