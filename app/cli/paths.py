"""Checking where a command will write, before it does its work."""

from collections.abc import Callable
from pathlib import Path

import typer


def writable(*suffixes: str) -> Callable[[Path | None], Path | None]:
    """A parameter's callback, for a file with one of these suffixes, or with any."""

    def check(path: Path | None) -> Path | None:
        if path is None:
            return None
        if suffixes and path.suffix.lower() not in suffixes:
            raise typer.BadParameter(f"{path} must end in one of {', '.join(suffixes)}.")
        if path.is_dir():
            raise typer.BadParameter(f"{path} is a folder. Give a file's name.")
        if not path.parent.is_dir():
            raise typer.BadParameter(f"There is no folder {path.parent}.")
        return path

    return check
