"""Every feature by name, with its settings. One is asked for as `name:setting=value:...`."""

from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

FrameCount = Annotated[int, Field(ge=2, le=1000)]
_Bins = Annotated[int, Field(ge=4, le=10)]
_Radius = Annotated[int, Field(ge=1, le=4)]
_Blocks = Annotated[int, Field(ge=2, le=12)]


class Feature(BaseModel):
    """A kind of vector that describes a movement, and the settings that it is measured with."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    name: ClassVar[str]

    def __str__(self) -> str:
        settings = self.model_dump(exclude_none=True).items()
        return ":".join([self.name, *(f"{key}={value}".lower() for key, value in settings)])

    @classmethod
    def of(cls, settings: dict[str, object]) -> Self:
        """With these settings, or a `ValueError` that says which is at fault."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                reason = f"no such setting; it has {', '.join(cls.model_fields)}"
            raise ValueError(f"{cls.name}'s {fault['loc'][0]}: {reason}") from None


class OverTime(Feature):
    """A feature of every frame. With `frames`, the clip is first interpolated to that many."""

    frames: FrameCount | None = None


class MainDirections(OverTime):
    """MDMO: 36 magnitudes, then 36 angles."""

    name = "mdmo"


class HoofWhole(OverTime):
    """One histogram of oriented optical flow for the face."""

    name = "hoof_whole"
    bins: _Bins = 8


class HoofRois(OverTime):
    """One histogram of oriented optical flow for each region."""

    name = "hoof_rois"
    bins: _Bins = 8


class LbpTop(OverTime):
    """Histograms of local binary patterns in each region's XY, XT and YT planes.

    The defaults are Liu et al.'s best on CASME II.
    """

    name = "lbp_top"
    radius: _Radius = 4
    time_radius: _Radius = 2
    neighbours: int = 8
    uniform: bool = True

    @field_validator("neighbours")
    @classmethod
    def _is_4_or_8(cls, neighbours: int) -> int:
        if neighbours not in (4, 8):
            raise ValueError("give 4 or 8")
        return neighbours


class BiWoof(Feature):
    """The apex's flow directions in `blocks` × `blocks`, weighted by size and by optical strain."""

    name = "bi_woof"
    blocks: _Blocks = 6
    bins: _Bins = 8


class FlowGrid(Feature):
    """The apex's mean flow in `blocks` × `blocks`."""

    name = "flow_grid"
    blocks: _Blocks = 8


CATALOGUE: dict[str, type[Feature]] = {
    kind.name: kind for kind in (MainDirections, HoofWhole, HoofRois, LbpTop, BiWoof, FlowGrid)
}
SYNTAX = (
    f"Any of {', '.join(CATALOGUE)}, joined by commas. Settings follow colons, as in "
    "`hoof_rois:bins=5:frames=150`."
)


def named_feature(name: str, settings: dict[str, object]) -> Feature:
    """The catalogue's feature with these settings, or a `ValueError`."""
    if name not in CATALOGUE:
        raise ValueError(f"{name!r} is no feature. The features are {', '.join(CATALOGUE)}")
    return CATALOGUE[name].of(settings)


def parse_features(text: str) -> dict[str, Feature]:
    """Each feature of a list, under the words that asked for it.

    >>> [str(feature) for feature in parse_features("mdmo, hoof_rois:frames=70").values()]
    ['mdmo', 'hoof_rois:frames=70:bins=8']
    """
    features = {}
    for written in map(str.strip, text.split(",")):
        name, *settings = written.split(":")
        pairs = (setting.partition("=") for setting in settings)
        features[written] = named_feature(name, {key: value for key, _, value in pairs})
    return features
