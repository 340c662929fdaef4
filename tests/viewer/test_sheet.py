"""The review's sheet, read as training reads it."""

import json
import os
import shutil
import subprocess

import numpy as np

from microexpr.core.media.encode import write_video
from microexpr.core.spotting.results import Spotting
from microexpr.models.datasets.coding import read_coding
from microexpr.models.datasets.loading import load_dataset
from microexpr.models.spotting.coded import CodedRecording
from tests.app.serving import COMMAND
from tests.viewer.service import FPS, HOSTILE, decide, events, finished_job, rows

MARKS = ("onset_frame", "apex_frame", "offset_frame")


def sheet(client, job):
    return client.get(f"{job}/review/sheet").raise_for_status().content


def test_joined_sheets_give_the_coders_frames_and_labels(client, footage, recording, tmp_path):
    frames = finished_job(client, "analyze", footage / "EP02.zip", f"{HOSTILE}.zip", fps="120")
    smile, _, brows = events(client, recording)
    decide(client, recording, 0, verdict="accepted", label="-joy, masked", onset_frame=0)
    decide(client, recording, 1, verdict="rejected", label="fear")
    decide(client, recording, 2, verdict="accepted", label="doubt")
    decide(client, frames, 0, verdict="accepted", label=HOSTILE)
    client.patch(f"{frames}/review", json={"subject": "@P07"})
    shutil.copy(footage / "interview.mp4", tmp_path)
    shutil.copytree(footage / "EP01", tmp_path / HOSTILE)
    (tmp_path / "all.csv").write_bytes(sheet(client, recording) + sheet(client, frames))

    dataset = load_dataset(tmp_path)

    assert (dataset.skipped, dataset.warnings) == ([], [])
    assert [(s.subject, s.path.name, s.label, s.fps) for s in dataset.samples] == [
        ("interview", "interview.mp4", "-joy, masked", None),
        ("interview", "interview.mp4", "doubt", None),
        ("@P07", HOSTILE, HOSTILE, 120),
    ]
    coded = [smile | {"onset_frame": 0}, brows, *events(client, frames)]
    for sample, event in zip(dataset.samples, coded, strict=True):
        options = sample.options()
        assert [options.start_frame, sample.apex_frame, options.end_frame] == [
            *map(event.get, MARKS)
        ]
        assert (options.first_frame_number, sample.action_units) == (0, "")
    cells = [cell for row in rows((tmp_path / "all.csv").read_bytes()) for cell in row.values()]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_the_models_guess_stands_beside_the_coders_word(client, recording):
    event = events(client, recording)[0]
    decide(client, recording, 0, verdict="accepted", apex_frame=event["apex_frame"] + 1)
    [row] = rows(sheet(client, recording))
    assert (row["label"], row["model_label"]) == ("", event["emotion"]["label"])
    assert int(row["apex"]) - 1 == int(row["model_apex"]) == event["apex_frame"]
    assert (row["model_name"], row["model_validated"]) == ("starter", "false")


def test_train_learns_from_the_sheets_of_three_subjects(client, footage, recording, tmp_path):
    decide(client, recording, 0, verdict="accepted", label="joy")
    decide(client, recording, 2, verdict="accepted", label="doubt")
    study, joined = tmp_path / "study", b""
    for subject in ("P1", "P2", "P3"):
        client.patch(f"{recording}/review", json={"subject": subject})
        joined += sheet(client, recording)
        (study / subject).mkdir(parents=True)
        shutil.copy(footage / "interview.mp4", study / subject)
    (study / "coding.csv").write_bytes(joined)
    command = [COMMAND, "train", study, "--name=own", "--search=linear", "--simulated", "--json"]
    environment = os.environ | {"MICROEXPR_DATA_DIR": str(tmp_path / "data")}
    card = json.loads(subprocess.check_output(command, env=environment))["card"]
    assert (card["classes"], card["subjects"]) == ({"doubt": 3, "joy": 3}, 3)


def test_spotting_is_scored_against_the_very_frames(client, footage, recording, tmp_path):
    decide(client, recording, 1, verdict="accepted")
    (tmp_path / "sheet.csv").write_bytes(sheet(client, recording))
    result = Spotting.model_validate_json(client.get(f"{recording}/result").content)
    coded = CodedRecording(read_coding(tmp_path / "sheet.csv"), footage / "interview.mp4")
    event = result.events[1]
    assert [row[:2] for row in coded.trial(result).coded] == [
        (event.onset_frame, event.offset_frame)
    ]


def test_an_unseen_end_is_the_last_frame_measured_and_is_noted(client, footage):
    job = finished_job(client, "spot", footage / "interview.mp4", start_frame="45", end_frame="109")
    found = events(client, job)
    assert found[-1]["offset_frame"] is None
    decide(client, job, len(found) - 1, verdict="accepted")
    [row] = rows(sheet(client, job))
    assert (row["offset"], row["model_offset"], row["notes"]) == ("109", "", "offset unseen")


def test_an_event_keeps_its_face_when_a_larger_one_has_come(client, film, tmp_path):
    other = film(90, {"1+2": 64}, interocular_px=104, seed=1).astype(float)
    # Faded in, so that the picture has no cut.
    other = 128 + (other - 128) * np.clip((np.arange(90) - 5) / 30, 0, 1)[:, None, None]
    both = np.concatenate([other.astype(np.uint8), film(90, {"12": 64})], axis=2)
    write_video(tmp_path / "pair.mp4", both, fps=FPS)
    job = finished_job(client, "spot", tmp_path / "pair.mp4")
    [event] = events(client, job)
    assert event["box_px"][0] > 256

    view = client.get(f"{job}/events/0/view").json()
    motion = np.linalg.norm(view["geometry"]["arrows"][view["frame_numbers"].index(64)], axis=1)
    assert motion.argmax() + 1 > 14, "the smile moves the lower face, and the other's brows don't"
    decide(client, job, 0, verdict="accepted", label="joy")
    (tmp_path / "sheet.csv").write_bytes(sheet(client, job))
    assert load_dataset(tmp_path).samples[0].options().face == 1


def test_a_rows_own_options_are_checked_and_fps_overrides_them(tmp_path):
    (tmp_path / "a.mp4").touch()
    lines = "subject;file;label;onset;fps;first_frame_number", "1;a;x;5;29,97;", "1;a;x;9;fast;0"
    (tmp_path / "sheet.csv").write_text("\n".join(lines))
    dataset = load_dataset(tmp_path)
    assert [(s.fps, s.first_frame_number) for s in dataset.samples] == [(29.97, 1)]
    assert dataset.skipped[0].reason.startswith("'fast' can't be its fps")
    assert load_dataset(tmp_path, fps=200).samples[0].fps == 200
