"""A confusion matrix as a heat map."""

import numpy as np
from plotly.graph_objects import Figure

from microexpr.app.figures.theme import BLUE, labelled_figure, literal
from microexpr.models.evaluation.scores import Scores


def confusion_figure(scores: Scores, title: str = "Confusion of held-out clips") -> Figure:
    """Shaded by each true class's share, so that a rare class counts as much as a common one."""
    counts = np.array(scores.confusion)
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    figure = labelled_figure(
        literal(title),
        "Numbers count clips. Those on the diagonal were recognised.",
        x="Predicted class",
        y="True class",
        height_px=max(360, 160 + 44 * len(counts)),
    )
    names = [literal(name) for name in scores.classes]
    figure.add_heatmap(
        x=names,
        y=names,
        z=shares.tolist(),
        text=scores.confusion,
        texttemplate="%{text}",
        hovertemplate="%{y} taken for %{x}: %{text} clips, %{z:.0%}<extra></extra>",
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        colorscale=["#f4f6f8", BLUE],
        colorbar={"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
        colorbar_title={"text": "Share of the true class", "side": "right", "font": {"size": 13}},
    )
    axis = {"type": "category", "fixedrange": True, "automargin": True, "showline": False}
    figure.update_xaxes(axis, ticks="")
    return figure.update_yaxes(axis, ticks="", autorange="reversed", showgrid=False)
