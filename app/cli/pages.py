"""The options by which a command writes something to look at: a report, or a video."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from microexpr.app.cli.paths import writable, written
from microexpr.core.errors import Code, InputError

if TYPE_CHECKING:
    from microexpr.app.reports.page import Report

ReportPath = Annotated[
    Path | None,
    typer.Option(
        "--report",
        metavar="FILE.html",
        callback=writable(".html", ".htm"),
        help="Also write one page, with the plots and pictures, that works offline.",
    ),
]
OverlayPath = Annotated[
    Path | None,
    typer.Option(
        "--overlay",
        metavar="FILE.mp4",
        callback=writable(".mp4", ".mov"),
        help="Also write a video of the regions, the flow and the magnified motion.",
    ),
]


def check_target(
    option: str, path: Path | None, inputs: Sequence[Path], *, may_exist: bool
) -> None:
    """Refuse, before any work, a file that would show several inputs or take the place of one."""
    if path is None:
        return
    if len(inputs) > 1:
        detail = f"--{option} shows one input, and {len(inputs)} were given. Give each its own run."
    elif path.exists() and inputs[0].exists() and path.samefile(inputs[0]):
        detail = f"{path} is the input itself. Give --{option} another name."
    elif path.exists() and not may_exist:
        detail = f"{path} exists. Give --overwrite, or another --{option}."
    else:
        return
    raise InputError(Code.BAD_OPTION, detail, option)


def write_report(path: Path, report: "Report") -> None:
    """As one page."""
    with written(path) as draft:
        draft.write_bytes(report.html())
