"""Which few of a clip's curves bear on each event, and on each region."""

from collections.abc import Sequence

import numpy as np

from microexpr.app.figures.noise import telling_frames
from microexpr.core.analysis import Study
from microexpr.core.anatomy.layout import OUTER_LIPS, depth_inside
from microexpr.core.anatomy.regions import MIRRORED_REGIONS, area_membership
from microexpr.core.records import Floats
from microexpr.core.results import Event

Choices = dict[str, list[int]]
"""Keyed `event 0`, `region 26` and so on. A clip with no event has `clip` in their place."""

_MOST, _MOST_AREAS = 3, 2
_NEARBY = 6  # landmarks


def chart_choices(study: Study, events: Sequence[Event]) -> tuple[Choices, Choices, Choices]:
    """Indices of regions, of landmarks, and of regions followed by the named areas.

    An event gets what moves most in it. Its areas are chosen by their motion too, since the
    largest change in texture is often noise. A region gets its mirror image, and the landmarks
    near it that move most.
    """
    regions: Choices = {}
    landmarks: Choices = {}
    areas: Choices = {}
    features, canvas = study.findings.features, study.measurement.canvas
    members = area_membership()
    subjects = {f"event {index}": [event] for index, event in enumerate(events)} or {"clip": []}
    for name, own_events in subjects.items():
        rows = telling_frames(study, own_events)
        by_region = _reach(features.main_px[rows]) * ~canvas.cut_off[1]
        by_landmark = _reach(features.landmarks_px[rows]) * ~canvas.cut_off[0]
        by_area = members @ np.append(by_region, by_landmark[OUTER_LIPS].mean()) / members.sum(1)
        regions[name], landmarks[name] = _largest(by_region, _MOST), _largest(by_landmark, _MOST)
        areas[name] = [len(by_region) + area for area in _largest(by_area, _MOST_AREAS)]
    in_clip = _reach(features.landmarks_px[telling_frames(study, [])])
    for own, mirror in enumerate(MIRRORED_REGIONS):
        name = f"region {own + 1}"
        regions[name] = areas[name] = [own, mirror]
        nearby = _largest(depth_inside(canvas.polygons[own], canvas.landmarks), _NEARBY)
        landmarks[name] = [nearby[index] for index in _largest(in_clip[nearby], _MOST)]
    return regions, landmarks, areas


def _reach(places: Floats) -> Floats:
    """`(N,)`: how far each of `(T, N, 2)` gets from where it was at first."""
    return np.asarray(np.linalg.norm(places - places[:1], axis=-1).max(0, initial=0))


def _largest(values: Floats, count: int) -> list[int]:
    return [int(index) for index in np.argsort(-values)[:count]]
