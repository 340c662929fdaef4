"""One machine, on SQLite: a worker or the whole service is killed or stopped in mid-job."""

import json
import sqlite3
from contextlib import closing
from functools import partial

from microexpr.app.jobs.presence import Bell
from microexpr.app.settings import Settings
from tests.app.serving import PATIENCE_SECONDS, eventually
from tests.jobs.running import (
    analyses,
    copies,
    ended,
    fetch,
    files_in,
    findings,
    is_gone,
    show,
    submit,
)

MARK = {"code": "marked", "message": "A run that started again would not have this."}


def await_segment(data_dir, job_id, number):
    path = data_dir / "jobs" / job_id / "work" / f"segment-{number}.json"
    eventually(path.exists)
    return path


def query(data_dir, statement, *values):
    with (
        closing(sqlite3.connect(data_dir / "queue.sqlite", PATIENCE_SECONDS)) as database,
        database,
    ):
        return database.execute(statement, values).fetchall()


def test_jobs_resume_after_the_worker_and_then_the_whole_service_are_killed(
    start, data_dir, recording, spotted, clip, analysed
):
    # With so long a timeout, only a worker's own successor can take up its tasks.
    service = start("serve", "--port=0", worker_timeout_seconds=3600)
    worker = service.worker()
    spotting = submit(service.client, "spot", recording)
    first = await_segment(data_dir, spotting, 0)
    worker.kill()
    segment = json.loads(first.read_text())
    first.write_text(json.dumps(segment | {"warnings": [*segment["warnings"], MARK]}))
    assert show(service.client, spotting)["status"] == "running"

    stored = len(list(first.parent.glob("segment-*")))
    batch = submit(service.client, "batch", copies(clip, 6))
    service.worker(2)
    await_segment(data_dir, spotting, stored)
    service.kill()
    assert not (data_dir / "jobs" / spotting / "ending.json").exists()

    client = start("serve", "--port=0", worker_timeout_seconds=3600).client
    result = findings(fetch(client, spotting).json())
    result["warnings"].remove(MARK)
    assert result == spotted
    assert analyses(client, batch) == [analysed] * 6
    assert [job["id"] for job in client.get("/v1/jobs").json()] == [batch, spotting]
    result_only = ["ending.json", "order.json", "results/0.json"]
    eventually(lambda: files_in(data_dir / "jobs" / spotting) == result_only)


def test_a_stop_hands_the_job_back_and_no_worker_outlives_a_killed_service(
    start, data_dir, recording
):
    service = start("serve", "--port=0")
    service.worker()
    job_id = submit(service.client, "spot", recording)
    await_segment(data_dir, job_id, 0)
    family = service.family()
    service.process.terminate()

    assert service.process.wait(PATIENCE_SECONDS) == 0
    eventually(lambda: all(map(is_gone, family)))
    assert "Traceback" not in service.log.read_text()
    tasks = query(data_dir, "SELECT status, recovery_attempts FROM workflow_status")
    has_ended = (data_dir / "jobs" / job_id / "ending.json").exists()
    assert has_ended or tasks == [("ENQUEUED", 0)]

    # The folders alone are enough to go on from, as after a restore from a backup.
    (data_dir / "queue.sqlite").unlink()
    service = start("serve", "--port=0")
    assert ended(service.client, job_id)["status"] == "succeeded"
    family = service.family()
    service.process.kill()
    eventually(lambda: all(map(is_gone, family)))


def test_a_task_that_keeps_killing_workers_is_given_up_and_its_neighbour_is_not(
    start, data_dir, clip
):
    service = start("serve", "--port=0", "--no-workers")
    killer, neighbour = (submit(service.client, "analyze", clip) for _ in range(2))
    assert query(data_dir, "SELECT DISTINCT serialization FROM workflow_status") == [
        ("portable_json",)
    ]
    # The crashes are simulated, as the count that DBOS keeps of them.
    query(data_dir, "UPDATE workflow_status SET recovery_attempts = 3")
    among_suspects = "UPDATE workflow_status SET queue_name = 'suspects' WHERE workflow_uuid = ?"
    query(data_dir, among_suspects, killer)
    assert show(service.client, neighbour)["status"] == "queued"
    start("worker", worker_timeout_seconds=3)

    assert ended(service.client, killer)["error"]["code"] == "worker_crashed"
    assert ended(service.client, neighbour)["status"] == "succeeded"
    eventually(lambda: not list(data_dir.glob("jobs/*/input")))

    # As if the database had refused to record the end of the task, while its worker lives on.
    statuses = partial(query, data_dir, "SELECT status FROM workflow_status")
    eventually(lambda: statuses() == [("SUCCESS",)])
    query(data_dir, "UPDATE workflow_status SET status = 'PENDING'")
    eventually(lambda: statuses() == [("SUCCESS",)])


def test_a_worker_that_never_polls_still_starts_each_job_and_the_next(start, data_dir, clip):
    client = start("serve", "--port=0", "--no-workers").client
    waiting = [submit(client, "spot", clip) for _ in range(2)]
    start("worker").worker()
    query(data_dir, "UPDATE queues SET polling_interval_sec = 3600")
    for job_id in waiting:
        fetch(client, job_id)

    bell = Bell(Settings(data_dir=data_dir))
    eventually(lambda: not bell.is_ringing())
    fetch(client, submit(client, "spot", clip))
