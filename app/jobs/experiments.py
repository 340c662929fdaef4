"""The work on a labelled database. After a crash, the cache spares the clips that were measured."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from microexpr.app.jobs.assignment import Assignment
from microexpr.app.jobs.inputs import open_inputs
from microexpr.core.files import write_atomically
from microexpr.models.experiments.evaluate import evaluate_dataset
from microexpr.models.experiments.train import Training, fit_model
from microexpr.models.extraction.cache import FeatureCache
from microexpr.models.extraction.dataset import Extractor
from microexpr.models.model_file import model_bytes, read_model

# Measuring the clips comes first, and takes most of the time.
_STAGE_SHARE = 0.8


def evaluate(work: Assignment) -> None:
    work.succeed(work.public(evaluate_dataset(*_arguments(work)).model_dump_json()))


def train(work: Assignment) -> None:
    """The model is kept with the job first, so that a second attempt knows it for its own."""
    options, store = work.folder.order.checked_options, work.analyzer.store
    model_path, account_path = work.folder.work / "model", work.folder.work / "training.json"
    if not model_path.exists():
        store.require_free(options.name, overwrite=options.overwrite)
        model, training = fit_model(*_arguments(work))
        write_atomically(account_path, training.model_dump_json().encode())
        with suppress(FileExistsError):
            write_atomically(model_path, model_bytes(model), overwrite=False)
    model = read_model(model_path)
    work.require_wanted()
    if not store.holds(model):
        store.save(model, overwrite=options.overwrite)
    training = Training.model_validate_json(account_path.read_bytes())
    work.succeed(work.public(training.model_copy(update={"card": model.card}).model_dump_json()))


def _arguments(work: Assignment) -> tuple[Path, Any, Extractor]:
    folder, order = work.folder, work.folder.order
    folder.advance("Reading the database", 0)
    inputs = open_inputs(folder, work.settings)
    # What is measured in an upload goes when the upload does.
    cache = FeatureCache(folder.input / "cache" if order.uploaded else work.settings.cache_dir)
    return (
        inputs.tree(order.dataset, "dataset") if order.dataset else _unwrapped(inputs.root),
        inputs.placed(order.checked_options),
        Extractor(work.analyzer.engine, cache, work.progress(_STAGE_SHARE)),
    )


def _unwrapped(root: Path) -> Path:
    """A ZIP that was made of one folder stands for that folder."""
    entries = [path for path in root.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else root
