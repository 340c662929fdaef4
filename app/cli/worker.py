"""`microexpr worker`."""

import signal
import time
from contextlib import suppress


def worker() -> None:
    """Take jobs from a service's queue, with one process for each GPU or one for the CPU.

    It needs the service's MICROEXPR_DATA_DIR and, on another machine, its MICROEXPR_DATABASE_URL.
    """
    from microexpr.app.data_folder import claim
    from microexpr.app.jobs.supervisor import supervised_workers
    from microexpr.app.logs import start_logging
    from microexpr.app.settings import Settings

    settings = Settings.from_environment()
    claim(settings.data_dir)
    start_logging()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), supervised_workers(settings):
        while True:
            time.sleep(1)
