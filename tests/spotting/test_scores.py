"""MEGC's rule, and finding a recording's rows in a coding sheet."""

from pathlib import Path

import pytest

from microexpr import InputError, Kind
from microexpr.models.datasets.coding import read_coding
from microexpr.models.spotting.coded import CodedRecording
from microexpr.models.spotting.scores import Interval, Trial, count_matches, score_spotting

HEADER = "subject,file,onset,apex,offset"


@pytest.fixture
def coded(tmp_path):
    def read(recording, *lines, **settings):
        (tmp_path / "sheet.csv").write_text("\n".join(lines))
        return CodedRecording(read_coding(tmp_path / "sheet.csv"), Path(recording), **settings)

    return read


@pytest.mark.parametrize(
    ("spotted", "matches"), [((1, 5), 1), ((1, 4), 0), ((1, 20), 1), ((1, 21), 0), ((11, 20), 0)]
)
def test_a_match_needs_half_the_union_with_both_ends_counted(spotted, matches):
    assert count_matches([Interval(*spotted)], [Interval(1, 10)]) == matches


def test_matches_are_one_to_one_and_as_many_as_can_be():
    assert count_matches([Interval(1, 5), Interval(6, 10)], [Interval(1, 10)]) == 1
    assert count_matches([Interval(3, 12), Interval(0, 8)], [Interval(2, 11), Interval(6, 14)]) == 2


def test_counts_are_pooled_over_recordings():
    first = Trial([Interval(1, 10), Interval(50, 60)], [Interval(1, 10)], seconds=20)
    second = Trial([Interval(1, 20, Kind.MACRO)], [Interval(1, 12), Interval(50, 60)], seconds=10)
    scores = score_spotting([first, second])
    assert (scores.overall.precision, scores.overall.recall) == (2 / 3, 2 / 3)
    assert scores.overall.false_alarms_per_minute == 2
    assert (scores.micro.matched, scores.micro.f1) == (1, 0.4)
    assert (scores.macro.precision, scores.macro.recall) == (0, None)


def test_a_sheet_counts_a_videos_frames_from_1_unless_told(coded, spotted):
    lines = HEADER, "1,talk,21,25,31", "1,talk.mp4,101,/,201", "1,talk,901,,910", "2,other,5,6,7"
    assert coded("talk.mp4", *lines).trial(spotted).coded == [
        (20, 30, "micro"),
        (100, 200, "macro"),
    ]
    assert coded("talk.mp4", *lines, sheet_first_frame=0).trial(spotted).coded[0][:2] == (21, 31)


def test_a_long_video_database_names_its_events_after_the_video(coded, spotted):
    header = "Subject,Filename,Inducement Code,Onset,Apex,Offset,Type"
    rows = "006,006_1_1,1,21,25,31,Macro", "006,006_2_1,2,51,55,61,Micro - 1/2"
    assert coded("SAMM/006_1.mp4", header, *rows).trial(spotted).coded == [(20, 30, "macro")]


def test_a_name_that_subjects_share_is_settled_by_the_folder(coded, spotted):
    lines = HEADER, "1,talk,21,25,31", "2,talk,51,55,61"
    assert coded("sub02/talk.mp4", *lines).trial(spotted).coded == [(50, 60, "micro")]
    with pytest.raises(InputError, match="several subjects"):
        coded("talk.mp4", *lines)


def test_what_cannot_be_scored_is_said(coded):
    assert [each.code for each in coded("a.mp4", HEADER, "1,a,9,,3").warnings] == ["bad_row"]
    assert [each.code for each in coded("b.mp4", HEADER, "1,a,3,,9").warnings] == ["not_coded"]
    with pytest.raises(InputError, match="onset and an offset"):
        coded("a.mp4", "subject,file,label", "1,a,fear")
