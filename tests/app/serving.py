"""Running `microexpr serve` on loopback, and talking to it."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from pathlib import Path

import httpx
import psutil

COMMAND = Path(sys.executable).with_name("microexpr")
UPLOAD_LIMIT_BYTES = 4_000_000
PATIENCE_SECONDS = 180
FORM = "multipart/form-data; boundary=edge"
END = b"--edge--\r\n"


@dataclass
class Server:
    client: httpx.Client
    uploads_dir: Path
    log: Path
    process: subprocess.Popen

    @property
    def process_id(self):
        return self.process.pid

    def decoders(self):
        children = psutil.Process(self.process_id).children()
        living = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
        return [child for child in living if "media.decoder" in " ".join(child.cmdline())]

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
            yield Server(client, folder / "uploads", log, process)
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


def in_process(settings, address="127.0.0.1"):
    """A client of an application in this process, for tests that reach inside it."""
    from fastapi.testclient import TestClient

    from microexpr.app.http.api import create_app

    app = create_app(settings.model_copy(update={"local_workers": False}), address)
    return TestClient(app, base_url="http://localhost")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def post_clip(client, path, **fields):
    return client.post("/v1/analyze", files={"file": (path.name, path.read_bytes())}, data=fields)


def part(name, content):
    head = f'--edge\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'
    return head.encode() + content + b"\r\n"


@contextmanager
def begun_request(server, length_bytes, path="/v1/analyze"):
    """A connection on which a form's headers have been sent, and none of its body."""
    address = ("127.0.0.1", server.client.base_url.port)
    with socket.create_connection(address, PATIENCE_SECONDS) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM}\r\n"
            f"Content-Length: {length_bytes}\r\n\r\n".encode()
        )
        yield connection


def answer_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return httpx.Response(response.status, headers=response.getheaders(), content=response.read())


def problem(response, status, code):
    """The response's problem document, once it is seen to be a whole one of that kind."""
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert set(document) == {"type", "title", "status", "code", "detail", "field"}
    assert (response.status_code, document["status"], document["code"]) == (status, status, code)
    return document
