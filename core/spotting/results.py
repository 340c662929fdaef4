"""What spotting returns, and the segments that it is put together from."""

from enum import StrEnum

from pydantic import Field

from microexpr.core.records import Notice, Record
from microexpr.core.results import Blink, ClipInfo, Curves, Event, FaceInfo, Provenance


class SpottedEvent(Event):
    """A movement in a recording. It is a candidate for a coder."""

    rank: int = Field(0, description="By score: 1 is the recording's strongest.")
    during_speech: bool = Field(description="If so, the mouth's motion means little.")
    unfamiliar: bool = Field(False, description="If so, the model was trained on nothing like it.")
    box_px: tuple[float, float, float, float] = Field(
        description="Where the face is at the apex: left, top, right, bottom."
    )


class Stretch(Record):
    """A run of frames."""

    start_frame: int = Field(description="The first frame.")
    end_frame: int = Field(description="The last frame, included.")


class Reason(StrEnum):
    """`face_lost`: it is absent, covered, turned away or another's. `cut`: the picture jumps."""

    FACE_LOST = "face_lost"
    CUT = "cut"


class Gap(Stretch):
    """Frames in which no event can be found."""

    reason: Reason


class Origin(Stretch):
    """Frames whose curves share a reference."""

    reference_frame: int = Field(description="The frame that their curves are measured from.")


class Relaxation(Stretch):
    """The face's return from an expression that began earlier."""

    peak_px: float
    regions: list[int]


class Renewal(Record):
    """How a reference was made. The points are plain floats, which JSON doesn't round."""

    frame_number: int
    tracked_landmarks: list[list[float]] = Field(description="Where its face was looked for.")


class Bookmark(Record):
    """All that following a face carries over a renewal, so that it can go on exactly from there."""

    after_frame: int = Field(description="The last frame measured before it.")
    renewals: list[Renewal] = Field(description="Of the remembered references, and the new one.")
    attempts: int = Field(description="At recalling a reference, which are tried in turn.")
    misfit: float | None = Field(description="Of that last frame, if its face was known.")


class Segment(Record):
    """Some seconds of a recording, whose findings are final. Spotting can resume after any one."""

    clip: ClipInfo = Field(description="Its own frames.")
    face: FaceInfo
    events: list[SpottedEvent] = Field(description="Not yet ranked. The last may be unfinished.")
    relaxations: list[Relaxation]
    blinks: list[Blink]
    speech: list[Stretch]
    unmeasured: list[Gap]
    curves: Curves | None
    warnings: list[Notice]
    lead_in_frame: int | None = Field(
        description="Where the next segment starts to read; null for the recording's last."
    )
    read_to_frame: int = Field(description="The last frame that it was judged with.")
    bookmark: Bookmark | None = Field(description="The last before `lead_in_frame`, if any.")


class Spotting(Record):
    """Everything found in one recording."""

    events: list[SpottedEvent] = Field(description="Every movement, in time order.")
    blinks: list[Blink] = Field(description="Blinks, which are never events.")
    speech: list[Stretch] = Field(description="Where the mouth opens and closes as in speech.")
    unmeasured: list[Gap] = Field(description="Where no event could have been found.")
    warnings: list[Notice] = Field(description="Read these before trusting the rest.")
    clip: ClipInfo
    face: FaceInfo = Field(description="As it is in the first segment.")
    segments: list[Origin] = Field(description="Curves start anew in each.")
    curves: Curves | None = Field(description="Null unless `curves` was set.")
    provenance: Provenance
