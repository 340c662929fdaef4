"""An upload's life on disk: bounded in size, under a name of ours, and gone afterwards."""

import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkstemp

import anyio.to_thread
from fastapi import Request

from microexpr.app.http.multipart import FormReader
from microexpr.app.settings import Settings
from microexpr.core.errors import Code, SetupError
from microexpr.core.limits import Limits

_PREFIX = "upload-"
# Other servers may share the folder, so only a file too old to be in use counts as abandoned.
_ABANDONED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Upload:
    """A form's file, and its other fields."""

    path: Path
    fields: dict[str, str]


@asynccontextmanager
async def received_upload(request: Request, settings: Settings) -> AsyncIterator[Upload]:
    """Stream a request's form to disk. The file is deleted on leaving, whatever happens."""
    declared_bytes = int(request.headers.get("content-length", 0))
    settings.limits.check("upload_bytes", declared_bytes, f"The upload is {declared_bytes:,} bytes")
    with _storing_in(settings.uploads_dir):
        settings.uploads_dir.mkdir(parents=True, exist_ok=True)
        descriptor, name = mkstemp(prefix=_PREFIX, dir=settings.uploads_dir)
    path = Path(name)
    try:
        with _storing_in(settings.uploads_dir), os.fdopen(descriptor, "wb") as file:
            form = FormReader(request.headers.get("content-type", ""), file)
            async for chunk in _bounded_body(request, settings.limits):
                await anyio.to_thread.run_sync(form.feed, chunk)
        yield Upload(path, form.finish())
    finally:
        path.unlink(missing_ok=True)


def remove_abandoned(folder: Path) -> None:
    """Delete the uploads that a killed server left behind."""
    for path in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


async def _bounded_body(request: Request, limits: Limits) -> AsyncIterator[bytes]:
    """A chunked body declares no length, so it is counted as it comes."""
    size_bytes = 0
    async for chunk in request.stream():
        size_bytes += len(chunk)
        limits.check("upload_bytes", size_bytes, f"The upload is at least {size_bytes:,} bytes")
        yield chunk


@contextmanager
def _storing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            Code.UNAVAILABLE,
            f"The upload could not be stored in {folder} ({error.strerror}). "
            "Name a writable folder with room for it in MICROEXPR_DATA_DIR.",
        ) from error
