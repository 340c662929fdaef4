"""From a folder and its coding sheet to a dataset."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from microexpr.core.errors import Code, InputError
from microexpr.core.options import Options
from microexpr.models.datasets.classes import AS_WRITTEN, class_mapping
from microexpr.models.datasets.clips import ClipIndex
from microexpr.models.datasets.coding import Coding, Column, read_coding
from microexpr.models.datasets.databases import recognise, smic_coding
from microexpr.models.datasets.records import Dataset
from microexpr.models.datasets.samples import Reading, Sampler
from microexpr.models.datasets.sheets import SHEET_SUFFIXES


def load_dataset(
    folder: Path,
    labels: Path | None = None,
    *,
    classes: str | Mapping[str, str] = AS_WRITTEN,
    fps: float | None = None,
    first_frame_number: int = 1,
    need_labels: bool = True,
    keep_macro: bool = False,
) -> Dataset:
    """Match the rows of the sheet `labels`, by default the folder's own, to the folder's clips.

    `classes` is `as-written`, `paper`, `megc` or a mapping. `fps` overrides every clip's rate.
    `first_frame_number` is what the sheet calls a video's first frame, unless a row says otherwise.
    Without `need_labels`, unlabelled rows are kept; with `keep_macro`, so are a long-video sheet's
    macro-expressions. No clip is opened.
    """
    Options.checked(fps=fps, first_frame_number=first_frame_number)
    if not folder.is_dir():
        raise InputError(Code.NOT_FOUND, f"There is no folder at {folder}.", "dataset")
    folder = folder.resolve()
    index = ClipIndex(folder)
    if not index.clips:
        raise _bad(f"{folder} holds no videos, ZIPs or folders of numbered frames.", "dataset")
    sheet, coding = (labels, read_coding(labels)) if labels else _own_coding(folder, index)
    source = sheet.name if sheet else folder.name
    if need_labels and Column.LABEL not in coding.columns:
        raise _bad(f"{source} has no label column. Head one label, emotion or class.", "labels")

    database = recognise(coding, index.clips)
    mapping = class_mapping(classes, database)
    reading = Reading(mapping, fps, first_frame_number, need_labels, keep_macro)
    sampler = Sampler(coding, index, database, reading)
    _require_usable(sampler, source)
    return Dataset(
        database=database.name if database else None,
        database_fps=database.rate(sampler.clips[0]) if database else None,
        folder=folder,
        sheet=sheet,
        samples=sampler.samples,
        skipped=sampler.skipped,
        warnings=coding.warnings + sampler.warnings,
    )


def _own_coding(folder: Path, index: ClipIndex) -> tuple[Path | None, Coding]:
    """The one coding sheet in the folder or just below it, or else SMIC's folders."""
    paths = sorted(
        path
        for pattern in ("*", "*/*")
        for path in folder.glob(pattern)
        # Excel's lock files start with `~$`.
        if path.suffix.lower() in SHEET_SUFFIXES and not path.name.startswith((".", "~$"))
    )
    codings = {}
    for path in paths:
        with suppress(InputError):
            coding = read_coding(path)
            if coding.columns & {Column.LABEL, Column.ONSET, Column.APEX}:
                codings[path] = coding
    if len(codings) > 1:
        names = ", ".join(str(path.relative_to(folder)) for path in codings)
        raise _bad(f"{folder} holds several coding sheets: {names}. Give one as labels.", "labels")
    if codings:
        return codings.popitem()
    if (smic := smic_coding(index.clips)).rows:
        return None, smic
    if len(paths) == 1:
        # Read again, so that its own fault is the one reported.
        return paths[0], read_coding(paths[0])
    raise _bad(
        f"{folder} holds no coding sheet. Give as labels an XLSX, XLS or CSV file with the "
        "columns subject, file and label.",
        "labels",
    )


def _require_usable(sampler: Sampler, source: str) -> None:
    if not sampler.samples and not sampler.skipped:
        raise _bad(f"{source} has no rows below its header.", "labels")
    if not sampler.samples:
        reasons = " ".join(f"Line {row.line}: {row.reason}" for row in sampler.skipped[:3])
        count = len(sampler.skipped)
        raise _bad(f"None of the {count} rows of {source} can be used. {reasons}", "labels")
    for sample, clip in zip(sampler.samples, sampler.clips, strict=True):
        if sample.fps is None and not clip.is_video:
            raise InputError(
                Code.FPS_REQUIRED,
                f"{clip.place} holds image frames, which have no rate, and the dataset is not one "
                "whose rate is known. Give the camera's as `fps`.",
                "fps",
            )


def _bad(detail: str, field: str) -> InputError:
    return InputError(Code.BAD_DATASET, detail, field)
