"""Keeping one worker process alive for each device."""

import json
import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from pydantic import SecretStr

from microexpr.app.analyzer import devices
from microexpr.app.settings import Settings
from microexpr.core.errors import SetupError
from microexpr.core.face.weights import ensure_weights

_COMMAND = (sys.executable, "-P", "-m", "microexpr.app.jobs.process")
_LONGEST_PAUSE_SECONDS = 30
_STOP_SECONDS = 8
_log = logging.getLogger(__name__)


@contextmanager
def supervised_workers(settings: Settings) -> Iterator[None]:
    """On leaving, the workers hand their tasks back and end."""
    stopping = Event()
    keepers = [
        Thread(target=_keep, args=(settings.model_copy(update={"device": name}), stopping))
        for name in devices(settings.device)
    ]
    for keeper in keepers:
        keeper.daemon = True  # One may be waiting for the weights.
        keeper.start()
    try:
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join(_STOP_SECONDS)


def _keep(settings: Settings, stopping: Event) -> None:
    """A worker that keeps failing as it starts is started less and less often."""
    pause_seconds = 1
    while not stopping.is_set():
        started = time.monotonic()
        try:
            ensure_weights(settings.weights_dir)  # Here, so that they are downloaded only once.
            ending = f"ended with status {_run(settings, stopping)}"
        except (SetupError, OSError) as error:
            ending = f"can't start ({error})"
        if time.monotonic() - started > _LONGEST_PAUSE_SECONDS:
            pause_seconds = 1
        if not stopping.is_set():
            _log.warning(
                "The worker on %s %s. Trying again in %d s.", settings.device, ending, pause_seconds
            )
        stopping.wait(pause_seconds)
        pause_seconds = min(2 * pause_seconds, _LONGEST_PAUSE_SECONDS)


def _run(settings: Settings, stopping: Event) -> int:
    with subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin
        values = settings.model_dump(exclude={"api_key", "allowed_hosts"})
        process.stdin.write(json.dumps(values, default=_plain).encode() + b"\n")
        while process.poll() is None and not stopping.wait(0.2):
            pass
        process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS - 1)
        process.kill()
    return process.returncode


def _plain(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)
