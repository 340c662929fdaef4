"""What a caller may ask of an analysis. HTTP fields and command-line options come from here."""

from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import from_json

from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import SYNTAX, parse_features

_MOST_FEATURES = 100


def _joined(names: Any) -> Any:
    return ",".join(map(str, names)) if isinstance(names, list | tuple) else names


def _listed(text: str) -> str:
    features = parse_features(text)
    if len(features) > _MOST_FEATURES:
        raise ValueError(f"{len(features)} were asked for; give at most {_MOST_FEATURES}")
    return ",".join(features)


FeatureList = Annotated[str, BeforeValidator(_joined), AfterValidator(_listed)]
FrameNumber = Annotated[int, Field(ge=0, lt=10**15)]
Coordinate = Annotated[float, Field(gt=-1e5, lt=1e5)]


class Preset(StrEnum):
    """`default` is what measures best; `paper` follows both papers step by step."""

    DEFAULT = "default"
    PAPER = "paper"


class Alignment(StrEnum):
    """How head motion is removed."""

    RIGID = "rigid"
    FLOW_DOMAIN = "flow_domain"
    IMAGE_DOMAIN = "image_domain"


class LandmarkBackend(StrEnum):
    """The network that places the landmarks."""

    MESH = "mesh"
    FAN = "fan"


class Checked(BaseModel):
    """A set of options, each declared once with its description and its bounds."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the options, or raise an `InputError` that names the field at fault."""
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            field = str(fault["loc"][0])
            reason = fault["msg"].removeprefix("Value error, ")
            raise InputError(Code.BAD_OPTION, f"{field}: {reason}", field) from None


class Options(Checked):
    """The options of one analysis."""

    fps: float | None = Field(
        None,
        ge=0.1,
        le=100_000,
        description="Frames a second. Required for image frames; overrides a video's own rate.",
    )
    first_frame_number: FrameNumber = Field(
        0, description="The number of a video's first frame. Image files keep their own numbers."
    )
    start_frame: FrameNumber | None = Field(None, description="The first frame to analyse.")
    end_frame: FrameNumber | None = Field(None, description="The last frame to analyse, included.")
    reference_frame: FrameNumber | None = Field(
        None,
        description="The neutral frame that motion is measured from. "
        "By default the range's first frame with a face.",
    )
    face: int = Field(0, ge=0, le=99, description="Which face to analyse: 0 is the largest.")
    landmark_backend: LandmarkBackend = Field(
        LandmarkBackend.MESH, description="The landmark network. `fan` needs the extra `fan`."
    )
    landmarks: list[tuple[Coordinate, Coordinate]] | None = Field(
        None,
        description="Your own 66 or 68 landmarks in the reference frame, as JSON: [[x, y], ...].",
    )
    preset: Preset = Field(
        Preset.DEFAULT, description="`default` measures best; `paper` follows the papers."
    )
    alignment: Alignment | None = Field(
        None,
        description="How head motion is removed: `rigid` (the default preset's), the paper's "
        "13 points in the `flow_domain` (the paper preset's), or in the `image_domain`.",
    )
    clm_xy: bool = Field(False, description="Also return each landmark's x and y displacement.")
    features: FeatureList | None = Field(None, description=f"Further features to return. {SYNTAX}")
    model: str = Field("starter", description="The emotion model's name.")
    force_emotion: bool = Field(False, description="Classify the whole range if no event is found.")

    @field_validator("end_frame", "reference_frame")
    @classmethod
    def _lies_in_the_range(cls, frame: int | None, info: ValidationInfo) -> int | None:
        start, end = info.data.get("start_frame"), info.data.get("end_frame")
        if frame is not None and start is not None and frame < start:
            raise ValueError(f"{frame} is before start_frame {start}")
        if frame is not None and end is not None and frame > end:
            raise ValueError(f"{frame} is after end_frame {end}")
        return frame

    @field_validator("landmarks", mode="before")
    @classmethod
    def _read_points(cls, points: Any) -> Any:
        return from_json(points) if isinstance(points, str) else points

    @field_validator("landmarks")
    @classmethod
    def _is_a_known_scheme(cls, points: list[Any] | None) -> list[Any] | None:
        if points is not None and len(points) not in (66, 68):
            raise ValueError(f"{len(points)} points arrived; give 66 or 68")
        return points
