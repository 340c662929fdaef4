"""A recording at a glance: its events by score, its blinks, its speech and its gaps."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from microexpr.app.figures.theme import BLUE, GREEN, MUTED, ORANGE, PURPLE, VERMILION, plain_figure
from microexpr.core.results import Kind
from microexpr.core.spotting.results import Spotting, Stretch

_MARKERS = {
    Kind.MICRO: (BLUE, "circle"),
    Kind.MACRO: (VERMILION, "square"),
    Kind.UNKNOWN: (GREEN, "diamond"),
}
_LEAST_TOP = 10  # of the axis of scores


def timeline_figure(result: Spotting, height_px: int = 150) -> Figure:
    """Each event's mark has its index in `result.events` as its first `customdata`."""
    figure = plain_figure(x="Time (s)", y="Score (× error)", height_px=height_px)
    top = 1.15 * max([_LEAST_TOP, *(event.score for event in result.events)])
    _add_bands(figure, result, result.unmeasured, top, name="not measured", fillcolor=MUTED)
    _add_bands(figure, result, result.speech, top, name="speech", fillcolor=ORANGE)
    if result.blinks:
        figure.add_scatter(
            x=result.clip.seconds_at([blink.onset_frame for blink in result.blinks]),
            y=[-0.05 * top] * len(result.blinks),
            name="blink",
            mode="markers",
            marker={"symbol": "line-ns-open", "color": PURPLE, "size": 7, "line": {"width": 2}},
            hovertemplate="Blink at %{x:.2f} s<extra></extra>",
        )
    for kind in Kind:
        _add_events(figure, result, kind)
    times = result.clip.times_seconds
    return figure.update_layout(
        font_size=11,
        margin={"l": 48, "r": 8, "t": 22, "b": 38},
        xaxis={"range": [times[0], times[-1]], "minallowed": times[0], "maxallowed": times[-1]},
        yaxis={"range": [-0.1 * top, top], "fixedrange": True, "zeroline": True},
        xaxis_title_font_size=11,
        yaxis_title_font_size=11,
        yaxis_zerolinecolor=MUTED,
        legend={"x": 0, "xanchor": "left", "traceorder": "reversed"},
    )


def _add_events(figure: Figure, result: Spotting, kind: Kind) -> None:
    own = {index: event for index, event in enumerate(result.events) if event.kind is kind}
    colour, symbol = _MARKERS[kind]
    scores = [event.score for event in own.values()]
    stems = {"array": [0] * len(own), "arrayminus": scores, "width": 0, "thickness": 1}
    figure.add_scatter(
        x=result.clip.seconds_at([event.apex_frame for event in own.values()]),
        y=scores,
        customdata=[[index, event.rank, event.apex_frame] for index, event in own.items()],
        name=kind.value,
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": 9},
        error_y=stems | {"color": colour},
        hovertemplate="Rank %{customdata[1]}, at %{x:.2f} s (frame %{customdata[2]})",
    )


def _add_bands(
    figure: Figure, result: Spotting, stretches: Sequence[Stretch], top: float, **style: str
) -> None:
    """One trace for all of them, since hundreds of shapes are slow."""
    ends = [result.clip.seconds_at([each.start_frame, each.end_frame]) for each in stretches]
    figure.add_scatter(
        x=[time for start, end in ends for time in (start, start, end, end, None)],
        y=[0, top, top, 0, None] * len(ends),
        mode="lines",
        # The outline keeps a cut of one frame in sight.
        line={"color": style["fillcolor"], "width": 1, "dash": "solid"},
        fill="toself",
        opacity=0.25,
        hoverinfo="skip",
        **style,
    )
