"""Choosing the reference frame, and the face in it."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from microexpr.core.errors import Code, InputError
from microexpr.core.face.backend import Landmarker
from microexpr.core.face.landmarks import Face
from microexpr.core.media.clip import Clip, Frame
from microexpr.core.options import Options

_SEARCH_STRIDE = 8  # a faceless start is searched every so many frames, then narrowed down


class Reference(NamedTuple):
    """The frame that motion is measured from."""

    frame: Frame
    face: Face
    others: dict[int, Face]  # by their rank in size


def choose_reference(
    clip: Clip, first: Frame, options: Options, landmarker: Callable[[], Landmarker]
) -> Reference:
    """The caller's frame or the first with a face.

    It is usually the clip's `first`, and the clip is only read if it isn't.
    """
    number = options.reference_frame
    frame = first if number is None or number == first.number else _frame(clip, number)
    if options.landmarks is not None:
        face = Face.from_points(options.landmarks)
        _check_inside(face, frame)
        return Reference(frame, face, {})
    faces = landmarker().find(frame.pixels)
    if number is None and len(faces) <= options.face:
        frame, faces = _first_with_faces(clip, landmarker(), options.face + 1, searched=faces)
    if not faces:
        where = "the clip" if options.reference_frame is None else f"frame {frame.number}"
        detail = (
            f"No face was found in {where}. The face should be frontal, upright to within 45° "
            "and at least 50 px wide; or give your own landmarks."
        )
        raise InputError(Code.NO_FACE, detail)
    if options.face >= len(faces):
        detail = f"face: {options.face} was asked for, but {len(faces)} found. Faces count from 0."
        raise InputError(Code.BAD_OPTION, detail, "face")
    others = dict(enumerate(faces))
    return Reference(frame, others.pop(options.face), others)


def _frame(clip: Clip, number: int) -> Frame:
    with closing(clip.frames()) as frames:
        frame = next((each for each in frames if each.number >= number), None)
    if frame is None or number != frame.number:
        detail = f"reference_frame: the analysed range has no frame {number}."
        raise InputError(Code.BAD_OPTION, detail, "reference_frame")
    return frame


def _first_with_faces(
    clip: Clip, landmarker: Landmarker, count: int, searched: list[Face]
) -> tuple[Frame, list[Face]]:
    """The first frame with `count` faces or, failing that, the one searched that had most.

    `searched` are those of the clip's first frame, which were too few.
    """
    skipped: list[Frame] = []
    with closing(clip.frames()) as frames:
        for index, frame in enumerate(frames):
            if index % _SEARCH_STRIDE:
                skipped.append(frame)
                continue
            faces = landmarker.find(frame.pixels) if index else searched
            if len(faces) >= count:
                break
            skipped, searched = [], max(searched, faces, key=len)
        else:
            faces = searched
    for earlier in skipped:
        if len(found := landmarker.find(earlier.pixels)) >= count:
            return earlier, found
    return frame, faces


def _check_inside(face: Face, frame: Frame) -> None:
    height, width = frame.pixels.shape
    inside = ((face.landmarks >= 0) & (face.landmarks < [width, height])).all(1)
    if inside.mean() < 0.5:
        detail = f"landmarks: only {inside.sum()} of them lie inside the {width}×{height} picture."
        raise InputError(Code.BAD_OPTION, detail, "landmarks")
