"""How much input is accepted. The defaults lie above what labs bring."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from microexpr.core.errors import Code, InputError

LimitName = Literal["upload_bytes", "pixels", "frames", "archive_members", "unpacked_bytes"]

_REMEDIES: dict[LimitName, str] = {
    "upload_bytes": "Trim or compress the file",
    "pixels": "Crop the frames to the face",
    "frames": "Search a whole recording with `microexpr spot`. "
    "Or choose a range with start_frame and end_frame",
    "archive_members": "Keep only one clip's frames in it",
    "unpacked_bytes": "Keep only one clip's frames in it",
}


class Limits(BaseModel):
    """Upper bounds on one clip."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    upload_bytes: int = Field(4 * 2**30, gt=0, description="The size of one upload.")
    pixels: int = Field(
        40_000_000, gt=0, description="Width times height of one frame. 8K video has 35 million."
    )
    frames: int = Field(
        10_000, gt=0, description="Frames in the analysed range. Spotting has no such limit."
    )
    archive_members: int = Field(
        100_000, gt=0, description="Entries of any kind in one ZIP, or pages in one TIFF."
    )
    unpacked_bytes: int = Field(
        16 * 2**30, gt=0, description="The size of a ZIP's images once unpacked."
    )
    decoder_seconds: float | None = Field(
        None,
        gt=0,
        le=10**6,
        description="How long a decoder may make no progress. "
        "With this limit files are decoded in other processes, and without it in the caller's.",
    )

    def check(self, name: LimitName, amount: int, found: str) -> None:
        """Refuse an `amount` over the named limit. `found` says what arrived, with the amount."""
        limit = getattr(self, name)
        if amount > limit:
            raise InputError(
                Code.TOO_LARGE,
                f"{found}, and the limit `{name}` is {limit:,}. "
                f"{_REMEDIES[name]}, or raise MICROEXPR_LIMITS__{name.upper()}.",
            )

    def check_frame_size(self, width: int, height: int) -> None:
        """Refuse a frame with too many pixels."""
        pixels = width * height
        self.check("pixels", pixels, f"A frame of {width}×{height} has {pixels:,} pixels")
