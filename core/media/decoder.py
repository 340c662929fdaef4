"""The program that a decoder process runs, and what it says. It never imports PyTorch.

Its standard input is a socket. A task arrives there: a function that returns a generator. The
generator's items go back, followed by `Signal.DONE` or an error.
"""

import pickle
import select
import signal
import socket
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from enum import Enum, auto
from importlib import import_module
from time import monotonic
from typing import Any

from microexpr.core.errors import MicroexprError
from microexpr.core.media import pulse

Task = Callable[[], Generator[Any]]

_PULSE_SECONDS = 0.1
_BUFFER_BYTES = 2**22  # Asked for, so that a frame crosses in one piece. The system may give less.


class Signal(Enum):
    """The messages that are neither tasks nor their items."""

    READY = auto()
    ALIVE = auto()
    STOP = auto()
    DONE = auto()


class Channel:
    """One end of the socket between a decoder and its owner."""

    def __init__(self, end: socket.socket) -> None:
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self.socket = end
        self._file = end.makefile("rwb")

    def send(self, message: object) -> None:
        # Protocol 5 doesn't serialise pixels: their memory is written to the socket as it lies,
        # and read from it straight into the new array.
        pickle.dump(message, self._file, protocol=5)
        self._file.flush()

    def receive(self) -> Any:
        return pickle.load(self._file)

    def close(self) -> None:
        with self.socket, suppress(OSError):
            self._file.close()


def main() -> None:
    """Do tasks until the owner closes the socket, or dies."""
    # A service that is told to stop still needs its decoders, to finish its requests.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for module in ("source", "video"):
        import_module(f"microexpr.core.media.{module}")
    with closing(Channel(socket.socket(fileno=0))) as channel, suppress(EOFError, ConnectionError):
        pulse.listener.set(_pulse(channel))
        channel.send(Signal.READY)
        while True:
            # A stop can cross with the end of its task.
            if (task := channel.receive()) is not Signal.STOP:
                channel.send(_outcome(task, channel))


def _outcome(task: Task, channel: Channel) -> Signal | Exception:
    """Send the task's items until the owner speaks, which can only be to stop it."""
    try:
        with closing(task()) as items:
            for item in items:
                channel.send(item)
                if select.select([channel.socket], [], [], 0)[0]:
                    break
    except (MicroexprError, OSError) as error:
        return error
    return Signal.DONE


def _pulse(channel: Channel) -> Callable[[], None]:
    due = 0.0

    def beat() -> None:
        nonlocal due
        if monotonic() > due:
            channel.send(Signal.ALIVE)
            due = monotonic() + _PULSE_SECONDS

    return beat
