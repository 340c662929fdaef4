"""The annotated video: the face with its arrows, its flow and its magnified motion."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from microexpr.app.figures.theme import INK, MUTED
from microexpr.app.pictures.colours import colour_key
from microexpr.app.pictures.drawing import annotated, write
from microexpr.app.pictures.film import Film, Layers
from microexpr.app.pictures.strip import Strip
from microexpr.core.analysis import Study
from microexpr.core.engine import Engine
from microexpr.core.exports.columns import facs_code
from microexpr.core.media.clip import Pixels
from microexpr.core.media.encode import write_video
from microexpr.core.results import Analysis, Event

_SIZE_PX = 1156, 680
_PANEL_PX, _GAP_PX, _TOP_PX = 364, 16, 44
_LEFTS = [_GAP_PX + panel * (_PANEL_PX + _GAP_PX) for panel in range(3)]
_CAPTIONS_PX, _STRIP_BOX, _FOOT_PX = 466, (76, 512, 1140, 606), 634
_KEY_PX = 60
_MOST_FPS = 30  # a faster clip is slowed, since a screen would skip its frames


def write_overlay(path: Path, study: Study, engine: Engine) -> None:
    """As H.264, with one frame for each of the clip's."""
    analysis = study.analysis
    frames = _frames(Film(study, analysis.events, engine, _PANEL_PX), analysis)
    write_video(path, frames, fps=min(analysis.clip.fps, _MOST_FPS), crf=16, preset="veryfast")


def _frames(film: Film, analysis: Analysis) -> Iterator[Pixels]:
    strip, clip = Strip(analysis, _STRIP_BOX), analysis.clip
    background = _background(film, analysis, strip)
    key = Image.fromarray(colour_key(_KEY_PX))
    for row, layers in enumerate(film.layers()):
        page, frame = background.copy(), int(clip.frame_numbers[row])
        draw = ImageDraw.Draw(page)
        event = next(
            (e for e in analysis.events if e.mdmo.start_frame <= frame <= e.mdmo.end_frame), None
        )
        for left, panel in zip(_LEFTS, _panels(film, layers, row, event), strict=True):
            page.paste(panel, (left, _TOP_PX))
        page.paste(key, (_LEFTS[1] + 6, _CAPTIONS_PX - _KEY_PX - 12), key)
        write(draw, (_GAP_PX, 12), f"Frame {frame}   {clip.times_seconds[row]:.3f} s", 20)
        happening = [
            *(["Not measured"] * (not film.study.measurement.measured[row])),
            *("Blink" for b in analysis.blinks if b.onset_frame <= frame <= b.offset_frame),
            *([_in_words(event)] if event else []),
        ]
        write(draw, (_LEFTS[1], 12), "   ".join(happening), 20)
        gain = f"Motion magnified {film.motion.gains[row]:.1f} times".replace(".0", "")
        write(draw, (_LEFTS[2], _CAPTIONS_PX), gain, 15)
        strip.draw_cursor(draw, frame)
        yield np.asarray(page)


def _panels(film: Film, layers: Layers, row: int, event: Event | None) -> list[Image.Image]:
    if not film.study.measurement.measured[row]:
        return [layers.face.point(lambda level: 165 + level * 0.35)] * 3
    moving = event.regions if event else []
    return [annotated(layers.face, film, row, moving), layers.coloured(), layers.magnified]


def _in_words(event: Event) -> str:
    emotion = f"reads as {event.emotion.label}" if event.emotion else ""
    return ", ".join(filter(None, [f"Event: {event.kind}", facs_code(event.action_units), emotion]))


def _background(film: Film, analysis: Analysis, strip: Strip) -> Image.Image:
    """All that is the same in every frame."""
    page = Image.new("RGB", _SIZE_PX, "white")
    draw, scale = ImageDraw.Draw(page), f"{film.motion.scale_px:g} px"
    write(draw, (_LEFTS[0], _CAPTIONS_PX), f"Regions; a full arrow is {scale}", 15)
    write(draw, (_LEFTS[1], _CAPTIONS_PX), f"Flow; the wheel's rim is {scale}", 15)
    strip.draw(draw)
    notes = ["The head is held still."]
    if (slowing := analysis.clip.fps / _MOST_FPS) > 1.05:
        notes.append(f"Slowed {slowing:.1f} times.")
    if emotion := analysis.emotion:
        validity = "validated" if emotion.validated else "not validated"
        notes.append(
            f"The model is {validity} on real clips; it learned from {emotion.trained_on}."
        )
    write(draw, (_GAP_PX, _FOOT_PX), " ".join(notes), 14, MUTED)
    if codes := ", ".join(warning.code.replace("_", " ") for warning in analysis.warnings):
        write(draw, (_GAP_PX, _FOOT_PX + 20), f"Warnings: {codes}.", 14, INK)
    return page
