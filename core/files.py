"""Writing a file so that a crash or a full disk leaves all of it or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex


@contextmanager
def drafted(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """A place to write, with the same suffix, which becomes `path` if the block ends well.

    Readers see the old file or the new one. The folder must exist. Without `overwrite`, the first
    of several writers wins, and the others get `FileExistsError`.
    """
    draft = path.with_name(f".draft-{token_hex(8)}{path.suffix}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        # Unlike a rename, a link fails if another process has just taken the name.
        (os.replace if overwrite else os.link)(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, contents: bytes, *, overwrite: bool = True) -> None:
    """`drafted`, for contents that are at hand."""
    with drafted(path, overwrite=overwrite) as draft:
        draft.write_bytes(contents)
