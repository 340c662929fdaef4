"""Normalising the number of frames, as in section 4.1 of Liu et al. (2016)."""

import numpy as np

from microexpr.core.records import Floats


def with_frame_count(series: Floats, times: Floats, count: int | None) -> Floats:
    """`(T, ...)` at rising `times (T,)`, linearly interpolated to `count` evenly spaced frames.

    >>> with_frame_count(np.array([0.0, 4.0, 0.0]), np.arange(3.0), 5).tolist()
    [0.0, 2.0, 4.0, 2.0, 0.0]
    """
    if count is None:
        return series
    rows = np.interp(np.linspace(times[0], times[-1], count), times, np.arange(len(times)))
    before, after = series[np.floor(rows).astype(int)], series[np.ceil(rows).astype(int)]
    shares = (rows % 1).astype(series.dtype).reshape(-1, *[1] * (series.ndim - 1))
    return np.asarray(before + shares * (after - before))
