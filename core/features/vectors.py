"""Any feature of the catalogue, over the whole range of a studied clip."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy.interpolate import griddata

from microexpr.core.anatomy.regions import LID_REGIONS, REGIONS
from microexpr.core.engine import Engine
from microexpr.core.features import catalogue
from microexpr.core.features.apex import bi_woof, flow_grid
from microexpr.core.features.hoof import hoof
from microexpr.core.features.interpolation import with_frame_count
from microexpr.core.features.lbp import part_labels
from microexpr.core.features.lbp_top import Planes
from microexpr.core.features.mdmo import main_directions, mean_polar, normalised
from microexpr.core.features.replay import stabilised_frames
from microexpr.core.records import Floats

if TYPE_CHECKING:
    from microexpr.core.analysis import Study

_BLINK_REACH = 0.16  # face units from an eye's opening
_FIELD_STEP_PX = 4  # of the canvas


class Vectors:
    """Call it with a feature. What several features need is worked out once."""

    def __init__(self, study: Study, engine: Engine) -> None:
        self.study, self._engine = study, engine
        self._measurement, self._canvas = study.findings.cleaned, study.measurement.canvas
        self._times = self._measurement.times_seconds[self._measurement.measured]
        self._planes: dict[int | None, Planes] = {}

    def __call__(self, feature: catalogue.Feature) -> Floats:
        with self._engine.computing():
            return self._values(feature).ravel()

    def _values(self, feature: catalogue.Feature) -> Floats:
        match feature:
            case catalogue.MainDirections(frames=None):
                return self.study.analysis.mdmo.vector
            case catalogue.MainDirections():
                flow = torch.from_numpy(self._resampled(self._regions, feature.frames))
                return normalised(*mean_polar(main_directions(flow).numpy().astype(float)))
            case catalogue.HoofWhole():
                return hoof(self._resampled(self._sites, feature.frames)[:, None], feature.bins)
            case catalogue.HoofRois():
                return hoof(self._resampled(self._regions, feature.frames), feature.bins)
            case catalogue.LbpTop():
                return self._planes_of(feature.frames).histograms(feature)
            case catalogue.BiWoof():
                return bi_woof(self._apex_field, feature.blocks, feature.bins)
            case catalogue.FlowGrid():
                return flow_grid(self._apex_field, feature.blocks)
        raise TypeError(f"{feature!r} is not in the catalogue")

    def _resampled(self, series: Floats, frames: int | None) -> Floats:
        return with_frame_count(series, self._times, frames)

    @cached_property
    def _flow(self) -> Floats:
        """`(T, N, 2)` of the measured frames. By default the lids are NaN during a blink."""
        measurement, canvas = self._measurement, self._canvas
        flow = measurement.flow[measurement.measured]
        if not self.study.analysis.mdmo.vector.any():
            return np.zeros_like(flow)  # Only rounding moved, and normalising would blow it up.
        if measurement.method.mdmo_skips_blinks:
            lids = np.zeros(len(canvas.points), bool)
            lids[canvas.site_rows] = canvas.sites_from_eyes < _BLINK_REACH
            lids[canvas.region_rows].reshape(len(REGIONS), -1)[np.array(LID_REGIONS) - 1] = True
            flow[np.ix_(self.study.findings.blinking[measurement.measured], lids)] = np.nan
        return np.asarray(flow)

    @property
    def _sites(self) -> Floats:
        return self._flow[:, self._canvas.site_rows]

    @property
    def _regions(self) -> Floats:
        return self._flow[:, self._canvas.region_rows].reshape(len(self._flow), len(REGIONS), -1, 2)

    @cached_property
    def _apex_field(self) -> Floats:
        """At the strongest event's apex or, with no event, where the skin has moved most."""
        sites, measurement = np.nan_to_num(self._sites), self._measurement
        if event := self.study.analysis.event:
            row = np.abs(
                measurement.frame_numbers[measurement.measured] - event.apex_frame
            ).argmin()
        else:
            row = np.square(sites).sum((1, 2)).argmax()
        return griddata(self._canvas.sites, sites[row], self._canvas.lattice(_FIELD_STEP_PX))

    @cached_property
    def _frames(self) -> Floats:
        return stabilised_frames(self.study)

    def _planes_of(self, frames: int | None) -> Planes:
        if frames not in self._planes:
            canvas = self._canvas
            labels = torch.tensor(part_labels(canvas) % (len(REGIONS) + 1), device=canvas.device)
            volume = canvas.tensor(self._resampled(self._frames, frames))
            # One volume is kept at a time, however many frame counts are asked for.
            self._planes = {frames: Planes(volume, labels, len(REGIONS))}
        return self._planes[frames]
