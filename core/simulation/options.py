"""What a caller may ask of a simulated clip."""

from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from microexpr.core.options import Checked


class SimulationOptions(Checked):
    """One movement on one portrait."""

    portrait: Path | None = Field(
        None, description="A frontal, neutral photograph. By default a public-domain astronaut."
    )
    actions: str = Field(
        "12",
        description="Action units joined by +, with L or R for the subject's side, as in 4+L10; "
        "or `none`. There are 1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 23 and 24.",
    )
    peak_px: float = Field(2.0, gt=0, le=20, description="How far the skin moves at most.")
    frames: int = Field(100, ge=2, le=100_000, description="The clip's length.")
    fps: float = Field(200.0, ge=1, le=1000, description="Frames a second.")
    onset_frame: int = Field(
        20, ge=0, validate_default=True, description="Where the movement starts."
    )
    apex_frame: int = Field(40, validate_default=True, description="Where it is largest.")
    offset_frame: int = Field(70, validate_default=True, description="Where it is gone.")
    blink_frame: int | None = Field(None, ge=0, description="Where a blink of 0.2 s starts.")
    head_px: float = Field(2.0, ge=0, le=20, description="How far the head moves, in 3-D.")
    flicker: float = Field(0.02, ge=0, le=0.5, description="The share by which the light varies.")
    noise: float = Field(2.0, ge=0, le=50, description="The sensor's noise, in grey levels.")
    width: int = Field(640, ge=64, le=4096, multiple_of=2, description="In pixels.")
    height: int = Field(480, ge=64, le=4096, multiple_of=2, description="In pixels.")
    interocular_px: float = Field(120.0, ge=16, le=800, description="Between the eyes' centres.")
    crf: int = Field(14, ge=0, le=51, description="H.264's compression: 0 is none.")
    seed: int = Field(0, ge=0, lt=2**63, description="Varies the actions' shapes and the rest.")

    @field_validator("onset_frame", "blink_frame")
    @classmethod
    def _is_in_the_clip(cls, frame: int | None, info: ValidationInfo) -> int | None:
        is_used = info.field_name == "blink_frame" or info.data.get("actions", "").lower() != "none"
        if is_used and frame is not None and frame >= info.data.get("frames", frame + 1):
            raise ValueError(f"{frame} is past the last of {info.data['frames']} frames")
        return frame

    @field_validator("apex_frame", "offset_frame")
    @classmethod
    def _comes_in_order(cls, frame: int, info: ValidationInfo) -> int:
        earlier = "onset_frame" if info.field_name == "apex_frame" else "apex_frame"
        if frame <= info.data.get(earlier, -1):
            raise ValueError(f"{frame} is not after {earlier} {info.data.get(earlier)}")
        return frame
