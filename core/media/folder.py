"""A folder of numbered images."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from microexpr.core.limits import Limits
from microexpr.core.media.clip import file_sha256
from microexpr.core.media.image import open_image
from microexpr.core.media.names import list_frames
from microexpr.core.media.sequence import ImageAt, ImageSequence
from microexpr.core.options import Options


class FolderClip(ImageSequence):
    """The images that lie directly in a folder."""

    def __init__(self, folder: Path, options: Options, limits: Limits) -> None:
        listing = list_frames(
            (path.name for path in folder.iterdir() if path.is_file()), "The folder"
        )
        super().__init__(listing, options, limits)
        self._paths = [folder / name for name in listing.names]

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for number, path in zip(self._listing.numbers, self._paths, strict=True):
            digest.update(f"{number} {file_sha256(path)}\n".encode())
        return digest.hexdigest()

    @contextmanager
    def _open(self) -> Iterator[ImageAt]:
        yield lambda position: open_image(io.BytesIO(self._paths[position].read_bytes()))
