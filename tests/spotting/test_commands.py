"""`microexpr spot`, `microexpr.spot`, and exports from the command line."""

import json

import pytest

import microexpr
from microexpr.app.cli import main, progress
from microexpr.core.exports.formats import Format


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("MICROEXPR_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main([*map(str, arguments)]), *capsys.readouterr())


def test_the_command_prints_what_python_returns_and_then_its_scores(command, interview, tmp_path):
    (tmp_path / "sheet.csv").write_text("subject,file,onset,offset\n1,interview,21,31\n")
    status, out, _ = command(
        "spot", interview, "--end-frame", 45, "--labels", "sheet.csv", "--json"
    )
    printed, scores = map(json.loads, out.splitlines())
    returned = json.loads(microexpr.spot(interview, end_frame=45).model_dump_json())
    assert status == 0
    assert printed["events"] == returned["events"]
    assert scores["micro"]["f1"] == 1


def test_a_bad_recording_does_not_stop_the_next(command, interview):
    status, out, err = command("spot", "absent.mp4", interview, "--end-frame", 45)
    assert status == 1
    assert "absent.mp4: There is no file" in err
    assert all(words in out for words in ("Candidates for a coder", "AU12", "not validated"))


@pytest.mark.parametrize("name", ["spot", "analyze"])
def test_exports_are_named_after_the_input_and_never_replace_a_file_unasked(
    command, interview, tmp_path, name
):
    arguments = name, interview, "--end-frame", 35, "--out", "new/folder"
    assert command(*arguments, *(f"--export={form}" for form in Format))[0] == 0
    written = {path.name.removeprefix("interview.") for path in tmp_path.glob("new/folder/*")}
    assert written == {"events.csv", "curves.csv", "npz", "eaf", "vtt"}
    edited = tmp_path / "new/folder/interview.eaf"
    edited.write_text("a coder's work")
    assert command(*arguments, "--export=eaf")[0] == 2
    assert edited.read_text() == "a coder's work"
    assert command(*arguments, "--export=eaf", "--overwrite")[0] == 0
    assert edited.read_text().startswith("<?xml")


def test_inputs_whose_exports_would_share_a_name_are_refused(command):
    status, _, err = command("spot", "a/talk.mp4", "b/talk.avi", "--export", "vtt")
    assert status == 2
    assert "would both be exported" in err


def test_progress_in_a_log_gives_the_time_left(capsys, monkeypatch):
    with progress.shown_progress() as report:
        for seconds, done in ((0, 0), (30, 100)):
            monkeypatch.setattr(progress, "monotonic", lambda now=seconds: now)
            report("Spotting frames", done, 500)
    assert capsys.readouterr().err.endswith("100 of 500, 0:02:00 left\n")
