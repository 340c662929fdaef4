"""Several machines, as separate programs that share a data folder and a real PostgreSQL."""

import psycopg
import pytest

from tests.app.serving import eventually, post_clip, problem
from tests.jobs.postgres import running_postgres
from tests.jobs.running import (
    analyses,
    copies,
    fetch,
    files_in,
    findings,
    post,
    show,
    submit,
)


@pytest.fixture
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def machine(postgres, start):
    return lambda *command: start(*command, database_url=postgres.url, worker_timeout_seconds=3)


def tasks(postgres, status="PENDING"):
    """The worker of each."""
    with psycopg.connect(postgres.url) as database:
        query = "SELECT workflow_uuid, executor_id FROM dbos.workflow_status WHERE status = %s"
        return dict(database.execute(query, [status]).fetchall())


def test_two_workers_cover_for_each_other(
    machine, postgres, data_dir, clip, analysed, recording, spotted
):
    client, programs = machine("serve", "--port=0", "--no-workers").client, {}
    for program in [machine("worker"), machine("worker")]:
        programs[program.logged(r"Worker (\S+) ")[0]] = program

    # One freezes in mid-recording, is taken for dead, and wakes while the other is at work on it.
    spotting = submit(client, "spot", recording)
    folder = data_dir / "jobs" / spotting
    eventually((folder / "work" / "segment-0.json").exists)
    sleeper = tasks(postgres)[spotting]
    programs[sleeper].worker().suspend()
    eventually(lambda: tasks(postgres).get(spotting, sleeper) != sleeper)
    programs[sleeper].worker().resume()
    assert findings(fetch(client, spotting).json()) == spotted
    first_answer = fetch(client, spotting).content, show(client, spotting)

    # Then both share a batch, and the other one is killed for good with clips in hand.
    batch = submit(client, "batch", copies(clip, 24))
    (doomed,) = set(programs) - {sleeper}
    worker = programs[doomed].worker()

    def finishers():
        done = tasks(postgres, "SUCCESS")
        return {name for task, name in done.items() if task.startswith(f"{batch}-")}

    def is_caught_at_work():
        worker.suspend()
        return doomed in tasks(postgres).values() or worker.resume()

    eventually(lambda: finishers() == set(programs))
    eventually(is_caught_at_work)
    programs[doomed].kill()

    assert analyses(client, batch) == [analysed] * 24
    assert (fetch(client, spotting).content, show(client, spotting)) == first_answer
    eventually(lambda: files_in(folder) == ["ending.json", "order.json", "results/0.json"])


def test_the_database_crashes_and_restarts_and_nothing_is_lost(
    machine, postgres, data_dir, clip, analysed
):
    service = machine("serve", "--port=0")
    client, worker = service.client, service.worker()
    assert {each.raddr.port for each in worker.net_connections()} == {postgres.port}
    done = submit(client, "analyze", clip)
    result = fetch(client, done).content
    batch = submit(client, "batch", copies(clip, 16))
    eventually(lambda: show(client, batch)["progress"])
    postgres.crash()

    refusal = post(client, "analyze", clip)
    assert "database" in problem(refusal, 503, "unavailable")["detail"]
    assert refusal.headers["retry-after"]
    assert [job["status"] for job in client.get("/v1/jobs").json()] == ["running", "succeeded"]
    assert fetch(client, done).content == result
    assert post_clip(client, clip).status_code == 200

    postgres.start()
    later = submit(client, "analyze", clip)
    assert analyses(client, batch) == [analysed] * 16
    assert findings(fetch(client, later).json()) == analysed
    assert "secret" not in service.log.read_text()
