"""Each landmark's displacement against frame: the change map of Yan et al. (2014)."""

import numpy as np
from plotly.graph_objects import Figure

from microexpr.app.figures.frames import frames_figure
from microexpr.core.analysis import Study
from microexpr.core.anatomy.layout import BROWS, EYES, JAW, NOSE, OUTER_LIPS

# From the top of the face down, so that the map reads like one.
_PARTS = {
    "brow": BROWS,
    "eye": [*EYES[0], *EYES[1]],
    "nose": NOSE,
    "lip": [*range(OUTER_LIPS[0], 66)],
    "jaw": JAW,
}
LANDMARK_NAMES = {index: f"{part} {index}" for part, own in _PARTS.items() for index in own}


def change_map(study: Study, top_px: float) -> Figure:
    """The colours run from 0 to `top_px`."""
    figure = frames_figure(study, y="Landmark", height_px=190)
    names = [*LANDMARK_NAMES.values()]
    key = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "ypad": 4}
    key |= {"lenmode": "pixels", "len": 170, "thickness": 6, "outlinewidth": 0, "xpad": 14}
    figure.add_heatmap(
        x=study.measurement.frame_numbers,
        y=names,
        z=study.analysis.curves.clm[:, [*LANDMARK_NAMES]].T.astype(np.float32),
        zmin=0,
        zmax=top_px,
        colorscale="Viridis",
        colorbar=key | {"ticksuffix": " px", "showticksuffix": "last", "nticks": 5},
        hovertemplate="%{y}, frame %{x}: %{z:.2f} px<extra></extra>",
        hoverongaps=False,
    )
    middles = [LANDMARK_NAMES[own[len(own) // 2]] for own in _PARTS.values()]
    figure.update_yaxes(autorange="reversed", tickvals=middles, ticktext=[*_PARTS], ticklen=0)
    for edge in np.cumsum([len(own) for own in _PARTS.values()])[:-1]:
        figure.add_hline(edge - 0.5, line={"color": "white", "width": 0.6})
    return figure.update_layout(margin_t=30, yaxis_showgrid=False)
