"""A model of options as the fields of a multipart form."""

from collections.abc import Mapping
from typing import Any, TypeVar

from microexpr.app.http.multipart import FILE_FIELD
from microexpr.core.errors import Code, InputError
from microexpr.core.options import Checked

_Options = TypeVar("_Options", bound=Checked)


def form_options(model: type[_Options], fields: Mapping[str, str]) -> _Options:
    """Check a form's fields. Browsers send those left blank as empty text."""
    for name in fields:
        if name not in model.model_fields:
            known = ", ".join([FILE_FIELD, *model.model_fields])
            detail = f"{name}: there is no such field. The fields are {known}."
            raise InputError(Code.BAD_OPTION, detail, name)
    return model.checked(**{name: text for name, text in fields.items() if text})


def form_schema(model: type[Checked], *, file: str, file_required: bool = True) -> dict[str, Any]:
    """OpenAPI for a form of the model's fields and one file, which `file` describes."""
    schema = model.model_json_schema()
    properties = {FILE_FIELD: {"type": "string", "format": "binary", "description": file}}
    for name, field in schema["properties"].items():
        properties[name] = _form_field(field, schema.get("$defs", {}))
    form = {
        "type": "object",
        "properties": properties,
        "required": [FILE_FIELD] * file_required + schema.get("required", []),
        "additionalProperties": False,
    }
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": form}}}}


def _form_field(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    # A form has no null, so an optional field is described by its one real type.
    value = field.get("anyOf", [field])[0]
    if "$ref" in value:
        value = definitions[value["$ref"].rpartition("/")[2]]
    if value["type"] in ("array", "object"):
        value = {"type": "string"}  # of JSON
    # Given neither a default nor an example, Swagger UI fills in "string" or 0, and sends that.
    default = field.get("default")
    prefill = {"examples": [""]} if default is None else {"default": default}
    kept = {key: entry for key, entry in value.items() if key not in ("title", "default")}
    return kept | prefill | {"description": field["description"]}
