"""Telling a file that was cut short from a sound one whose header miscounts its frames."""

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Notice


def truncation_notice(cause: str, first_frame: int, last_frame: int) -> Notice:
    """The warning that goes with the frames that could be read."""
    message = f"{cause}. Only frames {first_frame} to {last_frame} were read. Copy it again."
    return Notice(code=Code.TRUNCATED.value, message=message)


def truncation_error(cause: str) -> InputError:
    """The refusal when too little could be read."""
    return InputError(
        Code.TRUNCATED, f"{cause}, and fewer than 2 frames of the range can be read. Copy it again."
    )
