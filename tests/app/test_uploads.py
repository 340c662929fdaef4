"""What a real server does with uploads that are too large, malformed or dropped."""

import os
import socket
from contextlib import contextmanager
from hashlib import sha256

import pytest
from fastapi.testclient import TestClient

from microexpr.app.http.api import create_app
from microexpr.app.http.uploads import remove_abandoned
from microexpr.app.settings import Settings
from tests.app.serving import PATIENCE_SECONDS, UPLOAD_LIMIT_BYTES, eventually, post_clip, problem

FORM = "multipart/form-data; boundary=edge"
END = b"--edge--\r\n"


def part(name, content):
    return (
        f'--edge\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'.encode()
        + content
        + b"\r\n"
    )


def post_body(server, body, content_type=FORM):
    return server.client.post("/v1/analyze", content=body, headers={"content-type": content_type})


@contextmanager
def begun_request(server, length_bytes):
    address = ("127.0.0.1", server.client.base_url.port)
    with socket.create_connection(address, PATIENCE_SECONDS) as connection:
        connection.sendall(
            f"POST /v1/analyze HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM}\r\n"
            f"Content-Length: {length_bytes}\r\n\r\n".encode()
        )
        yield connection


def test_an_upload_declared_too_large_is_refused_before_it_is_sent(server):
    with begun_request(server, UPLOAD_LIMIT_BYTES + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_over_the_limit_is_told_of_it(server, chunked):
    body = part("file", bytes(UPLOAD_LIMIT_BYTES)) + END
    response = post_body(server, iter([body]) if chunked else body)
    assert ("content-length" not in response.request.headers) == chunked
    assert "MICROEXPR_LIMITS__UPLOAD_BYTES" in problem(response, 413, "too_large")["detail"]
    assert server.uploads() == []


def test_an_upload_streams_to_disk_and_is_gone_when_the_connection_drops(server):
    with begun_request(server, UPLOAD_LIMIT_BYTES) as connection:
        connection.sendall(part("file", bytes(200_000)))
        (upload,) = eventually(server.uploads)
        eventually(lambda: upload.stat().st_size > 100_000)
        assert upload.stat().st_mode & 0o077 == 0
    eventually(lambda: not server.uploads())
    assert server.client.get("/healthz").status_code == 200
    assert "Traceback" not in server.log.read_text()


def test_an_upload_is_gone_when_its_sender_leaves_before_the_answer(server, clips):
    body = part("file", (clips / "smile.mp4").read_bytes()) + END
    with begun_request(server, len(body)) as connection:
        eventually(server.uploads)
        connection.sendall(body)
    eventually(lambda: not server.uploads())
    assert "Traceback" not in server.log.read_text()


def test_the_file_arrives_whole_whatever_its_name_and_chunks(server, clips):
    content = (clips / "still.mp4").read_bytes()
    body = part('file"; filename="../é 1.txt', content) + part("fps", b"50") + END
    analysis = post_body(server, (body[i : i + 37] for i in range(0, len(body), 37))).json()
    assert analysis["provenance"]["input_sha256"] == sha256(content).hexdigest()
    assert analysis["clip"]["fps"] == 50


@pytest.mark.parametrize(
    ("body", "content_type", "status", "code", "field"),
    [
        (b"{}", "application/json", 415, "unsupported_media_type", None),
        (END, "multipart/form-data", 400, "bad_request", None),
        (b"", FORM, 400, "bad_request", None),
        (b"no form at all", FORM, 400, "bad_request", None),
        (part("file", b"cut short"), FORM, 400, "bad_request", None),
        (b"--edge\r\nno header\r\n\r\nx\r\n" + END, FORM, 400, "bad_request", None),
        (b"--edge\r\nA: b\r\n\r\nnameless\r\n" + END, FORM, 400, "bad_request", None),
        (b"".join(part(n, b"") for n in range(101)) + END, FORM, 400, "bad_request", None),
        (part("fps", b"200") + END, FORM, 422, "bad_option", "file"),
        (part("file", b"a") + part("file", b"b") + END, FORM, 422, "bad_option", "file"),
        (part("video", bytes(100_000)) + END, FORM, 422, "bad_option", "video"),
        (part("file", b"a") + part("fps", b"\xff") + END, FORM, 422, "bad_option", "fps"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_malformed_form_is_a_problem(server, body, content_type, status, code, field):
    assert problem(post_body(server, body, content_type), status, code)["field"] == field
    assert server.uploads() == []


def test_a_data_folder_that_cannot_be_written_is_the_installations_fault(clips):
    with TestClient(create_app(Settings(data_dir=clips / "empty.mp4"))) as client:
        response = post_clip(client, clips / "still.mp4")
    assert "MICROEXPR_DATA_DIR" in problem(response, 503, "unavailable")["detail"]


def test_only_old_uploads_count_as_abandoned(tmp_path):
    for name in ("upload-old", "upload-new", "notes"):
        (tmp_path / name).touch()
    for name in ("upload-old", "notes"):
        os.utime(tmp_path / name, (0, 0))
    remove_abandoned(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"upload-new", "notes"}
