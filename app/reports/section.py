"""A titled table of text, which a terminal and a page each draw in their own way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ABSENT = "–"
WARNING = "Warning"  # the name of a row that is made to stand out
_NUMBER = re.compile(rf"[-+]?\d[\d.% ()–/]*|{ABSENT}|")


@dataclass(frozen=True)
class Section:
    """One or more `rows`, each starting with its name. Only a page shows an appendix."""

    title: str
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    note: str = ""
    is_appendix: bool = False

    def is_numeric(self, column: int) -> bool:
        """Whether the column holds figures under a heading, and so is aligned to the right."""
        cells = (row[column] for row in self.rows)
        return bool(column and self.header and all(map(_NUMBER.fullmatch, cells)))

    @property
    def numeric(self) -> list[bool]:
        """The same for each column that has a heading."""
        return [*map(self.is_numeric, range(len(self.header)))]


def counted(counts: Mapping[str, int]) -> str:
    """Such as `negative 65, positive 31`."""
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def folder_name(folder: Path) -> str:
    """A job knows a ZIP's own top level only as `.`."""
    return str(folder) if folder.parts else "the top folder"
