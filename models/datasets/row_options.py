"""What a row says of how its clip is to be read, so that one sheet can hold unlike recordings."""

from microexpr.core.errors import Code, InputError
from microexpr.core.options import Options
from microexpr.models.datasets.coding import Column, Row
from microexpr.models.datasets.frames import MISSING

_OPTIONS = {Column.FPS: "fps", Column.FIRST_FRAME_NUMBER: "first_frame_number", Column.FACE: "face"}


def row_options(row: Row, first_frame_number: int) -> Options:
    """Its rate, its numbering and its face. `first_frame_number` is for a row that gives none."""
    cells = {
        option: row[column].replace(",", ".") if column is Column.FPS else row[column]
        for column, option in _OPTIONS.items()
        if row[column].casefold() not in MISSING
    }
    try:
        return Options.checked(**{"first_frame_number": first_frame_number, **cells})
    except InputError as error:
        detail = f"{cells[str(error.field)]!r} can't be its {error.detail}."
        raise InputError(Code.BAD_DATASET, detail) from None
