"""What is chosen before an SVM is fitted."""

from enum import StrEnum
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from microexpr.core.records import Record


class Kernel(StrEnum):
    """`polynomial` is Liu et al.'s (γ x·y + coef)^degree; `rbf` is exp(−γ |x − y|²)."""

    POLYNOMIAL = "polynomial"
    LINEAR = "linear"
    RBF = "rbf"


class Encoding(StrEnum):
    """How a feature vector is presented to the kernel.

    For MDMO, the magnitudes P come with either:

    - `raw_angles`: the angles Θ in radians, as in the paper. They jump at ±π, and a still
      region's angle, which is noise, counts as much as a moving one's.
    - `cartesian`: P cos Θ and P sin Θ, which have neither fault.
    - `sharpened`: the same with P squared and brought to a length of 2, so that the many regions
      that hold only noise count for less.

    Any other vector is used `unscaled`, or is centred and brought to a mean length of 1:

    - `scaled`: by one factor, which keeps a histogram's rare bins small.
    - `standardised`: each value by its own spread, for values of unlike units.
    """

    RAW_ANGLES = "raw_angles"
    CARTESIAN = "cartesian"
    SHARPENED = "sharpened"
    UNSCALED = "unscaled"
    SCALED = "scaled"
    STANDARDISED = "standardised"

    @property
    def is_polar(self) -> bool:
        """Whether it reads a vector as MDMO's magnitudes followed by their angles."""
        return self in (Encoding.RAW_ANGLES, Encoding.CARTESIAN, Encoding.SHARPENED)

    @property
    def is_isotropic(self) -> bool:
        """Whether turning all vectors alike leaves its kernels as they were."""
        return self in (Encoding.UNSCALED, Encoding.SCALED)


class SvmSettings(Record):
    """One point of a search."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    encoding: Encoding
    magnitude_weight: float | None = Field(
        default=None, ge=0, le=1, description="For MDMO, λ of Liu et al.'s equation 15."
    )
    kernel: Kernel = Kernel.POLYNOMIAL
    c: float = Field(default=1.0, gt=0, description="The cost of a training error.")
    gamma: float = Field(default=1.0, gt=0, description="Of the polynomial and RBF kernels.")
    coef: float = Field(default=0.0, ge=0, description="Of the polynomial kernel.")
    degree: int = Field(default=1, ge=1, le=10, description="Of the polynomial kernel.")
    balanced: bool = Field(
        default=True, description="Whether each class weighs the same, however few its clips."
    )

    @model_validator(mode="after")
    def _weight_goes_with_angles(self) -> Self:
        if self.encoding.is_polar != (self.magnitude_weight is not None):
            verb = "needs" if self.encoding.is_polar else "takes no"
            raise ValueError(f"the encoding {self.encoding} {verb} magnitude_weight")
        return self
