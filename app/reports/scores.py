"""Scores, confusion matrices and SVM settings, in words and tables."""

from collections.abc import Iterator

from microexpr.app.reports.section import ABSENT, Section
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.results import NestedScores, Optimistic
from microexpr.models.evaluation.scores import Metrics, Scores
from microexpr.models.options import Split
from microexpr.models.svm.settings import Kernel, SvmSettings

METRIC_NAMES = {Metric.ACCURACY: "Accuracy", Metric.UAR: "UAR", Metric.UF1: "UF1"}
OPTIMISTIC_NOTE = (
    "Optimistic is the MDMO paper's protocol, which picks settings on the clips that it scores. "
    "Use it only beside published figures."
)


def percentages(scores: Metrics) -> list[str]:
    """Accuracy, UAR and UF1."""
    return [f"{getattr(scores, metric):.1%}" for metric in Metric]


def with_intervals(scores: Scores) -> list[str]:
    """The same, each with its interval."""
    ends = (scores.intervals[metric] for metric in Metric)
    return [
        f"{figure} ({100 * low:.0f}–{100 * high:.0f})"
        for figure, (low, high) in zip(percentages(scores), ends, strict=True)
    ]


def held_out(scores: NestedScores) -> str:
    """What was scored."""
    return {
        Split.SUBJECT: f"held-out subjects ({scores.folds} folds)",
        Split.VIDEO: f"held-out videos ({scores.folds} folds), whose subjects were trained on",
        Split.DATABASE: "the other database",
    }[scores.split]


def svm_words(settings: SvmSettings) -> str:
    """The settings that its kernel uses."""
    words = [f"{settings.kernel} kernel", f"{settings.encoding} vectors", f"C {settings.c:g}"]
    if settings.magnitude_weight is not None:
        words.append(f"λ {settings.magnitude_weight:g}")
    if settings.kernel is not Kernel.LINEAR:
        words.append(f"γ {settings.gamma:g}")
    if settings.kernel is Kernel.POLYNOMIAL:
        words += [f"coef {settings.coef:g}", f"degree {settings.degree}"]
    return ", ".join(words)


def score_sections(scores: NestedScores, optimistic: Optimistic | None = None) -> Iterator[Section]:
    """The nested scores beside their baseline, and their confusion matrix."""
    rows = [["Nested", *with_intervals(scores)]]
    note = (
        "In brackets, 95% intervals from resampling subjects. Without the scored clips, "
        f"{scores.settings_searched} SVMs were searched for the best "
        f"{METRIC_NAMES[scores.chosen_by]}."
    )
    if optimistic:
        rows.append(["Optimistic", *with_intervals(optimistic)])
        note += f" {OPTIMISTIC_NOTE} It picked: {svm_words(optimistic.choice.settings)}."
    rows.append([f"Always {scores.majority.label}", *percentages(scores.majority)])
    yield Section(f"Scores on {held_out(scores)}", rows, ["", *METRIC_NAMES.values()], note)
    yield confusion_section("Confusion", scores)


def confusion_section(title: str, scores: Scores, *, is_appendix: bool = False) -> Section:
    """Counts of clips, with each class's recall."""
    rows = [
        [name, *map(str, row), f"{row[index] / sum(row):.1%}" if sum(row) else ABSENT]
        for index, (name, row) in enumerate(zip(scores.classes, scores.confusion, strict=True))
    ]
    header = ["True \\ predicted", *scores.classes, "Recall"]
    return Section(title, rows, header, is_appendix=is_appendix)
