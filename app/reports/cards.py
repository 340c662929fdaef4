"""Model cards as tables."""

from collections.abc import Iterator, Sequence

from microexpr.app.reports.scores import score_sections, svm_words
from microexpr.app.reports.section import Section, counted
from microexpr.models.card import Card


def models_section(cards: Sequence[Card]) -> Section:
    """A line for each model."""
    rows = [
        (c.name, c.feature.name, c.trained_on, "yes" if c.validated else "no", f"{c.score.uar:.1%}")
        for c in cards
    ]
    note = "Each UAR is on held-out subjects of that model's own data."
    return Section("Models", rows, ("Name", "Feature", "Trained on", "Validated", "UAR"), note)


def card_sections(card: Card) -> Iterator[Section]:
    """All of one card."""
    feature = card.feature
    settings = feature.settings | {"preset": feature.preset, "alignment": feature.alignment}
    words = [f"{name} {value}" for name, value in settings.items() if value is not None]
    rows = {
        "Trained on": f"{card.trained_on}, {card.subjects} subjects",
        "Validated": "yes, on held-out subjects" if card.validated else "no, not on real clips",
        "Classes": counted(card.classes),
        "Feature": ", ".join([feature.name, *words]),
        "SVM": svm_words(card.svm),
        "Credit": card.credit,
        "Notes": card.notes,
        "Made by": f"microexpr {card.library_version}",
    }
    yield Section(f"Model {card.name}", [row for row in rows.items() if row[1]])
    yield from score_sections(card.score)
