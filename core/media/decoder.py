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

import numpy as np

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
        self._file = end.makefile("rb")

    def send(self, message: object) -> None:
        """Arrays are not serialised: their memory follows the message as it lies."""
        arrays: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(message, protocol=5, buffer_callback=arrays.append)
        self.socket.sendall(pickle.dumps((outline, [array.raw().nbytes for array in arrays])))
        for array in arrays:
            self.socket.sendall(array.raw())

    def receive(self) -> Any:
        """The next message. Its arrays are read straight into their own memory."""
        outline, sizes_bytes = pickle.load(self._file)
        arrays = [np.empty(size, np.uint8).data for size in sizes_bytes]
        if any(self._file.readinto(array) < len(array) for array in arrays):
            raise EOFError
        return pickle.loads(outline, buffers=arrays)

    def close(self) -> None:
        self._file.close()
        self.socket.close()


def main() -> None:
    """Do tasks until the owner closes the socket, or dies."""
    # A service that is told to stop still needs its decoders, to finish its requests.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for module in ("source", "video"):
        import_module(f"microexpr.core.media.{module}")
    # As in `Engine`: having seen a large block freed, glibc reuses the frames' memory.
    np.empty(31 * 2**20, np.uint8)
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
