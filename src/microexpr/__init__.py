"""Micro-expression analysis of face video. Start with `analyze`."""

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
    "InputError",
    "Kind",
    "Mdmo",
    "MicroexprError",
    "Notice",
    "OtherFace",
    "Provenance",
    "SetupError",
    "Side",
    "analyze",
]

if TYPE_CHECKING:
    from microexpr.app.library import analyze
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
else:
    # PyTorch takes seconds to import, so a name is loaded when it is first used.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = {"analyze": "app.library", "Notice": "core.records"}.get(name, "core.results")
        return getattr(import_module(f"{__name__}.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
