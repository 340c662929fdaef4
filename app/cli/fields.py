"""Command-line options drawn from a model's fields, so that each is declared once."""

from collections.abc import Callable
from enum import Enum
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from microexpr.core.errors import Code, InputError
from microexpr.core.options import Checked

_SCALARS = (bool, int, float, str, Path, Enum)


def expand_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each field of its parameter `options`.

    That parameter is annotated with a subclass of `Checked`, and is passed an instance of it.
    A field that is no scalar takes JSON, as text or as a file's name.
    """
    parameters = dict(signature(command).parameters)
    model: type[Checked] = parameters.pop("options").annotation
    fields = model.model_fields

    @wraps(command)
    def expanded(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in fields}
        given = {name: value for name, value in values.items() if value != fields[name].default}
        command(options=model.checked(**given), **arguments)

    parameters |= {name: _parameter(name, field) for name, field in fields.items()}
    # Typer reads both of these, and `wraps` has pointed them at the command's own.
    vars(expanded)["__signature__"] = signature(command).replace(parameters=[*parameters.values()])
    expanded.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return expanded


def _parameter(name: str, field: FieldInfo) -> Parameter:
    flag = "--" + name.replace("_", "-")
    kind = _bare(field.annotation)
    if not (isinstance(kind, type) and issubclass(kind, _SCALARS)):
        kind = str
        option = typer.Option(
            flag, help=field.description, metavar="JSON|FILE", parser=lambda v: _json(v, name)
        )
    elif kind is bool and field.default is not False:
        option = typer.Option(f"{flag}/--no-{flag[2:]}", help=field.description)
    else:
        option = typer.Option(flag, help=field.description)
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if field.is_required() else field.default,
        annotation=Annotated[kind | None, option],
    )


def _bare(annotation: Any) -> Any:
    """The type without `None` and without constraints, which the model itself checks."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def _json(text_or_path: str, field: str) -> str:
    if text_or_path.lstrip().startswith(("[", "{")):
        return text_or_path
    try:
        return Path(text_or_path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        detail = f"{field}: {text_or_path} is neither JSON nor a readable file ({error.strerror})."
        raise InputError(Code.BAD_OPTION, detail, field) from error
