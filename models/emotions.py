"""A model's reading of movements, each given to it as its training was."""

from collections.abc import Callable, Sequence

from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import Feature, MainDirections, named_feature
from microexpr.core.media.notices import listed
from microexpr.core.options import Options
from microexpr.core.presets import Method
from microexpr.core.records import Floats, Notice
from microexpr.core.results import Analysis, Emotion, Event, Mdmo
from microexpr.models.model import Model

Measure = Callable[[Feature, Options], Floats]
"""Gives a movement's feature, with the preset and alignment of those options."""


class EmotionReader:
    """Reads the movements that were found with `options`."""

    def __init__(self, model: Model, options: Options) -> None:
        self._model, spec = model, model.card.feature
        try:
            self._feature = named_feature(spec.name, dict(spec.settings))
        except ValueError as error:
            name = model.card.name
            detail = f"The model {name!r} reads what this microexpr can't measure: {error}."
            raise InputError(Code.BAD_MODEL, detail, "model") from None
        self._trained = Options.checked(preset=spec.preset, alignment=spec.alignment)
        self._reads_mdmo_as_it_is = (
            self._feature == MainDirections()
            and Method.of(self._trained) == Method.of(options)
            and not spec.measured_alone
        )

    def read(self, seen: Event | Analysis, measure: Measure) -> tuple[Emotion, bool]:
        """The emotion of an event or a whole range, and whether the model knows any like it."""
        as_it_is = self._reads_mdmo_as_it_is
        vector = seen.mdmo.vector if as_it_is else measure(self._feature, self._trained)
        # The simulator can't open a mouth, yet a dropping chin lies near its photographed smiles.
        drops_jaw = isinstance(seen, Event) and any(u.name == "AU26" for u in seen.action_units)
        is_beyond = drops_jaw and not self._model.card.validated
        return self._model.classify(vector), self._model.is_familiar(vector) and not is_beyond

    def warnings(self, unfamiliar: Sequence[Mdmo]) -> list[Notice]:
        """One for all the movements that were not familiar, if there are any."""
        spans = listed([f"{mdmo.start_frame}–{mdmo.end_frame}" for mdmo in unfamiliar])
        message = (
            f"The movement in frames {spans} is unlike any that the model "
            f"{self._model.card.name!r} was trained on, as speech would be. "
            "Its emotion means little."
        )
        return [Notice(code="unfamiliar_movement", message=message)] if unfamiliar else []
