"""Finding where a video file is cut short or broken.

FFmpeg passes over a break in silence, and frame counts in headers are often wrong in sound files.
But a container is a chain of chunks, each of which gives its length, and that chain doesn't lie.
"""

import io
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from microexpr.core.media import pulse

DAMAGE = "The file is cut short or damaged"

_MAX_CHUNKS = 1_000_000  # Hours of video; it bounds the time that a file of tiny chunks can take.
_HEADER_BYTES = 64
_OPEN_ENDED = 2**63
_MATROSKA_SEGMENT, _MATROSKA_CLUSTER = bytes.fromhex("18538067"), bytes.fromhex("1f43b675")
_MXF_KEY = bytes.fromhex("060e2b34")
_MXF_HEADER_PARTITION = _MXF_KEY + bytes.fromhex("020501010d0102010102")
_ASF_HEADER = bytes.fromhex("3026b2758e66cf11")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_TRANSPORT_LAYOUTS = ((0, 188), (4, 192), (0, 204))  # The sync byte's place; the packet's size.


class _Chunk(NamedTuple):
    step_bytes: int
    """From its start to the next header: its first child's, if it holds others."""
    promised_bytes: int = 0
    """From its start, how far the chain must now hold. Past that, padding and junk are harmless."""
    is_bulk: bool = False
    """Whether it may hold many frames, which are sound up to a cut."""


def find_break(path: Path) -> int | None:
    """The offset past which the file can't be trusted, or None if no break is found."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(2**16)
        if head.startswith(b"RIFF"):
            return _follow(file, _riff_chunk)
        if head.startswith(b"\x1a\x45\xdf\xa3"):
            return _follow(file, _matroska_element)
        if head.startswith(b"FLV"):
            return _follow(file, _flv_tag)
        if head.startswith(_MXF_KEY):
            return _follow(file, _mxf_triplet)
        if head.startswith((b"ftyp", b"moov", b"mdat", b"wide"), 4):
            return _follow(file, _mp4_box)
        if head.startswith(_ASF_HEADER):
            declared = int.from_bytes(head.partition(_ASF_FILE_PROPERTIES)[2][24:32], "little")
            return size if declared > size else None
        if head.startswith(b"GIF8"):
            file.seek(max(0, size - 64))
            return None if file.read().rstrip(b"\0\r\n").endswith(b"\0;") else size
        for sync, packet_bytes in _TRANSPORT_LAYOUTS:
            if head[sync::packet_bytes].startswith(b"GGGG"):
                return _lost_sync(file, sync, packet_bytes)
    return None


def _follow(file: BinaryIO, read_chunk: Callable[[bytes], _Chunk | None]) -> int | None:
    """Walk the chain. `read_chunk` reads a header, and gives None for bytes that aren't one."""
    size = file.seek(0, io.SEEK_END)
    offset = promised = 0
    for _ in range(_MAX_CHUNKS):
        pulse.beat()
        # Chrome ends a sound recording with the first byte of a block that never comes.
        if offset >= size - 1:
            return size if size < promised < _OPEN_ENDED else None
        file.seek(offset)
        chunk = read_chunk(file.read(_HEADER_BYTES).ljust(_HEADER_BYTES, b"\0"))
        if chunk is None:
            return offset if offset < promised else None
        promised = max(promised, offset + chunk.promised_bytes)
        if offset + chunk.step_bytes > size:
            return (size if chunk.is_bulk else offset) if offset < promised else None
        offset += chunk.step_bytes
    return None


def _riff_chunk(header: bytes) -> _Chunk | None:
    name, length = header[:4], int.from_bytes(header[4:8], "little")
    if name == b"RIFF":
        return _Chunk(12)
    if name == b"LIST" and header[8:12] == b"movi":
        return _Chunk(12, _OPEN_ENDED if length in (0, 2**32 - 1) else 8 + length)
    return _Chunk(8 + length + length % 2) if name.replace(b" ", b"").isalnum() else None


def _matroska_element(header: bytes) -> _Chunk | None:
    id_bytes = 9 - header[0].bit_length()
    length_bytes = 9 - header[id_bytes].bit_length()
    if id_bytes > 4 or length_bytes > 8:
        return None
    start = id_bytes + length_bytes
    unknown = 2 ** (7 * length_bytes) - 1
    length = int.from_bytes(header[id_bytes:start]) & unknown
    if header.startswith((_MATROSKA_SEGMENT, _MATROSKA_CLUSTER)):
        # A live recording, such as a browser's, leaves these lengths unknown.
        return _Chunk(start, _OPEN_ENDED if length == unknown else start + length)
    return _Chunk(start + length)


def _flv_tag(header: bytes) -> _Chunk | None:
    if header.startswith(b"FLV"):
        return _Chunk(int.from_bytes(header[5:9]) + 4, _OPEN_ENDED)
    sound_video_or_script = header[0] in (8, 9, 18)
    return _Chunk(15 + int.from_bytes(header[1:4])) if sound_video_or_script else None


def _mxf_triplet(header: bytes) -> _Chunk | None:
    if not header.startswith(_MXF_KEY):
        return None
    extra = max(0, header[16] - 0x80)
    length = int.from_bytes(header[17 : 17 + extra]) if extra else header[16]
    start, promised = 17 + extra, 0
    if header.startswith(_MXF_HEADER_PARTITION):
        footer = int.from_bytes(header[start + 24 : start + 32])
        promised = footer + 1 if footer else _OPEN_ENDED
    return _Chunk(start + length, promised, is_bulk=True)


def _mp4_box(header: bytes) -> _Chunk | None:
    length = int.from_bytes(header[:4])
    if length == 1:
        length = int.from_bytes(header[8:16])
    if length < 8:
        return None
    essential = header.startswith((b"moov", b"moof", b"mdat"), 4)
    return _Chunk(length, length if essential else 0, is_bulk=True)


def _lost_sync(file: BinaryIO, sync: int, packet_bytes: int) -> int | None:
    """The first packet of a transport stream that is partial or lacks its sync byte."""
    offset = file.seek(0)
    while block := file.read(packet_bytes * 2**13):
        pulse.beat()
        marks = block[sync::packet_bytes]
        sound = min(len(marks) - len(marks.lstrip(b"G")), len(block) // packet_bytes)
        if sound * packet_bytes < len(block):
            return offset + sound * packet_bytes
        offset += len(block)
    return None
