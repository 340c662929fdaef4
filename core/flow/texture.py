"""Structure–texture decomposition (Wedel et al. 2009), which the MDMO paper applies before flow."""

import torch
from torch import Tensor
from torch.nn import functional

_STEP = 0.25  # the largest step at which Chambolle's iteration converges in practice


def structure(images: Tensor, weight: float, iterations: int) -> Tensor:
    """Total-variation denoising of `(T, H, W)`, by Chambolle's dual iteration."""
    dual_x, dual_y = torch.zeros_like(images), torch.zeros_like(images)
    smooth = images
    for _ in range(iterations):
        along_x = functional.pad(smooth.diff(dim=-1), [0, 1])
        along_y = functional.pad(smooth.diff(dim=-2), [0, 0, 0, 1])
        damping = (along_x * along_x).addcmul_(along_y, along_y).sqrt_().mul_(_STEP / weight) + 1
        dual_x.sub_(along_x, alpha=_STEP).div_(damping)
        dual_y.sub_(along_y, alpha=_STEP).div_(damping)
        smooth = images - dual_x - dual_y
        smooth[..., 1:] += dual_x[..., :-1]
        smooth[..., 1:, :] += dual_y[..., :-1, :]
    return smooth


def texture(images: Tensor) -> Tensor:
    """Images of unit contrast less 95% of their structure, where shading and shadows lie."""
    return 2 * (images - 0.95 * structure(images, weight=0.4, iterations=30))
