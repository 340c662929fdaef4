"""What a caller may ask of the work on a dataset. Command-line options come from here."""

from enum import StrEnum
from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from microexpr.core.features.catalogue import (
    SYNTAX,
    Feature,
    FrameCount,
    MainDirections,
    parse_features,
)
from microexpr.core.options import Alignment, Checked, FeatureList, FrameNumber, Options, Preset
from microexpr.models.evaluation.metric import Metric

_OF_A_CLIP = Options.model_fields


class Split(StrEnum):
    """What is held out: a `subject` (LOSO), a `video` (LOVO), or another `database`.

    With `video` the classifier has met the test clip's subject, which flatters it.
    """

    SUBJECT = "subject"
    VIDEO = "video"
    DATABASE = "database"


class Search(StrEnum):
    """The SVM settings to choose among."""

    ALL = "all"
    POLYNOMIAL = "polynomial"
    LINEAR = "linear"
    RBF = "rbf"
    PAPER = "paper"


class DatasetOptions(Checked):
    """How a dataset is read, and how its clips are measured."""

    labels: Path | None = Field(
        default=None, description="The coding sheet. By default the one in the dataset's folder."
    )
    classes: str = Field(
        default="as-written",
        description="`as-written`, the `paper`'s four, `megc`'s three, or your own as "
        "happiness=positive,disgust=negative.",
    )
    fps: float | None = Field(
        default=None, description="Overrides the rate of the videos, or of a known database."
    )
    first_frame_number: FrameNumber = Field(
        default=1, description="What the sheet calls a video's first frame."
    )
    keep_macro: bool = Field(
        default=False, description="Keep a long-video sheet's macro-expressions."
    )
    preset: Preset = Field(default=Preset.DEFAULT, description=_OF_A_CLIP["preset"].description)
    alignment: Alignment | None = Field(
        default=None, description=_OF_A_CLIP["alignment"].description
    )


class FeatureOptions(DatasetOptions):
    """A dataset, and the features to measure in it."""

    features: FeatureList = Field(default="mdmo", description=SYNTAX)

    @property
    def variants(self) -> list[Feature]:
        """Each feature once, however often it was named."""
        return list(dict.fromkeys(parse_features(self.features).values()))


class SearchOptions(DatasetOptions):
    """A dataset, and how an SVM is chosen for it."""

    search: Search = Field(
        default=Search.ALL,
        description="The SVMs to choose among: `all`, those of one kernel, or the `paper`'s "
        "polynomial ones, which have no class weights.",
    )
    metric: Metric = Field(default=Metric.UAR, description="What the nested search maximises.")
    folds: int | None = Field(
        default=None, description="Hold out subjects in this many groups, not one at a time."
    )


class SplitOptions(SearchOptions):
    """And which clips are held out together."""

    split: Split = Field(
        default=Split.SUBJECT,
        description="Hold out each `subject` (LOSO) or each `video` (LOVO), which flatters.",
    )


class EvaluateOptions(SplitOptions, FeatureOptions):
    """Of several features, the nested search picks one."""

    optimistic: bool = Field(
        default=False,
        description="Also follow the paper's protocol, which picks settings on the scored clips.",
    )
    test_dataset: Path | None = Field(
        default=None, description="Learn from the whole dataset, and score on this other one."
    )
    test_labels: Path | None = Field(default=None, description="As labels, for the test dataset.")
    test_fps: float | None = Field(default=None, description="As fps, for the test dataset.")

    @field_validator("features")
    @classmethod
    def _share_a_grid(cls, text: str) -> str:
        if len({isinstance(each, MainDirections) for each in parse_features(text).values()}) > 1:
            raise ValueError("mdmo has SVMs of its own; evaluate it alone, or use compare")
        return text

    @field_validator("test_dataset")
    @classmethod
    def _is_the_only_split(cls, folder: Path | None, info: ValidationInfo) -> Path | None:
        by_video = info.data.get("split") is Split.VIDEO
        if folder and (by_video or info.data.get("folds") or info.data.get("optimistic")):
            raise ValueError("it is held out whole, so leave out split, folds and optimistic")
        return folder

    @field_validator("test_labels", "test_fps")
    @classmethod
    def _has_its_dataset(cls, value: object, info: ValidationInfo) -> object:
        if value is not None and info.data.get("test_dataset") is None:
            raise ValueError("it describes test_dataset, which was not given")
        return value


class CompareOptions(SplitOptions):
    """Every feature, side by side."""

    frames: FrameCount | None = Field(
        default=None,
        description="The normalised frame count. By default the paper's: 70 for CASME, else 150.",
    )
    sweeps: bool = Field(
        default=True, description="Try every setting of the paper's Tables 5 to 8, not just one."
    )


class TrainOptions(SearchOptions, FeatureOptions):
    """A model of one feature, and what its card says."""

    name: str = Field(description="What `model` will call it.")
    simulated: bool = Field(
        default=False, description="The clips are simulated, so the model is not `validated`."
    )
    trained_on: str | None = Field(
        default=None,
        description="The data in a few words, which every prediction repeats. "
        "By default the database's or the folder's name.",
    )
    credit: str = Field(default="", description="Whose data it is, and under what terms.")
    notes: str = Field(default="", description="Anything else for the card.")
    overwrite: bool = Field(default=False, description="Replace a model of that name.")

    @field_validator("features")
    @classmethod
    def _is_one(cls, text: str) -> str:
        if (count := len(parse_features(text))) > 1:
            raise ValueError(f"{count} arrived, and a model reads one")
        return text
