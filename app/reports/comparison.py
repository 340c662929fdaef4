"""The report of `compare`, laid out as the MDMO paper's tables are."""

from collections import defaultdict
from collections.abc import Iterator

from microexpr.app.figures.confusion import confusion_figure
from microexpr.app.figures.weights import weight_figure
from microexpr.app.reports.data import data_sections
from microexpr.app.reports.page import Report
from microexpr.app.reports.scores import (
    METRIC_NAMES,
    OPTIMISTIC_NOTE,
    confusion_section,
    held_out,
    percentages,
    svm_words,
    with_intervals,
)
from microexpr.app.reports.section import ABSENT, Section
from microexpr.core.features.catalogue import HoofRois, HoofWhole, LbpTop, parse_features
from microexpr.models.experiments.compare import Comparison


def comparison_report(result: Comparison) -> Report:
    """Table 2, the sweeps, Figure 6, and as appendices the confusion matrices."""
    chosen = [
        (title, best.choice.variant, svm_words(best.choice.settings))
        for title, each in result.features.items()
        if (best := each.optimistic)
    ]
    sections = [
        *data_sections(result.data),
        _table_2(result),
        *_sweeps(result),
        Section("What the optimistic protocol picked", chosen, is_appendix=True),
        *(
            confusion_section(f"Nested confusion of {title}", each, is_appendix=True)
            for title, each in result.features.items()
        ),
    ]
    title, first = next(iter(result.features.items()))
    figures = weight_figure(result.weight_curves), confusion_figure(first, f"Confusion of {title}")
    return Report.of(result, "Comparison of features", sections, figures)


def _table_2(result: Comparison) -> Section:
    rows = [
        [
            title,
            *with_intervals(each),
            percentages(each.optimistic)[0] if each.optimistic else ABSENT,
        ]
        for title, each in result.features.items()
    ]
    first = next(iter(result.features.values()))
    rows.append([f"Always {first.majority.label}", *percentages(first.majority), ABSENT])
    note = (
        "The first three are nested, with 95% intervals from resampling subjects. The last is an "
        f"accuracy. {OPTIMISTIC_NOTE} LBP-TOP and HOOF are of {result.frames} frames."
    )
    header = ["", *METRIC_NAMES.values(), "Optimistic"]
    return Section(f"Scores on {held_out(first)}: the paper's Table 2", rows, header, note)


def _sweeps(result: Comparison) -> Iterator[Section]:
    """Each variant's cell, by its row and its column."""
    lbp: defaultdict[str, dict[str, str]] = defaultdict(dict)
    hoof: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for title, each in result.features.items():
        if len(each.variants) == 1 or each.optimistic is None:
            continue
        for name, feature in parse_features(",".join(each.variants)).items():
            pair = each.variants[name], each.optimistic.variants[name]
            cell = " / ".join(f"{100 * scores.accuracy:.1f}" for scores in pair)
            match feature:
                case LbpTop():
                    column = f"{'Uniform' if feature.uniform else 'Basic'}, {feature.neighbours}"
                    lbp[f"Rxy {feature.radius}, Rt {feature.time_radius}"][column] = cell
                case HoofWhole() | HoofRois():
                    hoof[f"{feature.bins} bins"][title] = cell
    for title, table in {
        "LBP-TOP by radii, pattern and neighbours: Tables 5 and 7": lbp,
        "HOOF by bins: Tables 6 and 8": hoof,
    }.items():
        if table:
            rows = [[name, *cells.values()] for name, cells in table.items()]
            header = ["", *next(iter(table.values()))]
            yield Section(title, rows, header, "Accuracy in percent: nested / optimistic.")
