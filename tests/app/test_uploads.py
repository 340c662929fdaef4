"""What a real server does with uploads that are too large, malformed or dropped."""

from hashlib import sha256

import pytest

from microexpr.app.http.upload_files import remove_abandoned, upload_file
from tests.app.serving import (
    END,
    FORM,
    UPLOAD_LIMIT_BYTES,
    begun_request,
    eventually,
    part,
    problem,
)


def post_body(server, body, content_type=FORM):
    return server.client.post("/v1/analyze", content=body, headers={"content-type": content_type})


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


def test_only_uploads_that_no_server_holds_count_as_abandoned(tmp_path):
    (tmp_path / "upload-left").write_bytes(b"a face")
    (tmp_path / "upload-just-made").touch()
    (tmp_path / "notes").write_bytes(b"not an upload")
    with upload_file(tmp_path) as (held, file):
        file.write(b"a face")
        file.flush()
        remove_abandoned(tmp_path)
        assert {path.name for path in tmp_path.iterdir()} == {
            held.name,
            "upload-just-made",
            "notes",
        }
