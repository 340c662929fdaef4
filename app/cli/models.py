"""`microexpr models`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from microexpr.app.cli.output import AsJson, print_result, print_sections
from microexpr.app.cli.paths import writable, written

if TYPE_CHECKING:
    from microexpr.models.card import Card
    from microexpr.models.store import ModelStore

models = typer.Typer(rich_markup_mode=None)
_Name = Annotated[str, typer.Argument(metavar="NAME", help="As `microexpr models` lists it.")]


def model_store() -> "ModelStore":
    """The models in the data folder."""
    from microexpr.app.settings import Settings
    from microexpr.models.store import ModelStore

    return ModelStore(Settings.from_environment().models_dir)


@models.callback(invoke_without_command=True)
def overview(context: typer.Context, as_json: AsJson = False) -> None:
    """List, show, export, import and delete emotion models."""
    if context.invoked_subcommand is None:
        list_models(as_json)


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the models. This is also what `models` alone does."""
    from microexpr.app.reports.cards import models_section

    cards = model_store().cards()
    if as_json:
        typer.echo(f"[{','.join(card.model_dump_json() for card in cards)}]")
    else:
        print_sections([models_section(cards)])


@models.command()
def show(name: _Name, as_json: AsJson = False) -> None:
    """Show what a model learned from, and how well it did."""
    _print_card(model_store().get(name).card, as_json)


@models.command()
def export(
    name: _Name,
    output: Annotated[
        Path,
        typer.Argument(
            metavar="OUTPUT", callback=writable(".safetensors"), help="Such as lab.safetensors."
        ),
    ],
) -> None:
    """Write a model as one file, which holds its training vectors."""
    with written(output) as draft:
        draft.write_bytes(model_store().export(name))


@models.command("import")
def import_model(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `models export` wrote.")],
    name: Annotated[str | None, typer.Option(help="By default the one on its card.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model of that name.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check a model's file, and store it. No code in it is run."""
    _print_card(model_store().import_file(file, name=name, overwrite=overwrite), as_json)


@models.command()
def delete(name: _Name) -> None:
    """Delete a stored model."""
    model_store().delete(name)
    typer.echo(f"Deleted {name}", err=True)


def _print_card(card: "Card", as_json: bool) -> None:
    from microexpr.app.reports.cards import card_sections

    print_result(card, card_sections(card), as_json=as_json)
