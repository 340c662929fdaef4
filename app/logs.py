"""The log of a service or a worker. Only a record's own first line starts at the margin."""

import logging
from contextvars import ContextVar

from microexpr.app.cli.text import printable

# Threads that do a request's work inherit it.
request_id: ContextVar[str] = ContextVar("request_id", default="-")


class LineFormatter(logging.Formatter):
    """Spells out control characters and indents tracebacks, so no text can pass for a record."""

    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record)} {record.levelname} [{request_id.get()}]"
        trace = self.formatException(record.exc_info).split("\n") if record.exc_info else []
        return "\n    ".join(map(printable, [f"{head} {record.getMessage()}", *trace]))


def start_logging() -> None:
    """Send this process's log to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
