"""NumPy's NPZ, which loads without pickle."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microexpr.core.exports.columns import Result, curve_arrays, event_columns, is_validated
from microexpr.core.results import Analysis
from microexpr.core.tables import Cell


def npz(result: Result, source: Path) -> bytes:
    """The curves if there are any, and the columns of the events as `event_*`."""
    blinks = [(blink.onset_frame, blink.offset_frame) for blink in result.blinks]
    arrays: dict[str, Any] = {
        "source": str(source),
        "validated": is_validated(result),
        "provenance": result.provenance.model_dump_json(),
        "frame_numbers": result.clip.frame_numbers,
        "times_seconds": result.clip.times_seconds,
        "blink_frames": np.array(blinks, np.int64).reshape(-1, 2),
        "event_mdmo": np.reshape([event.mdmo.vector for event in result.events], (-1, 72)),
        **{f"event_{name}": _array(cells) for name, cells in event_columns(result).items()},
        **({"mdmo": result.mdmo.vector} if isinstance(result, Analysis) else {}),
        **(curve_arrays(result.curves) if result.curves else {}),
    }
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def _array(cells: list[Cell]) -> NDArray[Any]:
    """What is unknown is empty among text, and NaN among numbers."""
    unknown = "" if any(isinstance(cell, str) for cell in cells) else np.nan
    return np.array([unknown if cell is None else cell for cell in cells])
