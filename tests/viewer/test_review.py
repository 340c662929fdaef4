"""A coder's review over HTTP, and on disk."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from microexpr.app.viewer.review_file import ReviewFile
from tests.app.serving import problem
from tests.viewer.service import decide, decisions, events, finished_job

FORMAT_1 = """{"subject": "P07", "format_version": 1, "revision": 3, "decisions":
{"2": {"verdict": "accepted", "label": "joy", "onset_frame": 0}, "5": {"verdict": "rejected"}}}"""


def test_a_change_touches_only_the_fields_that_it_names(client, recording):
    measured = events(client, recording)
    decide(client, recording, 0, verdict="accepted", label=" joy ")
    client.patch(f"{recording}/review", json={"subject": "P07"})
    decide(client, recording, 0, onset_frame=0)
    review = decide(client, recording, 0, verdict=None).json()
    assert decisions(client, recording) == {0: {"label": "joy", "onset_frame": 0}}
    assert (review["subject"], review["revision"]) == ("P07", 4)
    assert events(client, recording) == measured


def test_changes_that_arrive_together_all_stay(client, recording):
    found = events(client, recording)
    wanted = {
        index: {"verdict": "accepted", "label": f"own {index}"}
        | {mark: event[mark] + 1 for mark in ("onset_frame", "apex_frame", "offset_frame")}
        for index, event in enumerate(found)
    }
    changes = [(index, dict([field])) for index, own in wanted.items() for field in own.items()]
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda each: decide(client, recording, each[0], **each[1]), changes))
    assert decisions(client, recording) == wanted


@pytest.mark.parametrize(
    ("index", "decision", "status", "words"),
    [
        (0, {"onset_frame": 60}, 422, "must come after the onset"),
        (0, {"apex_frame": 0}, 422, "apex between"),
        (2, {"offset_frame": 130}, 422, "no frame 130"),
        (0, {"label": " "}, 422, "label"),
        (0, {"label": "two\nlines"}, 422, "label"),
        (0, {"verdict": "maybe"}, 422, "verdict"),
        (0, {"lable": "joy"}, 422, "lable"),
        (3, {"verdict": "accepted"}, 404, "no event 3"),
        (-1, {"verdict": "accepted"}, 404, "no event -1"),
    ],
)
def test_a_change_that_does_not_fit_is_refused_whole(
    client, recording, index, decision, status, words
):
    change = {"subject": "P07", "decisions": {1: {"verdict": "rejected"}, index: decision}}
    answer = client.patch(f"{recording}/review", json=change)
    assert words in problem(answer, status, {404: "not_found", 422: "bad_option"}[status])["detail"]
    assert client.get(f"{recording}/review").json()["revision"] == 0


def test_a_result_is_read_only_for_the_first_change(server, footage):
    job = finished_job(server.client, "analyze", footage / "smile.mp4")
    decide(server.client, job, 0, verdict="accepted")
    (server.log.parent / job.removeprefix("/v1/") / "results" / "0.json").write_text("unread")
    assert decide(server.client, job, 0, label="joy").json()["revision"] == 2
    server.client.delete(job)
    problem(server.client.get(f"{job}/review"), 404, "not_found")


def test_an_endless_body_is_refused(client, recording):
    answer = client.patch(f"{recording}/review", json={"subject": "x" * 2**20})
    problem(answer, 413, "too_large")


@pytest.mark.parametrize(
    ("stored", "words"),
    [('{"format_version": 2, "coders": []}', "later microexpr"), ('{"format_v', "damaged")],
)
def test_a_review_that_cannot_be_read_is_not_replaced(server, recording, stored, words):
    path = server.log.parent / recording.removeprefix("/v1/") / "review.json"
    path.write_text(stored)
    answer = decide(server.client, recording, 0, verdict="rejected")
    assert words in problem(answer, 503, "unavailable")["detail"]
    assert path.read_text() == stored


def test_the_first_format_is_still_read(tmp_path):
    (tmp_path / "review.json").write_text(FORMAT_1)
    review = ReviewFile(tmp_path).read()
    assert (review.subject, review.decisions[5].verdict) == ("P07", "rejected")
    assert (review.decisions[2].label, review.decisions[2].onset_frame) == ("joy", 0)


def test_a_job_that_kept_no_upload_has_a_sheet_but_no_pictures(client, footage):
    job = finished_job(client, "analyze", footage / "smile.mp4", keep="false")
    decide(client, job, 0, verdict="accepted", label="joy")
    assert "smile,smile.mp4,joy," in client.get(f"{job}/review/sheet").text
    assert "keep=true" in problem(client.get(f"{job}/view"), 404, "not_found")["detail"]
    client.delete(job)
    problem(decide(client, job, 0, verdict="rejected"), 404, "not_found")
