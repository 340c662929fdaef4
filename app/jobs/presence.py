"""Which workers are alive, and when there is work for them, told by touching files.

Each worker touches one of its own, again and again. So a database's outage makes nobody seem dead.
"""

import os
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from math import inf
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from microexpr.app.settings import Settings

BEATS_A_TIMEOUT = 6

# Longer than a file system's coarsest clock, by which two rings would look like one.
_RINGING_SECONDS = 2


class Presence:
    """A name that no living worker has, and that this one's successor will have.

    DBOS gives a worker that starts the tasks left under its name, with no wait for a timeout.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        settings.workers_dir.mkdir(parents=True, exist_ok=True)
        for slot in count():
            self.name = f"{socket.gethostname()}-{settings.device}-{slot}"
            self._lock = FileLock(_path(settings, self.name, ".lock"), thread_local=False)
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
                return

    def beat(self) -> None:
        _path(self._settings, self.name).touch()

    def leave(self) -> None:
        _path(self._settings, self.name).unlink(missing_ok=True)


class Watch:
    """It times each silence by this machine's clock, so the machines' clocks needn't agree."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._heard: dict[str, tuple[float, float]] = {}

    def silent(self, names: Iterable[str]) -> list[str]:
        """Those workers whose file has not changed within the timeout, over repeated calls."""
        now, earlier, self._heard = time.monotonic(), self._heard, {}
        for name in names:
            beat = _last_touch(_path(self._settings, name))
            is_same = name in earlier and earlier[name][0] == beat
            self._heard[name] = earlier[name] if is_same else (beat, now)
        timeout_seconds = self._settings.worker_timeout_seconds
        return [name for name, (_, since) in self._heard.items() if now - since > timeout_seconds]


class Bell:
    """A file that is touched when there is work, and costs far less to watch than the database.

    It only saves time: a task that nobody rang for is found by a worker's next look at the queue.
    """

    def __init__(self, settings: Settings) -> None:
        self._path = settings.workers_dir / "bell"
        self._touched, self._heard = 0.0, -inf

    def ring(self) -> None:
        with suppress(OSError):
            self._path.touch()

    def is_ringing(self) -> bool:
        """Whether any process has rung it lately, as seen over repeated calls."""
        if (touched := _last_touch(self._path)) != self._touched:
            self._touched, self._heard = touched, time.monotonic()
        return time.monotonic() - self._heard < _RINGING_SECONDS


def count_present(settings: Settings) -> int:
    """The workers that have beaten within the timeout."""
    since = time.time() - settings.worker_timeout_seconds
    return sum(_last_touch(path) > since for path in settings.workers_dir.glob("*.beat"))


def _path(settings: Settings, name: str, suffix: str = ".beat") -> Path:
    return settings.workers_dir / (quote(name, safe="") + suffix)


def _last_touch(path: Path) -> float:
    try:
        # NFS answers a bare `stat` from its cache, but asks the server when a file is opened.
        with path.open("rb") as file:
            return os.fstat(file.fileno()).st_mtime
    except FileNotFoundError:
        return 0
