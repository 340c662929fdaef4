"""Each kind of job over HTTP, on a real service with its own worker."""

import csv
import io
import json
import os
from zipfile import ZipFile

import numpy as np
import psutil
import pytest

from microexpr.core.exports.export import export
from microexpr.core.results import Analysis
from microexpr.models.experiments.evaluate import evaluate_dataset
from microexpr.models.extraction.cache import FeatureCache
from microexpr.models.extraction.dataset import Extractor
from microexpr.models.options import EvaluateOptions
from tests.app.serving import eventually, post_clip, problem
from tests.jobs.running import (
    Program,
    ended,
    fetch,
    files_in,
    findings,
    post,
    show,
    submit,
    zipped,
)

RESULT_ONLY = ["ending.json", "order.json", "results/0.json"]


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("service") / "data"


@pytest.fixture(scope="module")
def service(data_dir, lab):
    settings = {"data_dir": data_dir, "datasets_dir": lab.parent}
    program = Program(["serve", "--port=0"], settings, data_dir.with_name("log"))
    yield program
    program.kill()
    assert "Traceback" not in program.log.read_text()


@pytest.fixture(scope="module")
def client(service):
    return service.client


@pytest.fixture
def left(data_dir):
    """Wait until a job's folder holds just these files."""
    return lambda job_id, names: eventually(lambda: files_in(data_dir / "jobs" / job_id) == names)


@pytest.fixture(scope="module")
def lab_zip(lab):
    return zipped({f"Lab/{path.name}": path.read_bytes() for path in lab.iterdir()})


def rows(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_clip_gets_the_librarys_analysis_and_its_upload_is_deleted(client, clip, analysed, left):
    response = post(client, "analyze", clip)
    job = response.json()

    assert (response.status_code, job["status"], job["progress"]) == (202, "queued", 0)
    assert response.headers["location"] == f"/v1/jobs/{job['id']}"
    assert findings(fetch(client, job["id"]).json()) == analysed
    assert show(client, job["id"])["progress"] == 1
    left(job["id"], RESULT_ONLY)


def test_a_kept_upload_stays_until_the_job_is_deleted(client, clip, data_dir, left):
    job_id = submit(client, "analyze", clip, keep=True)

    assert "data:image/" in fetch(client, job_id, "html").text
    left(job_id, sorted([*RESULT_ONLY, "input/upload"]))
    assert client.delete(f"/v1/jobs/{job_id}").status_code == 204
    problem(client.get(f"/v1/jobs/{job_id}"), 404, "not_found")
    eventually(lambda: not (data_dir / "jobs" / job_id).exists())


def test_exports_name_the_upload_and_nothing_on_the_server(client, clip):
    job_id = submit(client, "analyze", ("C:\\films\\=sü 1.mp4", clip.read_bytes()))
    result = Analysis.model_validate_json(fetch(client, job_id).content)
    answers = {form: fetch(client, job_id, form) for form in show(client, job_id)["formats"]}

    assert set(answers) == {"json", "html", "events", "curves", "npz", "eaf", "vtt"}
    for form in ("events", "curves", "vtt"):
        assert answers[form].content == export(result, form, "=sü 1.mp4")
    assert rows(answers["events"])[0]["source"] == "'=sü 1.mp4"
    assert np.load(io.BytesIO(answers["npz"].content))["source"] == "=sü 1.mp4"
    assert 'MEDIA_URL="file:///%3Ds%C3%BC%201.mp4"' in answers["eaf"].text
    assert answers["vtt"].headers["content-disposition"] == (
        "attachment; filename*=utf-8''%3Ds%C3%BC%201.vtt"
    )
    refusal = client.get(f"/v1/jobs/{job_id}/result", params={"format": "clips"})
    assert problem(refusal, 422, "bad_option")["field"] == "format"


def test_a_bad_clip_fails_its_job_with_the_reason(client, lab, left):
    job = ended(client, submit(client, "analyze", lab / "wall.mp4"))

    assert (job["status"], job["error"]["code"]) == ("failed", "no_face")
    answer = problem(client.get(f"/v1/jobs/{job['id']}/result"), 409, "no_result")
    assert job["error"]["detail"] in answer["detail"]
    left(job["id"], ["ending.json", "order.json"])


def test_a_recording_shows_rising_progress_and_gets_the_librarys_result(client, recording, spotted):
    job_id, seen = submit(client, "spot", recording), []

    def has_ended():
        seen.append(show(client, job_id))
        return seen[-1]["ended_at"]

    eventually(has_ended)
    progress = [job["progress"] for job in seen]
    assert progress == sorted(progress)
    assert any(0 < job["progress"] < 1 and job["status"] == "running" for job in seen)
    assert findings(fetch(client, job_id).json()) == spotted
    assert len(rows(fetch(client, job_id, "events"))) == len(spotted["events"])
    assert "Candidates for a coder" in fetch(client, job_id, "html").text
    assert "curves" not in seen[-1]["formats"]


def test_a_clip_passes_long_jobs_and_these_stop_when_cancelled(
    client, service, recording, clip, data_dir, left
):
    long_jobs = [submit(client, "spot", recording, keep=True) for _ in range(4)]
    fetch(client, submit(client, "analyze", clip))
    assert show(client, long_jobs[-1])["status"] == "queued"

    for job_id in reversed(long_jobs):
        was_open = not show(client, job_id)["ended_at"]
        assert client.delete(f"/v1/jobs/{job_id}").status_code == 204
        assert was_open or job_id != long_jobs[-1]
    # The lane holds one at a time, so the cancelled work has stopped once this is done.
    fetch(client, submit(client, "spot", clip))
    for job_id in long_jobs[-2:]:
        assert show(client, job_id)["status"] == "cancelled"
        problem(client.get(f"/v1/jobs/{job_id}/result"), 409, "no_result")
        left(job_id, ["ending.json", "order.json"])


def test_a_batch_outlasts_its_bad_clips(client, clip, lab, analysed, left):
    members = {
        "a/good.mp4": clip.read_bytes(),
        "a/notes.mp4": b"These are notes.",
        "b/good.mp4": clip.read_bytes(),
        "b/wall.mp4": (lab / "wall.mp4").read_bytes(),
        "readme.txt": b"",
    }
    job_id = submit(client, "batch", zipped(members))
    clips = fetch(client, job_id).json()["clips"]

    assert [(each["name"], each["error"] and each["error"]["code"]) for each in clips] == [
        ("a/good.mp4", None),
        ("a/notes.mp4", "undecodable"),
        ("b/good.mp4", None),
        ("b/wall.mp4", "no_face"),
    ]
    assert findings(clips[0]["analysis"]) == findings(clips[2]["analysis"]) == analysed
    assert [(row["events"], row["error"]) for row in rows(fetch(client, job_id, "clips"))] == [
        ("1", ""),
        ("", "undecodable"),
        ("1", ""),
        ("", "no_face"),
    ]
    good = ["a/good.mp4", "b/good.mp4"]
    assert [row["source"] for row in rows(fetch(client, job_id, "events"))] == good
    assert len(rows(fetch(client, job_id, "curves"))) == 2 * analysed["clip"]["frames"]
    with ZipFile(io.BytesIO(fetch(client, job_id, "vtt").content)) as archive:
        assert archive.namelist() == [f"{name}.vtt" for name in good]
        assert archive.read("b/good.mp4.vtt").startswith(b"WEBVTT")
    left(job_id, ["ending.json", "order.json", *(f"results/{n}.json" for n in range(4))])


def test_a_batch_reads_the_datasets_folder_and_leaves_it_as_it_was(client, lab):
    before = files_in(lab.parent)
    clips = fetch(client, submit(client, "batch", dataset="lab", end_frame=10)).json()["clips"]

    assert [each["name"] for each in clips] == [name for name in before if name.endswith(".mp4")]
    assert clips[0]["analysis"]["clip"]["frames"] == 11
    assert files_in(lab.parent) == before


def test_an_evaluation_is_the_librarys_from_a_zip_and_from_a_path(
    client, analyzer, lab, lab_zip, data_dir, tmp_path, left
):
    extractor = Extractor(analyzer.engine, FeatureCache(tmp_path))
    expected = evaluate_dataset(lab, EvaluateOptions(search="linear"), extractor)
    uploaded = submit(client, "evaluate", lab_zip, search="linear")
    fetch(client, uploaded)
    left(uploaded, RESULT_ONLY)
    assert not (data_dir / "cache").exists()
    named = submit(client, "evaluate", dataset="lab", labels="lab/sheet.csv", search="linear")

    for job_id, folder in ((uploaded, "Lab"), (named, "lab")):
        answer, page = fetch(client, job_id), fetch(client, job_id, "html")
        result = answer.json()
        assert result["predictions"] == json.loads(expected.model_dump_json())["predictions"]
        assert (result["data"]["folder"], result["data"]["sheet"]) == (
            folder,
            f"{folder}/sheet.csv",
        )
        assert [failure["code"] for failure in result["data"]["failed"]] == ["no_face"]
        assert str(tmp_path.parent) not in answer.text + page.text


def test_a_trained_model_is_served_and_its_name_is_then_taken(client, lab_zip, clip):
    fields = {"name": "ours", "search": "linear", "simulated": True}
    job_id = submit(client, "train", lab_zip, **fields)

    assert fetch(client, job_id).json()["card"] == client.get("/v1/models/ours").json()
    assert "ours" in fetch(client, job_id, "html").text
    emotion = post_clip(client, clip, model="ours").json()["emotion"]
    assert (emotion["model"], emotion["label"]) == ("ours", "positive")
    assert problem(post(client, "train", lab_zip, **fields), 422, "bad_option")["field"] == "name"


def test_the_names_in_a_sheet_reach_nothing_outside_the_zip(client, lab, clip, tmp_path):
    outside = [clip, os.path.relpath(clip, tmp_path), "../" * 20 + str(clip)]
    sheet = "subject,file,label\n" + "".join(f"1,{name},positive\n" for name in outside)
    members = {"sheet.csv": sheet, "other.mp4": clip.read_bytes()}
    error = ended(client, submit(client, "evaluate", zipped(members)))["error"]

    assert error["code"] == "bad_dataset"
    assert error["detail"].count("No clip named") == 3


def test_an_empty_upload_is_not_replaced_by_the_servers_folder_of_that_name(client):
    job = ended(client, submit(client, "batch", ("lab.zip", b""), dataset="lab"))

    assert (job["status"], job["error"]["field"]) == ("failed", "file")


@pytest.mark.parametrize("kind", ["batch", "evaluate"])
def test_errors_give_paths_as_the_caller_knows_them(client, kind, tmp_path):
    upload = zipped({"Lab/empty/readme.txt": ""})
    error = ended(client, submit(client, kind, upload, dataset="Lab/empty"))["error"]

    assert error["code"] == "bad_dataset"
    assert error["detail"].startswith(("Lab/empty holds no videos", "lab.zip holds no videos"))


@pytest.mark.parametrize(
    ("kind", "fields", "at_fault"),
    [
        ("spot", {}, "file"),
        ("batch", {}, "file"),
        ("batch", {"dataset": "lab", "model": "absent"}, "model"),
        ("batch", {"dataset": "lab", "colour": "red"}, "colour"),
        ("batch", {"dataset": "../lab"}, "dataset"),
        ("evaluate", {"dataset": "lab", "labels": "../sheet.csv"}, "labels"),
        ("evaluate", {"dataset": "lab", "test_dataset": "absent"}, "test_dataset"),
        ("train", {"dataset": "lab"}, "name"),
        ("train", {"dataset": "lab", "name": "../model"}, "name"),
    ],
)
def test_a_job_that_could_only_fail_is_refused_at_once(client, data_dir, kind, fields, at_fault):
    before = set(data_dir.glob("jobs/*/order.json"))

    assert problem(post(client, kind, **fields), 422, "bad_option")["field"] == at_fault
    assert set(data_dir.glob("jobs/*/order.json")) == before


def test_jobs_are_listed_newest_first_and_can_be_narrowed(client, clip, lab):
    good, bad = submit(client, "analyze", clip), submit(client, "spot", lab / "sheet.csv")
    ended(client, good), ended(client, bad)

    def listed(**query):
        return [job["id"] for job in client.get("/v1/jobs", params=query).json()]

    assert listed(limit=2) == [bad, good]
    assert listed(limit=1, offset=1) == listed(limit=1, kind="analyze") == [good]
    assert listed(limit=1, status="succeeded") == [good]
    for unknown in ("0" * 32, "identity", "%2e%2e"):
        problem(client.delete(f"/v1/jobs/{unknown}"), 404, "not_found")


def test_the_worker_yields_to_the_service_and_opens_no_port(service, client, clip):
    fetch(client, submit(client, "analyze", clip))
    own, worker = psutil.Process(service.process.pid), service.worker()

    assert worker.nice() > own.nice() or own.nice() == 19
    assert worker.net_connections() == []
    assert {each.laddr.port for each in own.net_connections()} == {client.base_url.port}
