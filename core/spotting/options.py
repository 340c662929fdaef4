"""What a caller may ask of spotting."""

from typing import ClassVar

from pydantic import Field

from microexpr.core.options import Options


class SpotOptions(Options):
    """The options of an analysis, less those that concern one short clip."""

    sensitivity: float = Field(
        1.0,
        ge=0.25,
        le=4,
        description="Above 1 finds fainter movements, with more false alarms. "
        "The score that an event needs is divided by it.",
    )
    curves: bool = Field(False, description="Also return the curves, which take 1.2 KB a frame.")

    # As class variables, pydantic no longer takes these as fields.
    clm_xy: ClassVar[bool] = False  # type: ignore[misc]
    features: ClassVar[None] = None  # type: ignore[misc]
    force_emotion: ClassVar[bool] = False  # type: ignore[misc]
