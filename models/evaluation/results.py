"""What an evaluation reports."""

from pydantic import Field

from microexpr.core.records import Record
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.scores import Scores
from microexpr.models.options import Split
from microexpr.models.svm.settings import SvmSettings


class Choice(Record):
    """A variant of the feature, and the settings of the SVM that reads it."""

    variant: str
    settings: SvmSettings


class Prediction(Record):
    """One clip, as read by a classifier that was not trained on it."""

    clip: str
    subject: str
    label: str = Field(description="The true class.")
    predicted: str = Field(description="The most probable class.")
    probabilities: dict[str, float]
    familiar: bool = Field(description="Whether it was like the clips trained on.")
    fold: int = Field(description="Its index in `choices`.")


class Optimistic(Scores):
    """The MDMO paper's protocol: the best score of any choice, on the clips that picked it.

    It overstates what new subjects will get. Use it only to compare with published figures.
    """

    choice: Choice
    variants: dict[str, Scores] = Field(description="Each variant at its own best settings.")


class NestedScores(Scores):
    """Scores for which every choice was made without the clips being scored."""

    split: Split
    folds: int = Field(description="The number of sets of clips held out in turn.")
    chosen_by: Metric = Field(description="What the search maximised.")
    settings_searched: int = Field(description="For each variant.")


class Evaluation(NestedScores):
    """The nested scores, with the predictions behind them."""

    choices: list[Choice] = Field(description="What each fold chose.")
    predictions: list[Prediction] = Field(description="In the order of the clips.")
    variants: dict[str, Scores] = Field(description="The nested scores of each variant alone.")
    optimistic: Optimistic | None = Field(description="The paper's protocol, if asked for.")


class WeightCurve(Record):
    """Scores against λ with the other settings fixed: the MDMO paper's Figure 6.

    The curve's peak is optimistic, since it is found on the clips being scored.
    """

    choice: Choice
    split: Split
    magnitude_weights: list[float] = Field(description="λ of equation 15.")
    accuracy: list[float]
    uar: list[float]
    uf1: list[float]
