"""The page's files, and what is drawn for it."""

from zipfile import ZipFile

import httpx
import pytest

from tests.app.serving import problem
from tests.viewer.service import APEXES, decide, events, finished_job


def test_the_page_needs_no_key_and_may_run_only_its_own_scripts(client):
    page = httpx.get(client.base_url, trust_env=False)
    policy = page.headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "connect-src 'self'"} <= set(policy)
    script = client.get("/static/plotly.min.js")
    again = client.get(script.url, headers={"If-None-Match": script.headers["etag"]})
    assert (script.headers["cache-control"], again.status_code) == ("no-cache", 304)


@pytest.mark.parametrize("path", ["absent.js", "review", "%2e%2e/review.py", "%00", "x" * 300])
def test_nothing_else_is_served_as_a_file(client, path):
    problem(client.get(f"/static/{path}"), 404, "not_found")


def test_an_event_opens_with_its_own_frame_numbers_and_some_around_it(client, footage):
    job = finished_job(client, "spot", footage / "interview.mp4", first_frame_number="1000")
    event = events(client, job)[1]
    view = client.get(f"{job}/events/1/view").json()
    numbers = view["frame_numbers"]
    assert numbers[0] < event["onset_frame"] < event["offset_frame"] < numbers[-1]
    [shown] = view["events"]
    assert shown.items() <= event.items()
    assert len(view["pictures"]) == len(numbers)
    motion = [sum(x * x + y * y for x, y in frame) for frame in view["geometry"]["arrows"]]
    assert numbers[motion.index(max(motion))] == pytest.approx(1000 + APEXES["4"], abs=1)

    decide(client, job, 1, offset_frame=numbers[-1] + 5)
    assert client.get(f"{job}/events/1/view").json()["frame_numbers"][-1] > numbers[-1] + 5


@pytest.mark.parametrize("route", ["view", "report", "events/3/view", "events/-1/view"])
def test_what_a_recording_lacks_is_not_found(client, recording, route):
    problem(client.get(f"{recording}/{route}"), 404, "not_found")


def test_a_batch_is_laid_out_with_a_line_for_each_clip(client, footage, tmp_path):
    with ZipFile(tmp_path / "clips.zip", "w") as clips:
        clips.write(footage / "smile.mp4", "a.mp4")
        clips.writestr("b.mp4", b"")
    job = finished_job(client, "batch", tmp_path / "clips.zip")
    good, bad = client.get(f"{job}/report").json()["sections"][0]["rows"]
    assert (good[:2], bad) == (["a.mp4", "1"], ["b.mp4", "–", "The file is empty."])
    problem(client.get(f"{job}/review"), 404, "not_found")
