"""What is stored: it is written once, outlasts a full disk, and stays readable."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from microexpr.app.analyzer import Analyzer
from microexpr.app.jobs import experiments, footage
from microexpr.app.jobs.assignment import Assignment, UnwantedError
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.queue import Task
from microexpr.app.jobs.records import Order, Status
from microexpr.app.problem import Problem
from microexpr.app.settings import Settings
from microexpr.core.errors import SetupError
from microexpr.core.files import write_atomically
from tests.app.serving import in_process, problem
from tests.jobs.running import fetch, files_in, post

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
FULL = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def jobs(data_dir, lab):
    jobs = Jobs(Settings(data_dir=data_dir, datasets_dir=lab.parent))
    yield jobs
    jobs.queue.close()


@pytest.fixture
def assigned(jobs, clip, tmp_path):
    """Submit a job, and hold it as a worker would."""

    def assignment(kind, dataset=None, is_mine=lambda _: True, **options):
        upload = None if dataset else Path(shutil.copy(clip, tmp_path))
        order = Order(
            kind=kind, name="", uploaded=not dataset, dataset=dataset, keep=False, options=options
        )
        task = Task(jobs.submit(order, upload).id)
        return Assignment(task, jobs, Analyzer(jobs.settings), is_mine)

    return assignment


def fill_the_disk(monkeypatch, while_there_is=lambda: True):
    """Simulated: the system refuses to store what was written."""

    def fsync(_):
        if while_there_is():
            raise FULL

    monkeypatch.setattr(os, "fsync", fsync)


def test_jobs_of_format_1_are_listed_and_exported(data_dir):
    shutil.copytree(FORMAT_1, data_dir)
    with in_process(Settings(data_dir=data_dir)) as client:
        listed = {job["kind"]: job for job in client.get("/v1/jobs").json()}
        done = listed["analyze"]

        assert listed["spot"]["error"]["code"] == "no_face"
        assert fetch(client, done["id"]).json()["event"]["apex_frame"] == 3
        for form in done["formats"]:
            assert fetch(client, done["id"], form).content


def test_a_job_from_a_later_release_is_named_and_hides_no_other(data_dir):
    shutil.copytree(FORMAT_1, data_dir)
    order = min(data_dir.glob("jobs/*/order.json"))
    order.write_text(order.read_text().replace('"format_version":1', '"format_version":2'))
    with in_process(Settings(data_dir=data_dir)) as client:
        answer = problem(client.get(f"/v1/jobs/{order.parent.name}"), 503, "unavailable")

        assert "later microexpr" in answer["detail"]
        assert len(client.get("/v1/jobs").json()) == 1
        assert client.delete(f"/v1/jobs/{order.parent.name}").status_code == 204


def test_a_damaged_result_is_named(data_dir):
    shutil.copytree(FORMAT_1, data_dir)
    (result,) = data_dir.glob("jobs/*/results/0.json")
    result.write_bytes(result.read_bytes()[:100])
    with in_process(Settings(data_dir=data_dir)) as client:
        answer = client.get(f"/v1/jobs/{result.parents[1].name}/result?format=events")

        assert "result of job" in problem(answer, 503, "unavailable")["detail"]


def test_a_page_waits_for_the_device_only_if_there_is_a_place(data_dir):
    shutil.copytree(FORMAT_1, data_dir)
    with in_process(Settings(data_dir=data_dir, max_requests=1)) as client:
        (done,) = client.get("/v1/jobs?status=succeeded").json()
        with client.app_state["service"].places.one():
            problem(client.get(f"/v1/jobs/{done['id']}/result?format=html"), 503, "busy")
            assert fetch(client, done["id"], "events").content


def test_a_late_worker_changes_nothing(assigned):
    work = assigned("analyze")
    work.succeed("the first")
    job = work.folder.job()
    work.succeed("the second")

    assert not work.folder.end(Status.FAILED, Problem.from_error(FULL))
    assert (work.folder.job(), list(work.folder.parts())) == (job, [b"the first"])


def test_a_machine_that_does_not_see_a_new_job_yet_leaves_it_alone(assigned, monkeypatch):
    folder = assigned("analyze").folder
    with monkeypatch.context() as stale:  # Simulated: NFS answers from what it looked up before.
        stale.setattr(Path, "exists", lambda _: False)
        folder.tidy()

    assert files_in(folder.path) == ["input/upload", "order.json"]


def test_work_stops_once_it_is_cancelled_or_another_workers(assigned, jobs):
    cancelled, taken = assigned("spot"), assigned("spot", is_mine=lambda _: False)
    report = cancelled.progress()
    report("Spotting", 0, 2)
    jobs.delete(cancelled.folder.id)

    with pytest.raises(UnwantedError):
        report("Spotting", 1, 2)
    with pytest.raises(UnwantedError):
        footage.spot(taken)
    assert jobs.counts() == dict.fromkeys(Status, 0) | {"cancelled": 1, "running": 1}
    assert [task.workflow_id for task in jobs.queue.find()] == [taken.task.id]


def test_segments_that_cannot_be_read_are_made_again(assigned):
    work = assigned("spot")
    (work.folder.work / "segment-0.json").write_text("{}")
    footage.spot(work)

    assert len(work.folder.result().events) == 1


def test_training_that_is_repeated_after_storing_its_model_succeeds(assigned, monkeypatch):
    work = assigned("train", "lab", name="ours", search="linear")
    with monkeypatch.context() as crash:
        crash.setattr(work, "succeed", lambda _: None)
        experiments.train(work)
    stored = work.analyzer.store.get("ours").card
    experiments.train(work)

    assert work.folder.result().card == stored


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    write_atomically(tmp_path / "file", b"old")
    fill_the_disk(monkeypatch)

    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_full_disk_refuses_a_job_and_keeps_none_of_it(data_dir, clip, monkeypatch):
    shutil.copytree(FORMAT_1, data_dir)
    with in_process(Settings(data_dir=data_dir)) as client:
        client.app_state["jobs"].check()
        before = files_in(data_dir / "jobs")
        fill_the_disk(monkeypatch)

        problem(post(client, "analyze", clip), 507, "disk_full")
        assert files_in(data_dir / "jobs") == before


def test_a_job_makes_room_to_say_that_the_disk_is_full(assigned, monkeypatch):
    work = assigned("analyze")
    fill_the_disk(monkeypatch, work.folder.upload.exists)
    work.folder.end(Status.FAILED, work.problem(FULL))

    assert work.folder.job().error.code == "disk_full"
    assert files_in(work.folder.path) == ["ending.json", "order.json"]


def test_a_bad_database_url_is_named_without_its_password(data_dir):
    jobs = Jobs(Settings(data_dir=data_dir, database_url="lab:secret@nowhere"))
    with pytest.raises(SetupError, match="MICROEXPR_DATABASE_URL must be") as refusal:
        jobs.check()
    assert "secret" not in str(refusal.value)
