"""A report as one HTML file, which needs no network."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Self

from jinja2 import Environment, StrictUndefined
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from microexpr import __version__
from microexpr.app.figures.theme import figure_json
from microexpr.app.reports.section import WARNING, Section, folder_name

if TYPE_CHECKING:
    from microexpr.app.pictures.view import ClipView
    from microexpr.app.reports.recording import Gallery
    from microexpr.models.experiments.outcome import Outcome

_OWN, _STATIC = files(__package__), files("microexpr.app") / "viewer" / "static"
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


@dataclass(frozen=True)
class Report:
    """A page shows the clip, the tables, the figures, the gallery, and then the appendices."""

    title: str
    subject: str
    settings: Mapping[str, Any]
    sections: Sequence[Section] = ()
    figures: Sequence[Figure] = ()
    gallery: "Gallery | None" = None
    clip: "ClipView | None" = None

    @classmethod
    def of(
        cls, outcome: "Outcome", title: str, sections: Sequence[Section], figures: Sequence[Figure]
    ) -> Self:
        """Of an experiment on a dataset."""
        return cls(title, folder_name(outcome.data.folder), outcome.settings, sections, figures)

    def html(self) -> bytes:
        """The page. Its policy lets it run its own two scripts, and make no request."""
        source = (_OWN / "page.html").read_text(encoding="utf-8")
        template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
        settings = [(name, str(value)) for name, value in self.settings.items()]
        plotly, script = get_plotlyjs(), _script()
        sheets = _STATIC / "theme.css", _STATIC / "clip" / "clip.css", _OWN / "page.css"
        page = template.render(
            report=self,
            sections=[*self.sections, Section("Settings", settings, is_appendix=True)],
            figures=_embeddable(json.dumps([figure_json(figure) for figure in self.figures])),
            clip=_embeddable(self.clip.model_dump_json() if self.clip else "null"),
            style="".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
            plotly=plotly,
            script=script,
            hashes=[
                b64encode(sha256(each.encode()).digest()).decode() for each in (plotly, script)
            ],
            version=__version__,
            warning=WARNING,
        )
        return page.encode(errors="backslashreplace")


def _script() -> str:
    """The viewer's modules for a clip and then the page's own, as one module.

    They only declare things, under names that differ, so their order doesn't matter.
    """
    modules = [each for each in (_STATIC / "clip").iterdir() if each.name.endswith(".js")]
    modules = [*sorted(modules, key=lambda each: each.name), _OWN / "page.js"]
    return _MODULE_SYNTAX.sub("", "".join(each.read_text(encoding="utf-8") for each in modules))


def _embeddable(text: str) -> str:
    """JSON that can't end the element that holds it."""
    return text.replace("<", "\\u003c")
