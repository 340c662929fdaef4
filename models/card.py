"""A model's card: what it learned from, what it must be given, and how well it did."""

from typing import Final

from pydantic import Field, JsonValue

from microexpr.core.options import Alignment, Preset
from microexpr.core.records import Record
from microexpr.models.evaluation.results import NestedScores
from microexpr.models.svm.settings import SvmSettings

FORMAT_VERSION: Final = 1


class FeatureSpec(Record):
    """How a model's vectors were measured, and so how those that it reads must be."""

    name: str = Field(default="mdmo", description="The feature.")
    settings: dict[str, JsonValue] = Field(default={}, description="That feature's own settings.")
    preset: Preset = Preset.DEFAULT
    alignment: Alignment | None = Field(default=None, description="Null for the preset's own.")
    measured_alone: bool = Field(
        default=False,
        description="Whether each movement was measured as a clip of its own, from its onset to "
        "its offset. If not, an MDMO is the event's `mdmo`, measured within the longer clip.",
    )


class Card(Record):
    """Everything about a model but its arrays."""

    name: str
    format_version: int = Field(default=FORMAT_VERSION, description="Of the model's file.")
    trained_on: str = Field(description="The data, in a few words; every prediction repeats it.")
    credit: str = Field(default="", description="Whose data it was, and under what terms.")
    notes: str = ""
    validated: bool = Field(
        description="True only for a model scored on held-out subjects of real, labelled clips."
    )
    classes: dict[str, int] = Field(min_length=2, description="Each class's training clips.")
    subjects: int = Field(description="The number of subjects trained on.")
    feature: FeatureSpec
    svm: SvmSettings
    score: NestedScores
    library_version: str = Field(description="Of the microexpr that trained it.")
