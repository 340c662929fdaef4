"""The data folder as a whole: private, of a known format, and with room left."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from microexpr.core.errors import Code, SetupError
from microexpr.core.files import write_atomically

FORMAT_VERSION = "1"


def claim(folder: Path) -> None:
    """Make the folder ready for a service or a worker, or raise a `SetupError`.

    From here on, only this user can read what the process and its children store.
    """
    os.umask(0o077)
    marker = folder / "format-version"
    with storing_in(folder):
        if not marker.exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(marker, f"{FORMAT_VERSION}\n".encode())
        version = marker.read_text(errors="replace").strip()
    if version != FORMAT_VERSION:
        raise SetupError(
            Code.UNAVAILABLE,
            f"{folder} is in format {version!r}, and this microexpr reads format {FORMAT_VERSION}. "
            "Upgrade microexpr, or name another folder in MICROEXPR_DATA_DIR.",
        )


def require_room(folder: Path, needed_bytes: int, spare_bytes: int) -> None:
    """Refuse to store `needed_bytes` if that would leave less than `spare_bytes` free."""
    free_bytes = shutil.disk_usage(folder).free
    if free_bytes < needed_bytes + spare_bytes:
        raise SetupError(
            Code.DISK_FULL,
            f"The data folder's disk has {free_bytes:,} bytes free. This needs {needed_bytes:,} "
            f"more, and MICROEXPR_MIN_FREE_BYTES keeps {spare_bytes:,} spare. Delete jobs or "
            "other files to make room.",
        )


def is_disk_full(error: Exception) -> bool:
    """Whether the system refused a write for want of space."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def storing_in(folder: Path) -> Iterator[None]:
    """Blame the installation for what the system refuses in this block."""
    try:
        yield
    except OSError as error:
        raise SetupError(
            Code.DISK_FULL if is_disk_full(error) else Code.UNAVAILABLE,
            f"Nothing more can be stored in {folder} ({error.strerror}). "
            "Make room there, or name a writable folder in MICROEXPR_DATA_DIR.",
        ) from error
