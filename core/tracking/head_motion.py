"""Removing head motion from the flow: the MDMO paper's affine map, and a rigid fit in depth."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.depth import generic_depth
from microexpr.core.anatomy.layout import squared_distances
from microexpr.core.instrument import Instrument
from microexpr.core.records import Floats
from microexpr.core.tracking.canvas import Canvas, padded
from microexpr.core.upload import upload

# Twelve points on the contour, and the nose root.
ALIGNMENT_LANDMARKS = [0, 1, 2, 3, 4, 5, 11, 12, 13, 14, 15, 16, 27]

# Tuned on simulated clips, for the least error with each action keeping its size.
_ITERATIONS = 6
_SITES = 320  # about as many as a face has: the fit skips or repeats a few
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


class RigidHead(Instrument):
    """Fits the six motions of a rigid head to the flow over the whole face, robustly.

    A free affine map would take a raise of both brows for a stretch. This fit may bend only as
    far as the head has turned, trusts bony and textured skin most, and drops whole neighbourhoods
    that move on their own.
    """

    def __init__(self, canvas: Canvas, information: Tensor) -> None:
        super().__init__()
        skin = np.flatnonzero(canvas.sites_from_eyes > 0.14)
        skin = skin[np.linspace(0, len(skin) - 1, _SITES).round().astype(int)]
        sites = canvas.sites[skin]
        self._rows = upload(skin + canvas.site_rows.start, canvas.device)
        basis = canvas.tensor(padded(head_basis(canvas)))
        # With all x before all y, the work on a site's two components runs over whole rows.
        self._everywhere = basis.flatten(0, 1).T.contiguous()
        self._design = basis[self._rows].transpose(0, 1).flatten(0, 1)
        self._bends = torch.arange(basis.shape[-1], device=canvas.device) >= RIGID_MOTIONS

        sharpness = information[self._rows].diagonal(dim1=1, dim2=2).T
        bony = canvas.tensor(1 / (1 + _MOBILE * canvas.mobility[skin] ** 2))
        self._trust = (bony * sharpness / (sharpness + _HALF_TRUST)).contiguous()
        trusted = self._trust.view(-1, 1, 1) * self._design[:, :, None] * self._design[:, None]
        self._products = trusted.view(2, _SITES, -1).sum(0)
        near = np.exp(-0.5 * np.minimum(squared_distances(sites, sites) / 0.1**2, 40))
        self._neighbourhood = canvas.tensor(near / near.sum(0))

    def __call__(self, flow: Tensor) -> tuple[Tensor, Tensor]:
        """The flow `(T, N, 2)` at the `padded` points less the head's, and its yaw and pitch."""
        seen = flow[:, self._rows].mT.contiguous()
        trusted = self._trust * seen
        weights = torch.ones_like(seen[:, 0])
        stiffness = flow.new_full((len(flow), 1), 1e3)
        for _ in range(_ITERATIONS):
            normal = (weights @ self._products).view(len(flow), len(self._bends), -1)
            normal = normal + (self._bends * stiffness + 1e-6).diag_embed()
            target = (weights[:, None] * trusted).flatten(1) @ self._design
            fit = torch.linalg.solve_ex(normal, target[..., None]).result[..., 0]
            left = seen - (fit @ self._design.T).view_as(seen)
            misfit = left.square().sum(1) @ self._neighbourhood
            usual = misfit.kthvalue(_SITES * 3 // 10, keepdim=True).values
            variance = (2 * usual).clamp(min=_LEAST_MISFIT**2)
            weights = (1 + misfit / variance) ** -2
            turn = fit[:, 4:6]
            stiffness = variance / (_BEND**2 * turn.square().sum(1, keepdim=True) + 1e-12)
        return flow - (fit @ self._everywhere).view_as(flow), turn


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
