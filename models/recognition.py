"""The whole analysis: the measurements, further features, and a model's reading of each event."""

from dataclasses import replace

from microexpr.core.analysis import Study
from microexpr.core.engine import Engine
from microexpr.core.events.speech import find_speech
from microexpr.core.features.catalogue import parse_features
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.records import Floats, Notice
from microexpr.core.results import Analysis, Emotion, Event, Mdmo
from microexpr.models.emotions import EmotionReader
from microexpr.models.store import ModelStore
from microexpr.models.windows import Windows

_FORCED = Notice(
    code="forced_emotion",
    message="No movement rose above the noise. The emotion was forced from the whole range, and "
    "may be a reading of noise, however high its probability.",
)


def analyze(source: Source, options: Options, *, engine: Engine, store: ModelStore) -> Analysis:
    """Analyse one clip. Raises `InputError` if the clip or the options are at fault."""
    return studied(source, options, engine=engine, store=store).analysis


def studied(source: Source, options: Options, *, engine: Engine, store: ModelStore) -> Study:
    """The same analysis with the evidence behind it, for pictures."""
    reader = EmotionReader(store.get(options.model), options)
    asked = parse_features(options.features) if options.features else {}
    windows = Windows(source, options, engine)
    analysis = windows.analysis
    unfamiliar: list[Mdmo] = []
    # One syllable can look like an expression; only their sequence gives speech away.
    spoken = analysis.clip.frame_numbers[find_speech(windows.study.measurement)]

    def features_of(event: Event | None) -> dict[str, Floats]:
        return {name: windows.vector(each, event) for name, each in asked.items()}

    def emotion_of(event: Event | None) -> Emotion:
        seen = event or analysis
        emotion, is_familiar = reader.read(seen, lambda f, like: windows.vector(f, event, like))
        if not is_familiar or (event and event.apex_frame in spoken):
            unfamiliar.append(seen.mdmo)
        return emotion

    events = [
        event.model_copy(update={"features": features_of(event), "emotion": emotion_of(event)})
        for event in analysis.events
    ]
    event = max(events, key=lambda each: each.score, default=None)
    forced = emotion_of(None) if options.force_emotion and event is None else None
    whole = analysis.model_copy(
        update={
            "events": events,
            "event": event,
            "emotion": event.emotion if event else forced,
            "features": features_of(None),
            "warnings": analysis.warnings + reader.warnings(unfamiliar) + [_FORCED] * bool(forced),
        }
    )
    return replace(windows.study, analysis=whole)
