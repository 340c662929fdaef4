"""Receiving an upload: only with a place and room for it, bounded in size and in time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import anyio
import anyio.to_thread
from fastapi import Request
from starlette.exceptions import HTTPException

from microexpr.app.data_folder import require_room, storing_in
from microexpr.app.http.multipart import FormReader
from microexpr.app.http.upload_files import upload_file
from microexpr.app.settings import Settings

UPLOAD_PROBLEMS = {
    400: "The form is malformed.",
    408: "The upload stalled.",
    413: "The upload, or the clip in it, is over a limit. `detail` names the limit.",
    415: "The body is not `multipart/form-data`.",
    503: "It is `busy`, so send it again after `Retry-After`; or the installation is at fault.",
    507: "The server's disk has too little room.",
}

# Enough for 64 senders at once on a line of 5 Mbit/s.
_SLOWEST_BYTES_A_SECOND = 10_000


@dataclass(frozen=True)
class Upload:
    """A form's file, the sender's name for it, and the other fields."""

    path: Path
    filename: str
    fields: dict[str, str]


@asynccontextmanager
async def received_upload(
    request: Request, settings: Settings, *, file_required: bool = True
) -> AsyncIterator[Upload]:
    """Stream a request's form to disk. The file is deleted on leaving, whatever happens.

    Where no file is required and none arrives, the file is empty.
    """
    folder = settings.uploads_dir
    declared_bytes = int(request.headers.get("content-length", 0))
    settings.limits.check("upload_bytes", declared_bytes, f"The upload is {declared_bytes:,} bytes")
    with request.state.service.places.one(), upload_file(folder) as (path, file):

        def store(chunk: bytes) -> None:
            # Checked throughout, as other uploads and jobs fill the same disk.
            require_room(folder, len(chunk), settings.min_free_bytes)
            form.feed(chunk)
            file.flush()

        with storing_in(folder):
            require_room(folder, declared_bytes, settings.min_free_bytes)
            form = FormReader(request.headers.get("content-type", ""), file)
            async for chunk in _bounded_body(request, settings):
                await anyio.to_thread.run_sync(store, chunk)
        yield Upload(path, form.filename, form.finish(file_required))


async def _bounded_body(request: Request, settings: Settings) -> AsyncIterator[bytes]:
    """A chunked body declares no length, so it is counted as it comes.

    Waiting uses up the sender's time and bytes earn it back, so a trickle ends as a stall does.
    """
    chunks, size_bytes = request.stream(), 0
    left_seconds = settings.upload_timeout_seconds
    while True:
        with anyio.move_on_after(left_seconds) as wait:
            chunk = await anext(chunks)
        if wait.cancelled_caught:
            raise _stalled(settings)
        if not chunk:
            return
        earned_seconds = len(chunk) / _SLOWEST_BYTES_A_SECOND
        left_seconds = wait.deadline - anyio.current_time() + earned_seconds
        left_seconds = min(left_seconds, settings.upload_timeout_seconds)
        size_bytes += len(chunk)
        found = f"The upload is at least {size_bytes:,} bytes"
        settings.limits.check("upload_bytes", size_bytes, found)
        yield chunk


def _stalled(settings: Settings) -> HTTPException:
    return HTTPException(
        HTTPStatus.REQUEST_TIMEOUT,
        f"The upload fell {settings.upload_timeout_seconds:g} s (MICROEXPR_UPLOAD_TIMEOUT_SECONDS) "
        f"behind a rate of {_SLOWEST_BYTES_A_SECOND:,} bytes a second. Send it again.",
        {"Connection": "close"},
    )
