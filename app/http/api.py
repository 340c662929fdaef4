"""The application: its routes, its error answers and its offline Swagger UI."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from microexpr import __version__
from microexpr.app.http import analysis, health, jobs, models, viewer
from microexpr.app.http.errors import HANDLERS, publish_problems
from microexpr.app.http.service import Service
from microexpr.app.http.uploads import remove_abandoned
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


def create_app(settings: Settings) -> FastAPI:
    """Build the application. It answers at once, and warms up in the background."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        remove_abandoned(settings.uploads_dir)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(service.warm_up)
            yield {"service": service}
            tasks.cancel_scope.cancel()

    app = FastAPIOffline(
        title="microexpr",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        redoc_url=None,
        swagger_ui_parameters=_SWAGGER_UI,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings = settings
    for routes in (analysis, jobs, models, viewer, health):
        app.include_router(routes.router)
    publish_problems(app)
    return app
