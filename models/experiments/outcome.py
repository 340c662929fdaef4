"""What every experiment's result says of its own making."""

from importlib.metadata import version
from typing import Any

from pydantic import Field

from microexpr.core.records import Record
from microexpr.models.extraction.coverage import Coverage


class Outcome(Record):
    """The data and the settings behind a result."""

    data: Coverage
    settings: dict[str, Any] = Field(description="Every option.")
    version: str = Field(default_factory=lambda: version("microexpr"), description="Of microexpr.")
