"""What a skilled OpenCV user would write in place of microexpr: the pipeline to beat.

PyAV decodes while one thread a core takes a few frames at a time through OpenCV's dense flow,
the MDMO paper's 13-point affine, and NumPy for the features. The landmarks are given to it.
Only the regions' shapes come from microexpr, so that both measure the same skin.
"""

import os
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from microexpr.core.anatomy.layout import face_to_image, outline, transform
from microexpr.core.anatomy.regions import region_polygons
from microexpr.core.features.lbp import uniform_bins
from microexpr.core.media.clip import Pixels
from microexpr.core.records import Floats, Integers

# Each with OpenCV's own settings. Its objects hold buffers, so each thread makes its own.
FLOWS: dict[str, Callable[[], cv2.DenseOpticalFlow]] = {
    "DIS medium": partial(cv2.DISOpticalFlow.create, cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
    "DIS fast": partial(cv2.DISOpticalFlow.create, cv2.DISOPTICAL_FLOW_PRESET_FAST),
    "DIS ultrafast": partial(cv2.DISOpticalFlow.create, cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST),
    "Farnebäck": cv2.FarnebackOpticalFlow.create,
    "RLOF": cv2.optflow.DenseRLOFOpticalFlow.create,
    "TV-L1": cv2.optflow.DualTVL1OpticalFlow.create,
}
# The paper's 13 points lie on the silhouette, so a turning head leaves parallax inside the face.
# An affine through the inner landmarks leaves less of it, but swallows part of the expression.
PAPER_ANCHORS = (*range(6), *range(11, 17), 27)
INNER_ANCHORS = tuple(range(17, 66))
_SIZE = (256, 320)
_MARGIN = 0.1  # face units around the outline, for the head to move in
_MDMO_STEP_PX = 4  # the flow is smooth, so denser samples would only cost time
_REGIONS, _DIRECTIONS, _PATTERNS = 36, 8, 59
_NEIGHBOURS = ((1, 2), (0, 2), (0, 1), (0, 0), (1, 0), (2, 0), (2, 1), (2, 2))
_PATTERN_BINS = np.array(uniform_bins(8), np.uint8)


@dataclass(frozen=True)
class Result:
    """`mdmo (72,)`, `clm (T, 66)` in source pixels, and `lbp (T, 36)`, as microexpr has them."""

    mdmo: Floats
    clm: Floats
    lbp: Floats


def analyze(
    path: Path,
    landmarks_px: Floats,
    flow: str = "DIS medium",
    anchors: Sequence[int] = PAPER_ANCHORS,
    only: Container[int] | None = None,
) -> Result:
    """Measure a YUV video against its first frame, in which the 66 landmarks lie.

    With `only`, the rows are the first frame and the later ones of those numbers.
    """
    # Whole frames share out over the cores better than the rows of one small picture.
    cv2.setNumThreads(1)
    # Chunks hide NumPy's overhead beside a quick flow. Single frames keep the cores more even.
    at_once = 5 if flow.startswith("DIS") else 1
    frames = (frame for n, frame in enumerate(_luma(path)) if only is None or n in only or not n)
    face = _Face(next(frames), landmarks_px, flow, anchors)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        chunks = pool.map(face.measure, iter(lambda: list(islice(frames, at_once)), []))
        main, clm, lbp = map(np.concatenate, zip(*chunks, strict=True))
    mean = main.mean(0).conj()
    at_rest = ((1, 0), (0, 0))
    mdmo = np.concatenate([np.abs(mean) / (np.abs(mean).max() or 1), np.angle(mean)])
    return Result(mdmo, np.pad(clm, at_rest), np.pad(lbp, at_rest))


def _luma(path: Path) -> Iterator[Pixels]:
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            plane = frame.planes[0]
            yield np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]


class _Face:
    """The reference frame's face, upright on 256×320 pixels. Points on it are complex numbers."""

    def __init__(
        self, first: Pixels, landmarks_px: Floats, flow: str, anchors: Sequence[int]
    ) -> None:
        to_face = np.linalg.inv(face_to_image(landmarks_px))
        landmarks = transform(to_face, landmarks_px)
        low, high = outline(landmarks).min(0), outline(landmarks).max(0)
        scale = (_SIZE / (high - low + 2 * _MARGIN)).min()
        placing = np.column_stack([scale * np.eye(2), (_SIZE - (low + high) * scale) / 2])
        self._to_source = cv2.invertAffineTransform(placing @ to_face)
        self._source_px = np.hypot(*self._to_source[0, :2])
        self._reference = _warp(first, self._to_source)
        self._new_flow, self._thread = FLOWS[flow], threading.local()

        labels = np.full(_SIZE[::-1], _REGIONS, np.uint8)
        for label, polygon in enumerate(transform(placing, region_polygons(landmarks))):
            cv2.fillPoly(labels, [polygon.round().astype(np.int32)], label)
        sparse = labels[::_MDMO_STEP_PX, ::_MDMO_STEP_PX]
        self._sample_labels = sparse[sparse < _REGIONS].astype(int)
        samples = np.argwhere(sparse < _REGIONS)[:, ::-1] * _MDMO_STEP_PX
        x, y = np.vstack([transform(placing, landmarks).round().astype(int), samples]).T
        self._pixels, self._points = (y, x), np.stack([x, y, np.ones_like(x)]).astype(np.float32)
        self._anchors, self._fit = anchors, np.linalg.pinv(self._points[:, anchors])

        # LBP is taken at half size, as microexpr takes it: less noise, and a quarter of the work.
        inner = labels[::2, ::2][1:-1, 1:-1].ravel()
        self._skin = np.flatnonzero(inner < _REGIONS)
        self._skin_labels = inner[self._skin].astype(int)
        self._histograms = self._lbp_histograms([first], np.zeros((1, 3), complex))

    def measure(self, frames: list[Pixels]) -> tuple[Floats, Floats, Floats]:
        """The regions' main motion, the landmarks' distance and the LBP change in each frame."""
        crops = [_warp(frame, self._to_source) for frame in frames]
        flow = np.stack([self._flow(crop)[self._pixels] for crop in crops])
        head = flow[:, self._anchors] @ self._fit
        motion = (flow - head @ self._points) * self._source_px
        lbp = 1 - (self._lbp_histograms(frames, head) * self._histograms).sum(-1)
        return self._main_directions(motion[:, 66:]), np.abs(motion[:, :66]), lbp

    def _flow(self, crop: Pixels) -> Floats:
        if not hasattr(self._thread, "flow"):
            self._thread.flow = self._new_flow()
        pair = self._reference, crop
        if isinstance(self._thread.flow, cv2.optflow.DenseRLOFOpticalFlow):
            pair = [cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) for image in pair]
        return self._thread.flow.calc(*pair, None).view(np.complex64)[..., 0]

    def _main_directions(self, motion: Floats) -> Floats:
        bins = np.rint(np.angle(motion) * (_DIRECTIONS / 2 / np.pi)).astype(int) % _DIRECTIONS
        tally = partial(_tally, self._sample_labels, bins, _DIRECTIONS)
        counts, sums = tally(), tally(motion.real.ravel()) + 1j * tally(motion.imag.ravel())
        means = sums / np.maximum(counts, 1)
        return np.take_along_axis(means, counts.argmax(-1, keepdims=True), -1)[..., 0]

    def _lbp_histograms(self, frames: list[Pixels], head: Floats) -> Floats:
        """`(T, 36, 59)` of unit length, with the head's affine motion `(T, 3)` undone."""
        poses = self._to_source + self._to_source[:, :2] @ np.stack([head.real, head.imag], 1)
        aligned = map(_warp, frames, poses)
        images = np.stack([cv2.resize(each, None, fx=0.5, fy=0.5) for each in aligned])
        centres = images[:, 1:-1, 1:-1]
        codes = np.zeros_like(centres)
        for down, right in _NEIGHBOURS:
            codes += codes
            codes += images[:, down:, right:][:, : codes.shape[1], : codes.shape[2]] >= centres
        bins = cv2.LUT(codes.reshape(len(codes), -1).take(self._skin, 1), _PATTERN_BINS)
        counts = _tally(self._skin_labels, bins, _PATTERNS)
        return counts / np.linalg.norm(counts, axis=-1, keepdims=True).clip(1)


def _warp(image: Pixels, to_source: Floats) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_source, _SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _tally(labels: Integers, bins: Integers, size: int, weights: Floats | None = None) -> Floats:
    """`(T, 36, size)`: each region's histogram of `bins (T, N)`, given the points' `labels`."""
    slots = (np.arange(len(bins))[:, None] * _REGIONS + labels) * size + bins
    counts = np.bincount(slots.ravel(), weights, len(bins) * _REGIONS * size)
    return counts.reshape(len(bins), _REGIONS, size)
