"""Where a command writes: checked before it does its work, and written whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from microexpr.app.cli.text import printable
from microexpr.core.files import drafted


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


@contextmanager
def written(path: Path) -> Iterator[Path]:
    """A draft of the file, which is announced once it has taken its place."""
    with drafted(path) as draft:
        yield draft
    typer.echo(printable(f"Wrote {path}"), err=True)
