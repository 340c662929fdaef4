"""The options by which `analyze` and `spot` write files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from microexpr.core.errors import Code, InputError
from microexpr.core.exports.formats import Format

if TYPE_CHECKING:
    from microexpr.core.exports.columns import Result

Formats = Annotated[
    list[Format] | None,
    typer.Option(
        "--export",
        help="Also write this, named after the input: CSV of events or of curves, NumPy arrays, "
        "an ELAN file or WebVTT subtitles. Repeat it for more.",
    ),
]
Folder = Annotated[
    Path, typer.Option("--out", metavar="FOLDER", file_okay=False, help="Where exports go.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


class Exports:
    """Checks where each file will go before any work is done, since a coder may have edited one."""

    def __init__(
        self, sources: Sequence[Path], formats: list[Format] | None, folder: Path, overwrite: bool
    ) -> None:
        self.formats, self._folder = set(formats or ()), folder
        owners: dict[Path, Path] = {}
        for source, form in ((source, form) for source in sources for form in self.formats):
            path = self._path(source, form)
            if owners.setdefault(path, source) != source:
                detail = (
                    f"{owners[path]} and {source} would both be exported as {path}. "
                    "Give each a run and an --out of its own."
                )
                raise InputError(Code.BAD_OPTION, detail, "export")
            if path.exists() and not overwrite:
                detail = f"{path} exists. Give --overwrite, or another --out."
                raise InputError(Code.BAD_OPTION, detail, "export")
        if self.formats:
            folder.mkdir(parents=True, exist_ok=True)

    def write(self, source: Path, result: "Result") -> None:
        """Every format that was asked for."""
        from microexpr.core.exports.export import export

        for form in self.formats:
            self._path(source, form).write_bytes(export(result, form, source))

    def _path(self, source: Path, form: Format) -> Path:
        # What follows a dot in a folder's name, as in `spNo.1_a_355`, is no extension.
        name = source.absolute().name if source.is_dir() else source.stem
        return self._folder / (name + form.suffix)
