"""Figures against frame number, which line up one above another so that one cursor serves all."""

from plotly.graph_objects import Figure

from microexpr.app.figures.theme import MUTED, PURPLE, plain_figure
from microexpr.core.analysis import Study
from microexpr.core.events.series import runs

_EVERY_FRAME = 12  # a clip shorter than this would otherwise get ticks between its frames


def frames_figure(study: Study, *, y: str, height_px: int) -> Figure:
    """An empty figure, with the blinks and the unmeasured frames shaded.

    Its margins and its range are fixed, so a page can tell where a frame lies without Plotly.
    """
    numbers = study.measurement.frame_numbers
    figure = plain_figure(x="", y=y, height_px=height_px).update_layout(
        font_size=11,
        margin={"l": 56, "r": 6, "t": 20, "b": 20, "autoexpand": False},
        xaxis={"range": [numbers[0] - 0.5, numbers[-1] + 0.5], "fixedrange": True},
        xaxis_tickformat="d",
        xaxis_dtick=1 if numbers[-1] - numbers[0] < _EVERY_FRAME else None,
        yaxis={"fixedrange": True, "title_font_size": 11},
        legend={
            "xref": "container",
            "itemclick": False,
            "itemdoubleclick": False,
            "bgcolor": "rgba(0,0,0,0)",
        },
        plot_bgcolor="rgba(0,0,0,0)",
        dragmode=False,
    )
    corner = {"x": 0, "y": 0, "xref": "paper", "yref": "paper", "xshift": -12, "yshift": -3}
    figure.add_annotation(text="Frame", showarrow=False, xanchor="right", yanchor="top", **corner)
    blinks = [(blink.onset_frame, blink.offset_frame) for blink in study.analysis.blinks]
    gaps = [(numbers[rows][0], numbers[rows][-1]) for rows in runs(~study.measurement.measured)]
    return figure.update_layout(
        shapes=[
            *(_shade(*span, "blink", PURPLE) for span in blinks),
            *(_shade(*span, "not measured", MUTED) for span in gaps),
        ]
    )


def _shade(first: int, last: int, name: str, colour: str) -> dict[str, object]:
    return {
        "type": "rect",
        "name": name,
        "layer": "below",
        "x0": first - 0.5,
        "x1": last + 0.5,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "fillcolor": colour,
        "opacity": 0.25,
        "line": {"width": 0},
    }
