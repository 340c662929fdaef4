"""An answer that is a file to save."""

from collections.abc import Iterable
from urllib.parse import quote

from fastapi.responses import StreamingResponse

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "eaf": "application/xml",
    "html": "text/html",
    "npz": "application/octet-stream",
    "safetensors": "application/octet-stream",
    "vtt": "text/vtt",
    "zip": "application/zip",
}


def download_response(stem: str, suffix: str, chunks: Iterable[bytes]) -> StreamingResponse:
    """JSON is shown, and all else is saved, so that no report runs as a page of this service."""
    name = quote(stem + suffix, safe="")
    manner = "inline" if suffix == ".json" else "attachment"
    naming = f'filename="{name}"' if name == stem + suffix else f"filename*=utf-8''{name}"
    return StreamingResponse(
        chunks,
        headers={"Content-Disposition": f"{manner}; {naming}"},
        media_type=MEDIA_TYPES[suffix.rpartition(".")[2]],
    )
