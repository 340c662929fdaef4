"""The application: its routes, its error answers and its offline Swagger UI."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from microexpr import __version__
from microexpr.app.http import analysis, health, jobs, metrics, models, viewer
from microexpr.app.http.access import Access
from microexpr.app.http.errors import HANDLERS, problems, publish_problems
from microexpr.app.http.middleware import FrontDoor
from microexpr.app.http.service import Service
from microexpr.app.http.upload_files import keep_swept
from microexpr.app.settings import Settings

_DESCRIPTION = """\
Measures small facial movements in video: MDMO, CLM and LBP curves, events and an emotion label.

The starter emotion model was trained on simulated actions and is **not validated** on spontaneous
micro-expressions. This is no lie detector.
"""
_SWAGGER_UI = {
    # Colouring the curves' thousands of numbers freezes the page.
    "syntaxHighlight": False,
    "displayRequestDuration": True,
    "validatorUrl": None,
}
_ANY_ROUTE = {
    401: "The service needs an API key, and it is missing or wrong.",
    403: "The request's `Host` or `Origin` is another site's.",
    500: "A fault in microexpr. The server's log has the details, under `X-Request-ID`.",
}


def create_app(settings: Settings, address: str = "127.0.0.1") -> FastAPI:
    """Build the application for `address`. It answers at once, and warms up in the background."""
    service, access = Service(settings), Access.on(address, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(keep_swept, settings.uploads_dir)
            tasks.start_soon(service.warm_up)
            yield {"service": service}
            tasks.cancel_scope.cancel()

    app = FastAPIOffline(
        title="microexpr",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        responses=problems(_ANY_ROUTE),
        redoc_url=None,
        swagger_ui_parameters=_SWAGGER_UI,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings, app.state.metrics = settings, metrics.Metrics()
    app.add_middleware(FrontDoor, access, app.state.metrics)
    for routes in (analysis, jobs, models, viewer, health, metrics):
        app.include_router(routes.router)
    publish_problems(app)
    access.publish(app)
    return app
