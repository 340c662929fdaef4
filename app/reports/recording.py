"""The report of `spot`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from microexpr.app.figures.timeline import timeline_figure
from microexpr.app.pictures.excerpt import event_study
from microexpr.app.pictures.stills import Still, event_stills
from microexpr.app.pictures.uris import colour_key_uri
from microexpr.app.reports.page import Report
from microexpr.app.reports.section import Section
from microexpr.app.reports.spotting import overview_section, ranked, ranked_section
from microexpr.core.engine import Engine
from microexpr.core.errors import InputError
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.spotting.results import Spotting
from microexpr.models.evaluation.work import Progress

MOST_PICTURED = 50  # events; each is measured again
_STAGE = "Picturing events"
_FLOW_NOTE = "Colour shows which way skin moved, read from the wheel's centre outwards."


class Entry(NamedTuple):
    """One event. It has no stills without the footage, or if it can't be measured by itself."""

    rank: str
    facts: dict[str, str]
    stills: list[Still]


class Gallery(NamedTuple):
    """The ranked list, with pictures."""

    title: str
    note: str
    colour_key: str
    entries: list[Entry]


def recording_report(
    name: str, result: Spotting, stills: Sequence[list[Still]], scores: Sequence[Section] = ()
) -> Report:
    """The timeline, the strongest events with their `stills`, and as an appendix every event."""
    sections, gallery = [overview_section("Overview", result), *scores], None
    if count := len(result.events):
        table = ranked_section("Every event", result, count)
        sections.append(replace(table, is_appendix=True))
        entries = [
            Entry(rank, dict(zip(table.header[1:], facts, strict=True)), own)
            for (rank, *facts), own in zip(table.rows, stills, strict=False)
        ]
        some = f": the strongest {len(entries)} of {count}" if len(entries) < count else ""
        note = f"{table.note} {_FLOW_NOTE}"
        gallery = Gallery(f"Candidates for a coder{some}", note, colour_key_uri(), entries)
    figures = [timeline_figure(result, height_px=230)]
    settings = result.provenance.settings
    return Report("Events in a recording", name, settings, sections, figures, gallery)


def strongest_stills(
    source: Source, result: Spotting, options: Options, engine: Engine, progress: Progress
) -> list[list[Still]]:
    """In the order of their ranks."""
    events, stills = ranked(result)[:MOST_PICTURED], []
    for done, event in enumerate(events):
        progress(_STAGE, done, len(events))
        try:
            study = event_study(source, result, event, options, engine)
            stills.append(event_stills(study, event, engine))
        except InputError:
            stills.append([])
    return stills
