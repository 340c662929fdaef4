"""An event's onset, apex and offset as small pictures, with the flow at its apex."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from microexpr.app.pictures.film import Film
from microexpr.app.pictures.uris import data_uri
from microexpr.core.analysis import Study
from microexpr.core.engine import Engine
from microexpr.core.results import Event

_WIDTH_PX = 224


class Still(NamedTuple):
    """A picture as a `data:` URI."""

    caption: str
    uri: str


def event_stills(study: Study, event: Event, engine: Engine) -> list[Still]:
    """An end that is unseen is stood in for by the nearest frame that shows the movement."""
    frames = {
        "First seen" if event.onset_frame is None else "Onset": event.mdmo.start_frame,
        "Apex": event.apex_frame,
        "Last seen" if event.offset_frame is None else "Offset": event.mdmo.end_frame,
    }
    rows = np.searchsorted(study.measurement.frame_numbers, [*frames.values()]).tolist()
    film = Film(study, [event], engine, _WIDTH_PX)
    with closing(film.layers(set(rows))) as layers:
        by_row = dict(zip(sorted(set(rows)), layers, strict=False))
    faces = [
        Still(f"{name}, frame {frame}", data_uri(by_row[row].face))
        for (name, frame), row in zip(frames.items(), rows, strict=True)
    ]
    flow = data_uri(by_row[rows[1]].coloured())
    return [*faces, Still(f"Flow; full colour is {film.motion.scale_px:g} px", flow)]
