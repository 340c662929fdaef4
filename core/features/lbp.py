"""Local binary patterns, and the difference curves of Yan et al. (2014)."""

import math
from functools import cache

import numpy as np
import torch
from skimage import draw
from torch import Tensor
from torch.nn import functional

from microexpr.core.anatomy.layout import transform
from microexpr.core.anatomy.regions import area_membership, lips_polygon
from microexpr.core.flow.filters import resize, unit_grid
from microexpr.core.instrument import Instrument
from microexpr.core.records import Floats, Integers
from microexpr.core.tracking.canvas import HEIGHT, WIDTH, Canvas
from microexpr.core.upload import upload

_BIN_COUNT = 59
_LABELS = 2 * 37


def ellipse(down: float, right: float, neighbours: int) -> list[tuple[float, float]]:
    """The neighbours' (down, right) offsets, anticlockwise from the right."""
    angles = (2 * math.pi * index / neighbours for index in range(neighbours))
    return [(round(-down * math.sin(a), 5), round(right * math.cos(a), 5)) for a in angles]


def lbp_codes(
    images: Tensor, *, radius: int = 1, down_radius: int | None = None, neighbours: int = 8
) -> Tensor:
    """Each pixel's pattern `(T, H, W)`: bit p is set where neighbour p is at least as bright.

    `down_radius` gives the rows a radius of their own, for a plane whose rows are time.
    """
    height, width = images.shape[-2:]
    reach = down_radius or radius
    padded = functional.pad(images[None], [radius, radius, reach, reach], mode="replicate")[0]
    codes = torch.full_like(images, 2**neighbours - 1)
    for bit, (down, right) in enumerate(ellipse(reach, radius, neighbours)):
        (share, nearest), *others = (
            (
                (1 - abs(down - row)) * (1 - abs(right - column)),
                padded.narrow(1, reach + row, height).narrow(2, radius + column, width),
            )
            for row in {math.floor(down), math.ceil(down)}
            for column in {math.floor(right), math.ceil(right)}
            if row or column
        )
        # Only its sign counts, so the first share needn't be applied.
        darker_by = images - nearest
        for other_share, shifted in others:
            darker_by.add_(images - shifted, alpha=other_share / share)
        codes.sub_(darker_by.sign_().relu_(), alpha=2**bit)
    return codes.long()


@cache
def uniform_bins(neighbours: int) -> list[int]:
    """Each code's histogram bin: its own if it has at most two transitions, else one shared."""

    def is_uniform(code: int) -> bool:
        turned = code >> 1 | (code & 1) << (neighbours - 1)
        return (code ^ turned).bit_count() <= 2

    uniform = [code for code in range(2**neighbours) if is_uniform(code)]
    return [uniform.index(c) if c in uniform else len(uniform) for c in range(2**neighbours)]


def difference(reference: Tensor, histograms: Tensor) -> Tensor:
    """1 − d of equation 1, where d is the correlation of two histograms along the last axis."""
    first, second = (functional.normalize(each, dim=-1) for each in (reference, histograms))
    # Equal to 1 − first · second, without the cancellation near 1.
    return (first - second).square().sum(-1) / 2


def part_labels(canvas: Canvas) -> Integers:
    """`(H/2, W/2)`: each pixel's region from 0 to 35, or 36 for none; plus 37 on the lips."""
    labels = np.full((HEIGHT // 2, WIDTH // 2), 36)

    def inside(polygon: Floats) -> tuple[Integers, Integers]:
        x, y = (transform(canvas.face_to_canvas, polygon).T - 0.5) / 2
        rows, columns = draw.polygon(y, x, labels.shape)  # type: ignore[no-untyped-call]
        return rows, columns

    for label, polygon in enumerate(canvas.polygons):
        labels[inside(polygon)] = label
    labels[inside(lips_polygon(canvas.landmarks))] += 37
    return labels


class LbpCurves(Instrument):
    """The texture change of the 36 regions and then the named areas, on stabilised frames.

    The frames are half the canvas's size, where sensor noise flips far fewer bits.
    """

    def __init__(self, canvas: Canvas, reference: Tensor) -> None:
        super().__init__()
        self._bins = upload(np.array(uniform_bins(8)), canvas.device)
        self._offsets = upload(part_labels(canvas).ravel() * _BIN_COUNT, canvas.device)
        parts = np.hstack([np.eye(37), np.eye(37)])
        parts[36] = np.arange(_LABELS) >= 37
        self._members = canvas.tensor(np.vstack([parts[:36], area_membership() @ parts]))
        self._reference = self._histograms(reference[None], None)

    def _histograms(self, frames: Tensor, shifts: Tensor | None) -> Tensor:
        codes = lbp_codes(frames)
        if shifts is not None:
            shifts = resize(shifts, codes.shape[1:])
            grid = (unit_grid(codes.shape, frames) + shifts).permute(0, 2, 3, 1)
            codes = functional.grid_sample(codes[:, None].float(), grid, "nearest", "border", False)
        slots = self._bins.expand(len(frames), -1).gather(1, codes.long().flatten(1))
        slots += self._offsets
        counts = frames.new_zeros(len(frames), _LABELS * _BIN_COUNT)
        counts.scatter_add_(1, slots, frames.new_ones(()).expand_as(slots))
        return self._members @ counts.view(len(frames), _LABELS, _BIN_COUNT)

    def __call__(self, frames: Tensor, shifts: Tensor | None = None) -> Tensor:
        """`(T, 36 + areas)`. With `shifts (T, 2, h, w)`, in grid units, the regions move along."""
        return difference(self._reference, self._histograms(frames, shifts))
