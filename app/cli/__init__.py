"""The `microexpr` command.

Each command imports PyTorch and the service inside its function, so that `--help` stays quick.
"""

import atexit
import gc
from collections.abc import Sequence
from typing import Annotated

import typer

from microexpr import __version__
from microexpr.app.cli.analyze import analyze
from microexpr.app.cli.datasets import agreement, compare, evaluate, features, train
from microexpr.app.cli.failures import report
from microexpr.app.cli.models import models
from microexpr.app.cli.serve import serve
from microexpr.app.cli.simulate import simulate
from microexpr.app.cli.spot import spot
from microexpr.app.cli.weights import weights
from microexpr.app.cli.worker import worker

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    analyze,
    spot,
    serve,
    worker,
    evaluate,
    compare,
    agreement,
    train,
    features,
    simulate,
    weights,
):
    app.command()(command)
app.add_typer(models, name="models")


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Micro-expression analysis of face video. Settings come from MICROEXPR_* variables."""
    if version or context.invoked_subcommand is None:
        typer.echo(f"microexpr {__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Any failure becomes one line on standard error."""
    # Collecting PyTorch's objects at exit would take about as long as analysing a clip.
    atexit.register(gc.freeze)
    try:
        return app(arguments, prog_name="microexpr", standalone_mode=False) or 0
    except Exception as error:
        return report(error)
