"""A job's result as a file. A batch's clips are read one at a time, to spare memory."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from microexpr.app.jobs.folder import JobFolder
from microexpr.app.jobs.records import BatchClip, JobKind, formats_of
from microexpr.app.jobs.reports import job_report
from microexpr.core.engine import Engine
from microexpr.core.errors import Code, InputError
from microexpr.core.exports.columns import Result
from microexpr.core.exports.export import export
from microexpr.core.exports.formats import Format
from microexpr.core.tables import Cell, csv_bytes


class Download(NamedTuple):
    """How the file's name ends, and its contents."""

    suffix: str
    chunks: Iterable[bytes]


def download(folder: JobFolder, form: str, engine: Engine) -> Download:
    """Raises an `InputError`, before any chunk, if there is no such result."""
    order = folder.order
    if form not in formats_of(order):
        hint = " Only a job made with curves=true has curves." if form == Format.CURVES else ""
        detail = f"format: this job has no {form!r}, only {', '.join(formats_of(order))}.{hint}"
        raise InputError(Code.BAD_OPTION, detail, "format")
    if order.kind is JobKind.BATCH:
        return _of_batch(folder.parts(), form)
    if form == "json":
        return Download(".json", list(folder.parts()))
    if form == "html":
        return Download(".html", [job_report(folder, engine).html()])
    result = folder.result()
    assert isinstance(result, Result)
    return Download(Format(form).suffix, [_export(result, form, order.name)])


def _export(result: Result, form: str, name: str) -> bytes:
    # An ELAN file holds an absolute path too, which must not be one of the server's.
    return export(result, form, Path("/", name) if form == Format.EAF else name)


def _of_batch(parts: Iterator[bytes], form: str) -> Download:
    clips = map(BatchClip.model_validate_json, parts)
    if form == "json":
        return Download(".json", _json(parts))
    if form == "clips":
        header = "source", "events", "warnings", "error", "detail"
        return Download(".clips.csv", [csv_bytes(header, map(_summary, clips))])
    suffix = Format(form).suffix
    files = ((c.name + suffix, _export(c.analysis, form, c.name)) for c in clips if c.analysis)
    tables = (table for _, table in files)
    if form == Format.EVENTS:
        return Download(suffix, [_joined_by_heading(list(tables))])
    if form == Format.CURVES:
        return Download(suffix, _one_table(tables))
    return Download(f"{suffix}.zip", _zipped(files))


def _json(parts: Iterable[bytes]) -> Iterator[bytes]:
    yield b'{"clips":['
    for number, part in enumerate(parts):
        yield b"," + part if number else part
    yield b"]}"


def _summary(clip: BatchClip) -> list[Cell]:
    if clip.error:
        return [clip.name, None, None, clip.error.code, clip.error.detail]
    assert clip.analysis
    warnings = " ".join(notice.code for notice in clip.analysis.warnings)
    return [clip.name, len(clip.analysis.events), warnings, None, None]


def _joined_by_heading(tables: list[bytes]) -> bytes:
    """A clip has a column for each class of its emotions, and so none if it has no event."""

    def read(table: bytes) -> "csv.DictReader[str]":
        return csv.DictReader(io.StringIO(table.decode("utf-8-sig"), newline=""))

    headers = sorted((read(table).fieldnames or [] for table in tables), key=len, reverse=True)
    text = io.StringIO()
    # The cells are written as they stand, since they have been made safe once already.
    writer = csv.DictWriter(text, dict.fromkeys(chain(*headers)))
    writer.writeheader()
    writer.writerows(chain.from_iterable(map(read, tables)))
    return text.getvalue().encode("utf-8-sig")


def _one_table(tables: Iterable[bytes]) -> Iterator[bytes]:
    """The clips share their options, and so the header of their curves."""
    for number, table in enumerate(tables):
        yield table.partition(b"\n")[2] if number else table


def _zipped(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    chunks: list[bytes] = []

    def write(data: bytes) -> int:
        chunks.append(data)
        return len(data)

    # Given nothing to seek with, `ZipFile` never goes back to what has been sent.
    pipe: Any = SimpleNamespace(write=write, flush=lambda: None)
    with ZipFile(pipe, "w", ZIP_DEFLATED) as archive:
        for name, contents in files:
            archive.writestr(name, contents)
            yield b"".join(chunks)
            chunks.clear()
    yield b"".join(chunks)
