"""Each export, read back as its users would read it."""

import csv
import io
import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import microexpr
from microexpr.core.exports.formats import Format
from microexpr.core.options import Options
from tests.spotting.interview import FPS, FRAMES, apexes

AWKWARD = '=1+1, "<b>é</b>" --> &\n\n\x01'


@pytest.fixture(scope="module")
def analysed(analyzer, interview):
    return analyzer.analyze(interview, Options(end_frame=45, clm_xy=True))


@pytest.fixture(params=["spotted", "analysed"])
def result(request):
    return request.getfixturevalue(request.param)


def table(result, form, source="interview.mkv"):
    text = microexpr.export(result, form, source).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def with_events(result, **changes):
    return result.model_copy(
        update={"events": [event.model_copy(update=changes) for event in result.events]}
    )


def relabelled(result, **changes):
    return with_events(result, emotion=result.events[0].emotion.model_copy(update=changes))


def elan_tiers(result, source="interview.mkv"):
    root = ElementTree.fromstring(microexpr.export(result, "eaf", source))
    ms = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")}
    return {
        tier.get("TIER_ID"): [
            (ms[each.get("TIME_SLOT_REF1")], ms[each.get("TIME_SLOT_REF2")], each[0].text)
            for each in tier.iter("ALIGNABLE_ANNOTATION")
        ]
        for tier in root.iter("TIER")
    }


def test_events_have_a_row_each(result):
    rows, first = table(result, "events"), result.events[0]
    assert [int(row["apex_frame"]) for row in rows] == apexes(result)
    assert float(rows[0]["onset_seconds"]) == pytest.approx(first.onset_frame / FPS)
    assert float(rows[0]["mdmo_angle_36"]) == pytest.approx(first.mdmo.vector[-1], abs=1e-6)
    assert rows[0]["regions"].split() == [*map(str, first.regions)]


def test_curves_have_a_row_a_frame(result):
    rows = table(result, "curves")
    assert [int(row["frame"]) for row in rows] == result.clip.frame_numbers.tolist()
    assert float(rows[24]["flow_px_26"]) == pytest.approx(result.curves.flow[24, 25], abs=1e-8)
    assert float(rows[24]["clm_px_48"]) == pytest.approx(result.curves.clm[24, 48], abs=1e-8)


def test_arrays_load_without_pickle_even_with_unknown_values(spotted):
    unknown = with_events(spotted, offset_frame=None, emotion=None)
    arrays = dict(np.load(io.BytesIO(microexpr.export(unknown, "npz", AWKWARD))))
    assert arrays["source"] == AWKWARD
    assert arrays["event_apex_frame"].tolist() == apexes(spotted)
    assert np.isnan(arrays["event_offset_frame"]).all()
    assert (arrays["event_mdmo"].shape, arrays["flow_px"].shape) == ((7, 72), (FRAMES, 36))


def test_elan_annotations_cover_their_last_frame(result):
    spans = [(40 * event.onset_frame, 40 * event.offset_frame + 40) for event in result.events]
    assert [each[:2] for each in elan_tiers(result)["micro"]] == spans


def test_elan_tiers_hold_no_overlaps(spotted):
    tiers = elan_tiers(with_events(spotted, offset_frame=FRAMES - 1))
    assert sum(map(len, tiers.values())) == len(spotted.events) + len(spotted.blinks)
    assert all(a[1] <= b[0] for tier in tiers.values() for a, b in pairwise(tier))


def test_subtitles_have_a_cue_for_each_event_and_blink(result):
    header, _, *cues = microexpr.export(result, "vtt", "interview.mkv").decode().split("\n\n")
    assert header == "WEBVTT"
    assert len(cues) == len(result.events) + len(result.blinks)
    assert cues[0].startswith(f"00:00:{result.events[0].onset_frame / FPS:06.3f} --> ")


def test_users_text_stays_text(spotted):
    result = relabelled(spotted, label=AWKWARD)
    row = table(result, "events", "@clip.mp4")[0]
    assert (row["source"], row["emotion"]) == ("'@clip.mp4", f"'{AWKWARD}")
    assert '=1+1, "<b>é</b>" --> &' in elan_tiers(result, AWKWARD)["micro"][0][2]
    subtitles = microexpr.export(result, "vtt", AWKWARD).decode()
    cues = len(result.events) + len(result.blinks)
    assert (subtitles.count("-->"), subtitles.count("\n\n")) == (cues, cues + 1)
    assert "<" not in subtitles


@pytest.mark.parametrize("validated", [False, True])
def test_every_export_says_whether_the_model_is_validated(spotted, validated):
    result, word = relabelled(spotted, validated=validated), str(validated).lower()
    for form in ("events", "curves"):
        assert {row["validated"] for row in table(result, form)} == {word}
    assert np.load(io.BytesIO(microexpr.export(result, "npz", "a")))["validated"] == validated
    for form in ("eaf", "vtt"):
        assert re.search(f'validated(">|: ){word}', microexpr.export(result, form, "a").decode())


@pytest.mark.parametrize("form", Format)
def test_a_result_without_events_is_exported_too(spotted, form):
    assert b"validated" in microexpr.export(spotted.model_copy(update={"events": []}), form, "a")


@pytest.mark.parametrize(("form", "field"), [("pdf", "format"), ("curves", "curves")])
def test_what_cannot_be_exported_is_refused(spotted, form, field):
    with pytest.raises(microexpr.InputError) as refusal:
        microexpr.export(spotted.model_copy(update={"curves": None}), form, "a")
    assert refusal.value.field == field
