import shutil
from functools import partial

import pytest
from openpyxl import load_workbook

from microexpr.core.errors import Code, InputError
from microexpr.core.options import Options
from microexpr.models.datasets.loading import load_dataset
from tests.models import lookalikes
from tests.models.lookalikes import MOVEMENTS, Coded, empty_files


def codes(dataset):
    return [warning.code for warning in dataset.warnings]


@pytest.mark.parametrize(
    ("build", "database", "fps", "second", "frames"),
    [
        (lookalikes.casme, "CASME", 60, "sub01/EP01_2", (8, 10, 12)),
        (lookalikes.casme_ii, "CASME II", 200, "sub01/EP02_01f", (8, 10, 12)),
        (lookalikes.samm, "SAMM", 200, "001/001_1_2", (8, 10, 12)),
        (lookalikes.mmew, "MMEW", 90, "disgust/S01-07-002", (8, 10, 12)),
        (lookalikes.smic, "SMIC", 100, "positive/s1_po_01", (None, None, None)),
        (partial(lookalikes.smic, camera="NIR"), "SMIC", 25, "s1_po_01", (None, None, None)),
        (lookalikes.smic_e, "SMIC-E", 100, "s01/s1_ne_02", (8, None, 12)),
        (lookalikes.cas_me_2, "CAS(ME)²", 30, "s15/15_0102sometitle", (8, 10, 12)),
        (lookalikes.cas_me_3, "CAS(ME)³", 30, "spNO.1/b/color", (8, 10, 12)),
        (partial(lookalikes.cas_me_3, trimmed=True), "CAS(ME)³", 30, "spNo.1_b_8", (8, 10, 12)),
    ],
)
def test_a_database_is_recognised_with_its_rate(tmp_path, build, database, fps, second, frames):
    build(tmp_path)
    dataset = load_dataset(tmp_path, classes="paper")
    sample = dataset.samples[1]

    assert (dataset.database, dataset.database_fps, sample.fps) == (database, fps, fps)
    assert dataset.class_counts == {"negative": 1, "positive": 1, "surprise": 1}
    assert (dataset.skipped, dataset.warnings) == ([], [])
    assert len({sample.subject for sample in dataset.samples}) == 2
    assert sample.path.match(second)
    assert (sample.onset_frame, sample.apex_frame, sample.offset_frame) == frames


def test_a_sample_gives_the_options_of_its_analysis(tmp_path):
    lookalikes.casme_ii(tmp_path)
    sample = load_dataset(tmp_path).samples[1]

    assert (sample.name, sample.line, sample.action_units) == ("01/EP02_01f", 3, "4+L10")
    assert sample.options(Options(preset="paper")) == Options(
        preset="paper", fps=200, start_frame=8, end_frame=12
    )
    assert sample.options(whole_clip=True) == Options(fps=200)


def test_folder_names_alone_or_columns_alone_are_no_database(tmp_path):
    sheet = lookalikes.casme_ii(tmp_path / "CASME2")
    own = tmp_path / "own.csv"
    own.write_text("subject,file,label\n1,EP01_01f,smile\n")
    with pytest.raises(InputError) as raised:
        load_dataset(tmp_path / "CASME2", own)
    assert raised.value.code is Code.FPS_REQUIRED

    empty_files(tmp_path / "flat", "EP02_01f.mp4")
    assert load_dataset(tmp_path / "flat", sheet).database is None


def test_a_missing_clip_is_not_replaced_by_another_subjects_of_the_same_name(tmp_path):
    lookalikes.casme_ii(tmp_path)
    shutil.rmtree(tmp_path / "CASME2_RAW_selected" / "sub01" / "EP01_01f")
    dataset = load_dataset(tmp_path)

    assert [sample.name for sample in dataset.samples] == ["01/EP02_01f", "02/EP01_01f"]
    assert [(row.line, row.reason) for row in dataset.skipped] == [
        (2, "No clip named 'EP01_01f' was found for subject 01.")
    ]


def test_of_several_copies_the_whole_uncropped_frames_are_used(tmp_path):
    for copy in ("Cropped", "A_RAW_selected", "CASME2-RAW"):
        sheet = lookalikes.casme_ii(tmp_path, copy=copy)
    empty_files(tmp_path, "A video/sub01/EP01_01f.avi")
    dataset = load_dataset(tmp_path)

    assert {sample.path.parts[-3] for sample in dataset.samples} == {"CASME2-RAW"}
    assert codes(dataset) == ["several_copies"]
    assert load_dataset(tmp_path / "Cropped", sheet).samples[0].path.parts[-3] == "Cropped"


def test_smics_fast_camera_is_preferred(tmp_path):
    for camera in ("VIS", "HS", "NIR"):
        lookalikes.smic(tmp_path, camera=camera)

    assert [sample.fps for sample in load_dataset(tmp_path).samples] == [100] * 3


def test_a_databases_video_keeps_its_own_rate_and_counts_from_one(tmp_path):
    sheet = lookalikes.casme_ii(tmp_path / "frames", MOVEMENTS[:1])
    empty_files(tmp_path, "videos/sub01/EP01_01f.avi")
    dataset = load_dataset(tmp_path / "videos", sheet)
    (sample,) = dataset.samples
    told = load_dataset(tmp_path / "videos", sheet, fps=200, first_frame_number=0)

    assert (sample.fps, sample.first_frame_number) == (None, 1)
    assert dataset.rate_warning(sample, 200.0) is None
    assert "30 fps, but CASME II was recorded at 200" in dataset.rate_warning(sample, 30).message
    assert (told.samples[0].fps, told.samples[0].first_frame_number) == (200, 0)


def test_a_wrong_or_missing_apex_does_not_cost_the_clip(tmp_path):
    lookalikes.samm(tmp_path, [Coded(1, 1, "fear", apex=14), Coded(1, 2, "fear", apex="/")])
    dataset = load_dataset(tmp_path)

    assert [sample.apex_frame for sample in dataset.samples] == [None, None]
    assert codes(dataset) == ["apex_out_of_range"]
    assert dataset.warnings[0].message.startswith("Line 15, 001/001_1_1: The apex, 14,")


def test_rows_that_disagree_with_their_folders_are_trimmed_or_listed(tmp_path):
    lookalikes.casme_ii(tmp_path)
    late = [Coded(1, 1, "fear", offset=20), Coded(1, 2, "fear", 50, 55, 60)]
    sheet = lookalikes.casme_ii(tmp_path, [*late, MOVEMENTS[2]], write=lambda *_: None)
    dataset = load_dataset(tmp_path, sheet)

    assert (dataset.samples[0].offset_frame, dataset.samples[0].end_frame) == (20, 12)
    assert codes(dataset) == ["frames_missing"]
    assert "numbered 8 to 12" in dataset.skipped[0].reason


def test_one_long_video_holds_several_events_and_one_may_have_no_offset(tmp_path):
    lookalikes.cas_me_3(tmp_path, [Coded(1, 1, "sad"), Coded(1, 1, "happy", 30, 33, 0)])
    dataset = load_dataset(tmp_path)

    assert [(s.name, s.offset_frame, s.end_frame) for s in dataset.samples] == [
        ("spNO.1/a@8", 12, 12),
        ("spNO.1/a@30", None, 33),
    ]
    assert codes(dataset) == ["no_offset"]


def test_samms_long_videos_have_no_labels_and_macro_expressions_on_request(tmp_path):
    sheet = lookalikes.samm_long(tmp_path)
    book = load_workbook(sheet)
    book.active.append(["001", "001_1_2", 1, 0, 9, 11, 12, "Macro", 4])
    book.save(sheet)
    micro = load_dataset(tmp_path, need_labels=False)
    both = load_dataset(tmp_path, need_labels=False, keep_macro=True)

    assert (micro.database, micro.database_fps) == ("SAMM Long Videos", 200)
    assert [sample.path.name for sample in micro.samples] == ["001_1", "001_2", "002_1"]
    assert [row.cause for row in micro.skipped] == ["left_out"]
    assert (both.samples[-1].kind, both.samples[-1].start_frame) == ("macro", 8)
    with pytest.raises(InputError, match="no label column"):
        load_dataset(tmp_path)


LABELS = ("happiness", "disgust", "repression", "surprise", "fear", "others", "others", "Others")


@pytest.mark.parametrize(
    ("build", "classes", "counts"),
    [
        (lookalikes.casme_ii, "as-written", dict.fromkeys(LABELS[:5], 1) | {"others": 3}),
        (lookalikes.casme_ii, "paper", {"positive": 1, "negative": 2, "surprise": 1, "others": 4}),
        (lookalikes.casme_ii, "megc", {"positive": 1, "negative": 2, "surprise": 1}),
        (lookalikes.samm, "megc", {"positive": 1, "negative": 3, "surprise": 1}),
        (lookalikes.samm, "Fear=bad, disgust = bad,happiness=good", {"bad": 2, "good": 1}),
        (lookalikes.samm, {"OTHERS": "rest"}, {"rest": 3}),
    ],
)
def test_labels_are_mapped_and_those_left_out_are_listed(tmp_path, build, classes, counts):
    build(tmp_path, [Coded(1, number, label) for number, label in enumerate(LABELS)])
    dataset = load_dataset(tmp_path, classes=classes)

    assert dataset.class_counts == counts
    assert [row.cause for row in dataset.skipped] == ["left_out"] * (8 - sum(counts.values()))


@pytest.mark.parametrize("classes", ["four", "a=", "a=b=c", "", "a=b,A=c"])
def test_a_malformed_mapping_is_refused(tmp_path, classes):
    lookalikes.casme_ii(tmp_path)
    with pytest.raises(InputError) as raised:
        load_dataset(tmp_path, classes=classes)
    assert (raised.value.code, raised.value.field) == (Code.BAD_OPTION, "classes")
