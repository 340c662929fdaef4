"""The public databases: how each is recognised, its rate, and how its rows name their clips."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from microexpr.models.datasets.clips import Clip
from microexpr.models.datasets.coding import Coding, Column, Row

_SMIC_CLIP = r"s\d+/micro/(negative|positive|surprise)/s\d+_[a-z]+_\d+"
_SMIC_CAMERA = re.compile(r"(?<![A-Za-z])(HS|VIS|NIR)(?![A-Za-z])")


@dataclass(frozen=True)
class Database:
    """Recognised by `headings` in its sheet together with a `layout` that ends a clip's path.

    A row's clip is named by the first of `clip_names` that exists.
    """

    name: str
    fps: float | None
    headings: str
    layout: str
    long_videos: bool = False
    clip_names: tuple[str, ...] = ("{file}",)

    def holds(self, clip: Clip) -> bool:
        """Whether the clip lies where this database keeps them."""
        return re.search(f"(?:^|/){self.layout}$", clip.place, re.IGNORECASE) is not None

    def rate(self, clip: Clip) -> float | None:
        """The frames a second at which the clip was recorded. SMIC's depends on the camera."""
        return self.fps or {"HS": 100.0, "VIS": 25.0, "NIR": 25.0}.get(_camera(clip))

    def names_for(self, row: Row) -> list[str]:
        """What the row's clip may be called."""
        file = row[Column.FILE]
        words = {"subject": row[Column.SUBJECT], "onset": row[Column.ONSET], "file": file}
        video = "_".join(file.split("_")[:2])
        return [name.format(**words, video=video) for name in self.clip_names]


_FRAME_HEADINGS = "onsetframe offsetframe estimatedemotion"
CASME_II = Database("CASME II", 200, _FRAME_HEADINGS, r"sub\d+/[^/]+")
SMIC = Database("SMIC", None, "", _SMIC_CLIP)
DATABASES = (
    Database("SAMM", 200, "inducementcode estimatedemotion", r"\d+_\d+_\d+"),
    Database("SAMM Long Videos", 200, "inducementcode", r"\d+_\d+", True, ("{video}",)),
    Database("MMEW", 90, _FRAME_HEADINGS, r"s\d+-\d+-\d+"),
    CASME_II,
    Database("CASME", 60, "onsetf apexf1 offsetf", r"sub\d+/[^/]+"),
    Database("SMIC-E", None, "onsetf offsetf firstf", r"s\d+/s\d+_[a-z]+_\d+"),
    Database("CAS(ME)²", 30, "namingrule1", r"\d+_\d{4}[^/]*", True),
    Database(
        "CAS(ME)³",
        30,
        "onset apex offset au",
        r"spno\.\d+[/_][^/]+",
        True,
        ("{file}", "{subject}_{file}_{onset}"),
    ),
    SMIC,
)


def recognise(coding: Coding, clips: Sequence[Clip]) -> Database | None:
    """The first database whose headings and layout are both there."""
    for database in DATABASES:
        if set(database.headings.split()) <= coding.signature and any(map(database.holds, clips)):
            return database
    return None


def best_copy(copies: Sequence[Clip]) -> Clip:
    """Of a database's copies of one clip: the fastest camera, uncropped, as frames, and whole."""

    def rank(clip: Clip) -> tuple[bool, ...]:
        place = "/".join(clip.parents[1:]).casefold()
        slow = _camera(clip) in ("VIS", "NIR")
        return slow, "crop" in place, not clip.is_folder, "selected" in place

    return min(copies, key=rank)


def smic_coding(clips: Sequence[Clip]) -> Coding:
    """SMIC comes without a sheet: its folders give each clip's subject and label."""
    named = sorted({(c.parents[-3], c.name, c.parents[-1]) for c in clips if SMIC.holds(c)})
    columns = (Column.SUBJECT, Column.FILE, Column.LABEL)
    rows = [Row(None, dict(zip(columns, cells, strict=True))) for cells in named]
    return Coding(frozenset(), frozenset(columns), rows)


def _camera(clip: Clip) -> str:
    cameras: list[str] = _SMIC_CAMERA.findall(clip.path.as_posix())
    return cameras[-1] if cameras else ""
