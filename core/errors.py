"""The one family of errors. HTTP and the command line each translate it once."""

from enum import StrEnum


class Code(StrEnum):
    """Stable names for what went wrong."""

    BAD_OPTION = "bad_option"
    BAD_DATASET = "bad_dataset"
    BAD_MODEL = "bad_model"
    NOT_FOUND = "not_found"
    NO_RESULT = "no_result"
    EMPTY = "empty"
    UNDECODABLE = "undecodable"
    DECODER_FAILED = "decoder_failed"
    TRUNCATED = "truncated"
    FPS_REQUIRED = "fps_required"
    TOO_LARGE = "too_large"
    TOO_FEW_FRAMES = "too_few_frames"
    NO_FACE = "no_face"
    UNAVAILABLE = "unavailable"
    BUSY = "busy"
    DISK_FULL = "disk_full"


class MicroexprError(Exception):
    """A failure with a stable `code`, and a `detail` that says what arrived and what to do."""

    def __init__(self, code: Code, detail: str, field: str | None = None) -> None:
        super().__init__(code, detail, field)
        self.code = code
        self.detail = detail
        self.field = field

    def __str__(self) -> str:
        return self.detail


class InputError(MicroexprError):
    """The caller's file or options are at fault. `field` names the option, if one is to blame."""


class SetupError(MicroexprError):
    """The installation is at fault: it lacks weights, a device, a package or room for the work."""
