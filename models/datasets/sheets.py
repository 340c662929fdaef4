"""XLSX, XLS and CSV files as rows of text."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from microexpr.core.errors import Code, InputError

_WORKBOOKS = {".xlsx", ".xlsm", ".xls"}
SHEET_SUFFIXES = _WORKBOOKS | {".csv", ".tsv"}
# The apostrophe with which our own sheets keep a spreadsheet from running text as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[-=+@])")


@dataclass(frozen=True)
class Sheet:
    """A worksheet's cells, trimmed. Rows are keyed by their line, and blank ones are absent.

    `broken_line` is where misplaced quotes ended the reading of a text file.
    """

    name: str
    rows: dict[int, list[str]]
    broken_line: int | None = None


def read_sheets(path: Path) -> list[Sheet]:
    """A workbook's worksheets, or a text file as split by each of the usual delimiters."""
    try:
        if path.suffix.lower() in _WORKBOOKS:
            return _worksheets(path)
        # Files that were joined end to end have a byte order mark at the start of each.
        text = path.read_text(encoding="utf-8").replace("\ufeff", "")
        return [_delimited(text, delimiter) for delimiter in ",;\t|"]
    except UnicodeDecodeError:
        reason = "it is not UTF-8 text. Save it as XLSX or as 'CSV UTF-8'"
    except CalamineError as error:
        reason = f"{error}. Check that it opens, and save it again as XLSX"
    except OSError as error:
        reason = error.strerror or str(error)
    raise InputError(Code.BAD_DATASET, f"The sheet {path.name} can't be read: {reason}.", "labels")


def _worksheets(path: Path) -> list[Sheet]:
    # Given a file and not a path, calamine goes by the contents, as users rename XLS to XLSX.
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    return [_worksheet(book.get_sheet_by_name(n, load_merged_cells=True)) for n in book.sheet_names]


def _worksheet(sheet: CalamineSheet) -> Sheet:
    cells = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged down several rows, such as their subject, belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in cells[top + 1 : bottom + 1]:
            row[left : left + 1] = cells[top][left : left + 1]
    return Sheet(sheet.name, {line: row for line, row in enumerate(cells, 1) if any(row)})


def _delimited(text: str, delimiter: str) -> Sheet:
    # Unless strict, an unclosed quote would silently swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for row in reader:
            if any(cells := [_text(cell) for cell in row]):
                rows[line] = cells
            line = reader.line_num + 1
    except csv.Error:
        return Sheet("", rows, broken_line=line)
    return Sheet("", rows)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    # NFKC makes plain the full-width digits and no-break spaces of Chinese and pasted text.
    return _FORMULA_GUARD.sub("", unicodedata.normalize("NFKC", str(cell))).strip()
