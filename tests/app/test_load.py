"""Turns, the queue's depth, slow senders, a full disk and failing decoders."""

import select
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, repeat
from threading import Event
from types import SimpleNamespace

import psutil
import pytest

from microexpr.app import analyzer
from microexpr.app.analyzer import Analyzer
from microexpr.app.http import service
from microexpr.app.settings import Settings
from tests.app.serving import (
    PATIENCE_SECONDS,
    answer_on,
    begun_request,
    eventually,
    in_process,
    part,
    post_clip,
    problem,
    running_server,
)


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    settings = {
        "MICROEXPR_LOCAL_WORKERS": "false",
        "MICROEXPR_MAX_REQUESTS": "2",
        "MICROEXPR_MAX_JOBS": "1",
        "MICROEXPR_UPLOAD_TIMEOUT_SECONDS": "3",
        "MICROEXPR_LIMITS__DECODER_SECONDS": "3",
        "MICROEXPR_LIMITS__UPLOAD_BYTES": str(10**18),
    }
    with running_server(tmp_path_factory.mktemp("strict"), settings) as running:
        yield running


def test_a_full_queue_refuses_before_the_upload_until_slow_senders_lose_their_places(strict, clips):
    with ExitStack() as stack:
        silent, trickling = (stack.enter_context(begun_request(strict, 10**6)) for _ in range(2))
        trickling.sendall(part("file", b""))
        eventually(lambda: len(strict.uploads()) == 2)
        refusal = answer_on(stack.enter_context(begun_request(strict, 10**6)))
        assert "MICROEXPR_MAX_REQUESTS" in problem(refusal, 503, "busy")["detail"]
        assert int(refusal.headers["retry-after"]) > 0

        eventually(lambda: select.select([trickling], [], [], 0)[0] or not trickling.send(b"x"))
        for connection in (silent, trickling):
            problem(answer_on(connection), 408, "request_timeout")
    assert strict.uploads() == []
    assert post_clip(strict.client, clips / "still.mp4").status_code == 200


def test_too_many_jobs_are_refused_before_the_upload(strict, clips):
    files = {"file": (clips / "still.mp4").read_bytes()}
    address = strict.client.post("/v1/jobs/spot", files=files).headers["location"]
    with begun_request(strict, 10**6, "/v1/jobs/spot") as connection:
        assert "MICROEXPR_MAX_JOBS" in problem(answer_on(connection), 503, "busy")["detail"]
    assert 'microexpr_jobs{status="queued"} 1.0' in strict.client.get("/metrics").text
    strict.client.delete(address)
    assert strict.client.post("/v1/jobs/spot", files=files).status_code == 202


def test_an_upload_that_the_disk_cannot_hold_is_refused_before_it_is_sent(strict):
    with begun_request(strict, 10**17) as connection:
        assert "bytes free" in problem(answer_on(connection), 507, "disk_full")["detail"]
    assert strict.uploads() == []


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full needs Linux")
@pytest.mark.parametrize("sign", ["the free space", "a failed write"])
def test_a_disk_that_fills_during_an_upload_is_a_clear_error(clips, monkeypatch, sign):
    with in_process(Settings()) as client, open("/dev/full", "wb") as full:  # noqa: PTH123
        if sign == "a failed write":
            monkeypatch.setattr("os.fdopen", lambda *_: full)
        else:
            room = (SimpleNamespace(free=free) for free in chain([2**40], repeat(0)))
            monkeypatch.setattr("shutil.disk_usage", lambda _: next(room))
        problem(post_clip(client, clips / "still.mp4"), 507, "disk_full")
    assert list(Settings().uploads_dir.iterdir()) == []


@pytest.mark.parametrize(("harm", "word"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "hung")])
def test_a_failing_decoder_costs_one_request_a_clear_error(strict, clips, harm, word):
    answers = []

    def reading():
        # A small clip may be decoded between two looks, so it is sent until a decoder is caught.
        if not answers or answers[-1].done():
            answers.append(pool.submit(post_clip, strict.client, clips / "smile.mp4"))
        for decoder in strict.decoders():
            decoder.suspend()
            eventually(lambda: decoder.status() == psutil.STATUS_STOPPED)  # noqa: B023
            if any("upload-" in file.path for file in decoder.open_files()):
                return decoder
            decoder.resume()
        return None

    with ThreadPoolExecutor() as pool:
        eventually(reading).send_signal(harm)
        assert word in problem(answers[-1].result(), 422, "decoder_failed")["detail"]
    assert strict.uploads() == []
    assert post_clip(strict.client, clips / "still.mp4").status_code == 200


def test_analyses_share_the_devices_evenly_while_the_health_check_answers(clips, monkeypatch):
    analyze, started, release = Analyzer.analyze, [], Event()

    def held(own, *arguments):
        started.append(own)
        release.wait(PATIENCE_SECONDS)
        return analyze(own, *arguments)

    monkeypatch.setattr(Analyzer, "analyze", held)
    monkeypatch.setattr(service, "devices", lambda _: ["cpu", "cpu"])
    with in_process(Settings()) as client, ThreadPoolExecutor(99) as pool:
        shared = client.app_state["service"]
        turns = {each: each.engine.clips_at_once for each in shared.analyzers}
        count = sum(turns.values())
        answers = [pool.submit(post_clip, client, clips / "still.mp4") for _ in range(count + 1)]
        try:
            eventually(lambda: len(started) == count and shared._turns.statistics().tasks_waiting)
            assert client.get("/healthz").status_code == 200
            assert Counter(started) == turns
        finally:
            release.set()
        assert {answer.result().status_code for answer in answers} == {200}


def test_auto_is_every_gpu_and_a_named_device_only_that(monkeypatch):
    monkeypatch.setattr(analyzer.torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(analyzer.torch.cuda, "device_count", lambda: 2)
    assert analyzer.devices("auto") == ["cuda:0", "cuda:1"]
    assert analyzer.devices("cuda:1") == ["cuda:1"]
