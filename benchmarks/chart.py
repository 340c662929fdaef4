"""The chart of speed against error that `benchmarks.side_by_side` draws."""

from dataclasses import dataclass
from pathlib import Path
from shutil import which
from urllib.parse import unquote

import numpy as np
from playwright.sync_api import sync_playwright
from plotly.graph_objects import Figure

from microexpr.app.figures.theme import BLUE, VERMILION, labelled_figure


@dataclass(frozen=True)
class Point:
    """A method's result: `rate` is in frames a second, and `size` is a share of the truth."""

    frames: int
    rate: float
    error_px: float
    size: float


def speed_figure(points: dict[str, Point], ours: str, caption: str) -> Figure:
    figure = labelled_figure(
        "Speed against error: lower right is better",
        caption,
        x="Frames a second (logarithmic)",
        y="RMS error of the landmark curves, px",
    )
    peers, sides = [name for name in points if name != ours], _label_sides(points)
    for title, names, marker in (
        (f"{ours}: a whole HTTP request", [ours], {"color": VERMILION, "symbol": "diamond"}),
        ("OpenCV pipelines, given the landmarks", peers, {"color": BLUE}),
    ):
        figure.add_scatter(
            name=title,
            x=[points[name].rate for name in names],
            y=[points[name].error_px for name in names],
            mode="markers+text",
            marker=marker | {"size": 13},
            text=names,
            textposition=[sides[name] for name in names],
            cliponaxis=False,
        )
    rates = np.log10([point.rate for point in points.values()])
    ticks = np.outer(10.0 ** np.arange(-1, 6), [1, 2, 5]).ravel()
    figure.update_xaxes(type="log", range=[rates.min() - 0.2, rates.max() + 0.3], tickvals=ticks)
    figure.update_yaxes(range=[0, 1.15 * max(point.error_px for point in points.values())])
    legend = {"x": 0.5, "xanchor": "center", "y": -0.15, "yanchor": "top"}
    return figure.update_layout(
        width=820, height=520, title_x=0.02, legend=legend, paper_bgcolor="white"
    )


def _label_sides(points: dict[str, Point]) -> dict[str, str]:
    """Above its point, unless another lies close above and there is room below."""
    spots = np.array([(np.log10(point.rate), point.error_px) for point in points.values()])
    spots /= [np.ptp(spots[:, 0]), spots[:, 1].max()]
    across, up = (spots - spots[:, None]).transpose(2, 0, 1)
    crowded = ((np.abs(across) < 0.2) & (up > 0) & (up < 0.12)).any(1) & (spots[:, 1] > 0.08)
    return dict(zip(points, np.where(crowded, "bottom center", "top center"), strict=True))


def write_chart(path: Path, points: dict[str, Point], ours: str, caption: str) -> None:
    """As SVG. Plotly draws only in a browser."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=which("chromium")).new_page()
        page.set_content(speed_figure(points, ours, caption).to_html(div_id="chart"))
        address = page.evaluate(
            "Plotly.toImage('chart', {format: 'svg', width: null, height: null})"
        )
    path.write_text(unquote(address.partition(",")[2]), encoding="utf-8")
