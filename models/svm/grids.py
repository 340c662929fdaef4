"""Lists of settings to search. Of settings that score alike, a search takes the earliest."""

from collections.abc import Sequence
from itertools import product

from microexpr.core.features.catalogue import MainDirections
from microexpr.models.options import Search
from microexpr.models.svm.settings import Encoding, Kernel, SvmSettings

Grid = Sequence[SvmSettings]


def make_grid(
    encoding: Encoding,
    kernel: Kernel,
    *,
    magnitude_weights: Sequence[float | None] = (None,),
    cs: Sequence[float] = (1.0,),
    gammas: Sequence[float] = (1.0,),
    coefs: Sequence[float] = (0.0,),
    degrees: Sequence[int] = (1,),
    balanced: bool = True,
) -> list[SvmSettings]:
    """Every combination of the given values. Join grids with `+`.

    >>> len(make_grid(Encoding.CARTESIAN, Kernel.RBF, magnitude_weights=[0, 0.5], cs=[1, 10]))
    4
    """
    return [
        SvmSettings(
            encoding=encoding,
            magnitude_weight=weight,
            kernel=kernel,
            c=c,
            gamma=gamma,
            coef=coef,
            degree=degree,
            balanced=balanced,
        )
        for weight, c, gamma, coef, degree in product(magnitude_weights, cs, gammas, coefs, degrees)
    ]


def paper_grid(*, mdmo: bool = True, balanced: bool = True) -> list[SvmSettings]:
    """Samples of the ranges in Liu et al.'s section 4.1, with LIBSVM's default cost of 1.

    The paper steps λ and γ by 0.01, which makes 200,000 settings. These are densest where its
    best results lay. It mentions no class weights, so `balanced=False` is closest to it.
    """
    return make_grid(
        Encoding.RAW_ANGLES if mdmo else Encoding.UNSCALED,
        Kernel.POLYNOMIAL,
        magnitude_weights=(0.9, 0.95, 0.8, 1.0, 0.5, 0.0) if mdmo else (None,),
        gammas=(0.3, 1.0, 0.1, 0.01),
        coefs=(1.0, 0.0),
        degrees=(2, 1, 3, 5, 10),
        balanced=balanced,
    )


def mdmo_grid() -> list[SvmSettings]:
    """The default for MDMO: all three kernels on Cartesian vectors, then the paper's ranges."""
    return _all_kernels(Encoding.CARTESIAN, (0.5, 0.25, 0.75)) + paper_grid()


def plain_grid() -> list[SvmSettings]:
    """The default for other features: all three kernels, scaled each way, then the paper's."""
    scaled = _all_kernels(Encoding.SCALED, (None,)) + _all_kernels(Encoding.STANDARDISED, (None,))
    return scaled + paper_grid(mdmo=False)


def named_grid(search: Search, feature_name: str) -> list[SvmSettings]:
    """What the option `search` stands for, with that feature."""
    mdmo = feature_name == MainDirections.name
    if search is Search.PAPER:
        return paper_grid(mdmo=mdmo, balanced=False)
    grid = mdmo_grid() if mdmo else plain_grid()
    return [each for each in grid if search is Search.ALL or each.kernel is Kernel(search)]


def _all_kernels(encoding: Encoding, weights: Sequence[float | None]) -> list[SvmSettings]:
    """For encodings whose vectors have a length near 1."""
    cs, gammas = (10.0, 1.0), (0.3, 1.0, 0.1)
    return [
        *make_grid(encoding, Kernel.RBF, magnitude_weights=weights, cs=cs, gammas=gammas),
        *make_grid(encoding, Kernel.LINEAR, magnitude_weights=weights, cs=(1.0, 10.0, 0.1)),
        *make_grid(
            encoding,
            Kernel.POLYNOMIAL,
            magnitude_weights=weights,
            gammas=gammas,
            coefs=(1.0,),
            degrees=(2, 3),
        ),
    ]
