"""A report as one HTML file, which needs no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from microexpr.app.reports.section import Section
from microexpr.models.experiments.outcome import Outcome


@dataclass(frozen=True)
class Report:
    """The tables and figures of an outcome."""

    title: str
    outcome: Outcome
    sections: Sequence[Section]
    figures: Sequence[Figure]

    def html(self) -> bytes:
        """The page, with Plotly's script from the installed package inside it."""
        source = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
        template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
        settings = [(name, str(value)) for name, value in self.outcome.settings.items()]
        page = template.render(
            report=self,
            sections=[*self.sections, Section("Settings", settings, is_appendix=True)],
            figures=[figure.to_plotly_json() for figure in self.figures],
            plotly_script=get_plotlyjs(),
        )
        return page.encode(errors="backslashreplace")
