"""The curves and the MDMO of a measured clip, in source pixels."""

import numpy as np
import torch

from microexpr.core.anatomy.layout import OUTER_LIPS
from microexpr.core.anatomy.regions import AREAS, LID_REGIONS, area_membership
from microexpr.core.events.series import bridged, frame_noise, smoothed
from microexpr.core.features.clm import fit_shapes, shape_covariance
from microexpr.core.features.mdmo import main_directions, mean_polar, normalised
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats
from microexpr.core.results import Curves, Mdmo

SMOOTHING_SECONDS = 0.008  # far below the fastest expression's rise, and nothing at 30 fps
_STILL_PX = 1e-3  # rounding moves identical frames by less than this
_LEAST_NOISE_PX = 0.02
_FEW_FRAMES = 5
_AT_ONCE = 512  # frames; it bounds the memory for long clips


class Features:
    """Series over all frames, with NaN in those that were not measured."""

    def __init__(
        self, measurement: Measurement, blinking: Flags, quiet: Flags, site_error: Floats
    ) -> None:
        """Nothing moves in the `quiet` frames. `site_error (sites,)` stands in if they are few."""
        self._measurement, self._blinking = measurement, blinking
        canvas, px_per_unit = measurement.canvas, measurement.px_per_unit
        self._samples = measurement.flow[:, canvas.region_rows].reshape(len(blinking), 36, -1, 2)
        self.main_px = self._main_directions_px(slice(0, len(blinking)), None)
        information = measurement.information[canvas.landmark_rows]
        covariance = shape_covariance(canvas.landmarks, canvas.landmark_actions)
        shapes = fit_shapes(covariance, measurement.responses, information)
        self.landmarks_px = self._smoothed(shapes) * px_per_unit

        noise = np.linalg.norm(frame_noise(self.main_px[measurement.measured]), axis=1)
        if quiet.sum() >= max(_FEW_FRAMES, len(quiet) / 5):
            lasting = np.median(np.linalg.norm(self.main_px[quiet], axis=-1), axis=0)
        else:
            lasting = canvas.by_region(site_error) * px_per_unit
        noise = np.maximum(np.hypot(noise, lasting), _LEAST_NOISE_PX)
        self.region_noise_px = self._in_view(noise)

    def _in_view(self, by_region: Floats) -> Floats:
        """Values `(..., 36)`, with NaN for the regions outside the picture."""
        return np.where(self._measurement.canvas.cut_off[1], np.nan, by_region)

    def _smoothed(self, series: Floats) -> Floats:
        measurement = self._measurement
        if not measurement.method.smooth:
            return series
        smooth = smoothed(
            bridged(series, measurement.measured), SMOOTHING_SECONDS * measurement.fps
        )
        smooth = np.where(measurement.measured, smooth.T, np.nan).T
        smooth[measurement.reference_rows] = 0
        return smooth

    def _main_directions_px(self, rows: slice, baseline: Floats | None) -> Floats:
        chunks = []
        for start in range(rows.start, rows.stop, _AT_ONCE):
            samples = self._samples[start : min(start + _AT_ONCE, rows.stop)]
            samples = samples if baseline is None else samples - baseline
            chunks.append(main_directions(torch.from_numpy(samples)).numpy())
        return np.asarray(np.concatenate(chunks) * self._measurement.px_per_unit, float)

    def mdmo(self, rows: slice, baseline_rows: slice | None = None) -> Mdmo:
        """Of these rows, measured from the reference or else from the mean of `baseline_rows`."""
        measurement = self._measurement
        if baseline_rows is None:
            series = self.main_px[rows].copy()
        else:
            series = self._main_directions_px(rows, self._baseline(baseline_rows))
        if measurement.method.mdmo_skips_blinks:
            # Against closed eyes, nothing at the lids can be measured.
            skipped = self._blinking[rows] | self._blinking[measurement.reference_rows].any()
            series[np.ix_(skipped, np.array(LID_REGIONS) - 1)] = np.nan
        series[:, measurement.canvas.cut_off[1]] = np.nan
        magnitudes, angles = mean_polar(series)
        moved = magnitudes.max() > _STILL_PX
        return Mdmo(
            start_frame=measurement.frame_numbers[rows.start],
            end_frame=measurement.frame_numbers[rows.stop - 1],
            vector=normalised(magnitudes, angles) if moved else np.zeros(72),
            magnitudes_px=magnitudes if moved else np.zeros(36),
            noise_floor_px=float(np.nanquantile(self.region_noise_px, 0.75)),
        )

    def _baseline(self, rows: slice) -> Floats:
        """The skin's position in those rows; the lids' in the nearest frame without a blink."""
        measured = self._measurement.measured
        baseline = self._nearest(measured, rows)
        if self._measurement.method.mdmo_skips_blinks and (measured & ~self._blinking).any():
            lids = np.array(LID_REGIONS) - 1
            baseline[lids] = self._nearest(measured & ~self._blinking, rows)[lids]
        return baseline

    def _nearest(self, usable: Flags, rows: slice) -> Floats:
        candidates = np.flatnonzero(usable)
        distance = np.maximum(rows.start - candidates, candidates - rows.stop + 1).clip(0)
        return np.asarray(self._samples[candidates[distance == distance.min()]].mean(0))

    def curves(self, intensity: Floats, *, with_xy: bool) -> Curves:
        """The published curves, given the events' `intensity (T,)` in face units."""
        measurement = self._measurement
        to_picture = measurement.canvas.face_to_source[:2, :2].T / measurement.px_per_unit
        intensity = self._smoothed(np.where(measurement.measured, intensity, np.nan))
        unseen_landmarks, unseen_regions = measurement.canvas.cut_off
        landmarks = np.where(unseen_landmarks[:, None], np.nan, self.landmarks_px)
        lbp = self._smoothed(measurement.lbp)
        seen_parts = np.append(~unseen_regions, not unseen_landmarks[OUTER_LIPS].all())
        areas = np.where(area_membership() @ seen_parts > 0, lbp[:, 36:], np.nan)
        return Curves(
            clm=np.linalg.norm(landmarks, axis=-1),
            clm_xy=landmarks @ to_picture if with_xy else None,
            lbp=self._in_view(lbp[:, :36]),
            lbp_areas=dict(zip(AREAS, areas.T, strict=True)),
            flow=self._in_view(np.linalg.norm(self._smoothed(self.main_px), axis=-1)),
            intensity_px=intensity * measurement.px_per_unit,
        )
