"""`microexpr spot`."""

from pathlib import Path
from typing import Annotated

import typer

from microexpr.app.cli.exports import Exports, Folder, Formats, Overwrite
from microexpr.app.cli.fields import expand_options
from microexpr.app.cli.inputs import for_each
from microexpr.app.cli.output import print_result
from microexpr.app.cli.pages import ReportPath, check_target, write_report
from microexpr.core.exports.formats import Format
from microexpr.core.spotting.options import SpotOptions


@expand_options
def spot(
    recordings: Annotated[
        list[Path],
        typer.Argument(
            metavar="RECORDING",
            help="Videos, ZIPs or folders of frames, of any length.",
            readable=False,
        ),
    ],
    options: SpotOptions,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="Score the events against this coding sheet."),
    ] = None,
    sheet_first_frame: Annotated[
        int, typer.Option(min=0, help="What the sheet calls a video's first frame.")
    ] = 1,
    report: ReportPath = None,
    formats: Formats = None,
    out: Folder = Path(),
    overwrite: Overwrite = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON: a line a recording, then any scores.")
    ] = False,
) -> None:
    """Find the movements in whole recordings, as candidates for a coder."""
    from microexpr.app.analyzer import Analyzer
    from microexpr.app.cli.progress import shown_progress
    from microexpr.app.reports.spotting import score_sections, spotting_sections
    from microexpr.app.settings import Settings
    from microexpr.models.datasets.coding import read_coding
    from microexpr.models.spotting.coded import CodedRecording
    from microexpr.models.spotting.scores import Trial, score_spotting

    check_target("report", report, recordings, may_exist=True)
    coding = read_coding(labels) if labels else None
    exports = Exports(recordings, formats, out, overwrite)
    if Format.CURVES in exports.formats:
        options = options.model_copy(update={"curves": True})
    analyzer = Analyzer(Settings.from_environment())
    trials: list[Trial] = []

    def work(recording: Path) -> None:
        coded = CodedRecording(coding, recording, sheet_first_frame) if coding else None
        with shown_progress("Opening the recording") as progress:
            result = analyzer.spot(recording, options, progress=progress)
        if coded:
            trials.append(coded.trial(result))
            result = result.model_copy(update={"warnings": result.warnings + coded.warnings})
        exports.write(recording, result)
        print_result(result, spotting_sections(str(recording), result), as_json=as_json)
        if report:
            from microexpr.app.reports.recording import recording_report, strongest_stills

            with shown_progress("Picturing events") as progress:
                stills = strongest_stills(recording, result, options, analyzer.engine, progress)
            scores = [*score_sections(score_spotting(trials))] if trials else []
            write_report(
                report, recording_report(recording.absolute().name, result, stills, scores)
            )

    status = for_each(recordings, work, as_json=as_json)
    if trials:
        scores = score_spotting(trials)
        print_result(scores, score_sections(scores), as_json=as_json)
    raise typer.Exit(status)
