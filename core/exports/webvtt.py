"""WebVTT subtitles, which most players show beside the video."""

from html import escape
from pathlib import Path

from microexpr.core.exports.annotations import annotations, on_one_line
from microexpr.core.exports.columns import Result, is_validated


def vtt(result: Result, source: Path) -> bytes:
    """A cue for each annotation."""
    name, validated = _literal(on_one_line(source.name)), str(is_validated(result)).lower()
    cues = [
        f"{_timestamp(each.start_ms)} --> {_timestamp(each.end_ms)}\n{_literal(each.text)}"
        for each in annotations(result)
    ]
    blocks = ["WEBVTT", f"NOTE\nsource: {name}\nvalidated: {validated}", *cues]
    return ("\n\n".join(blocks) + "\n").encode()


def _literal(text: str) -> str:
    """No tag, entity or `-->` survives this."""
    return escape(text, quote=False)


def _timestamp(ms: int) -> str:
    """Hours, minutes, seconds and milliseconds.

    >>> _timestamp(3_723_004)
    '01:02:03.004'
    """
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
