"""The whole analysis: the measurements, and a model's reading of each event."""

from microexpr.core.analysis import examine
from microexpr.core.engine import Engine
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.presets import Method
from microexpr.core.records import Floats, Notice
from microexpr.core.results import Analysis, Mdmo
from microexpr.models.model import Model
from microexpr.models.store import ModelStore


def analyze(source: Source, options: Options, *, engine: Engine, store: ModelStore) -> Analysis:
    """Analyse one clip. Raises `InputError` if the clip or the options are at fault."""
    model = store.get(options.model)
    analysis = examine(source, options, engine).analysis
    windows = [event.mdmo for event in analysis.events]
    if not windows and options.force_emotion:
        windows = [analysis.mdmo]
    vectors = [_vector(model, window, source, options, engine) for window in windows]
    emotions = [model.classify(vector) for vector in vectors]
    events = [
        event.model_copy(update={"emotion": emotion})
        for event, emotion in zip(analysis.events, emotions, strict=False)
    ]
    event = max(events, key=lambda each: each.score, default=None)
    strange = [
        w for w, vector in zip(windows, vectors, strict=True) if not model.is_familiar(vector)
    ]
    return analysis.model_copy(
        update={
            "events": events,
            "event": event,
            "emotion": event.emotion if event else next(iter(emotions), None),
            "warnings": analysis.warnings + ([_unfamiliar(model, strange)] if strange else []),
        }
    )


def _vector(model: Model, window: Mdmo, source: Source, options: Options, engine: Engine) -> Floats:
    """The window's feature as the model was trained on it, measured again if need be."""
    feature = model.card.feature
    trained = options.model_copy(update={"preset": feature.preset, "alignment": feature.alignment})
    if Method.of(trained) == Method.of(options):
        return window.vector
    frames = {"start_frame": window.start_frame, "end_frame": window.end_frame}
    trained = trained.model_copy(update=frames | {"reference_frame": None})
    return examine(source, trained, engine).analysis.mdmo.vector


def _unfamiliar(model: Model, windows: list[Mdmo]) -> Notice:
    spans = ", ".join(f"{window.start_frame}–{window.end_frame}" for window in windows)
    return Notice(
        code="unfamiliar_movement",
        message=f"The movement in frames {spans} is unlike any that the model {model.card.name!r} "
        "was trained on, as speech would be. Its emotion means little.",
    )
