"""A sign of life from reading that gives no frame for long, as on the way to a late range."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[], None]] = ContextVar("listener", default=lambda: None)


def beat() -> None:
    """Tell whoever watches this thread for hangs that it has got further."""
    listener.get()()
