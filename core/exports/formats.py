"""The exports by name. This imports nothing heavy, so that the command line can list them."""

from enum import StrEnum


class Format(StrEnum):
    """CSV of `events` or of `curves`, NumPy's `npz`, ELAN's `eaf`, and WebVTT."""

    EVENTS = "events"
    CURVES = "curves"
    NPZ = "npz"
    EAF = "eaf"
    VTT = "vtt"

    @property
    def suffix(self) -> str:
        """How its file's name ends."""
        return f".{self}.csv" if self in (Format.EVENTS, Format.CURVES) else f".{self}"
