"""Writing CSV that a spreadsheet opens as it was meant."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

Cell = str | float | bool | None

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """UTF-8, with the mark by which Excel knows it. None and NaN are empty cells.

    Text that a spreadsheet would run as a formula gets an apostrophe before it.

    >>> print(*csv_bytes(["clip", "px"], [["=1+1", -0.5], ["b", None]]).decode("utf-8-sig").split())
    clip,px '=1+1,-0.5 b,
    """
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_written, header))
    writer.writerows(map(_written, row) for row in rows)
    # A file name that isn't valid Unicode can't be encoded as it is.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        is_formula = cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
        return f"'{cell}" if is_formula else cell
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None or math.isnan(cell) else str(cell)
