"""Accuracy against λ: Figure 6 of Liu et al. (2016)."""

from collections.abc import Sequence
from itertools import cycle

from plotly.graph_objects import Figure

from microexpr.app.figures.theme import BLUE, VERMILION, labelled_figure
from microexpr.models.evaluation.results import WeightCurve

_LINES = {"color": BLUE, "dash": "solid"}, {"color": VERMILION, "dash": "dash"}


def weight_figure(curves: Sequence[WeightCurve]) -> Figure:
    """A line for each variant of MDMO."""
    figure = labelled_figure(
        "Accuracy against λ: the MDMO paper's Figure 6",
        "The SVM's other settings are fixed. They and the peak are optimistic.",
        x="λ, the weight of magnitude against direction",
        y="Accuracy",
    )
    for curve, line in zip(curves, cycle(_LINES)):
        figure.add_scatter(
            x=curve.magnitude_weights, y=curve.accuracy, name=curve.choice.variant, line=line
        )
    figure.update_yaxes(range=[0, 1.02], tickformat=".0%", hoverformat=".1%")
    return figure.update_layout(hovermode="x unified")
