"""The clips in a folder, and which of them a row means."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from microexpr.core.media.names import list_frames
from microexpr.models.datasets.names import clip_key, names_a_subject, subject_key

_CLIP_FILE = re.compile(
    r"\.(3gp|avi|flv|gif|m2ts|m4v|mkv|mov|mp4|mpe?g|mts|mxf|ogv|webm|wmv|y4m|zip)$", re.I
)
_FRAME_FILE = re.compile(r"[0-9].*\.(bmp|jpe?g|png|tiff?)$", re.I)
# CAS(ME)² follows a video's subject and code with a title that its sheet doesn't give.
_CODED_TITLE = re.compile(r"[0-9]+_[0-9]{4}(?=[a-z])", re.I)


@dataclass(frozen=True)
class Clip:
    """A video, a ZIP of frames or a folder of frames. `parents` lead to it from the dataset."""

    path: Path
    name: str
    parents: tuple[str, ...]
    is_folder: bool

    @property
    def is_video(self) -> bool:
        """Whether it has a rate of its own, and frames that are numbered by counting."""
        return not self.is_folder and self.path.suffix.lower() != ".zip"

    @property
    def place(self) -> str:
        """Its path from the dataset's own folder, with no extension."""
        return "/".join((*self.parents, self.name))

    @cached_property
    def frame_numbers(self) -> list[int]:
        """Of a folder's frames, in order."""
        return list_frames((path.name for path in self.path.iterdir()), self.place).numbers


class ClipIndex:
    """Every clip under a folder, at any depth, or `only` those that are known already."""

    def __init__(self, folder: Path, only: Collection[Clip] = ()) -> None:
        self.clips = list(only or _walk(folder))
        self._by_name: defaultdict[str, list[Clip]] = defaultdict(list)
        for clip in self.clips:
            for name in {clip.name, clip.path.name, *_CODED_TITLE.findall(clip.name)}:
                self._by_name[clip_key(name)].append(clip)

    def find(self, file: str, subject: str, subject_keys: Collection[str]) -> list[Clip]:
        """The clips that a row's `file`, a name or the end of a path, could mean.

        Names repeat across subjects, so a bare name never means a clip in another's folder.
        """
        path = PurePosixPath(file.replace("\\", "/"))
        named = self._by_name.get(clip_key(path.name)) or self._by_name.get(
            clip_key(_CLIP_FILE.sub("", path.name)), []
        )
        if folders := [subject_key(part) for part in path.parent.parts]:
            named = [clip for clip in named if _ends_alike(_folder_keys(clip), folders)]
        own = [clip for clip in named if subject_key(subject) in _folder_keys(clip)]
        if own or folders:
            return own or named
        return [clip for clip in named if not _in_a_subjects_folder(clip, subject_keys)]


def clip_of(file: PurePosixPath) -> PurePosixPath | None:
    """By its name alone: the file if it is a clip, or its folder if it is a frame."""
    if not all(map(_is_visible, file.parts)):
        return None
    if _FRAME_FILE.search(file.name):
        return file.parent
    return file if _CLIP_FILE.search(file.name) else None


def _walk(folder: Path) -> Iterator[Clip]:
    seen = set()
    for root, subfolders, files in os.walk(folder, followlinks=True):
        here = Path(root)
        # Links are followed, as labs link to a shared drive, but not round in circles.
        if here.resolve() in seen:
            subfolders.clear()
            continue
        seen.add(here.resolve())
        subfolders[:] = sorted(filter(_is_visible, subfolders))
        parts = (folder.name, *here.relative_to(folder).parts)
        visible = sorted(filter(_is_visible, files))
        for file in filter(_CLIP_FILE.search, visible):
            yield Clip(here / file, Path(file).stem, parts, is_folder=False)
        if here.name != "depth" and any(map(_FRAME_FILE.search, visible)):
            # CAS(ME)³ keeps a video's frames in `color`, beside its `depth` maps.
            *parents, name = parts[:-1] if here.name == "color" and here != folder else parts
            yield Clip(here, name, tuple(parents), is_folder=True)


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))


def _folder_keys(clip: Clip) -> list[str]:
    return [subject_key(parent) for parent in clip.parents]


def _ends_alike(first: list[str], second: list[str]) -> bool:
    # The sheet's path may be the longer one, if it was written where the clips used to lie.
    return all(a == b for a, b in zip(reversed(first[1:]), reversed(second), strict=False))


def _in_a_subjects_folder(clip: Clip, subject_keys: Collection[str]) -> bool:
    return any(names_a_subject(p) or subject_key(p) in subject_keys for p in clip.parents[1:])
