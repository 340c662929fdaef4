"""A job's result as a page. It has pictures of the face only if the upload was kept."""

from dataclasses import replace

from microexpr.app.jobs.folder import JobFolder
from microexpr.app.reports.analysis import analysis_section
from microexpr.app.reports.cards import card_sections
from microexpr.app.reports.clip import clip_report
from microexpr.app.reports.data import data_sections
from microexpr.app.reports.evaluation import evaluation_report
from microexpr.app.reports.page import Report
from microexpr.app.reports.recording import MOST_PICTURED, recording_report, strongest_stills
from microexpr.core.analysis import examine
from microexpr.core.engine import Engine
from microexpr.core.results import Analysis
from microexpr.core.spotting.results import Spotting
from microexpr.models.evaluation.work import unreported
from microexpr.models.experiments.evaluate import DatasetEvaluation
from microexpr.models.experiments.train import Training


def job_report(folder: JobFolder, engine: Engine) -> Report:
    """The engine measures the upload again for the pictures."""
    order, options = folder.order, folder.order.checked_options
    match result := folder.result():
        case Analysis() if order.keep:
            study = replace(examine(folder.kept_upload(), options, engine), analysis=result)
            return clip_report(order.name, study, engine)
        case Analysis():
            summary = [analysis_section("Summary", result)]
            return Report("Analysis", order.name, result.provenance.settings, sections=summary)
        case Spotting() if order.keep:
            stills = strongest_stills(folder.kept_upload(), result, options, engine, unreported)
            return recording_report(order.name, result, stills)
        case Spotting():
            return recording_report(order.name, result, [[]] * MOST_PICTURED)
        case _:
            assert isinstance(result, DatasetEvaluation | Training)
            return report_of(result)


def report_of(result: DatasetEvaluation | Training) -> Report:
    """Of work on a database."""
    if isinstance(result, DatasetEvaluation):
        return evaluation_report(result)
    sections = [*data_sections(result.data), *card_sections(result.card)]
    return Report.of(result, "Training of a model", sections, [])
