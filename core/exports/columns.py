"""What the exports say of a result, apart from how each writes it."""

from collections.abc import Sequence

from microexpr.core.records import Floats
from microexpr.core.results import ActionUnit, Analysis, Curves, Event, Side
from microexpr.core.spotting.results import Spotting
from microexpr.core.tables import Cell

Result = Analysis | Spotting

_SIDES = {Side.BOTH: "", Side.LEFT: "L", Side.RIGHT: "R"}


def is_validated(result: Result) -> bool:
    """Whether the result has emotions, and they come from a validated model."""
    forced = [result.emotion] if isinstance(result, Analysis) else []
    emotions = [*forced, *(event.emotion for event in result.events)]
    return any(emotion and emotion.validated for emotion in emotions)


def facs_code(units: list[ActionUnit]) -> str:
    """As coders write it, with `L` and `R` for the subject's sides.

    >>> sides = {"AU4": "both", "AU10": "left"}
    >>> facs_code([ActionUnit(name=name, side=side, score=1) for name, side in sides.items()])
    'AU4+L10'
    """
    return "+".join(unit.name.replace("AU", _SIDES[unit.side] or "AU") for unit in units)


def event_columns(result: Result) -> dict[str, list[Cell]]:
    """One value for each event, under each heading. What is unknown is `None`."""
    events: Sequence[Event] = result.events

    def seconds(frame: Cell) -> Cell:
        return None if frame is None else round(result.clip.seconds_at([int(frame)])[0], 6)

    def fields(records: Sequence[object], *names: str) -> dict[str, list[Cell]]:
        return {name: [getattr(record, name, None) for record in records] for name in names}

    frames = fields(events, "onset_frame", "apex_frame", "offset_frame")
    emotions = [event.emotion for event in events]
    classes = dict.fromkeys(name for each in emotions if each for name in each.probabilities)
    spotted = ("rank", "during_speech", "unfamiliar") if isinstance(result, Spotting) else ()
    return {
        **fields(events, "kind", *spotted),
        **frames,
        **{name.replace("frame", "seconds"): [*map(seconds, frames[name])] for name in frames},
        **fields(events, "duration_seconds", "score", "peak_px", "peak_speed_px_per_second"),
        "regions": [" ".join(map(str, event.regions)) for event in events],
        "action_units": [facs_code(event.action_units) for event in events],
        "emotion": [each.label if each else None for each in emotions],
        **{
            f"probability_{name}": [each.probabilities[name] if each else None for each in emotions]
            for name in classes
        },
        **fields(emotions, "model", "trained_on"),
        "validated": [bool(each and each.validated) for each in emotions],
    }


def curve_arrays(curves: Curves) -> dict[str, Floats]:
    """Every curve by name, with frames on the first axis."""
    return {
        "intensity_px": curves.intensity_px,
        "flow_px": curves.flow,
        "clm_px": curves.clm,
        **({} if curves.clm_xy is None else {"clm_x_px": curves.clm_xy[..., 0]}),
        **({} if curves.clm_xy is None else {"clm_y_px": curves.clm_xy[..., 1]}),
        "lbp": curves.lbp,
        **{f"lbp_{area}": curve for area, curve in curves.lbp_areas.items()},
    }
