"""What requests share: an analyzer on each device, whose turn it is, and whether they work."""

import gc
import logging
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
import anyio.from_thread
import anyio.to_thread
from fastapi import Depends, Request, Response
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from microexpr.app.analyzer import Analyzer, devices
from microexpr.app.http.admission import Places
from microexpr.app.settings import Settings
from microexpr.core.errors import MicroexprError

RETRY_SECONDS = 30

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


class Service:
    """`unready_because` says why it can't analyse, and is `None` once the self-test has passed."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.places = Places(settings.max_requests)
        self.unready_because: str | None = "Warming up. The first start also fetches the weights."
        self.analyzers = [
            Analyzer(settings.model_copy(update={"device": device}), isolated=True)
            for device in devices(settings.device)
        ]
        self.analyzer = self.analyzers[0]
        self.running = dict.fromkeys(self.analyzers, 0)
        at_once = sum(analyzer.engine.clips_at_once for analyzer in self.analyzers)
        self._turns = anyio.Semaphore(at_once)
        # The default pool of threads must stay free for uploads and light routes.
        self._threads = anyio.CapacityLimiter(at_once)

    async def in_turn(self, work: Callable[[Analyzer], _Result]) -> _Result:
        """Run blocking work off the event loop, in order of arrival, on the least busy device."""
        async with self._turns:
            analyzer = min(self.analyzers, key=self.running.__getitem__)
            self.running[analyzer] += 1
            try:
                return await anyio.to_thread.run_sync(work, analyzer, limiter=self._threads)
            finally:
                self.running[analyzer] -= 1

    async def answer(self, request: Request, work: Callable[[Analyzer], BaseModel]) -> Response:
        """The work's result as JSON. Both are made `in_turn`."""

        def as_json(analyzer: Analyzer) -> str:
            # A caller who gave up while waiting shouldn't hold up the next.
            if anyio.from_thread.run(request.is_disconnected):
                raise ClientDisconnect
            return work(analyzer).model_dump_json()

        return Response(await self.in_turn(as_json), media_type="application/json")

    async def warm_up(self) -> None:
        """Repeat the self-test until it passes, so that a mended fault needs no restart."""
        while True:
            try:
                for analyzer in self.analyzers:
                    await anyio.to_thread.run_sync(analyzer.self_test)
            except Exception as error:
                self.unready_because = f"The self-test failed: {error}"
                _log.error(self.unready_because, exc_info=not isinstance(error, MicroexprError))
                await anyio.sleep(RETRY_SECONDS)
            else:
                break
        # A full collection would walk all of PyTorch's objects, and hold up every thread meanwhile.
        gc.freeze()
        self.unready_because = None
        _log.info("Ready, on %s.", self.devices)

    @property
    def devices(self) -> str:
        """Where analyses run, as in `cuda:0, cuda:1`."""
        return ", ".join(str(analyzer.engine.device) for analyzer in self.analyzers)


async def _service(request: Request) -> Service:
    service: Service = request.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
