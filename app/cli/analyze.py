"""`microexpr analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from microexpr.app.cli.exports import Exports, Folder, Formats, Overwrite
from microexpr.app.cli.fields import expand_options
from microexpr.app.cli.inputs import for_each
from microexpr.app.cli.output import print_result
from microexpr.app.cli.pages import OverlayPath, ReportPath, check_target, write_report
from microexpr.app.cli.paths import written
from microexpr.core.options import Options


@expand_options
def analyze(
    clips: Annotated[
        list[Path],
        typer.Argument(
            metavar="CLIP",
            help="Videos, ZIPs or folders of frames, or multi-page TIFFs.",
            readable=False,  # An unreadable clip fails by itself, without stopping the others.
        ),
    ],
    options: Options,
    report: ReportPath = None,
    overlay: OverlayPath = None,
    formats: Formats = None,
    out: Folder = Path(),
    overwrite: Overwrite = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print what HTTP would answer, one line a clip.")
    ] = False,
) -> None:
    """Find the movement in each clip, and read its emotion."""
    from microexpr.app.analyzer import Analyzer
    from microexpr.app.reports.analysis import analysis_section
    from microexpr.app.settings import Settings
    from microexpr.models.recognition import studied

    check_target("report", report, clips, may_exist=True)
    # A forgotten value would make this option take the name of someone's footage.
    check_target("overlay", overlay, clips, may_exist=overwrite)
    exports = Exports(clips, formats, out, overwrite)
    analyzer = Analyzer(Settings.from_environment())
    engine = analyzer.engine

    def work(clip: Path) -> None:
        study = studied(clip, options, engine=engine, store=analyzer.store)
        analysis = study.analysis
        exports.write(clip, analysis)
        print_result(analysis, [analysis_section(str(clip), analysis)], as_json=as_json)
        if report:
            from microexpr.app.reports.clip import clip_report

            write_report(report, clip_report(clip.absolute().name, study, engine))
        if overlay:
            from microexpr.app.pictures.video import write_overlay

            with written(overlay) as draft:
                write_overlay(draft, study, engine)

    raise typer.Exit(for_each(clips, work, as_json=as_json))
