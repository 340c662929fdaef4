"""Any export of any result."""

import os
from collections.abc import Callable
from pathlib import Path

from microexpr.core.errors import Code, InputError
from microexpr.core.exports.arrays import npz
from microexpr.core.exports.columns import Result
from microexpr.core.exports.elan import eaf
from microexpr.core.exports.formats import Format
from microexpr.core.exports.sheets import curves_csv, events_csv
from microexpr.core.exports.webvtt import vtt

_WRITERS: dict[str, Callable[[Result, Path], bytes]] = {
    Format.EVENTS: events_csv,
    Format.CURVES: curves_csv,
    Format.NPZ: npz,
    Format.EAF: eaf,
    Format.VTT: vtt,
}


def export(result: Result, format: Format | str, source: str | os.PathLike[str]) -> bytes:
    """The contents of an `events`, `curves`, `npz`, `eaf` or `vtt` file.

    `source` is the clip or recording. It is named in the export, and is not opened.
    """
    if format not in _WRITERS:
        detail = f"format: {format!r} is unknown. Choose one of {', '.join(Format)}."
        raise InputError(Code.BAD_OPTION, detail, "format")
    return _WRITERS[format](result, Path(source))
