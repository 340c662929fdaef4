"""Reading a multipart form, with its file going straight to where it will be analysed.

Starlette's reader keeps a file without a name, which would have to be copied to be opened by path.
"""

from http import HTTPStatus
from typing import BinaryIO

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.exceptions import HTTPException

from microexpr.core.errors import Code, InputError

FILE_FIELD = "file"

# Fields are held in memory, so they have bounds of their own.
_MOST_FIELDS = 100
_LONGEST_FIELD_BYTES = 2**16


class FormReader:
    """Feed it a body chunk by chunk, then call `finish`. The part `file` is written to `file`."""

    def __init__(self, content_type: str, file: BinaryIO) -> None:
        self.filename = ""
        self._file = file
        self._parts: dict[str, bytearray] = {}
        self._name: str | None = None
        self._header_name, self._header_value = bytearray(), bytearray()
        self._complete = False
        try:
            self._parser = MultipartParser(
                _boundary(content_type),
                {
                    "on_header_field": lambda data, i, j: self._header_name.extend(data[i:j]),
                    "on_header_value": lambda data, i, j: self._header_value.extend(data[i:j]),
                    "on_header_end": self._end_header,
                    "on_part_data": lambda data, i, j: self._write(data[i:j]),
                    "on_part_end": self._end_part,
                    "on_end": self._end_form,
                },
            )
        except FormParserError as error:
            raise _malformed(str(error)) from error

    def feed(self, chunk: bytes) -> None:
        """Read the body's next bytes. This blocks on the disk."""
        try:
            self._parser.write(chunk)
        except FormParserError as error:
            raise _malformed(str(error)) from error

    def finish(self, file_required: bool) -> dict[str, str]:
        """Check that the whole form arrived, and return the fields beside the file."""
        if not self._complete:
            raise _malformed("it ends before its closing boundary")
        if self._parts.pop(FILE_FIELD, None) is None and file_required:
            raise _bad_field(FILE_FIELD, "it is missing; send the clip under that name")
        return {name: text.decode(errors="replace") for name, text in self._parts.items()}

    def _end_header(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            _, parameters = parse_options_header(bytes(self._header_value))
            if b"name" in parameters:
                self._begin_part(parameters[b"name"].decode(errors="replace"))
            if self._name == FILE_FIELD:
                self.filename = parameters.get(b"filename", b"").decode(errors="replace")
        self._header_name.clear()
        self._header_value.clear()

    def _begin_part(self, name: str) -> None:
        if name in self._parts:
            raise _bad_field(name, "it arrived twice; send it once")
        if len(self._parts) == _MOST_FIELDS:
            raise _malformed(f"it has over {_MOST_FIELDS} fields")
        self._name, self._parts[name] = name, bytearray()

    def _write(self, data: bytes) -> None:
        if self._name is None:
            raise _malformed("a part has no name")
        if self._name == FILE_FIELD:
            self._file.write(data)
        elif len(self._parts[self._name]) + len(data) > _LONGEST_FIELD_BYTES:
            reason = f"it is over {_LONGEST_FIELD_BYTES:,} bytes; a clip goes in `{FILE_FIELD}`"
            raise _bad_field(self._name, reason)
        else:
            self._parts[self._name].extend(data)

    def _end_part(self) -> None:
        self._name = None

    def _end_form(self) -> None:
        self._complete = True


def _boundary(content_type: str) -> bytes:
    media_type, parameters = parse_options_header(content_type)
    if media_type.lower() != b"multipart/form-data":
        raise HTTPException(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
            f"The body's type is {content_type!r}. Send multipart/form-data, "
            f"as `curl -F {FILE_FIELD}=@clip.mp4` does.",
        )
    if not parameters.get(b"boundary"):
        raise _malformed("its Content-Type names no boundary")
    return parameters[b"boundary"]


def _malformed(reason: str) -> HTTPException:
    return HTTPException(HTTPStatus.BAD_REQUEST, f"The multipart form is malformed: {reason}.")


def _bad_field(name: str, reason: str) -> InputError:
    return InputError(Code.BAD_OPTION, f"{name}: {reason}.", name)
