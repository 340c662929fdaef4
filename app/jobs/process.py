"""A worker's process, as its supervisor starts it.

The first line of standard input holds the settings. The input closes when the supervisor stops or
is killed, and the process then ends too.
"""

import json
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from microexpr.app.logs import start_logging
from microexpr.app.settings import Settings
from microexpr.core.errors import MicroexprError

# The service's own analyses, which a caller is waiting for, get the processor first.
_NICENESS = 10
_STOP_SECONDS = 5
_log = logging.getLogger(__name__)


def main() -> None:
    stops: list[Callable[[], None]] = []
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        os.nice(_NICENESS)
        start_logging()
        Thread(target=_start, args=(sys.stdin.readline(), stops), daemon=True).start()
        sys.stdin.read()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    for stop in stops:
        # If the database is away, the tasks pass on as they would after a crash.
        stopping = Thread(target=_quietly, args=(stop,), daemon=True)
        stopping.start()
        stopping.join(_STOP_SECONDS)
    os._exit(0)  # A plain exit would wait for the tasks' threads.


def _start(settings_json: str, stops: list[Callable[[], None]]) -> None:
    try:
        from microexpr.app.jobs.worker import Worker

        worker = Worker(Settings(**json.loads(settings_json)))
        stops.append(worker.stop)
        worker.start()
    except Exception as error:
        _log.error(
            "A worker can't start: %s", error, exc_info=not isinstance(error, MicroexprError)
        )
        os._exit(1)


def _quietly(stop: Callable[[], None]) -> None:
    with suppress(MicroexprError):
        stop()


if __name__ == "__main__":
    main()
