"""The whole analysis: the measurements, further features, and a model's reading of each event."""

from microexpr.core.engine import Engine
from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import Feature, MainDirections, named_feature, parse_features
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.presets import Method
from microexpr.core.records import Floats, Notice
from microexpr.core.results import Analysis, Emotion, Event
from microexpr.models.model import Model
from microexpr.models.store import ModelStore
from microexpr.models.windows import Windows


def analyze(source: Source, options: Options, *, engine: Engine, store: ModelStore) -> Analysis:
    """Analyse one clip. Raises `InputError` if the clip or the options are at fault."""
    model = store.get(options.model)
    feature, trained = _as_trained(model)
    reads_mdmo_as_it_is = (
        feature == MainDirections()
        and Method.of(trained) == Method.of(options)
        and not model.card.feature.measured_alone
    )
    asked = parse_features(options.features) if options.features else {}
    windows = Windows(source, options, engine)
    analysis = windows.analysis
    unfamiliar: list[str] = []

    def features_of(event: Event | None) -> dict[str, Floats]:
        return {name: windows.vector(each, event) for name, each in asked.items()}

    def emotion_of(event: Event | None) -> Emotion:
        mdmo = (event or analysis).mdmo
        vector = mdmo.vector if reads_mdmo_as_it_is else windows.vector(feature, event, trained)
        if not model.is_familiar(vector):
            unfamiliar.append(f"{mdmo.start_frame}–{mdmo.end_frame}")
        return model.classify(vector)

    events = [
        event.model_copy(update={"features": features_of(event), "emotion": emotion_of(event)})
        for event in analysis.events
    ]
    event = max(events, key=lambda each: each.score, default=None)
    forced = emotion_of(None) if options.force_emotion and event is None else None
    return analysis.model_copy(
        update={
            "events": events,
            "event": event,
            "emotion": event.emotion if event else forced,
            "features": features_of(None),
            "warnings": analysis.warnings
            + ([_unfamiliar(model, unfamiliar)] if unfamiliar else []),
        }
    )


def _as_trained(model: Model) -> tuple[Feature, Options]:
    spec = model.card.feature
    try:
        feature = named_feature(spec.name, dict(spec.settings))
    except ValueError as error:
        detail = f"The model {model.card.name!r} reads what this microexpr can't measure: {error}."
        raise InputError(Code.BAD_MODEL, detail, "model") from None
    return feature, Options.checked(preset=spec.preset, alignment=spec.alignment)


def _unfamiliar(model: Model, spans: list[str]) -> Notice:
    return Notice(
        code="unfamiliar_movement",
        message=f"The movement in frames {', '.join(spans)} is unlike any that the model "
        f"{model.card.name!r} was trained on, as speech would be. Its emotion means little.",
    )
