"""A command's result on standard output, as JSON or as tables."""

from collections.abc import Iterable
from typing import Annotated

import typer
from pydantic import BaseModel

from microexpr.app.cli.text import printable
from microexpr.app.reports.section import WARNING, Section

AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]


def print_result(result: BaseModel, sections: Iterable[Section], *, as_json: bool) -> None:
    """The result itself, or its sections for a person to read."""
    if as_json:
        typer.echo(result.model_dump_json())
    else:
        print_sections(sections)


def print_sections(sections: Iterable[Section]) -> None:
    """Each under its title, but for those too long for a terminal."""
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    # As `Text`, a name is never read as markup.
    def text(value: str, style: str = "") -> Text:
        return Text(printable(value), style)

    console = Console()
    for section in sections:
        if section.is_appendix:
            continue
        table = Table(box=None, show_header=bool(section.header), pad_edge=False)
        for column in range(len(section.rows[0])):
            table.add_column(
                text(section.header[column]) if section.header else "",
                style="" if column else "cyan",
                justify="right" if section.is_numeric(column) else "left",
                overflow="fold",
            )
        for row in section.rows:
            table.add_row(*map(text, row), style="yellow" if row[0] == WARNING else None)
        console.print(text(section.title, "bold"), soft_wrap=True)
        console.print(Padding(table, (0, 0, 0, 2), expand=False))
        if section.note:
            console.print(Padding(text(section.note, "italic"), (0, 0, 0, 2), expand=False))
        console.print()
