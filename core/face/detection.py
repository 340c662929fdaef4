"""Searching a frame with BlazeFace, over tiles of several sizes."""

import math
from collections.abc import Iterator
from itertools import islice, product

import numpy as np
import torch

from microexpr.core.face.networks import BlazeFace
from microexpr.core.face.window import GreyImage, Window
from microexpr.core.records import Floats

# BlazeFace sees faces down to about a seventh of its crop, so smaller ones need smaller tiles.
_TILE_RATIO = 1.8
_TILE_OVERLAP = 0.2
_SMALLEST_TILE_PX = 240
_MOST_TILE_SIZES = 4
# A strip this thin holds no face, and is not worth another row of tiles.
_UNSEARCHED_IN_TILES = 0.05
# A face that fills the frame is seen only with some room around it.
_MARGIN = 1.3
_TILES_PER_BATCH = 8
# Low, to keep tilted faces: the mesh rejects what is not a face.
_LEAST_SCORE = 0.4
_MESH_WINDOW_IN_BOXES = 1.5


def detect(network: BlazeFace, image: GreyImage, device: torch.device) -> list[Window]:
    """Windows that may each hold an upright face for the mesh, the likeliest first."""
    crops = (
        (tile, crop)
        for tile in tiles(*image.shape)
        if (crop := tile.crop(image, network.INPUT_PX)) is not None
    )
    found = []
    while batch := list(islice(crops, _TILES_PER_BATCH)):
        outputs = network(torch.stack([crop for _, crop in batch]).to(device))
        scores, sides, points = (output.cpu().numpy() for output in outputs)
        for index, (tile, _) in enumerate(batch):
            kept = (scores[index] > _LEAST_SCORE) & (sides[index] > 0)
            points_px = tile.to_source(points[index, kept])
            found.append((scores[index, kept], tile.side_px * sides[index, kept], points_px))
    if not found:
        return []
    return list(_merged(*(np.concatenate(column) for column in zip(*found, strict=True))))


def tiles(height_px: int, width_px: int) -> Iterator[Window]:
    """The whole frame, then overlapping squares of falling size, laid out symmetrically."""
    longer_px, shorter_px = max(height_px, width_px), min(height_px, width_px)
    centre_px = (np.array([width_px, height_px]) - 1) / 2
    yield Window(centre_px, max(longer_px, _MARGIN * shorter_px))
    for level in range(1, _MOST_TILE_SIZES):
        side_px = longer_px / _TILE_RATIO**level
        if side_px < _SMALLEST_TILE_PX:
            return
        for offset_px in product(_offsets(width_px, side_px), _offsets(height_px, side_px)):
            yield Window(centre_px + offset_px, side_px)


def _offsets(length_px: int, side_px: float) -> Floats:
    slack_px = length_px - side_px
    if slack_px < _UNSEARCHED_IN_TILES * side_px:
        return np.zeros(1)
    gaps = math.ceil(round(slack_px / ((1 - _TILE_OVERLAP) * side_px), 6))
    return np.linspace(-slack_px / 2, slack_px / 2, gaps + 1)


def _merged(scores: Floats, sides_px: Floats, points_px: Floats) -> Iterator[Window]:
    """Average each cluster of boxes by score, which BlazeFace's authors prefer to suppression."""
    pending = np.ones(len(scores), dtype=bool)
    for best in np.argsort(-scores):
        if not pending[best]:
            continue
        apart_px = np.linalg.norm(points_px[:, 0] - points_px[best, 0], axis=1)
        alike = np.abs(np.log(sides_px / sides_px[best])) < math.log(1.6)
        cluster = pending & alike & (apart_px < 0.4 * sides_px[best])
        pending &= ~cluster
        weights = scores[cluster]
        centre_px, left_eye, right_eye = np.average(points_px[cluster], axis=0, weights=weights)
        side_px = float(np.average(sides_px[cluster], weights=weights))
        roll = math.atan2(right_eye[1] - left_eye[1], right_eye[0] - left_eye[0])
        axes = np.array([[math.cos(roll), math.sin(roll)], [-math.sin(roll), math.cos(roll)]])
        yield Window(centre_px, _MESH_WINDOW_IN_BOXES * side_px, axes)
