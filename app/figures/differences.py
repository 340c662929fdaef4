"""Each clip's measured less coded apex: Figure 4 of Yan et al. (2014)."""

from plotly.graph_objects import Figure

from microexpr.app.figures.theme import BLUE, GREEN, VERMILION, labelled_figure, literal
from microexpr.models.agreement.differences import Agreement

METHOD_NAMES = {"flow": "flow", "clm": "CLM", "lbp": "LBP"}
_MARKERS = {
    "flow": {"color": VERMILION, "symbol": "x-thin-open"},
    "clm": {"color": GREEN, "symbol": "circle-open"},
    "lbp": {"color": BLUE, "symbol": "square-open"},
}


def differences_figure(agreement: Agreement) -> Figure:
    """A mark for each clip and method. A clip with no event or no coded apex has none."""
    figure = labelled_figure(
        "Each clip's apex against the coder's: the CLM/LBP paper's Figure 4",
        "The black line is the coder. Above it is late.",
        x="Clip, in the sheet's order",
        y="Measured less coded (frames)",
    )
    clips = agreement.differences
    for method, marker in _MARKERS.items():
        figure.add_scatter(
            x=list(range(1, len(clips) + 1)),
            y=[clip.apex_frames[method] for clip in clips],
            text=[literal(clip.clip) for clip in clips],
            hovertemplate="%{text}: %{y} frames",
            name=METHOD_NAMES[method],
            mode="markers",
            marker=marker | {"size": 7, "line": {"width": 1.5}},
        )
    return figure.update_yaxes(zeroline=True, zerolinecolor="black", zerolinewidth=1.5)
