"""`microexpr serve`."""

import logging
import socket
from typing import Annotated

import typer

from microexpr.core.errors import Code, SetupError


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. The default keeps to this machine.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Serve the HTTP interface and its Swagger UI."""
    with _listen(host, port) as listener:
        import uvicorn

        from microexpr.app.http.api import create_app
        from microexpr.app.settings import Settings

        app = create_app(Settings.from_environment())
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
        address = f"[{host}]" if listener.family == socket.AF_INET6 else host
        logging.info("Serving on http://%s:%d/docs", address, listener.getsockname()[1])
        uvicorn.Server(uvicorn.Config(app, log_config=None)).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, so that a taken port is reported at once and in one line."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        detail = f"Can't listen: {error.strerror}. Choose another --host or --port."
        raise SetupError(Code.UNAVAILABLE, detail) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
