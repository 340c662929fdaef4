"""The account of a dataset: what was used, and what was not and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from microexpr.app.reports.section import ABSENT, WARNING, Section, counted, folder_name
from microexpr.models.datasets.records import Cause
from microexpr.models.experiments.export import Export
from microexpr.models.extraction.coverage import Coverage

_EXAMPLES = 3


def data_sections(data: Coverage, title: str = "Data") -> Iterator[Section]:
    """The counts and warnings, and then each row that was lost to a fault."""
    bad = [row for row in data.skipped if row.cause is Cause.BAD_ROW]
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    for row in data.skipped:
        if row.cause is Cause.LEFT_OUT:
            left_out[row.reason].append(f"{row.subject}/{row.clip}")
    unused = f"{len(bad)} bad, {len(data.skipped) - len(bad)} left out, {len(data.failed)} failed"
    no_event = f"{len(data.no_event)} ({data.no_event_share:.1%}) of the clips used"
    rows = [
        ("Dataset", f"{folder_name(data.folder)}, read as {data.database or 'your own clips'}"),
        ("Sheet", data.sheet.name if data.sheet else "none: the folders are the labels"),
        ("Rows", f"{data.rows}: {data.clips} used, {unused}"),
        ("Clips", f"{data.clips} of {data.subjects} subjects, {data.cached} from the cache"),
        ("Classes", counted(data.class_counts) or "none"),
        ("No event", f"{no_event}: {_some(data.no_event)}" if data.no_event else no_event),
        *(("Left out", f"{reason} {_clips(clips)}") for reason, clips in left_out.items()),
        *((WARNING, f"{notice.message} [{notice.code}]") for notice in data.warnings),
        *((WARNING, f"{w.message} [{w.code}] {_clips(w.clips)}") for w in data.clip_warnings),
    ]
    yield Section(title, rows)
    faults = [(row.line, f"{row.subject}/{row.clip}", row.reason) for row in bad]
    faults += [(each.line, each.clip, f"{each.reason} [{each.code}]") for each in data.failed]
    if faults:
        yield Section(
            f"{title}: bad rows and failed clips",
            [(str(line or ABSENT), clip, reason) for line, clip, reason in faults],
            header=("Line", "Clip", "Reason"),
        )


def export_sections(export: Export) -> Iterator[Section]:
    """The data, and the table that was written."""
    yield from data_sections(export.data)
    rows = [(name, str(size)) for name, size in export.sizes.items()]
    yield Section(f"Written to {export.path}", rows, header=("Feature", "Values"))


def _clips(names: Sequence[str]) -> str:
    return f"Clips: {len(names)} ({_some(names)})."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_EXAMPLES]) + (", …" if len(names) > _EXAMPLES else "")
