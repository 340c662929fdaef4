"""A ZIP of numbered images. Members are read one at a time, and never extracted."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from PIL.ImageFile import ImageFile

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.clip import file_sha256
from microexpr.core.media.image import DAMAGE_ERRORS, open_image
from microexpr.core.media.names import list_frames
from microexpr.core.media.sequence import ImageAt, ImageSequence
from microexpr.core.options import Options

_ENTRY, _END, _END_64, _LOCATOR_64 = b"PK\1\2", b"PK\5\6", b"PK\6\6", b"PK\6\7"
_CHUNK_BYTES = 2**20
_MAX_ENTRY_BYTES = 1024  # On average: an entry is 46 bytes, a path and a few timestamps.
_MAX_PIXEL_BYTES = 8  # Uncompressed 16-bit RGBA.
_ENCRYPTED_OR_PATCHED = 0b0110_0001


class ArchiveClip(ImageSequence):
    """The images of a ZIP, which all lie in one of its folders."""

    def __init__(self, path: Path, options: Options, limits: Limits) -> None:
        self._path = path
        members = read_directory(path, limits)
        listing = list_frames(members, "The ZIP")
        self._members = [members[name] for name in listing.names]
        unpacked = sum(member.file_size for member in self._members)
        limits.check("unpacked_bytes", unpacked, f"The ZIP's images unpack to {unpacked:,} bytes")
        for member in self._members:
            _check_member(member, limits)
        super().__init__(listing, options, limits)

    def sha256(self) -> str:
        return file_sha256(self._path)

    @contextmanager
    def _open(self) -> Iterator[ImageAt]:
        with ZipFile(self._path) as archive:

            def image_at(position: int) -> ImageFile:
                member = self._members[position]
                with archive.open(member) as file:
                    # A bare read() inflates all there is, whatever size the member declares.
                    return open_image(io.BytesIO(file.read(member.file_size)))

            yield image_at


def read_directory(path: Path, limits: Limits) -> dict[str, ZipInfo]:
    """A ZIP's entries by name, once their number is known to be within the limit."""
    try:
        with path.open("rb") as file:
            _check_directory_size(file, limits)
            with ZipFile(file) as archive:
                return {info.filename: info for info in archive.infolist()}
    except (*DAMAGE_ERRORS, NotImplementedError) as error:
        raise InputError(
            Code.TRUNCATED, "The ZIP is cut short or damaged: its directory can't be read."
        ) from error


def _check_directory_size(file: BinaryIO, limits: Limits) -> None:
    """Count the entries before `ZipFile` builds an object for each, whatever count is declared."""
    end, size_bytes = _locate_directory(file)
    count = 0
    for offset in range(end - size_bytes, end, _CHUNK_BYTES):
        file.seek(offset)
        count += file.read(_CHUNK_BYTES + len(_ENTRY) - 1).count(_ENTRY)
    limits.check("archive_members", count, f"The ZIP has {count:,} members")
    if size_bytes > count * _MAX_ENTRY_BYTES + _CHUNK_BYTES:
        raise BadZipFile("the directory is too large for its entries")


def _locate_directory(file: BinaryIO) -> tuple[int, int]:
    """Where the central directory ends, and its size, from the records that close a ZIP."""
    tail_start = file.seek(max(0, file.seek(0, io.SEEK_END) - 2**17))
    tail = file.read()
    end = tail.rindex(_END)
    if tail[:end][-20:].startswith(_LOCATOR_64):
        end -= 76
        if not tail.startswith(_END_64, end):
            raise BadZipFile("the ZIP64 record is not before its locator")
        return tail_start + end, struct.unpack_from("<Q", tail, end + 40)[0]
    return tail_start + end, struct.unpack_from("<I", tail, end + 12)[0]


def _check_member(member: ZipInfo, limits: Limits) -> None:
    # zipfile can't bound the memory that bzip2 and LZMA take.
    plain = member.compress_type in (ZIP_STORED, ZIP_DEFLATED)
    if not plain or member.flag_bits & _ENCRYPTED_OR_PATCHED:
        raise InputError(
            Code.UNDECODABLE,
            f"{member.filename} is encrypted, or packed by a method other than deflate. "
            "Make an ordinary ZIP without a password.",
        )
    pixels = (member.file_size - _CHUNK_BYTES) // _MAX_PIXEL_BYTES
    found = (
        f"{member.filename} unpacks to {member.file_size:,} bytes, over {pixels:,} pixels' worth"
    )
    limits.check("pixels", pixels, found)
