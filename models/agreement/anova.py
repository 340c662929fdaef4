"""The repeated-measures analysis of variance."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from scipy.special import fdtrc

from microexpr.core.records import Floats, Record


class Anova(Record):
    """A one-way repeated-measures ANOVA, with no correction for sphericity.

    It asks only whether the methods differ on average. A large p is no evidence that they agree.
    """

    methods: list[str]
    clips: int = Field(description="Those with an apex by every method.")
    f: float = Field(description="Infinite, or null in JSON, if methods differ by a constant.")
    degrees_of_freedom: tuple[int, int]
    p: float


def repeated_measures_anova(values: Floats, methods: Sequence[str]) -> Anova:
    """Of values (clips, methods), with two or more of each."""
    clips, count = values.shape
    within_clips = values - values.mean(axis=1, keepdims=True)
    effects = within_clips.mean(axis=0)
    freedom = count - 1, (count - 1) * (clips - 1)
    explained = float(clips * (effects**2).sum()) / freedom[0]
    residual = float(((within_clips - effects) ** 2).sum()) / freedom[1]
    if np.isclose(residual, 0):
        f = 0.0 if np.isclose(explained, 0) else np.inf
    else:
        f = explained / residual
    p = float(fdtrc(*freedom, f))
    return Anova(methods=list(methods), clips=clips, f=f, degrees_of_freedom=freedom, p=p)
