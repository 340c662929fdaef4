"""Unpacking a ZIP of clips, within the limits, as plain files inside one folder."""

import errno
import json
import shutil
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from microexpr.app.data_folder import require_room
from microexpr.app.settings import Settings
from microexpr.core.errors import Code, InputError
from microexpr.core.files import write_atomically
from microexpr.core.media.archive import read_directory

_FAULTS = ".faults.json"
_DEEPEST = 32
_BLOCK_BYTES = 4096
_NAMED_IN_UTF8 = 0x800
_NAME_FAULTS = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EILSEQ)


def unpack(path: Path, folder: Path, settings: Settings, *, lenient: bool = False) -> None:
    """The folder appears at once or not at all. Links and modes in the ZIP are ignored.

    If `lenient`, a member that can't be unpacked fails nothing, and `faults_of` tells of it.
    """
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise _bad("The upload is not a ZIP. Put the clips, and any sheet, into one.")
    listed = read_directory(path, settings.limits).values()
    members = {each: _place(each) for each in listed if not each.filename.endswith(("/", "\\"))}
    size_bytes = sum(member.file_size for member in members)
    settings.limits.check("unpacked_bytes", size_bytes, f"The ZIP unpacks to {size_bytes:,} bytes")
    folders = {parent for place in members.values() for parent in place.parents}
    settings.limits.check("archive_members", len(folders), f"The ZIP has {len(folders):,} folders")
    needed_bytes = size_bytes + _BLOCK_BYTES * (len(members) + len(folders))
    require_room(path.parent, needed_bytes, settings.min_free_bytes)

    folder.parent.mkdir(exist_ok=True)
    with ZipFile(path) as archive, TemporaryDirectory(dir=folder.parent) as staging:
        draft = Path(staging, folder.name)
        draft.mkdir()
        faults = {}
        for member, place in members.items():
            path.stat()  # Cancelling the job deletes the ZIP, and so stops this.
            try:
                _copy(archive, member, draft / place)
            except InputError as error:
                if not lenient:
                    raise
                faults[str(place)] = error.detail
        if faults:
            write_atomically(folder.with_name(_FAULTS), json.dumps(faults).encode())
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():  # If it does, another worker was quicker.
                raise


def faults_of(folder: Path) -> dict[str, InputError]:
    """By path, the members that `unpack` passed over. Each is there in part, or not at all."""
    try:
        details = json.loads(folder.with_name(_FAULTS).read_bytes())
    except FileNotFoundError:
        return {}
    return {place: _bad(detail) for place, detail in details.items()}


def _place(member: ZipInfo) -> PurePosixPath:
    # Some Windows tools write ZIPs with backslashes.
    place = PurePosixPath(_name(member).replace("\\", "/"))
    if place.is_absolute() or ".." in place.parts or not 0 < len(place.parts) <= _DEEPEST:
        raise _bad(f"The ZIP's {member.filename!r} lies outside it, or too deep. Pack it again.")
    return place


def _name(member: ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and `zipfile` then reads them as DOS's."""
    if not member.flag_bits & _NAMED_IN_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _copy(archive: ZipFile, member: ZipInfo, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # The file is made first, so that a batch finds the clip that it is to fail.
        with path.open("xb") as file:
            # zipfile can't bound the memory that bzip2 and LZMA take.
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise _unreadable(member)
            # zipfile stops at the size that the member declares, which is what was counted.
            with archive.open(member) as packed:
                shutil.copyfileobj(packed, file)
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error) as error:
        raise _unreadable(member) from error
    except OSError as error:
        if error.errno == errno.EINVAL:  # A damaged directory points before the file's start.
            raise _unreadable(member) from error
        if error.errno not in _NAME_FAULTS:
            raise
        raise _bad(f"The ZIP's {member.filename!r} can't be unpacked: {error.strerror}.") from error


def _unreadable(member: ZipInfo) -> InputError:
    return _bad(
        f"The ZIP's {member.filename!r} is damaged, encrypted, or packed by a method other than "
        "deflate. Make an ordinary ZIP without a password."
    )


def _bad(detail: str) -> InputError:
    return InputError(Code.BAD_DATASET, detail, "file")
