"""Keeping the server's own paths out of what callers are told."""

import re
from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path

from microexpr.app.problem import Problem
from microexpr.app.settings import Settings


def renamed(text: str, folders: Mapping[Path | None, str]) -> str:
    """The text, with each folder called by its name. Paths in one named `.` become relative.

    >>> renamed("/lab/data/a.mp4, /lab/b and /labs", {Path("/lab"): "~", Path("/lab/data"): "."})
    'a.mp4, ~/b and /labs'
    """
    names = {
        str(spelling): name
        for folder, name in folders.items()
        if folder and folder != folder.parent
        for spelling in (folder, folder.resolve())
    }

    def rename(found: re.Match[str]) -> str:
        return (names[found[1]] + (found[2] or "")).removeprefix("./")

    any_folder = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = rf"(?<![\w./-])({any_folder})(?:(/)|(?![\w-]))"
    return re.sub(pattern, rename, text) if names else text


def for_a_caller(problem: Problem, settings: Settings) -> Problem:
    """With the installation's folders called as whoever runs it would call them in a shell."""
    folders = {
        Path(expanduser("~")): "~",  # noqa: PTH111, since `Path.home` may raise
        settings.weights_dir: "$MICROEXPR_WEIGHTS_DIR",
        settings.data_dir: "$MICROEXPR_DATA_DIR",
    }
    return problem.model_copy(update={"detail": renamed(problem.detail, folders)})
