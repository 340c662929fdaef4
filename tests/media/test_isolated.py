"""Clips decoded in other processes are the same clips, and a decoder's death costs only one."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import numpy as np
import psutil
import pytest

from microexpr.core.errors import InputError
from microexpr.core.limits import Limits
from microexpr.core.media.pool import DECODERS, Pool
from microexpr.core.media.salvage import SalvagedClip
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from tests.media import files
from tests.media.reading import read, refusal

APART = Limits(decoder_seconds=120)
FRAMES = files.numbered_frames(40)
SEEKING = """
import time
from microexpr.core.media import pulse

def seek():
    for _ in range(40):
        time.sleep(0.1)
        pulse.beat()
    yield "found"
"""


def decoders():
    return [each for each in psutil.Process().children() if "decoder" in " ".join(each.cmdline())]


@pytest.fixture(scope="module", autouse=True)
def one_decoder():
    DECODERS.close()
    yield
    DECODERS.close()


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    """More pixels than any socket's buffer holds, so that a decoder is still at work midway."""
    frames = np.zeros((100, 480, 640), np.uint8)
    path = tmp_path_factory.mktemp("isolated") / "long"
    return files.write_video(path, frames, options={"preset": "ultrafast"})


@pytest.mark.parametrize("form", ["video", "cut video", "16-bit zip", "tiff"])
def test_frames_rate_and_warnings_are_those_of_this_process(tmp_path, form):
    path = tmp_path / "clip"
    if form == "tiff":
        files.write_tiff(path, FRAMES)
    elif form == "16-bit zip":
        files.write_zip(path, files.image_files(FRAMES.astype(np.uint16) * 257))
    else:
        files.write_video(path, FRAMES, **files.VIDEO_FORMS["h264.mkv"])
    if form == "cut video":
        files.cut_short(path, 0.87)
    here, apart = read(path, fps=50, start_frame=3), read(path, APART, fps=50, start_frame=3)
    np.testing.assert_equal(vars(apart), vars(here))
    assert apart.pixels.dtype == here.pixels.dtype


def test_a_refusal_keeps_its_code_and_field(long_video):
    assert refusal(long_video, APART, end_frame=900).args == refusal(long_video, end_frame=900).args


def test_one_process_without_torch_serves_pass_after_pass_closed_early_or_not(long_video):
    clip = open_clip(long_video, Options(), APART)
    (decoder,) = decoders()
    for count in (1, 100, 50):
        frames = clip.frames()
        taken = [next(frames) for _ in range(count)]
        frames.close()
        assert [frame.number for frame in taken] == list(range(count))
        assert taken[-1].pixels.flags.writeable
    assert decoders() == [decoder]
    libraries = [each.path for each in decoder.memory_maps()] if sys.platform == "linux" else []
    assert not any("torch" in Path(each).name for each in libraries)


@pytest.mark.parametrize(("harm", "word"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "hung")])
def test_a_crash_or_a_hang_is_an_error_even_for_a_salvaged_clip(long_video, harm, word):
    frames = SalvagedClip(open_clip(long_video, Options(), Limits(decoder_seconds=3))).frames()
    for _ in range(3):
        next(frames)
    (decoder,) = decoders()
    decoder.send_signal(harm)
    with pytest.raises(InputError, match=word) as caught:
        list(frames)
    assert caught.value.code == "decoder_failed"
    decoder.wait(120)
    assert len(read(long_video, APART).numbers) == 100


def test_a_decoder_that_died_idle_costs_nothing(long_video):
    DECODERS.prepare(1)
    (decoder,) = decoders()
    decoder.kill()
    os.waitid(os.P_PID, decoder.pid, os.WEXITED | os.WNOWAIT)
    assert len(read(long_video, APART).numbers) == 100


def test_work_that_gives_no_frame_for_long_but_gets_further_is_no_hang(tmp_path, monkeypatch):
    (tmp_path / "seeking.py").write_text(SEEKING)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with closing(Pool()) as pool:
        assert list(pool.run(import_module("seeking").seek, patience_seconds=3)) == ["found"]


def test_a_decoder_ends_with_its_owner():
    script = "from microexpr.core.media.pool import DECODERS; DECODERS.prepare(1); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as owner:
        owner.stdout.readline()
        assert len(psutil.Process(owner.pid).children()) == 1
        owner.kill()
        # The decoder shares that pipe, which therefore ends only when it does.
        assert owner.communicate(timeout=120)[0] == b""
