"""A review on disk, in its job's folder."""

import json
from pathlib import Path

from filelock import FileLock

from microexpr.app.viewer.review import FORMAT_VERSION, Change, Review
from microexpr.core.errors import Code, SetupError
from microexpr.core.exports.columns import Result
from microexpr.core.files import write_atomically


class ReviewFile:
    """Any number of threads and processes may read and change it at once."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "review.json"

    def read(self) -> Review:
        """An empty review if there is none yet. One that can't be read is never replaced."""
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return Review.model_validate(stored)
            reason = "was written by a later microexpr. Upgrade this one"
        except FileNotFoundError:
            return Review()
        except (ValueError, LookupError, TypeError):
            reason = "is damaged. Restore it, or delete it to start again"
        raise SetupError(Code.UNAVAILABLE, f"The job's {self._path.name} {reason}.")

    def apply(self, change: Change, result: Result) -> Review:
        """Make the change to the latest review, whole or not at all."""
        with FileLock(self._path.with_suffix(".lock")):
            review = self.read().after(change, result)
            write_atomically(self._path, review.model_dump_json(exclude_none=True).encode())
        return review
