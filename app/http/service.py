"""What requests share: the analyzer, whose turn it is, and whether it works."""

import logging
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
import anyio.to_thread
from fastapi import Depends, Request

from microexpr.app.analyzer import Analyzer
from microexpr.app.settings import Settings
from microexpr.core.errors import MicroexprError

RETRY_SECONDS = 30

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


class Service:
    """`unready_because` says why it can't analyse, and is `None` once the self-test has passed."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.analyzer = Analyzer(settings)
        self.unready_because: str | None = "Warming up. The first start also fetches the weights."
        # One analysis uses the whole device, so a second beside it would only add to the memory.
        self._turn = anyio.CapacityLimiter(1)

    async def in_turn(self, work: Callable[[], _Result]) -> _Result:
        """Run blocking work off the event loop, after the work that came before it."""
        return await anyio.to_thread.run_sync(work, limiter=self._turn)

    async def warm_up(self) -> None:
        """Repeat the self-test until it passes, so that a mended fault needs no restart."""
        while True:
            try:
                await self.in_turn(self.analyzer.self_test)
            except Exception as error:
                self.unready_because = f"The self-test failed: {error}"
                _log.error(self.unready_because, exc_info=not isinstance(error, MicroexprError))
                await anyio.sleep(RETRY_SECONDS)
            else:
                self.unready_because = None
                _log.info("Ready, on %s.", self.analyzer.engine.device)
                return


async def _service(request: Request) -> Service:
    service: Service = request.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
