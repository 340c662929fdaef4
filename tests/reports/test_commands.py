"""`--report` and `--overlay` on the command line."""

import shutil
import subprocess
import sys

import av
import numpy as np
import pytest

from microexpr.app.pictures import video as videos
from tests.reports.known import BROWS, COVERED, SMIRK


def test_the_overlay_is_ordinary_video_with_a_frame_for_each(run, video, tmp_path):
    status, _, err = run("analyze", video, "--overlay", tmp_path / "out.mp4")
    with av.open(tmp_path / "out.mp4") as container:
        stream = container.streams.video[0]
        form = stream.codec_context.name, stream.format.name, stream.profile, stream.average_rate
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
    assert (status, err) == (0, f"Wrote {tmp_path / 'out.mp4'}\n")
    assert form == ("h264", "yuv420p", "High", 30)
    assert len(frames) == 72
    assert [path.name for path in tmp_path.iterdir()] == ["out.mp4"]

    def most_colourful(row):
        """In the flow's panel above its key: the strength, and the place as shares of it."""
        strength = np.ptp(frames[row][44:390, 396:760].astype(int), axis=-1)
        return strength.max(), *np.unravel_index(strength.argmax(), strength.shape) / np.r_[
            416, 364
        ]

    strength, down, across = most_colourful(SMIRK[1])
    assert (strength > 90, down > 0.5, across > 0.6) == (True, True, True)
    strength, down, _ = most_colourful(BROWS[1])
    assert (strength > 90, down < 0.35) == (True, True)
    assert most_colourful(COVERED.start + 2)[0] < 15

    red, _, blue = frames[SMIRK[1]][44:460, 16:380].astype(int).transpose(2, 0, 1)
    for drawn in red - blue > 90, blue - red > 25:  # the arrows, and the regions that move
        assert np.greater(np.argwhere(drawn).mean(0) / drawn.shape, 0.55).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["analyze", "a.mp4", "--overlay", "a.mp4", "--overwrite"], "the input itself"),
        (["analyze", "a.mp4", "--overlay", "link.mp4", "--overwrite"], "the input itself"),
        (["analyze", "--overlay", "a.mp4", "b.html"], "a.mp4 exists"),
        (["analyze", "b.html", "--report", "b.html"], "the input itself"),
        (["spot", "b.html", "--report", "b.html"], "the input itself"),
        (["analyze", "a.mp4", "b.html", "--report", "c.html"], "one input"),
        (["spot", "a.mp4", "--report", "c.pdf"], "must end in"),
        (["analyze", "a.mp4", "--overlay", "absent/c.mp4"], "no folder absent"),
    ],
)
def test_footage_is_never_written_over(run, video, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    for name in "a.mp4", "b.html":
        shutil.copy(video, name)
    (tmp_path / "link.mp4").symlink_to("a.mp4")
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert words in err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [video.read_bytes()] * 3


def test_a_video_that_fails_midway_leaves_the_old_one(run, video, tmp_path, monkeypatch):
    def fill_the_disk(path, frames, **_):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(videos, "write_video", fill_the_disk)
    (tmp_path / "out.mp4").write_bytes(b"old")
    arguments = "--end-frame=20", "--overlay", tmp_path / "out.mp4", "--overwrite"
    status, out, err = run("analyze", video, *arguments)
    assert (status, "apex" in out, "No space" in err) == (1, True, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_plain_analysis_imports_no_pictures(video, data_dir, monkeypatch):
    monkeypatch.setenv("MICROEXPR_DATA_DIR", str(data_dir))
    script = (
        "import sys; from microexpr.app.cli import main; "
        "assert main(['analyze', sys.argv[1], '--end-frame=20']) == 0; print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, video], capture_output=True, check=True)
    unwanted = b"plotly", b"microexpr.app.pictures", b"microexpr.app.figures"
    assert b"microexpr.core.analysis" in done.stdout
    assert [name for name in done.stdout.split() if name.startswith(unwanted)] == []
