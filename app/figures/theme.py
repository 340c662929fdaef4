"""The look that all figures share."""

from html import escape

from plotly.graph_objects import Figure

# Okabe and Ito's palette. Series also differ in dash or symbol, so none relies on colour alone.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"


def labelled_figure(title: str, subtitle: str, *, x: str, y: str) -> Figure:
    """An empty figure with its axes named."""
    return Figure(
        layout={
            "template": "simple_white",
            "height": 500,
            "font": {"family": "system-ui, sans-serif", "size": 14},
            "title": {"text": title, "subtitle": {"text": subtitle}, "x": 0},
            "xaxis": {"title": x},
            "yaxis": {"title": y, "showgrid": True},
            "showlegend": True,
            "legend": {"orientation": "h", "y": -0.2},
            "margin": {"r": 20, "t": 95},
        }
    )


def literal(text: str) -> str:
    """A user's text, such that Plotly doesn't read it as markup."""
    return escape(text, quote=False)
