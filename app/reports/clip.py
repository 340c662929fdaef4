"""The report of `analyze`."""

from dataclasses import replace

from microexpr.app.pictures.view import clip_view
from microexpr.app.reports.analysis import analysis_section
from microexpr.app.reports.page import Report
from microexpr.core.analysis import Study
from microexpr.core.engine import Engine


def clip_report(name: str, study: Study, engine: Engine) -> Report:
    """The viewer's own view of the clip, and as an appendix what the terminal shows."""
    analysis = study.analysis
    return Report(
        "Analysis of a clip",
        name,
        analysis.provenance.settings,
        clip=clip_view(study, analysis, engine),
        sections=[replace(analysis_section("Summary", analysis), is_appendix=True)],
    )
