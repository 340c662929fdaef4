"""The base of every result: frozen, NumPy in Python, and plain JSON with no NaN outside it."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def _nested_lists(array: NDArray[Any]) -> Any:
    # Nine decimals keep the LBP curves, which start near 1e-5, and drop float32's false digits.
    rounded = array.round(9)
    # Row by row, since other threads can run only between calls into Python.
    return rounded.tolist() if rounded.ndim < 2 else (row.tolist() for row in rounded)


def _schema(dimensions: int, *types: str) -> WithJsonSchema:
    schema: dict[str, Any] = {"anyOf": [{"type": name} for name in types]}
    for _ in range(dimensions):
        schema = {"type": "array", "items": schema}
    return WithJsonSchema(schema)


_AS_JSON = PlainSerializer(_nested_lists, when_used="json")
_Floats = Annotated[Floats, PlainValidator(lambda value: np.asarray(value, np.float64)), _AS_JSON]
_Integers = Annotated[Integers, PlainValidator(lambda value: np.asarray(value, np.int64)), _AS_JSON]

IntegerVector = Annotated[_Integers, _schema(1, "integer")]
Vector = Annotated[_Floats, _schema(1, "number", "null")]
Matrix = Annotated[_Floats, _schema(2, "number", "null")]
Cube = Annotated[_Floats, _schema(3, "number", "null")]


class Record(BaseModel):
    """A result. What was not measured is NaN in an array, and `null` in `model_dump_json()`."""

    model_config = ConfigDict(
        frozen=True, ser_json_inf_nan="null", json_schema_serialization_defaults_required=True
    )


class Notice(Record):
    """Something that limits how far a result can be trusted."""

    code: str = Field(description="A stable name, such as `variable_frame_rate`.")
    message: str = Field(description="What happened, and what to do about it.")
