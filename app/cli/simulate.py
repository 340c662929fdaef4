"""`microexpr simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from microexpr.app.cli.fields import expand_options
from microexpr.app.cli.paths import writable
from microexpr.core.simulation.options import SimulationOptions

_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")


@expand_options
def simulate(
    output: Annotated[
        Path,
        typer.Argument(metavar="OUTPUT", callback=writable(*_SUFFIXES), help="Such as sample.mp4."),
    ],
    options: SimulationOptions,
) -> None:
    """Write a clip of known movement, and print its truth as JSON."""
    from microexpr.app.analyzer import Analyzer
    from microexpr.app.settings import Settings
    from microexpr.core.simulation import sample

    landmarker = Analyzer(Settings.from_environment()).engine.landmarker()
    typer.echo(sample.simulate(output, options, landmarker).model_dump_json())
