"""`microexpr serve`."""

import logging
import signal
import socket
from typing import Annotated

import typer

from microexpr.core.errors import Code, SetupError

# So that a caller who never reads its answer can't hold up a stop for ever.
_STOP_SECONDS = 100


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond this machine, a key is needed.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    no_workers: Annotated[
        bool, typer.Option("--no-workers", help="Leave jobs to `microexpr worker` elsewhere.")
    ] = False,
) -> None:
    """Serve the viewer, the HTTP interface and its Swagger UI."""
    with _listen(host, port) as listener:
        import uvicorn

        from microexpr.app.data_folder import claim
        from microexpr.app.http.api import create_app
        from microexpr.app.logs import start_logging
        from microexpr.app.settings import Settings

        settings = Settings.from_environment()
        if no_workers:
            settings = settings.model_copy(update={"local_workers": False})
        claim(settings.data_dir)
        start_logging()
        address, port = listener.getsockname()[:2]
        app = create_app(settings, address)
        logging.info("Serving on http://%s:%d/", f"[{host}]" if ":" in host else address, port)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        server = uvicorn.Server(config)
        # Having stopped, uvicorn raises the signal again, which would end with a failing status.
        signal.signal(signal.SIGTERM, server.handle_exit)
        server.run([listener])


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
