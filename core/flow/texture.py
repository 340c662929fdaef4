"""Structure–texture decomposition (Wedel et al. 2009), which the MDMO paper applies before flow."""

from functools import partial

import torch
from torch import Tensor

from microexpr.core.flow.filters import in_cache

_STEP = 0.25  # the largest step at which Chambolle's iteration converges in practice


def structure(images: Tensor, weight: float, iterations: int) -> Tensor:
    """Total-variation denoising of `(T, H, W)`, by Chambolle's dual iteration.

    It works in place where it can, as fresh arrays for every step would double the time.
    """
    dual_x, dual_y, along_x, along_y = (torch.zeros_like(images) for _ in range(4))
    smooth = images
    for _ in range(iterations):
        along_x[..., :-1].copy_(smooth[..., 1:]).sub_(smooth[..., :-1])
        along_y[..., :-1, :].copy_(smooth[..., 1:, :]).sub_(smooth[..., :-1, :])
        steepness = torch.addcmul(along_x.square(), along_y, along_y).sqrt_()
        damping = steepness.mul_(_STEP / weight).add_(1)
        dual_x.sub_(along_x, alpha=_STEP).div_(damping)
        dual_y.sub_(along_y, alpha=_STEP).div_(damping)
        smooth = (images - dual_x).sub_(dual_y)
        smooth[..., 1:] += dual_x[..., :-1]
        smooth[..., 1:, :] += dual_y[..., :-1, :]
    return smooth


def texture(images: Tensor) -> Tensor:
    """Images of unit contrast less 95% of their structure, where shading and shadows lie."""
    smooth = in_cache(partial(structure, weight=0.4, iterations=30), images)
    return 2 * (images - 0.95 * smooth)
