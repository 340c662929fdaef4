"""An error as an RFC 9457 problem document: what HTTP answers and `--json` prints."""

from http import HTTPStatus
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from microexpr.app.data_folder import is_disk_full
from microexpr.core.errors import Code, MicroexprError, SetupError

_STATUSES = {
    Code.NOT_FOUND: HTTPStatus.NOT_FOUND,
    Code.NO_RESULT: HTTPStatus.CONFLICT,
    Code.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    Code.DISK_FULL: HTTPStatus.INSUFFICIENT_STORAGE,
}


class Problem(BaseModel):
    """Why a request failed."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    type: str = Field(default="about:blank", description="Always this; `code` tells them apart.")
    title: str = Field(description="The status, in words.")
    status: int = Field(description="The HTTP status.")
    code: str = Field(description="A stable name, such as `no_face` or `bad_option`.")
    detail: str = Field(description="What arrived, and what to do.")
    field: str | None = Field(description="The option at fault, if one is.")

    @classmethod
    def of(cls, status: HTTPStatus, code: str, detail: str, field: str | None = None) -> Self:
        """A problem titled by its status."""
        # A file name that isn't valid Unicode can't go into JSON as it is.
        detail = detail.encode(errors="backslashreplace").decode()
        return cls(title=status.phrase, status=status, code=code, detail=detail, field=field)

    @classmethod
    def from_error(cls, error: Exception) -> Self:
        """A 4xx for the caller's fault, 503 or 507 for the installation's, and 500 for our own."""
        if is_disk_full(error):
            error = SetupError(Code.DISK_FULL, "The disk is full. Make room, and try again.")
        if not isinstance(error, MicroexprError):
            detail = "This is a fault in microexpr, not in the input. Its log has the details."
            return cls.of(HTTPStatus.INTERNAL_SERVER_ERROR, "internal", detail)
        if isinstance(error, SetupError):
            status = _STATUSES.get(error.code, HTTPStatus.SERVICE_UNAVAILABLE)
        else:
            status = _STATUSES.get(error.code, HTTPStatus.UNPROCESSABLE_ENTITY)
        return cls.of(status, error.code, error.detail, error.field)
