"""Files for uploads. Each is locked while in use, and the system unlocks a killed server's.

So whichever server finds a file unlocked may delete it, even in a folder that several share.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp
from typing import BinaryIO

import anyio
import anyio.to_thread

from microexpr.app.data_folder import storing_in

_PREFIX = "upload-"
_SWEEP_SECONDS = 60


@contextmanager
def upload_file(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new private file, open for writing. It is deleted on leaving, unless it was moved away."""
    with storing_in(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, name = mkstemp(prefix=_PREFIX, dir=folder)
    path, file = Path(name), os.fdopen(descriptor, "wb")
    try:
        with storing_in(folder):
            fcntl.flock(file, fcntl.LOCK_EX)
        yield path, file
    finally:
        path.unlink(missing_ok=True)
        with suppress(OSError):  # What a full disk left in the buffer is no longer wanted.
            file.close()


def remove_abandoned(folder: Path) -> None:
    """Delete the uploads that a killed server left behind."""
    for path in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError), path.open("r+b") as file:
            stat = path.stat()
            # A new file is empty, and for an instant not yet locked.
            if stat.st_size or time.time() - stat.st_mtime > _SWEEP_SECONDS:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()


async def keep_swept(folder: Path) -> None:
    """Remove abandoned uploads now, and every minute until cancelled."""
    while True:
        await anyio.to_thread.run_sync(remove_abandoned, folder)
        await anyio.sleep(_SWEEP_SECONDS)
