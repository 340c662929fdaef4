"""Running clips, or the folds of a search, on every core, with progress."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, its steps done and its steps in all. Raising stops the work."""

Step = TypeVar("Step")
Outcome = TypeVar("Outcome")


def unreported(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""


def run_steps(
    stage: str,
    work: Callable[[Step], Outcome],
    steps: Iterable[Step],
    progress: Progress,
    *,
    threads: int | None = None,
) -> list[Outcome]:
    """Each step's outcome, in order. Threads suffice, as the numerical code releases the GIL."""
    # Threads inside BLAS would only compete with the steps.
    with threadpool_limits(1, user_api="blas"):
        pool = ThreadPoolExecutor(threads or os.cpu_count())
        try:
            futures = [pool.submit(work, step) for step in steps]
            progress(stage, 0, len(futures))
            outcomes = []
            for future in futures:
                outcomes.append(future.result())
                progress(stage, len(outcomes), len(futures))
            return outcomes
        finally:
            pool.shutdown(cancel_futures=True)
