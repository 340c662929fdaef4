"""Writing a file so that a crash or a full disk leaves all of it or none."""

import os
from pathlib import Path
from secrets import token_hex


def write_atomically(path: Path, contents: bytes, *, overwrite: bool = True) -> None:
    """Readers see the old file or the new one. The folder must exist.

    Without `overwrite`, the first of several writers wins, and the others get `FileExistsError`.
    """
    draft = path.with_name(f".draft-{token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        # Unlike a rename, a link fails if another process has just taken the name.
        (os.replace if overwrite else os.link)(draft, path)
    finally:
        draft.unlink(missing_ok=True)
