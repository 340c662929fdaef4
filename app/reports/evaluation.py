"""The report of `evaluate`."""

from microexpr.app.figures.confusion import confusion_figure
from microexpr.app.figures.weights import weight_figure
from microexpr.app.reports.data import data_sections
from microexpr.app.reports.page import Report
from microexpr.app.reports.scores import METRIC_NAMES, score_sections, svm_words, with_intervals
from microexpr.app.reports.section import Section
from microexpr.models.experiments.evaluate import DatasetEvaluation


def evaluation_report(result: DatasetEvaluation) -> Report:
    """The data, the scores, and as appendices each fold's choice and each clip's prediction."""
    sections = list(data_sections(result.data))
    if result.test_data:
        sections += data_sections(result.test_data, "Test data")
    sections += score_sections(result, result.optimistic)
    if len(result.variants) > 1:
        rows = [[name, *with_intervals(scores)] for name, scores in result.variants.items()]
        note = "The scores above are of choosing among these without the scored clips."
        sections.append(Section("Each feature alone", rows, ["", *METRIC_NAMES.values()], note))
    choices = [
        (str(fold), choice.variant, svm_words(choice.settings))
        for fold, choice in enumerate(result.choices)
    ]
    predictions = [
        (p.clip, p.label, p.predicted, f"{p.probabilities[p.predicted]:.0%}", str(p.fold))
        for p in result.predictions
    ]
    header = "Clip", "Label", "Predicted", "Probability", "Fold"
    sections += [
        Section("What each fold chose", choices, ("Fold", "Feature", "SVM"), is_appendix=True),
        Section("Each clip's prediction", predictions, header, is_appendix=True),
    ]
    figures = [confusion_figure(result)]
    if result.weight_curve:
        figures.append(weight_figure([result.weight_curve]))
    return Report.of(result, f"Evaluation of {' or '.join(result.variants)}", sections, figures)
