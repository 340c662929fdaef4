"""Finding the coding table in a sheet, and its columns by name."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Notice
from microexpr.models.datasets.names import column_key
from microexpr.models.datasets.sheets import Sheet, read_sheets


class Column(StrEnum):
    """What a column holds. Only the subject and the file are always needed."""

    SUBJECT = "subject"
    FILE = "file"
    LABEL = "label"
    ONSET = "onset"
    APEX = "apex"
    OFFSET = "offset"
    ACTION_UNITS = "action units"
    KIND = "kind"
    FPS = "fps"
    FIRST_FRAME_NUMBER = "first frame number"
    FACE = "face index"


# The earliest heading present is taken: CASME has an `Onset` beside `OnsetF`, its frame.
_HEADINGS = {
    Column.SUBJECT: ("subject", "subjectid", "subid", "sub", "participant", "participantid"),
    Column.FILE: ("filename", "file", "path", "filepath", "clip", "clipname", "video", "foldname"),
    Column.LABEL: ("label", "estimatedemotion", "emotion", "class"),
    Column.ONSET: ("onsetframe", "onsetf", "onset"),
    Column.APEX: ("apexframe", "apexf1", "apexf", "apex"),
    Column.OFFSET: ("offsetframe", "offsetf", "offset"),
    Column.ACTION_UNITS: ("actionunits", "actionunit", "aus", "au"),
    Column.KIND: ("expressiontype", "type", "kind", "micro"),
    Column.FPS: ("fps", "framerate"),
    Column.FIRST_FRAME_NUMBER: ("firstframenumber",),
    Column.FACE: ("faceindex",),
}
_CAS_ME_2_COLUMNS = {
    Column.SUBJECT: 0,
    Column.FILE: 1,
    Column.ONSET: 2,
    Column.APEX: 3,
    Column.OFFSET: 4,
    Column.ACTION_UNITS: 5,
    Column.LABEL: 6,
    Column.KIND: 7,
}


@dataclass(frozen=True)
class Row:
    """One line's cells, by column. A column that the sheet lacks reads as empty."""

    line: int | None
    cells: dict[Column, str]

    def __getitem__(self, column: Column) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Coding:
    """A coding table. Its `signature`, the keys of its headings, tells databases apart."""

    signature: frozenset[str]
    columns: frozenset[Column]
    rows: list[Row]
    warnings: list[Notice] = field(default_factory=list)


def read_coding(path: Path) -> Coding:
    """The first table in the file that has a subject and a file column."""
    sheets = read_sheets(path)
    by_name = {column_key(sheet.name): sheet for sheet in sheets}
    if {"namingrule1", "namingrule2"} <= by_name.keys():
        return _cas_me_2(sheets[0], by_name["namingrule1"], by_name["namingrule2"])
    tables = {sheet.name: table for sheet in sheets if (table := _below_header(sheet, path))}
    if not tables:
        raise InputError(
            Code.BAD_DATASET,
            f"{path.name} has no header row with a subject and a file column. Head the columns "
            "subject, file and label, and optionally onset, apex and offset.",
            "labels",
        )
    first, *others = tables
    if others:
        message = f"Only the worksheet {first!r} was read, and not {', '.join(map(repr, others))}."
        tables[first].warnings.append(Notice(code="several_worksheets", message=message))
    return tables[first]


def _below_header(sheet: Sheet, path: Path) -> Coding | None:
    for header_line, header in sheet.rows.items():
        keys = [column_key(cell) for cell in header]
        positions = _positions(keys)
        if not {Column.SUBJECT, Column.FILE} <= positions.keys():
            continue
        if sheet.broken_line:
            raise InputError(
                Code.BAD_DATASET,
                f"Line {sheet.broken_line} of {path.name} has an unclosed or misplaced quotation "
                "mark. Remove it, or save the sheet as XLSX.",
                "labels",
            )
        for position in positions.values():
            if keys.count(keys[position]) > 1:
                raise InputError(
                    Code.BAD_DATASET,
                    f"Line {header_line} of {path.name} has the heading {header[position]!r} "
                    "more than once. Keep it for the one column that should be read.",
                    "labels",
                )
        rows = [
            _row(line, cells, positions)
            for line, cells in sheet.rows.items()
            if line > header_line and cells != header
        ]
        return Coding(frozenset(keys), frozenset(positions), rows)
    return None


def _positions(keys: list[str]) -> dict[Column, int]:
    present = {
        column: [keys.index(heading) for heading in headings if heading in keys]
        for column, headings in _HEADINGS.items()
    }
    return {column: positions[0] for column, positions in present.items() if positions}


def _row(line: int, cells: list[str], positions: dict[Column, int]) -> Row:
    return Row(line, {column: cells[at] for column, at in positions.items() if at < len(cells)})


def _cas_me_2(events: Sheet, subjects: Sheet, stimuli: Sheet) -> Coding:
    """CAS(ME)² has no headers, and names its videos through two look-up sheets."""
    numbers = {cells[2]: cells[0] for cells in subjects.rows.values() if len(cells) > 2}
    codes = {cells[1]: cells[0].zfill(4) for cells in stimuli.rows.values() if len(cells) > 1}
    rows = []
    for line, cells in events.rows.items():
        row = _row(line, cells, _CAS_ME_2_COLUMNS)
        number = numbers.get(row[Column.SUBJECT])
        code = codes.get(row[Column.FILE].rpartition("_")[0])
        named = {Column.SUBJECT: f"s{number}", Column.FILE: f"{number}_{code}"}
        rows.append(Row(line, row.cells | named) if number and code else row)
    return Coding(frozenset({"namingrule1"}), frozenset(_CAS_ME_2_COLUMNS), rows)
