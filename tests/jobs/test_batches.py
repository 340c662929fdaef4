"""A batch's exports and its share of a worker, with no worker's process."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Semaphore

import pytest

from microexpr.app.jobs import worker
from microexpr.app.jobs.exports import download
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.queue import Lane, Queue, Task
from microexpr.app.jobs.records import BatchClip, JobKind, Order, Status
from microexpr.app.settings import Settings
from microexpr.core.exports.export import export
from microexpr.core.options import Options
from tests.app.serving import PATIENCE_SECONDS, eventually


@pytest.fixture
def settings(data_dir):
    return Settings(data_dir=data_dir, device="cpu")


@pytest.fixture
def folder(settings):
    folder = Jobs(settings).place("0" * 32)
    order = Order(kind="batch", name="lab", uploaded=False, dataset="lab", keep=False, options={})
    folder.create(order, None)
    return folder


def rows(table):
    return list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"), newline="")))


def test_events_keep_their_headings_when_the_first_clip_has_none(folder, analyzer, clip):
    moving = analyzer.analyze(clip, Options())
    still = moving.model_copy(update={"events": [], "event": None, "emotion": None})
    for number, (name, analysis) in enumerate({"still": still, "=a,\nb": moving}.items()):
        folder.keep_part(BatchClip(name=name, analysis=analysis).model_dump_json(), number)
    folder.end(Status.SUCCEEDED)

    (row,) = rows(b"".join(download(folder, "events", analyzer.engine).chunks))
    assert "probability_positive" in row
    assert [row] == rows(export(moving, "events", "=a,\nb"))


def test_the_lane_stays_as_wide_as_the_largest_worker_needs(settings):
    for clips, width in [(2, 2), (16, 16), (2, 16)]:
        with closing(Queue(settings)) as queue:
            queue.widen_batches(clips)
            assert queue._client.retrieve_queue(Lane.BATCHES).worker_concurrency == width


def test_a_worker_analyses_no_more_clips_at_once_than_its_engine_takes(
    settings, folder, monkeypatch
):
    begun, finishes = [], Semaphore(0)

    def analyse(work):
        begun.append(work.task.clip)
        assert finishes.acquire(timeout=PATIENCE_SECONDS)

    monkeypatch.setitem(worker._WORK, JobKind.BATCH, analyse)
    own = worker.Worker(settings)
    with ThreadPoolExecutor(4) as threads:
        for number in range(4):
            threads.submit(own._work, Task(folder.id, number))
        eventually(lambda: len(own._in_hand) == 4 and len(begun) >= 2)
        at_once = len(begun)
        finishes.release(4)

    assert (at_once, sorted(begun)) == (2, [0, 1, 2, 3])
