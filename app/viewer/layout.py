"""A report's tables and figures, as the page draws them."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Self

from plotly.graph_objects import Figure
from pydantic import Field

from microexpr.app.figures.theme import figure_json
from microexpr.app.jobs.records import BatchClip
from microexpr.app.reports.section import ABSENT, Section
from microexpr.core.records import Record


class Table(Record):
    """Rows of text, each starting with its name."""

    title: str
    header: list[str] = Field(description="Empty if the columns need no names.")
    rows: list[list[str]]
    numeric: list[bool] = Field(description="Whether each column holds figures.")
    note: str
    is_appendix: bool = Field(description="If so, it is folded away at first.")


class Layout(Record):
    """What a report shows."""

    sections: list[Table]
    figures: list[dict[str, Any]] = Field(description="As Plotly's JSON.")

    @classmethod
    def of(cls, sections: Iterable[Section], figures: Iterable[Figure]) -> Self:
        tables = [Table(**asdict(each), numeric=each.numeric) for each in sections]
        return cls(sections=tables, figures=list(map(figure_json, figures)))


def batch_section(clips: Iterable[BatchClip]) -> Section:
    """A line for each clip."""

    def row(clip: BatchClip) -> list[str]:
        if clip.analysis is None:
            return [clip.name, ABSENT, clip.error.detail if clip.error else ""]
        warnings = " ".join(warning.message for warning in clip.analysis.warnings)
        return [clip.name, str(len(clip.analysis.events)), warnings]

    return Section("Clips", list(map(row, clips)), ("Clip", "Events", "Warnings or error"))
