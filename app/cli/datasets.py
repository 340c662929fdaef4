"""The commands that work on a dataset: `evaluate`, `compare`, `agreement`, `train`, `features`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from microexpr.app.cli.fields import expand_options
from microexpr.app.cli.output import AsJson, print_result
from microexpr.app.cli.pages import ReportPath, write_report
from microexpr.app.cli.paths import writable
from microexpr.models.options import (
    CompareOptions,
    DatasetOptions,
    EvaluateOptions,
    FeatureOptions,
    TrainOptions,
)

if TYPE_CHECKING:
    from pydantic import BaseModel

    from microexpr.app.reports.page import Report
    from microexpr.models.extraction.dataset import Extractor

_Dataset = Annotated[
    Path, typer.Argument(metavar="DATASET", help="The folder that holds the clips, at any depth.")
]


@expand_options
def evaluate(
    dataset: _Dataset, options: EvaluateOptions, report: ReportPath = None, as_json: AsJson = False
) -> None:
    """Score emotion recognition on held-out clips of a dataset."""
    from microexpr.app.reports.evaluation import evaluation_report
    from microexpr.models.experiments.evaluate import evaluate_dataset

    with _extractor() as extractor:
        result = evaluate_dataset(dataset, options, extractor)
    _publish(result, evaluation_report(result), report, as_json)


@expand_options
def compare(
    dataset: _Dataset, options: CompareOptions, report: ReportPath = None, as_json: AsJson = False
) -> None:
    """Score every feature, as in the MDMO paper's tables."""
    from microexpr.app.reports.comparison import comparison_report
    from microexpr.models.experiments.compare import compare_features

    with _extractor() as extractor:
        result = compare_features(dataset, options, extractor)
    _publish(result, comparison_report(result), report, as_json)


@expand_options
def agreement(
    dataset: _Dataset, options: DatasetOptions, report: ReportPath = None, as_json: AsJson = False
) -> None:
    """Compare measured onsets, apexes and offsets with coded ones."""
    from microexpr.app.reports.agreement import agreement_report
    from microexpr.models.experiments.agreement import measure_agreement

    with _extractor() as extractor:
        result = measure_agreement(dataset, options, extractor)
    _publish(result, agreement_report(result), report, as_json)


@expand_options
def train(dataset: _Dataset, options: TrainOptions, as_json: AsJson = False) -> None:
    """Train an emotion model on a dataset, and store it by name."""
    from microexpr.app.cli.models import model_store
    from microexpr.app.reports.cards import card_sections
    from microexpr.app.reports.data import data_sections
    from microexpr.models.experiments.train import train_model

    with _extractor() as extractor:
        result = train_model(dataset, options, extractor, model_store())
    typer.echo(f"Stored. Use it as: microexpr analyze CLIP --model {options.name}", err=True)
    sections = [*data_sections(result.data), *card_sections(result.card)]
    print_result(result, sections, as_json=as_json)


@expand_options
def features(
    dataset: _Dataset,
    output: Annotated[
        Path,
        typer.Argument(metavar="OUTPUT", callback=writable(), help="Such as mdmo.csv or mdmo.npz."),
    ],
    options: FeatureOptions,
    as_json: AsJson = False,
) -> None:
    """Export a dataset's features as a table, one row a clip."""
    from microexpr.app.reports.data import export_sections
    from microexpr.models.experiments.export import export_features

    with _extractor() as extractor:
        result = export_features(dataset, output, options, extractor)
    print_result(result, export_sections(result), as_json=as_json)


@contextmanager
def _extractor() -> Iterator["Extractor"]:
    from microexpr.app.analyzer import Analyzer
    from microexpr.app.cli.progress import shown_progress
    from microexpr.app.settings import Settings
    from microexpr.models.extraction.cache import FeatureCache
    from microexpr.models.extraction.dataset import Extractor

    settings = Settings.from_environment()
    with shown_progress() as progress:
        yield Extractor(Analyzer(settings).engine, FeatureCache(settings.cache_dir), progress)


def _publish(result: "BaseModel", report: "Report", path: Path | None, as_json: bool) -> None:
    """Standard output comes first, so that a page that can't be written loses nothing."""
    print_result(result, report.sections, as_json=as_json)
    if path is not None:
        write_report(path, report)
