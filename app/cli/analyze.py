"""`microexpr analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from microexpr.app.cli.failures import report
from microexpr.app.cli.fields import expand_options
from microexpr.core.errors import SetupError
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
    as_json: Annotated[
        bool, typer.Option("--json", help="Print what HTTP would answer, one line a clip.")
    ] = False,
) -> None:
    """Find the movement in each clip, and read its emotion."""
    from microexpr.app.analyzer import Analyzer
    from microexpr.app.cli.summary import print_summary
    from microexpr.app.problem import Problem
    from microexpr.app.settings import Settings

    analyzer = Analyzer(Settings.from_environment())
    status = 0
    for clip in clips:
        try:
            analysis = analyzer.analyze(clip, options)
        except SetupError:
            raise  # It would fail every other clip too.
        except Exception as error:
            status = max(status, report(error, clip))
            if as_json:
                typer.echo(Problem.from_error(error).model_dump_json())
        else:
            if as_json:
                typer.echo(analysis.model_dump_json())
            else:
                print_summary(clip, analysis)
    raise typer.Exit(status)
