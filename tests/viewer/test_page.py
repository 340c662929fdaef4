"""Starting, failing and looking around, in a browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from microexpr.app.reports.section import WARNING, Section
from microexpr.app.viewer.layout import Layout
from tests.viewer.browser import TABLET, watched_page
from tests.viewer.service import FIRST_IMAGE, FPS, HOSTILE, KEY, decisions, events, finished_job


def give(page, button, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(files)


def answer(page, label, text):
    page.get_by_role("dialog").get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def job_of(page):
    page.wait_for_url(re.compile("#/jobs/"))
    return "/v1" + re.search(r"/jobs/\w+", page.url)[0]


def test_a_clip_is_uploaded_scrubbed_coded_and_deleted(visit, server, footage):
    client = server.client
    with visit() as page:
        give(page, "Choose a file", footage / "smile.mp4")
        job, frame = job_of(page), page.locator(".clip-frame")
        expect(page.locator(".clip-emotion")).to_contain_text("not validated")
        apex = events(client, job)[0]["apex_frame"]
        expect(frame).to_have_text(f"Frame {apex}")

        page.locator(".clip-player input[type=range]").fill("3")
        expect(frame).to_have_text("Frame 3")
        page.keyboard.press("ArrowLeft")
        expect(frame).to_have_text("Frame 2")
        page.keyboard.press("i")
        page.locator('.clip-player polygon[data-region="26"]').click()
        expect(page.locator(".clip-region")).to_contain_text("AU12")
        expect(page.locator(".saved")).to_have_text("Saved")
        assert decisions(client, job) == {0: {"onset_frame": 2}}

        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Events as measured").click()
        assert download.value.suggested_filename == "smile.events.csv"
        assert (
            download.value.path().read_bytes() == client.get(f"{job}/result?format=events").content
        )

        expect(page.get_by_text("keeps this upload")).to_be_visible()
        page.get_by_role("button", name="Delete smile.mp4").click()
        page.get_by_role("button", name="Delete it").click()
        page.wait_for_url(re.compile("#/jobs$"))
    assert not (server.log.parent / job.removeprefix("/v1/")).exists()


def test_a_folder_of_frames_is_packed_and_its_rate_asked_for(visit, client, footage, tmp_path):
    folder = shutil.copytree(footage / "EP01", tmp_path / "Übung 1")
    (folder / "consent.txt").write_text("private")
    with visit() as page:
        give(page, "Choose a folder", folder)
        answer(page, "Frames a second", str(FPS))
        expect(page.get_by_role("heading", level=1)).to_have_text("Übung 1.zip")
        expect(page.locator(".clip-frame")).to_be_visible()
        clip = client.get(f"{job_of(page)}/result").json()["clip"]
    assert (clip["frame_numbers"], clip["fps"]) == ([*range(FIRST_IMAGE, FIRST_IMAGE + 24)], FPS)


def test_a_dropped_folder_is_read_like_a_chosen_one(visit, footage):
    with visit() as page:
        box = page.locator(".drop").bounding_box()
        data = {"items": [], "files": [str(footage / "EP01")], "dragOperationsMask": 1}
        devtools = page.context.new_cdp_session(page)
        for step in ("dragEnter", "dragOver", "drop"):
            place = {"x": box["x"] + 20, "y": box["y"] + 20}
            devtools.send("Input.dispatchDragEvent", {"type": step, "data": data, **place})
        answer(page, "Frames a second", str(FPS))
        expect(page.get_by_role("heading", level=1)).to_have_text("EP01.zip")
        expect(page.locator(".events li")).to_have_count(1)


def test_a_rate_that_turns_out_to_be_missing_needs_no_second_pick(visit, footage):
    unnamed = {
        "name": "frames",
        "mimeType": "text/plain",
        "buffer": (footage / "EP02.zip").read_bytes(),
    }
    with visit() as page:
        give(page, "Choose a file", unnamed)
        page.get_by_role("button", name="Give the frame rate").click()
        answer(page, "Frames a second", str(FPS))
        expect(page.locator(".clip-frame")).to_be_visible()


@pytest.mark.parametrize(("kind", "count"), [("A short clip", 1), ("A whole recording", 4)])
def test_a_sample_is_labelled_simulated_and_shows_its_movements(visit, kind, count):
    with visit(viewport=TABLET) as page:
        page.get_by_text(kind).click()
        page.get_by_role("button", name="Try a sample").click()
        expect(page.get_by_text("Simulated", exact=True)).to_be_visible()
        expect(page.locator(".clip-frame")).to_be_visible()
        assert page.locator(".events li").count() == count
        assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["width"]


def test_a_bad_file_is_explained_and_its_name_stays_text(visit):
    name = f"{HOSTILE}.mp4"
    with visit() as page:
        give(
            page, "Choose a file", {"name": name, "mimeType": "video/mp4", "buffer": b"notes " * 99}
        )
        expect(page.get_by_role("alert")).to_contain_text("This file can't be read")
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        page.get_by_role("link", name="Jobs").click()
        expect(page.get_by_role("row").nth(1)).to_contain_text(name)
        expect(page.get_by_role("row").nth(1)).to_contain_text("Failed")
        page.get_by_role("button", name=f"Delete {name}").first.click()
        expect(page.get_by_role("dialog")).to_contain_text(name)
        assert page.locator("img[src=x]").count() == 0


def test_a_job_that_kept_no_upload_still_shows_its_warnings(visit, client, footage):
    with visit(finished_job(client, "analyze", footage / "smile.mp4", keep="false")) as page:
        expect(page.get_by_text("the upload was not kept")).to_be_visible()
        expect(page.get_by_text(f"At {FPS} frames a second")).to_be_visible()


def test_a_warning_among_a_reports_rows_stands_out(visit):
    section = Section("Data", [("Rows", "6"), (WARNING, "Few subjects")])
    layout = Layout.of([section], []).model_dump()
    with visit("/jobs") as page:
        page.route("**/report", lambda route: route.fulfill(json=layout))
        page.get_by_role("link", name="Models").click()
        expect(page.locator("tr.warning td")).to_have_text(["Few subjects"])


def test_a_job_that_is_gone_is_said_to_be(visit):
    with visit("/jobs/0123", refusals=[404]) as page:
        expect(page.get_by_role("alert")).to_contain_text("may have been deleted")


def test_the_list_of_jobs_says_why_it_is_stale_and_recovers(visit, recording):
    listing = re.compile(r"/v1/jobs\?")
    with visit("/jobs", refusals=[503]) as page:
        expect(page.get_by_role("link", name="interview.mp4").first).to_be_visible()
        page.route(listing, lambda route: route.fulfill(status=503))
        expect(page.get_by_role("alert")).to_contain_text("answered 503")
        page.route(listing, lambda route: route.fulfill(json=[]))
        expect(page.get_by_text("There are no jobs here")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_running_job_is_followed_past_a_proxys_refusal(visit, client, recording):
    running = client.get(recording).json() | {"status": "running"}
    answers = [{"json": running}, {"status": 503}]
    with visit("/jobs", refusals=[503]) as page:
        page.route(f"**{recording}", lambda route: route.fulfill(**answers.pop(0)), times=2)
        page.goto(f"{client.base_url}/#{recording.removeprefix('/v1')}")
        expect(page.locator(".events li")).to_have_count(3)
    assert answers == []


def test_the_key_is_asked_for_until_it_is_right_and_then_remembered(browser, client):
    with watched_page(browser, refusals=[401]) as page:
        page.goto(f"{client.base_url}/#/models")
        answer(page, "API key", "a guess")
        expect(page.get_by_role("dialog")).to_contain_text("not accepted")
        answer(page, "API key", KEY)
        expect(page.get_by_text("Not validated on real clips")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Predicted class")).to_be_visible()
        assert KEY not in page.url


def test_it_works_behind_a_path_prefix(visit, client, recording):
    prefix, requested = f"{client.base_url}/lab/faces/", []

    def proxy(route):
        requested.append(url := route.request.url)
        route.fulfill(response=route.fetch(url=url.replace("/lab/faces/", "/"), timeout=0))

    with visit("/jobs") as page:
        page.goto("about:blank")
        page.route("http://**/*", proxy)
        page.goto(f"{prefix}#{recording.removeprefix('/v1')}")
        expect(page.locator(".clip-frame")).to_be_visible()
        assert page.get_by_role("link", name="API").evaluate("a => a.href") == f"{prefix}docs"
    assert all(url.startswith(prefix) for url in requested)
    assert any(url.endswith("/view") for url in requested)


def test_swagger_ui_uploads_a_clip(browser, client, footage):
    with watched_page(browser) as page:
        page.goto(f"{client.base_url}/docs")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill(KEY)
        page.get_by_role("button", name="Apply credentials").click()
        page.locator(".modal-ux .close-modal").click()
        operation = page.locator(".opblock", has=page.locator('[data-path="/v1/analyze"]'))
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        operation.locator("input[type=file]").set_input_files(footage / "smile.mp4")
        operation.get_by_role("button", name="Execute").click()
        response = operation.locator(".live-responses-table .response")
        expect(response.locator(".response-col_status")).to_have_text("200")
        expect(response).to_contain_text('"name": "AU12"')
