"""Long-lived decoder processes, each lent for one task at a time."""

import atexit
import os
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any

from microexpr.core.errors import Code, InputError, SetupError
from microexpr.core.media.decoder import Channel, Signal, Task, main

_COMMAND = (sys.executable, "-P", "-c", f"from {main.__module__} import main; main()")
_START_SECONDS = 120
_BROKEN = (OSError, EOFError, UnpicklingError)


class _Decoder:
    """It starts in the background, and is killed by `close`."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        self.channel = Channel(ours)
        self._ready = False
        with theirs:
            self.process = subprocess.Popen(
                _COMMAND,
                stdin=theirs.fileno(),
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                process_group=0,  # Out of reach of Ctrl-C, which is its owner's to handle.
            )

    def wait_until_ready(self) -> None:
        try:
            self.channel.socket.settimeout(_START_SECONDS)
            self._ready = self._ready or self.channel.receive() is Signal.READY
        except _BROKEN as error:
            self.close()
            detail = "A decoder process could not start. The log has the details."
            raise SetupError(Code.UNAVAILABLE, detail) from error

    def close(self) -> None:
        self.channel.close()
        self.process.kill()
        with suppress(subprocess.TimeoutExpired):  # A dead network drive can hold it for ever.
            self.process.wait(1)


class Pool:
    """It grows to the most tasks that ever ran at once. Threads may share it."""

    def __init__(self) -> None:
        # Unlike a lock, this is safe when the garbage collector closes a task. The decoder that
        # came back last is lent first, as its memory is warm.
        self._idle: deque[_Decoder] = deque()

    def prepare(self, count: int) -> None:
        """Start decoders ahead of need, or raise a `SetupError`."""
        for decoder in [self._take() for _ in range(count)]:
            decoder.wait_until_ready()
            self._idle.append(decoder)

    def run(self, task: Task, patience_seconds: float) -> Generator[Any]:
        """The task's items, made in a decoder. A crash or too long a silence is an `InputError`."""
        decoder = self._take()
        decoder.wait_until_ready()
        channel, end = decoder.channel, None
        try:
            channel.socket.settimeout(patience_seconds)
            channel.send(task)
            while not _is_end(message := channel.receive()):
                if message is not Signal.ALIVE:
                    yield message
            end = message
        except GeneratorExit:
            with suppress(*_BROKEN):
                channel.send(Signal.STOP)
                end = next(filter(_is_end, iter(channel.receive, None)))
            raise
        except _BROKEN as error:
            raise _failure(error, patience_seconds) from None
        finally:
            if end is None:
                decoder.close()
                self._idle.appendleft(_Decoder())
            else:
                self._idle.append(decoder)
        if isinstance(end, Exception):
            raise end

    def close(self) -> None:
        """End the idle decoders."""
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _take(self) -> _Decoder:
        with suppress(IndexError):
            while (decoder := self._idle.pop()).process.poll() is not None:
                decoder.close()
            return decoder
        return _Decoder()


def _is_end(message: object) -> bool:
    return message is Signal.DONE or isinstance(message, Exception)


def _failure(error: Exception, patience_seconds: float) -> InputError:
    what = "crashed"
    if isinstance(error, TimeoutError):
        what = f"hung for {patience_seconds:g} s (MICROEXPR_LIMITS__DECODER_SECONDS)"
    return InputError(
        Code.DECODER_FAILED,
        f"The decoder {what} on this file. If it does so again, convert the file to H.264 or FFV1.",
    )


DECODERS = Pool()
atexit.register(DECODERS.close)
