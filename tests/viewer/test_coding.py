"""Reviewing a recording from the keyboard, in a browser."""

import re

from playwright.sync_api import expect

from tests.viewer.service import HOSTILE, decisions, events, rows

REVIEW = re.compile("/review$")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator(".saved")).to_have_text("Saved")


def showing(page, frame):
    expect(page.locator(".clip-frame")).to_have_text(f"Frame {frame}")


def test_events_are_reviewed_by_key_and_exported(visit, client, recording):
    found = events(client, recording)
    first, second, third = sorted(range(3), key=lambda index: found[index]["rank"])
    apex = found[first]["apex_frame"]
    with visit(recording) as page:
        showing(page, apex)
        expect(page.locator(".timeline")).to_contain_text("blink")
        press(page, "ArrowRight", "p", "a", "ArrowDown", "r", "ArrowDown", "l")
        page.keyboard.type(HOSTILE)
        press(page, "Enter")
        expect(page.locator(".events li").nth(2)).to_contain_text(HOSTILE)
        page.get_by_label("Subject").press_sequentially("pair 1")
        saved(page)

        page.reload()
        showing(page, found[third]["apex_frame"])
        expect(page.locator(".sheet")).to_contain_text("2 accepted, 1 rejected, 0 left")
        expect(page.get_by_role("button", name=f"Accepted as {HOSTILE}")).to_be_visible()
        assert page.locator("img[src=x]").count() == 0
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the coding sheet").click()
        assert download.value.suggested_filename == "interview.review.csv"
        sheet = rows(download.value.path().read_bytes())

    guess = found[first]["emotion"]["label"]
    assert decisions(client, recording) == {
        first: {"verdict": "accepted", "label": guess, "apex_frame": apex + 1},
        second: {"verdict": "rejected"},
        third: {"verdict": "accepted", "label": HOSTILE},
    }
    assert {(row["subject"], row["label"], int(row["apex"])) for row in sheet} == {
        ("pair 1", guess, apex + 1),
        ("pair 1", f"'{HOSTILE}", found[third]["apex_frame"]),
    }


def test_a_typed_label_goes_to_its_own_event_and_keeps_its_number(visit, client, recording):
    with visit(f"{recording}/events/0") as page:
        page.get_by_role("button", name="Strongest first").click()
        for count, label in enumerate(("joy", "anger"), 1):
            press(page, "l")
            page.keyboard.type(label)
            # Enter and ↓, with no time between them.
            page.evaluate("""() => {
                document.querySelector("dialog [value=yes]").click();
                const down = new KeyboardEvent("keydown", {key: "ArrowDown", bubbles: true});
                document.body.dispatchEvent(down);
            }""")
            expect(page.locator(".sheet")).to_contain_text(f"{count} accepted")
        press(page, "5")
        saved(page)
    labels = {index: each["label"] for index, each in decisions(client, recording).items()}
    assert labels == {0: "joy", 1: "anger", 2: "joy"}


def test_choices_in_the_player_stay_and_leave_the_keys_working(visit, client, recording):
    with visit(f"{recording}/events/0") as page:
        page.get_by_role("button", name="Strongest first").click()
        page.get_by_role("button", name="Magnified").click()
        page.get_by_label("Landmarks").check()
        speed = page.get_by_label("Speed")
        speed.dispatch_event("pointerdown")
        speed.focus()
        speed.select_option("1")
        press(page, "ArrowDown")
        showing(page, events(client, recording)[1]["apex_frame"])
        assert page.locator(".clip-player .clip-face").get_attribute("data-layer") == "magnified"
        assert page.get_by_label("Landmarks").is_checked()


def test_quick_keys_that_could_not_be_sent_outlive_a_reload(visit, client, recording):
    with visit(f"{recording}/events/0", refusals=[502]) as page:
        page.get_by_role("button", name="Strongest first").click()
        page.route(REVIEW, lambda route: route.fulfill(status=502, body="Bad Gateway"))
        press(page, "r", "1", "2", "ArrowDown", "a", "u", "r", "ArrowDown", "r", "4")
        expect(page.locator(".saved")).to_have_text("Not saved yet")
        expect(page.locator(".sheet")).to_contain_text("2 accepted, 1 rejected")
        address = page.url
        page.goto("about:blank")
        page.unroute(REVIEW)
        assert decisions(client, recording) == {}
        page.goto(address)
        saved(page)
    assert decisions(client, recording) == {
        0: {"verdict": "accepted", "label": "others"},
        1: {"verdict": "rejected"},
        2: {"verdict": "accepted", "label": "surprise"},
    }


def test_two_tabs_keep_each_others_work(visit, client, recording):
    apex = events(client, recording)[0]["apex_frame"]
    with visit(f"{recording}/events/0") as one, visit(f"{recording}/events/0") as other:
        showing(one, apex)
        saved(other)
        press(other, "r")
        saved(other)
        press(one, "ArrowLeft", "p")
        expect(one.locator(".sheet")).to_contain_text("1 rejected")
        other.evaluate("dispatchEvent(new Event('focus'))")
        expect(other.get_by_role("button", name=f"Apex {apex - 1} (moved)")).to_be_visible()
    assert decisions(client, recording) == {0: {"verdict": "rejected", "apex_frame": apex - 1}}


def test_an_end_moves_past_the_frames_shown_but_not_past_the_apex(visit, client, recording):
    event = events(client, recording)[1]
    with visit(f"{recording}/events/0", refusals=[422]) as page:
        mark = page.locator(".timeline .scatterlayer .trace:has(.errorbar) .point").nth(1)
        mark.hover(force=True)
        expect(page.locator(".timeline .hovertext")).to_be_visible()
        mark.click(force=True)
        showing(page, event["apex_frame"])
        press(page, "End", "i")
        expect(page.locator(".decision [role=alert]")).to_contain_text("apex between them")
        assert page.locator(".saved").inner_text() == "Refused"
        expect(page.get_by_role("button", name=f"Onset {event['onset_frame']}")).to_be_visible()

        edge = int(page.locator(".clip-frame").inner_text().removeprefix("Frame "))
        press(page, "o")
        showing(page, edge)
        press(page, "ArrowRight")
        showing(page, edge + 1)
    assert decisions(client, recording) == {1: {"offset_frame": edge}}
