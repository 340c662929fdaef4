from pathlib import Path

import pytest
from openpyxl import load_workbook

from microexpr.core.errors import Code, InputError
from microexpr.models.datasets.loading import load_dataset
from tests.models.lookalikes import Coded, empty_files, empty_frames, workbook

HEADER = "subject,file,label,onset,apex,offset"
PLAIN = f"{HEADER}\n1,a,joy,5,9,20\n1,b,fear,5,,20\n2,a,joy,7,8,9\n"
EXPECTED = [
    ("sub01/a.mp4", "joy", 5, 9, 20),
    ("sub01/b.mp4", "fear", 5, None, 20),
    ("sub02/a.MOV", "joy", 7, 8, 9),
]


@pytest.fixture
def folder(tmp_path):
    empty_files(tmp_path / "clips", "sub01/a.mp4", "sub01/b.mp4", "sub02/a.MOV", "sub01/._a.mp4")
    return tmp_path / "clips"


def load(folder, text, **options):
    (folder / "labels.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_dataset(folder, **options)


def contents(dataset):
    return [
        (place, s.label, s.onset_frame, s.apex_frame, s.offset_frame)
        for s in dataset.samples
        for place in [s.path.relative_to(dataset.folder).as_posix()]
    ]


SAVED_AS = {
    "plain": PLAIN,
    "quotes": '"' + PLAIN.strip().replace(",", '";"').replace("\n", '"\n"') + '"',
    "labels typed apart": PLAIN.replace("2,a,joy", "2,a,Joy."),
    "semicolons and a BOM": "\ufeff" + PLAIN.replace(",", ";").replace("\n", "\r\n"),
    "tabs": PLAIN.replace(",", "\t"),
    "old Mac lines": PLAIN.replace("\n", "\r"),
    "titles and blank rows": "Pilot, by subject\n\n" + PLAIN.replace("\n", "\n,,,\n"),
    "blank columns": "," + PLAIN.replace(",", ",,").replace("\n", "\n,"),
    "padding": PLAIN.replace(",", " ,\u00a0").replace("joy", "joy "),
    "other headings": PLAIN.replace(
        HEADER, "SUBJECT,File Name,Emotion,onset_frame,Apex (f),Offset"
    ),
    "a repeated header": PLAIN.replace("2,a", f"{HEADER}\n2,a"),
    "subjects spelled apart": PLAIN.replace("1,a", "01,A").replace("1,b", "S1,b"),
    "paths": PLAIN.replace("1,a", r"1,C:\old\sub01\a.mp4").replace("2,a", "2,./sub02/a"),
    "another extension": PLAIN.replace("2,a", "2,a.avi"),
    "floats": PLAIN.replace(",20", ",20.0").replace("1,b", "1.0,b"),
    "a slash for no apex": PLAIN.replace(",,", ",/,"),
    "full-width digits": PLAIN.replace("20", "\uff12\uff10"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_sheet_reads_the_same_however_it_was_saved(folder, form):
    dataset = load(folder, SAVED_AS[form])

    assert contents(dataset) == EXPECTED
    assert len({sample.subject for sample in dataset.samples}) == 2
    assert (dataset.database, dataset.skipped, dataset.warnings) == (None, [], [])


def test_an_excel_97_workbook_is_read(folder):
    sheet = Path(__file__).parent / "fixtures" / "coding.xls"

    assert contents(load_dataset(folder, sheet)) == EXPECTED


def test_a_subject_merged_down_its_rows_belongs_to_each(folder):
    sheet = workbook(folder / "codes.xlsx", [line.split(",") for line in PLAIN.splitlines()])
    book = load_workbook(sheet)
    book.active.merge_cells("A2:A3")
    book.save(sheet)

    assert contents(load_dataset(folder)) == EXPECTED


def test_spaced_thousands_are_read_and_a_lost_onset_is_noticed(folder):
    dataset = load(folder, PLAIN.replace("5,9,20", ",1 009,1'020"))

    assert contents(dataset)[0] == ("sub01/a.mp4", "joy", None, 1009, 1020)
    assert [warning.code for warning in dataset.warnings] == ["no_onset"]


def test_a_workbooks_table_is_found_behind_its_notes_whatever_its_extension(folder):
    rows = [[], *([None, *line.split(",")] for line in PLAIN.splitlines())]
    sheet = workbook(folder / "codes.xls", [["Read me"]], coder_1=rows, coder_2=rows)
    dataset = load_dataset(folder, sheet)

    assert contents(dataset) == EXPECTED
    assert [sample.line for sample in dataset.samples] == [3, 4, 5]
    assert "not 'coder 2'" in dataset.warnings[0].message


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (",a,joy,30,31,32", "no subject"),
        ("1,,joy", "no file"),
        ("1,a,,30,31,32", "no label"),
        ("1,c,joy", "No clip named 'c'"),
        ("3,b,joy", "No clip named 'b' was found for subject 3"),
        ("1,a,joy,40,35,30", "The offset, 30, is not after the onset, 40"),
        ("1,a,joy,0.25,1,2", "The onset '0.25' is not a frame number"),
        ("1,a,joy,900,950,1.000", "The offset '1.000' is not a frame number"),
        ("1,a,joy,-3,1,2", "The onset '-3'"),
        ("01,a.mp4,fear,5,9,20", "repeats the clip and the onset of line 2"),
    ],
)
def test_a_bad_row_is_listed_with_its_line_and_reason(folder, row, reason):
    dataset = load(folder, PLAIN + row)
    (skipped,) = dataset.skipped

    assert contents(dataset) == EXPECTED
    assert (skipped.line, skipped.cause) == (5, "bad_row")
    assert reason in skipped.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row"),
        ("1,a,joy\n", "no header row"),
        (HEADER, "no rows below"),
        ("subject,file\n1,a", "no label column"),
        ("subject,file,label,Label\n1,a,joy,fear", "'label' more than once"),
        (HEADER + "\n1,x,joy", "None of the 1 rows.*Line 2: No clip named 'x'"),
        (PLAIN.replace("fear", '"fear'), "Line 3 .* quotation mark"),
        (PLAIN.encode("utf-16"), "not UTF-8.*Save it as XLSX"),
    ],
)
def test_a_sheet_that_cannot_be_used_says_why(folder, text, message):
    with pytest.raises(InputError, match=message) as raised:
        load(folder, text)
    assert raised.value.code is Code.BAD_DATASET


def test_a_missing_folder_or_sheet_or_a_damaged_workbook_says_so(folder):
    with pytest.raises(InputError, match="no folder at"):
        load_dataset(folder / "absent")
    with pytest.raises(InputError, match="holds no coding sheet"):
        load_dataset(folder)
    with pytest.raises(InputError, match=r"absent\.xlsx can't be read: No such file"):
        load_dataset(folder, folder / "absent.xlsx")
    (folder / "codes.xlsx").write_text("half a download")
    with pytest.raises(InputError, match=r"codes\.xlsx can't be read"):
        load_dataset(folder)


def test_two_sheets_in_the_folder_are_not_chosen_between(folder):
    (folder / "second.csv").write_text(PLAIN)
    with pytest.raises(InputError, match=r"labels\.csv, second\.csv"):
        load(folder, PLAIN)


def test_an_ambiguous_name_is_not_guessed(folder):
    empty_files(folder, "sub01/b.avi")

    assert "could be" in load(folder, PLAIN).skipped[0].reason
    dataset = load(folder, PLAIN.replace("1,b", "1,b.mp4"))
    assert contents(dataset) == EXPECTED
    assert [warning.code for warning in dataset.warnings] == ["unlisted_clips"]


def test_two_movements_of_one_clip_get_different_names(folder):
    names = [sample.name for sample in load(folder, PLAIN + "1,a,fear,30,35,40").samples]

    assert names == ["1/a", "1/b", "2/a", "1/a (line 5)"]


def test_frames_need_a_rate_and_a_number_finds_its_padded_folder(tmp_path):
    empty_frames(tmp_path / "007", Coded(1, 1, "joy"))
    (tmp_path / "007" / "loop").symlink_to(tmp_path)
    workbook(tmp_path / "labels.xlsx", [["subject", "file", "label"], ["Ann", 7, "joy"]])

    with pytest.raises(InputError) as raised:
        load_dataset(tmp_path)
    assert (raised.value.code, raised.value.field) == (Code.FPS_REQUIRED, "fps")
    (sample,) = load_dataset(tmp_path, fps=120).samples
    assert (sample.path.name, sample.fps, sample.start_frame) == ("007", 120, None)
