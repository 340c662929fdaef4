"""Training a named model on a dataset."""

from pathlib import Path

from microexpr.models.card import Card, FeatureSpec
from microexpr.models.experiments.learnable import extract_learnable
from microexpr.models.experiments.outcome import Outcome
from microexpr.models.extraction.dataset import Extractor, read_dataset
from microexpr.models.model import Model
from microexpr.models.options import TrainOptions
from microexpr.models.store import ModelStore
from microexpr.models.svm.grids import named_grid
from microexpr.models.training import train


class Training(Outcome):
    """The stored model's card, with what it was made from."""

    card: Card


def train_model(
    folder: Path, options: TrainOptions, extractor: Extractor, store: ModelStore
) -> Training:
    """Fit a model and store it. A name that is taken is refused before any work is done."""
    store.require_free(options.name, overwrite=options.overwrite)
    model, training = fit_model(folder, options, extractor)
    store.save(model, overwrite=options.overwrite)
    return training


def fit_model(folder: Path, options: TrainOptions, extractor: Extractor) -> tuple[Model, Training]:
    """Score the procedure on held-out subjects, and then fit it to all."""
    dataset = read_dataset(folder, options)
    (feature,) = options.variants
    extraction = extract_learnable(dataset, options, [feature], extractor)
    table = extraction.table([feature])
    source = dataset.database or dataset.folder.name
    model = train(
        table.variants[str(feature)],
        table.labels,
        table.subjects,
        trained_on=options.trained_on or ("simulated clips" if options.simulated else source),
        real_clips=not options.simulated,
        feature=FeatureSpec(
            name=feature.name,
            settings=feature.model_dump(exclude_none=True),
            preset=options.preset,
            alignment=options.alignment,
            measured_alone=True,
        ),
        grid=named_grid(options.search, feature.name),
        **options.model_dump(include={"name", "credit", "notes", "folds", "metric"}),
        progress=extractor.progress,
    )
    settings = options.model_dump(mode="json")
    return model, Training(card=model.card, data=extraction.coverage, settings=settings)
