"""Keeping an outage from filling the log."""

import logging

_QUIET_SECONDS = 60
_OPENING_CHARACTERS = 100


class Repeats(logging.Filter):
    """Passes a message once a minute. A lane may be polled several times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._passed: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        since, opening = record.created - _QUIET_SECONDS, record.getMessage()[:_OPENING_CHARACTERS]
        recent = {text: time for text, time in self._passed.items() if time > since}
        self._passed = {opening: record.created} | recent
        return bool(record.exc_info) or opening not in recent
