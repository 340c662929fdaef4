"""`microexpr analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from microexpr.app.cli.exports import Exports, Folder, Formats, Overwrite
from microexpr.app.cli.fields import expand_options
from microexpr.app.cli.inputs import for_each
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
    formats: Formats = None,
    out: Folder = Path(),
    overwrite: Overwrite = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print what HTTP would answer, one line a clip.")
    ] = False,
) -> None:
    """Find the movement in each clip, and read its emotion."""
    from microexpr.app.analyzer import Analyzer
    from microexpr.app.cli.summary import print_summary
    from microexpr.app.settings import Settings

    exports = Exports(clips, formats, out, overwrite)
    analyzer = Analyzer(Settings.from_environment())

    def work(clip: Path) -> None:
        analysis = analyzer.analyze(clip, options)
        exports.write(clip, analysis)
        if as_json:
            typer.echo(analysis.model_dump_json())
        else:
            print_summary(clip, analysis)

    raise typer.Exit(for_each(clips, work, as_json=as_json))
