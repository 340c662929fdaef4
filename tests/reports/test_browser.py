"""Reports, opened from disk in Chromium."""

import re
import shutil
from contextlib import contextmanager
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

from microexpr.app.pictures.view import clip_view
from microexpr.app.reports.page import Report
from microexpr.core.records import Notice
from tests.reports.known import BLINK_FRAME, COVERED, HOSTILE, SMIRK
from tests.viewer.browser import LAPTOP, TABLET, browser, watched_page  # noqa: F401


@pytest.fixture(scope="module")
def opened(browser):  # noqa: F811
    @contextmanager
    def page_of(path, plots):
        with watched_page(browser) as page:
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            expect(page.locator(".js-plotly-plot")).to_have_count(plots)
            yield page
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]

    return page_of


@pytest.fixture(scope="module")
def view(eventful, analyzer):
    """With someone's text wherever a model or a file's name can put it."""
    view = clip_view(eventful, eventful.analysis, analyzer.engine)
    text = f"</script>{HOSTILE}"
    events = [
        e.model_copy(update={"emotion": e.emotion.model_copy(update={"model": text})})
        for e in view.events
    ]
    warnings = [*view.warnings, Notice(code="gap", message=text)]
    return view.model_copy(update={"events": events, "warnings": warnings})


@pytest.fixture(scope="module")
def shared_page(opened, view, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "clip.html"
    path.write_bytes(Report("A clip", "eventful", {}, clip=view).html())
    with opened(path, plots=4) as page:
        yield page


@pytest.fixture
def page(shared_page, view):
    """At the smirk's apex."""
    shared_page.set_viewport_size(LAPTOP)
    shared_page.get_by_role("button", name="Face", exact=True).click()
    shared_page.get_by_role("button", name=str(view.events[1].apex_frame), exact=True).click()
    return shared_page


def frame(page):
    return int(page.locator(".clip-frame").inner_text().removeprefix("Frame "))


def go_to(page, number):
    page.locator(".clip-player input[type=range]").fill(str(number))


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_keys_step_through_each_frames_own_picture(page, view):
    apex = view.events[1].apex_frame
    steps = [("ArrowRight", apex + 1), ("Shift+ArrowLeft", apex - 9), ("Home", 0)]
    for key, number in [*steps, ("ArrowLeft", 0), ("End", 71)]:
        page.keyboard.press(key)
        assert frame(page) == number
        picture = page.locator(".clip-player .clip-grey").get_attribute("src")
        assert picture == view.pictures[number].face


def test_each_layer_has_its_picture_and_its_key(page, view):
    pictures, player = view.pictures[frame(page)], page.locator(".clip-player")
    page.get_by_role("button", name="Flow").click()
    expect(player.locator(".clip-flow")).to_be_visible()
    assert player.locator(".clip-flow").get_attribute("src") == pictures.flow
    expect(player.get_by_alt_text("The key")).to_be_visible()
    expect(player).to_contain_text(f"full colour is {view.scale_px:g} px")
    page.get_by_role("button", name="Magnified").click()
    assert player.locator(".clip-grey").get_attribute("src") == pictures.magnified
    expect(player.locator(".clip-badge")).to_have_text("Motion ×10")


def test_the_smirks_arrows_and_landmarks_are_on_the_images_right(page):
    middle, height = centre(page.locator(".clip-player .clip-face"))
    page.get_by_label("Landmarks").check()
    arrows, dots = (
        page.locator(f".clip-player .clip-{name} path").first.get_attribute("d")
        for name in ("arrows", "landmarks")
    )
    page.get_by_label("Landmarks").uncheck()
    shafts = np.array(re.findall(r"M([-.\d]+) ([-.\d]+)l([-.\d]+) ([-.\d]+)", arrows), float)
    x, _, right, down = shafts[np.hypot(*shafts.T[2:]).argmax()]
    assert (x > 0, right > 0, down < 0, dots.count("M")) == (True, True, True, 66)
    for region in page.locator(".clip-player .moving").all():
        assert np.greater(centre(region), (middle, height)).all()


@pytest.mark.parametrize("viewport", [LAPTOP, TABLET])
def test_one_cursor_lies_on_every_charts_own_axis(page, viewport):
    page.set_viewport_size(viewport)
    go_to(page, 40)
    page.wait_for_function(
        """() => [...document.querySelectorAll(".clip-area")].every((area) => {
            const middle = (box) => box.left + box.width / 2;
            const tick = [...area.querySelectorAll(".xtick")].find((t) => t.textContent === "40");
            const [a, b] = [tick, area.querySelector(".clip-cursor")].map(
                (each) => middle(each.getBoundingClientRect()));
            return Math.abs(a - b) < 1.5;
        })"""
    )
    chart = page.locator(".clip-area").nth(1)
    ticks = [centre(chart.locator(".xtick").get_by_text(text, exact=True)) for text in ("20", "60")]
    page.mouse.move(ticks[0][0], centre(chart)[1])
    page.mouse.down()
    assert frame(page) == 20
    page.mouse.move(ticks[1][0], centre(chart)[1], steps=3)
    page.mouse.up()
    assert frame(page) == 60
    assert page.evaluate("() => document.documentElement.scrollWidth") <= viewport["width"]


def test_the_loop_plays_the_movement_over_and_over(page):
    page.keyboard.press("Space")
    seen = page.evaluate(
        """() => new Promise((done) => {
            const label = document.querySelector(".clip-frame"), seen = [];
            new MutationObserver(() => {
                seen.push(Number(label.textContent.slice(6)));
                if (seen.filter((n, i) => n <= seen[i - 1]).length === 2) done([...seen]);
            }).observe(label, {childList: true});
        })"""
    )
    page.get_by_role("button", name="Pause").click()
    assert SMIRK[0] - 5 <= min(seen) <= SMIRK[0] + 1
    assert max(seen) <= SMIRK[2] + 5


def test_a_region_brings_its_curves_and_action_units(page):
    page.locator('.clip-player polygon[data-region="28"]').click()
    expect(page.get_by_label("Region", exact=True)).to_have_value("28")
    expect(page.locator(".clip-region li").first).to_contain_text("AU12lip corner puller")
    for chart in 0, 3:
        legend = page.locator(".clip-area").nth(chart).locator(".legendtext")
        expect(legend).to_have_text(["#28", "#25", re.compile(r"noise 0\.\d+")])
    page.keyboard.press("Escape")
    expect(page.locator(".clip-region li")).to_have_count(0)


def test_each_event_has_its_stills_and_its_emotion(page, view):
    for event, words in zip(view.events, ("brow raiser", "subject's left"), strict=True):
        page.get_by_role("button", name=str(event.apex_frame), exact=True).click()
        stills = [
            each.get_attribute("src") for each in page.locator(".clip-stills .clip-grey").all()
        ]
        marks = event.onset_frame, event.apex_frame, event.offset_frame
        assert stills == [view.pictures[number].face for number in marks]
        expect(page.locator(".clip-movement")).to_contain_text(words)
        for text in f"Emotion: {event.emotion.label}", "simulated facial actions", "not validated":
            expect(page.locator(".clip-emotion")).to_contain_text(text)


def test_blinks_and_unmeasured_frames_are_named(page):
    for number, words in (BLINK_FRAME + 3, "Blink"), (COVERED.start, "Not measured"):
        go_to(page, number)
        expect(page.locator(".clip-player .clip-badge")).to_have_text(words)
    expect(page.locator(".clip-warning").first).to_be_in_viewport()


def test_a_warning_and_a_models_name_stay_text(page):
    expect(page.locator(".clip-warning").last).to_contain_text(f"</script>{HOSTILE}")
    expect(page.locator(".clip-emotion")).to_contain_text(f"</script>{HOSTILE}")


def test_a_host_moves_the_cursor_and_the_marks(browser, view):  # noqa: F811
    static = files("microexpr.app") / "viewer" / "static"

    def serve(route):
        name = route.request.url.removeprefix("http://127.0.0.1/")
        route.fulfill(**{"path": str(static / name)} if name else {"content_type": "text/html"})

    with watched_page(browser) as page:
        page.route("**/*", serve)
        page.goto("http://127.0.0.1/")
        page.add_script_tag(content=get_plotlyjs())
        seen = page.evaluate(
            """async (text) => {
                const { mountClip } = await import("/clip/clip.js");
                const clip = mountClip(document.body, JSON.parse(text));
                clip.showEvent(1);
                clip.frame = 1000;
                clip.marks = { offset_frame: clip.frame, onset_frame: null };
                const stills = [...document.querySelectorAll(".clip-stills .clip-note")];
                const seen = [clip.marks, stills.map((each) => each.textContent)];
                clip.destroy();
                return [...seen, document.querySelectorAll(".clip").length];
            }""",
            view.model_dump_json(),
        )
    event = view.events[1]
    assert seen == [
        {"onset_frame": None, "apex_frame": event.apex_frame, "offset_frame": 71},
        [f"unseen; frame {event.onset_frame}", f"frame {event.apex_frame}", "frame 71"],
        0,
    ]


def test_analyze_reports_a_still_clip_under_any_name(run, opened, video, tmp_path):
    clip = shutil.copy(video, tmp_path / f"{HOSTILE}\udcff.mp4")
    assert run("analyze", clip, "--end-frame=4", "--report", tmp_path / "r.html")[0] == 0
    with opened(tmp_path / "r.html", plots=4) as page:
        expect(page.locator("header")).to_contain_text(rf"{HOSTILE}\udcff.mp4")
        expect(page.locator(".clip-movement")).to_contain_text("No movement found")
        expect(page.locator(".clip-emotion")).to_be_hidden()
        expect(page.locator(".clip-stills")).to_be_hidden()


def test_spot_reports_a_timeline_that_leads_to_each_events_pictures(run, opened, video, tmp_path):
    recording = shutil.copy(video, tmp_path / f"{HOSTILE}.mp4")
    assert run("spot", recording, "--report", tmp_path / "r.html")[0] == 0
    with opened(tmp_path / "r.html", plots=1) as page:
        assert page.title() == f"Events in a recording: {HOSTILE}.mp4"
        expect(page.locator(".legendtext")).to_have_text(["micro", "blink", "not measured"])
        expect(page.locator(".entry figure img")).to_have_count(8)
        page.mouse.click(*centre(page.locator(".scatterlayer .point").last))
        expect(page.locator(".entry:target")).to_contain_text("L12")
        expect(page.locator(".entry:target figcaption")).to_contain_text(
            ["Onset", "Apex", "Offset"]
        )


@pytest.mark.parametrize("command", ["evaluate", "agreement"])
def test_a_datasets_report_keeps_its_labels_as_text(run, opened, video, tmp_path, command):
    label = "<b>x</b><a href=x>y</a>"
    for subject in 1, 2, 3:
        shutil.copy(video, tmp_path / f"clip{subject}.mp4")
    rows = [
        f"{subject},clip{subject},{name},{onset},{onset + 5},{onset + 12}"
        for subject in (1, 2, 3)
        for name, onset in ((label, 6), ("smirk", 42))
    ]
    (tmp_path / "sheet.csv").write_text("\n".join(["subject,file,label,onset,apex,offset", *rows]))
    arguments = [command, tmp_path, *["--search=linear"] * (command == "evaluate")]
    status, _, err = run(*arguments, "--report", tmp_path / "r.html")
    assert status == 0, err
    with opened(tmp_path / "r.html", plots=1) as page:
        expect(page.locator(".card").first).to_contain_text(label)
        if command == "evaluate":
            expect(page.locator("#plot-0 .xtick")).to_have_text([label, "smirk"])
            expect(page.locator("#plot-0 .heatmap-label")).to_have_text(["3", "0", "0", "3"])
        expect(page.locator("a[href=x], b")).to_have_count(0)


def test_a_score_is_not_called_a_multiple_of_the_noise_that_is_drawn(page, view):
    score = view.events[1].score
    expect(page.locator(".clip-facts > div").last).to_have_text(f"{score:.1f}score")
