"""A batch's clips, its exports and its share of a worker, with no worker's process."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from itertools import permutations
from threading import Semaphore
from zipfile import ZIP_BZIP2, ZipInfo

import pytest

from microexpr.app.jobs import batch, worker
from microexpr.app.jobs.assignment import Assignment
from microexpr.app.jobs.exports import download
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.queue import Lane, Queue, Task
from microexpr.app.jobs.records import BatchClip, JobKind, Order, Status
from microexpr.app.problem import Problem
from microexpr.app.settings import Settings
from microexpr.core.exports.export import export
from microexpr.core.options import Options
from tests.app.serving import PATIENCE_SECONDS, eventually
from tests.jobs.running import zipped

TRIED = Problem.of(HTTPStatus.UNPROCESSABLE_ENTITY, "tried", "A worker took it on.")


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


def shared_out(settings, analyzer, contents):
    """A batch of that ZIP, once it has queued its clips, and the numbers of those."""
    upload = settings.data_dir.with_name("upload")
    upload.write_bytes(contents)
    order = Order(kind="batch", name="lab.zip", uploaded=True, dataset=None, keep=False, options={})
    jobs, queued = Jobs(settings), []
    jobs.queue.add = lambda task, _: queued.append(task.clip)
    work = Assignment(Task(jobs.submit(order, upload).id), jobs, analyzer, lambda _: True)
    batch.batch(work)
    return work.folder, queued[1:]


def test_a_member_that_cannot_be_unpacked_fails_only_its_own_clip(settings, analyzer):
    too_long, bzipped = "x" * 300 + ".mp4", ZipInfo("bzipped.mp4")
    bzipped.compress_type = ZIP_BZIP2
    sound = ["good.mp4", "torn/img1.jpg", "whole/img1.jpg", too_long, bzipped]
    damaged = ["bad.mp4", "torn/img2.jpg", "whole/Thumbs.db", "__MACOSX/._good.mp4"]
    members = dict.fromkeys(sound, "sound") | dict.fromkeys(damaged, "as packed")
    contents = zipped(members)[1].replace(b"as packed", b"by chance")
    folder, queued = shared_out(settings, analyzer, contents)
    for number in queued:
        batch.keep_clip(folder, number, TRIED)

    errors = {c.name: c.error.detail for c in map(BatchClip.model_validate_json, folder.parts())}
    assert list(errors) == ["bad.mp4", "bzipped.mp4", "good.mp4", "torn", "whole", too_long]
    assert errors["good.mp4"] == errors["whole"] == TRIED.detail
    assert errors["bad.mp4"].startswith("The ZIP's 'bad.mp4' is damaged")
    assert errors["torn"].startswith("The ZIP's 'torn/img2.jpg' is damaged")
    assert "other than deflate" in errors["bzipped.mp4"]
    assert "too long" in errors[too_long]


def test_a_batch_with_no_sound_clip_still_ends(settings, analyzer):
    contents = zipped({"bad.mp4": "as packed"})[1].replace(b"as packed", b"by chance")
    folder, queued = shared_out(settings, analyzer, contents)

    assert (folder.job().status, queued) == ("succeeded", [])


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_batch_ends_with_whichever_clip_is_last(settings, analyzer, order):
    folder, _ = shared_out(settings, analyzer, zipped({f"{n}.mp4": "" for n in order})[1])
    for number in order:
        assert folder.is_open
        assert folder.job().progress < 1
        batch.keep_clip(folder, number, TRIED)

    assert len(list(folder.parts())) == 3
