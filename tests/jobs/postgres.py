"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

# PostgreSQL refuses to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


class Postgres:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://lab:secret@127.0.0.1:{self.port}/microexpr"
        self._run("initdb", "--username=lab", "--auth=trust", "--no-sync", "--encoding=UTF8")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "--wait", "--timeout=180", "--log=log", "-o", options)

    def crash(self, check=True):
        """With no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--mode=immediate", check=check)

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=_USER, check=check)


@contextmanager
def running_postgres():
    found = [shutil.which("pg_ctl"), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
    if not any(found):
        pytest.skip("PostgreSQL is not installed: there is no pg_ctl")
    # Another user can't enter pytest's own temporary folders.
    with TemporaryDirectory() as folder:
        if _USER:
            shutil.chown(folder, _USER)
        server = Postgres(Path(next(filter(None, found))).resolve().parent, folder)
        try:
            server.start()
            yield server
        finally:
            server.crash(check=False)
