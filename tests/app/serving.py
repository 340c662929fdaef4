"""Running `microexpr serve` on loopback, and talking to it."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

COMMAND = Path(sys.executable).with_name("microexpr")
UPLOAD_LIMIT_BYTES = 4_000_000
PATIENCE_SECONDS = 180


@dataclass
class Server:
    client: httpx.Client
    uploads_dir: Path
    log: Path
    process_id: int

    def uploads(self):
        return list(self.uploads_dir.glob("*"))


@contextmanager
def running_server(folder, settings):
    log = folder / "log"
    environment = os.environ | settings | {"MICROEXPR_DATA_DIR": str(folder)}
    with log.open("wb") as output:
        process = subprocess.Popen([COMMAND, "serve", "--port=0"], env=environment, stderr=output)
    try:
        eventually(lambda: process.poll() or re.search("Ready|ERROR", log.read_text()))
        assert "Ready" in log.read_text(), log.read_text()
        address = re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0]
        with httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False) as client:
            yield Server(client, folder / "uploads", log, process.pid)
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def post_clip(client, path, **fields):
    return client.post("/v1/analyze", files={"file": (path.name, path.read_bytes())}, data=fields)


def problem(response, status, code):
    """The response's problem document, once it is seen to be a whole one of that kind."""
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert set(document) == {"type", "title", "status", "code", "detail", "field"}
    assert (response.status_code, document["status"], document["code"]) == (status, status, code)
    return document
