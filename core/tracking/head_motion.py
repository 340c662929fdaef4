"""Removing head motion from the flow: the MDMO paper's affine map, and a rigid fit in depth."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.depth import generic_depth
from microexpr.core.anatomy.layout import squared_distances
from microexpr.core.records import Floats
from microexpr.core.tracking.canvas import Canvas

# Twelve points on the contour, and the nose root.
ALIGNMENT_LANDMARKS = [0, 1, 2, 3, 4, 5, 11, 12, 13, 14, 15, 16, 27]

# Tuned on simulated clips, for the least error with each action keeping its size.
_ITERATIONS = 6
_MOBILE = 20  # how much less the skin at the centre of an action is trusted than bony skin
_HALF_TRUST = 1e-2  # the information at which a site gets half its weight
_BEND = 0.15  # the doubt about depth, in face units: a turn of 1 radian bends the fit this much
_LEAST_MISFIT = 7e-4  # face units
RIGID_MOTIONS = 6


def affine_alignment(points: Tensor, flow: Tensor, anchors: Tensor, moved: Tensor) -> Tensor:
    """Equation 8, with a translation: the flow `(T, N, 2)` at `points` after aligning each frame.

    The affine map is the one that best takes the frame's `moved (T, 13, 2)` points back to the
    reference's `anchors (13, 2)`.
    """
    centre = moved.mean(1, keepdim=True)
    spread = moved - centre
    normal, shared = spread.mT @ spread, spread.mT @ (anchors - anchors.mean(0))
    linear: Tensor = torch.linalg.solve_ex(normal, shared).result
    return (points + flow - centre) @ linear + anchors.mean(0) - points


class RigidHead:
    """Fits the six motions of a rigid head to the flow over the whole face, robustly.

    A free affine map would take a raise of both brows for a stretch. This fit may bend only as
    far as the head has turned, trusts bony and textured skin most, and drops whole neighbourhoods
    that move on their own.
    """

    def __init__(self, canvas: Canvas, information: Tensor) -> None:
        skin = np.flatnonzero(canvas.sites_from_eyes > 0.14)
        sites = canvas.sites[skin]
        self._rows = torch.tensor(skin + canvas.site_rows.start, device=canvas.device)
        basis = canvas.tensor(head_basis(canvas))
        self._everywhere, self._design = basis.flatten(0, 1), basis[self._rows].flatten(0, 1)
        self._products = (self._design[:, :, None] * self._design[:, None]).flatten(1)
        self._bends = torch.arange(basis.shape[-1], device=canvas.device) >= RIGID_MOTIONS

        sharpness = information[self._rows].diagonal(dim1=1, dim2=2)
        bony = canvas.tensor(1 / (1 + _MOBILE * canvas.mobility[skin] ** 2))
        self._trust = bony[:, None] * sharpness / (sharpness + _HALF_TRUST)
        near = np.exp(-0.5 * np.minimum(squared_distances(sites, sites) / 0.1**2, 40))
        self._neighbourhood = canvas.tensor(near / near.sum(0))

    def __call__(self, flow: Tensor) -> tuple[Tensor, Tensor]:
        """The flow `(T, N, 2)` less the head's, and its yaw and pitch `(T, 2)` in radians."""
        seen = flow[:, self._rows]
        weights = self._trust.expand_as(seen)
        stiffness = flow.new_full((len(flow), 1), 1e3)
        for _ in range(_ITERATIONS):
            normal = (weights.flatten(1) @ self._products).view(len(flow), len(self._bends), -1)
            normal += (self._bends * stiffness + 1e-6).diag_embed()
            fit = torch.linalg.solve_ex(normal, (weights * seen).flatten(1) @ self._design).result
            left = seen - (fit @ self._design.T).view_as(seen)
            misfit = left.square().sum(-1) @ self._neighbourhood
            usual = misfit.kthvalue(max(1, misfit.shape[1] * 3 // 10), keepdim=True).values
            variance = (2 * usual).clamp(min=_LEAST_MISFIT**2)
            weights = self._trust / (1 + misfit / variance)[..., None] ** 2
            turn = fit[:, 4:6]
            stiffness = variance / (_BEND**2 * turn.square().sum(1, keepdim=True) + 1e-12)
        return flow - (fit @ self._everywhere.T).view_as(flow), turn


def head_basis(canvas: Canvas) -> Floats:
    """`(N, 2, 18)`: shift, zoom, roll, yaw and pitch, then what a wrong depth adds to a turn."""
    x, y = (canvas.points - [0, 0.6]).T
    z = canvas.depth
    doubt = generic_depth(canvas.landmarks, canvas.points) - z
    z, doubt = (each - each[canvas.site_rows].mean() for each in (z, doubt))
    one, zero = np.ones_like(x), np.zeros_like(x)
    rigid = [(one, zero), (zero, one), (x, y), (-y, x), (z, zero), (zero, z)]
    bends = [x / 2, y / 2, x * x / 2, x * y / 4, y * y / 2, 3 * doubt]
    columns = rigid + [(bend, zero) for bend in bends] + [(zero, bend) for bend in bends]
    return np.array(columns).transpose(2, 1, 0)
