"""Micro-expression analysis of face video. Start with `analyze` or `spot`."""

from importlib import import_module
from typing import TYPE_CHECKING

from microexpr.core.errors import Code, InputError, MicroexprError, SetupError

__version__ = "0.1.0"
__all__ = [
    "ActionUnit",
    "Analysis",
    "ApexByMethod",
    "Blink",
    "ClipInfo",
    "Code",
    "Curves",
    "Emotion",
    "Event",
    "FaceInfo",
    "Gap",
    "InputError",
    "Kind",
    "Mdmo",
    "MicroexprError",
    "Notice",
    "OtherFace",
    "Provenance",
    "SetupError",
    "Side",
    "SpottedEvent",
    "Spotting",
    "Stretch",
    "analyze",
    "export",
    "spot",
]
_HOMES = {  # of the names that are not in `core.results`
    "app.library": ("analyze", "spot"),
    "core.exports.export": ("export",),
    "core.records": ("Notice",),
    "core.spotting.results": ("Gap", "SpottedEvent", "Spotting", "Stretch"),
}

if TYPE_CHECKING:
    from microexpr.app.library import analyze, spot
    from microexpr.core.exports.export import export
    from microexpr.core.records import Notice
    from microexpr.core.results import (
        ActionUnit,
        Analysis,
        ApexByMethod,
        Blink,
        ClipInfo,
        Curves,
        Emotion,
        Event,
        FaceInfo,
        Kind,
        Mdmo,
        OtherFace,
        Provenance,
        Side,
    )
    from microexpr.core.spotting.results import Gap, SpottedEvent, Spotting, Stretch
else:
    # PyTorch takes seconds to import, so a name is loaded when it is first used.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = next((home for home, names in _HOMES.items() if name in names), "core.results")
        return getattr(import_module(f"{__name__}.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
