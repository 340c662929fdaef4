"""The look that all figures share."""

import json
from html import escape
from typing import Any

from plotly.graph_objects import Figure

# Okabe and Ito's palette. Series also differ in dash or symbol, so none relies on colour alone.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
ORANGE, PURPLE = "#E69F00", "#CC79A7"
INK, MUTED, LINE = "#1b2430", "#566170", "#d8dde4"  # as in the viewer's theme.css

_AXIS = {
    "linecolor": MUTED,
    "showline": True,
    "ticks": "outside",
    "ticklen": 3,
    "tickcolor": MUTED,
    "gridcolor": "#edf0f3",
    "zeroline": False,
    "title": {"standoff": 6, "font": {"size": 13}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "colorway": [BLUE, VERMILION, GREEN],
        "paper_bgcolor": "rgba(0,0,0,0)",
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "modebar": {"bgcolor": "white", "color": MUTED, "activecolor": BLUE},
        "hoverlabel": {"bgcolor": "white", "bordercolor": LINE, "font": {"color": INK}},
    },
    "data": {"scatter": [{"line": {"dash": dash}} for dash in ("solid", "7px,3px", "2px,2px")]},
}


def plain_figure(*, x: str, y: str, height_px: int) -> Figure:
    """An empty figure with its axes named."""
    return Figure(
        layout={
            "template": _TEMPLATE,
            "height": height_px,
            "xaxis": {"title": x},
            "yaxis": {"title": y},
            "showlegend": True,
            "margin": {"l": 64, "r": 16, "t": 30, "b": 44},
        }
    )


def labelled_figure(title: str, subtitle: str, *, x: str, y: str, height_px: int = 440) -> Figure:
    """The same under a title."""
    below = {"text": subtitle, "font": {"size": 13, "color": MUTED}}
    heading = {"text": title, "font": {"size": 16, "weight": 600}, "subtitle": below}
    place = {"x": 0, "y": 1, "yanchor": "top", "pad": {"t": 8}}
    figure = plain_figure(x=x, y=y, height_px=height_px)
    return figure.update_layout(title=heading | place, margin_t=76)


def figure_json(figure: Figure) -> dict[str, Any]:
    """As `drawFigure` in the viewer's scripts takes it, with arrays packed as base64."""
    return dict(json.loads(figure.to_json()))


def literal(text: str) -> str:
    """A user's text, such that Plotly doesn't read it as markup."""
    return escape(text.encode(errors="backslashreplace").decode(), quote=False)
