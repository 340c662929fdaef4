"""The report of `agreement`."""

from microexpr.app.figures.differences import METHOD_NAMES, differences_figure
from microexpr.app.reports.data import data_sections
from microexpr.app.reports.page import Report
from microexpr.app.reports.section import ABSENT, Section
from microexpr.models.agreement.anova import Anova
from microexpr.models.agreement.differences import Differences, Summary
from microexpr.models.experiments.agreement import DatasetAgreement

_HEADER = "", "Coded", "Measured", "Mean", "SE", "Mean absolute"


def agreement_report(result: DatasetAgreement) -> Report:
    """Section 2.4, Table 1 and Figure 4 of Yan et al. (2014), with onsets and offsets too."""
    note = "Positive is late. Early and late cancel in the mean, so read the absolute error too."
    if result.trimmed_clips:
        note += (
            f" Clips trimmed to the coded onset or offset: {result.trimmed_clips}. That flatters "
            "the agreement on those two."
        )
    sections = [
        *data_sections(result.data),
        Section("Measured less coded frames", _rows(result, ""), _HEADER, note),
    ]
    areas = [row for area, own in result.by_area.items() for row in _rows(own, f"{area}: ")]
    if areas:
        sections.append(Section("By facial area: the paper's Table 1", areas, _HEADER))
    if anovas := [_anova_row(each) for each in (result.paper_anova, result.anova) if each]:
        note = "It asks only whether the means differ. A large p is no evidence of agreement."
        sections.append(Section("Repeated-measures ANOVA of the apex", anovas, note=note))
    return Report.of(result, "Agreement with the coder", sections, [differences_figure(result)])


def _rows(summary: Summary, prefix: str) -> list[list[str]]:
    named = {f"apex by {METHOD_NAMES[method]}": own for method, own in summary.apex.items()}
    named |= {"onset": summary.onset, "offset": summary.offset}
    return [[prefix + name, *_cells(own)] for name, own in named.items() if own.coded]


def _cells(own: Differences) -> list[str]:
    figures = own.mean_frames, own.standard_error_frames, own.mean_absolute_frames
    return [
        str(own.coded),
        str(own.measured),
        *(ABSENT if f is None else f"{f:.2f}" for f in figures),
    ]


def _anova_row(anova: Anova) -> tuple[str, str]:
    methods = ", ".join(METHOD_NAMES.get(method, method) for method in anova.methods)
    return methods, f"F{anova.degrees_of_freedom} = {anova.f:.3f}, p = {anova.p:.3g}"
