"""Metrics, the log, and being stopped or killed."""

import logging
import re

import pytest

from microexpr.app.logs import LineFormatter
from tests.app.serving import (
    END,
    PATIENCE_SECONDS,
    answer_on,
    begun_request,
    eventually,
    part,
    running_server,
)


def test_metrics_count_requests_by_route_and_never_by_a_callers_text(server):
    for method, path in [("GET", "/v1/models/zzz"), ("GET", "/zzz"), ("ZZZ", "/healthz")]:
        server.client.request(method, path)
    text = server.client.get("/metrics").text
    assert 'requests_total{method="GET",route="show_model",status="404"}' in text
    assert "microexpr_ready 1.0" in text
    assert "zzz" not in text.lower()


@pytest.mark.parametrize(("given", "kept"), [("proxy-7", True), ("] forged [", False), ("", False)])
def test_a_requests_id_is_in_its_answer_and_in_the_log(server, given, kept):
    identity = server.client.get("/v1/regions", headers={"x-request-id": given}).headers[
        "x-request-id"
    ]
    assert (identity == given) == kept
    eventually(lambda: f"[{identity}] 127.0.0.1 GET '/v1/regions' 200" in server.log.read_text())


def test_no_text_can_begin_a_line_of_the_log():
    forged = "x\n2030-01-01 00:00:00,000 INFO [-] forged\r\x1b[2K\u2028"
    error = (ValueError, ValueError(forged), None)
    record = logging.makeLogRecord({"msg": forged, "levelname": "ERROR", "exc_info": error})
    first, *others = LineFormatter().format(record).splitlines()
    assert "forged" in first
    assert others
    assert all(re.fullmatch(" +[ -~]+", line) for line in others)


def test_a_kill_leaves_no_upload_past_the_restart_and_sigterm_finishes_requests(tmp_path, clips):
    settings = {"MICROEXPR_LOCAL_WORKERS": "false"}
    body = part("file", (clips / "smile.mp4").read_bytes()) + END
    with running_server(tmp_path, settings) as server, begun_request(server, len(body)) as sender:
        sender.sendall(body[:-100])
        eventually(lambda: any(upload.stat().st_size for upload in server.uploads()))
        server.process.kill()
    assert server.uploads()

    with running_server(tmp_path, settings) as server:
        eventually(lambda: not server.uploads())
        decoders = server.decoders()
        with begun_request(server, len(body)) as sender:
            eventually(server.uploads)
            # As systemd does, to every process of the service.
            for process in (server.process, *decoders):
                process.terminate()
            eventually(lambda: "Shutting down" in server.log.read_text())
            sender.sendall(body)
            assert answer_on(sender).json()["emotion"]["label"] == "positive"
        assert server.process.wait(PATIENCE_SECONDS) == 0
    assert not any(decoder.is_running() for decoder in decoders)
    assert server.uploads() == []
