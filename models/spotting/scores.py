"""Scoring spotted events against coded ones, by the rule of the MEGC challenges."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from microexpr.core.records import Record
from microexpr.core.results import Event, Kind

_LEAST_IOU = 0.5


class Interval(NamedTuple):
    """A movement's frames, both ends included."""

    onset_frame: int
    offset_frame: int
    kind: Kind = Kind.MICRO

    @classmethod
    def of(cls, event: Event) -> Self:
        """An event with an unseen end counts as far as it was seen."""
        return cls(event.mdmo.start_frame, event.offset_frame or event.mdmo.end_frame, event.kind)


class Trial(NamedTuple):
    """One recording."""

    spotted: Sequence[Interval]
    coded: Sequence[Interval]
    seconds: float


class Tally(Record):
    """Counts pooled over the recordings. A share of nothing is null."""

    coded: int
    spotted: int
    matched: int = Field(description="Pairs with an IoU of at least 0.5, one to one.")
    precision: float | None
    recall: float | None
    f1: float | None
    false_alarms_per_minute: float


class SpottingScores(Record):
    """`micro` and `macro` each compare that kind alone; `overall` ignores kinds."""

    recordings: int
    minutes: float
    overall: Tally
    micro: Tally
    macro: Tally


def count_matches(spotted: Sequence[Interval], coded: Sequence[Interval]) -> int:
    """The most pairs that can be made of intervals whose intersection is half their union.

    >>> count_matches([Interval(10, 19), Interval(10, 20)], [Interval(10, 14), Interval(30, 40)])
    1
    """
    if not spotted or not coded:
        return 0
    ours, theirs = (np.array([each[:2] for each in side]) for side in (spotted, coded))
    earlier, later = np.minimum(ours[:, None], theirs), np.maximum(ours[:, None], theirs)
    shared, union = earlier[..., 1] - later[..., 0] + 1, later[..., 1] - earlier[..., 0] + 1
    partners = maximum_bipartite_matching(csr_array(shared >= _LEAST_IOU * union))
    return int((partners >= 0).sum())


def score_spotting(trials: Sequence[Trial]) -> SpottingScores:
    """Pool at least one recording."""
    minutes = sum(trial.seconds for trial in trials) / 60

    def tally(kinds: list[Kind]) -> Tally:
        pairs = [
            [[each for each in side if each.kind in kinds] for side in (trial.spotted, trial.coded)]
            for trial in trials
        ]
        spotted, coded = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
        matched = sum(count_matches(*pair) for pair in pairs)
        return Tally(
            coded=coded,
            spotted=spotted,
            matched=matched,
            precision=matched / spotted if spotted else None,
            recall=matched / coded if coded else None,
            f1=2 * matched / (spotted + coded) if spotted + coded else None,
            false_alarms_per_minute=(spotted - matched) / minutes,
        )

    return SpottingScores(
        recordings=len(trials),
        minutes=minutes,
        overall=tally([*Kind]),
        micro=tally([Kind.MICRO]),
        macro=tally([Kind.MACRO]),
    )
