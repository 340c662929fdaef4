"""The command line."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import microexpr
from microexpr.app.cli import main
from microexpr.core.face.weights import WEIGHTS_FILE
from microexpr.core.options import Options
from microexpr.core.simulation.options import SimulationOptions
from tests.app.serving import COMMAND


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    return lambda *arguments: (main([*map(str, arguments)]), *capsys.readouterr())


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", COMMAND, "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "analyze" in result.stdout
    assert imported & {"typer", "torch", "numpy", "av", "fastapi", "sklearn"} == {"typer"}


def test_the_version_is_the_packages(run):
    assert run("--version") == (0, f"microexpr {microexpr.__version__}\n", "")


@pytest.mark.parametrize(
    ("command", "model"), [("analyze", Options), ("simulate", SimulationOptions)]
)
def test_every_field_is_an_option(run, command, model):
    _, out, _ = run(command, "--help")
    assert {"--" + name.replace("_", "-") for name in model.model_fields} <= set(out.split())


def test_the_summary_says_what_moved_and_how_far_to_trust_it(run, clips):
    event = microexpr.analyze(clips / "smile.mp4").event
    status, out, err = run("analyze", clips / "smile.mp4")
    assert (status, err) == (0, "")
    for words in (f"apex {event.apex_frame}", "AU12", "positive", "simulated", "not validated"):
        assert words in out


def test_the_summary_of_a_still_clip_has_no_emotion_unless_forced(run, clips):
    _, out, _ = run("analyze", clips / "still.mp4")
    assert "none above the noise" in out
    assert "Emotion" not in out
    assert "Emotion" in run("analyze", clips / "still.mp4", "--force-emotion")[1]


def test_file_names_stay_text(run, clips, tmp_path):
    name = "[bold]:smile:\x1b[2J\n"
    shutil.copy(clips / "still.mp4", tmp_path / f"{name}.mp4")
    _, out, err = run("analyze", tmp_path / f"{name}.mp4", tmp_path / f"{name}\udcff.avi")
    assert r"[bold]:smile:\x1b[2J\n.mp4" in out
    assert r"[bold]:smile:\x1b[2J\n\udcff.avi" in err
    assert "\x1b" not in out + err
    assert err.count("\n") == 1


def test_a_bad_clip_keeps_its_line_and_does_not_stop_the_others(run, clips):
    status, out, err = run("analyze", "--json", clips / "absent\udcff.mp4", clips / "still.mp4")
    failed, analysed = map(json.loads, out.splitlines())
    assert (status, failed["code"], analysed["clip"]["frames"]) == (1, "not_found", 12)
    assert err.count("\n") == 1


def test_the_exports_of_a_folder_keep_the_whole_of_its_name(run, smile_frames, tmp_path):
    folder = tmp_path / "spNo.1_a_355"
    folder.mkdir()
    for number in range(2):
        Image.fromarray(smile_frames[0]).save(folder / f"{number}.png")
    assert run("analyze", folder, "--fps=30", "--export=vtt", "--out", tmp_path)[0] == 0
    assert (tmp_path / "spNo.1_a_355.vtt").is_file()


def test_landmarks_come_as_json_or_as_a_file(run, clips, tmp_path):
    points = (microexpr.analyze(clips / "still.mp4").face.landmarks.round() + 1).tolist()
    (tmp_path / "points.json").write_text(json.dumps(points))
    for given in (json.dumps(points), tmp_path / "points.json"):
        _, out, _ = run("analyze", clips / "still.mp4", "--json", "--landmarks", given)
        assert json.loads(out)["face"]["landmarks"] == points


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["analyze"], "CLIP"),
        (["analyse", "clip.mp4"], "analyse"),
        (["analyze", "clip.mp4", "--fsp=200"], "--fsp"),
        (["analyze", "clip.mp4", "--fps=fast"], "--fps"),
        (["analyze", "clip.mp4", "--preset=best"], "--preset"),
        (["analyze", "clip.mp4", "--landmarks=absent.json"], "absent.json"),
        (["simulate", "clip.mp4", "--frames=0"], "frames"),
        (["simulate", "clip.webm"], ".mp4"),
        (["simulate", "absent/clip.mp4"], "absent"),
        (["serve", "--port=70000"], "--port"),
    ],
)
def test_misuse_is_one_line_that_names_it(run, arguments, named):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err


def test_an_internal_fault_is_one_line_too(run, clips, monkeypatch):
    monkeypatch.setattr("microexpr.models.recognition.Windows", lambda *_: 1 / 0)
    status, _, err = run("analyze", clips / "still.mp4")
    assert (status, err.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in err


def test_a_fault_of_the_installation_is_said_once(run, clips, monkeypatch):
    monkeypatch.setenv("MICROEXPR_DEVICE", "abacus")
    status, _, err = run("analyze", clips / "still.mp4", clips / "smile.mp4")
    assert (status, err.count("\n")) == (1, 1)
    assert "abacus" in err


def test_the_real_command_fails_in_one_line_with_nothing_from_ffmpeg(clips):
    result = subprocess.run([COMMAND, "analyze", clips / "text.mp4"], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (1, b"", 1)


def test_a_taken_port_is_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = run("serve", "--port", taken.getsockname()[1])
    assert (status, err.count("\n")) == (1, 1)
    assert "--port" in err


def test_a_simulated_clip_holds_what_its_truth_says(run, tmp_path):
    timing = ["--frames=30", "--onset-frame=3", "--apex-frame=12", "--offset-frame=26"]
    status, out, _ = run("simulate", tmp_path / "brows.mp4", "--actions=4", "--width=360", *timing)
    analysis = microexpr.analyze(tmp_path / "brows.mp4")
    assert (status, json.loads(out)["options"]["apex_frame"]) == (0, 12)
    assert (analysis.clip.frames, analysis.clip.width) == (30, 360)
    assert analysis.event.apex_frame == pytest.approx(12, abs=2)


def test_weights_prints_the_folder_that_holds_them(run):
    status, out, _ = run("weights")
    assert status == 0
    assert Path(out.strip(), WEIGHTS_FILE).is_file()
