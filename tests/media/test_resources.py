"""Oversized input is refused, and large input streamed, under caps on time and memory."""

import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import av
import numpy as np
import pytest

from tests.media import files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")

SMALL = np.zeros((16, 16), np.uint8)
MEBIBYTE = bytes(2**20)
CAPPED_READER = """
import pathlib, resource, sys
import microexpr.core.media.video
from microexpr.core.media.source import InputError, Limits, Options, open_clip

def peak_mebibytes():
    return int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024

resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
before = peak_mebibytes()
try:
    clip = open_clip(sys.argv[1], Options(fps=25), Limits.model_validate_json(sys.argv[2]))
    outcome = f"{sum(1 for _ in clip.frames())} frames"
except InputError as error:
    outcome = f"{error.code}: {error.detail}"
print(peak_mebibytes() - before, outcome)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upload"


def capped_outcome(path, limits="{}", mebibytes=60):
    output = subprocess.check_output(
        [sys.executable, "-c", CAPPED_READER, path, limits],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        text=True,
        timeout=120,
    )
    growth, outcome = output.strip().split(" ", 1)
    assert int(growth) < mebibytes
    return outcome


def repeat_one_picture(path, pixels, count):
    """A long or large video, made without encoding each frame."""
    single = files.write_video(path, [pixels], options={"preset": "ultrafast"}).read_bytes()
    with av.open(io.BytesIO(single)) as source, av.open(path, "w", "mp4") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        original = next(source.demux())
        for index in range(count):
            packet = av.Packet(bytes(original))
            packet.stream, packet.time_base, packet.is_keyframe = stream, original.time_base, True
            packet.pts = packet.dts = index * 512
            packet.duration = 512
            output.mux(packet)
    return path


def zip_of_zeros(path, mebibytes, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        archive.writestr("img1.png", files.image_bytes(SMALL))
        with archive.open("img2.png", "w") as member:
            for _ in range(mebibytes):
                member.write(MEBIBYTE)
    return path


def test_4k_frames_are_not_held(path):
    repeat_one_picture(path, np.zeros((2160, 3840), np.uint8), 60)
    assert capped_outcome(path, mebibytes=200) == "60 frames"


@pytest.mark.parametrize(("count", "found"), [(10_001, "10,001"), (40_000, "at least 30,000")])
def test_a_long_recording_is_told_to_choose_a_range(path, count, found):
    outcome = capped_outcome(repeat_one_picture(path, SMALL, count))
    assert outcome.startswith(f"too_large: There are {found} frames")
    assert "`frames` is 10,000. Search a whole recording with `microexpr spot`" in outcome
    assert "choose a range with start_frame and end_frame" in outcome


def test_a_video_of_huge_frames_is_refused_before_decoding(path):
    repeat_one_picture(path, np.zeros((6000, 6000), np.uint8), 3)
    outcome = capped_outcome(path, '{"pixels": 1000000}')
    assert outcome.startswith("too_large: A frame of 6000×6000")


def test_a_gif_that_declares_a_huge_screen_is_refused(path):
    content = files.write_video(path, [SMALL] * 3, **files.VIDEO_FORMS["grey.gif"]).read_bytes()
    path.write_bytes(content[:6] + struct.pack("<HH", 15_000, 15_000) + content[10:])
    assert capped_outcome(path).startswith("too_large: A frame of 15000×15000")


@pytest.mark.parametrize("side", [10_000, 100_000])
def test_a_pixel_bomb_is_refused_from_its_header(path, side):
    png = files.image_bytes(SMALL)
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    bomb = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    files.write_zip(path, {"1.png": bomb, "2.png": bomb})
    assert capped_outcome(path).startswith(f"too_large: A frame of {side}×{side}")


@pytest.mark.parametrize("limit", ["unpacked_bytes", "pixels"])
def test_a_zip_bomb_is_refused_from_its_directory(path, limit):
    outcome = capped_outcome(zip_of_zeros(path, 100), f'{{"{limit}": 1000000}}')
    assert outcome.startswith("too_large")
    assert f"`{limit}` is 1,000,000" in outcome


def test_a_member_that_understates_its_size_is_not_inflated(path):
    content = bytearray(zip_of_zeros(path, 100).read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, 1000)
    path.write_bytes(content)
    assert capped_outcome(path).startswith("truncated")


def test_a_bzip2_bomb_is_not_opened(path):
    assert capped_outcome(zip_of_zeros(path, 80, zipfile.ZIP_BZIP2)).startswith("undecodable")


def test_members_are_counted_whatever_the_zip_declares(path):
    content = files.write_zip(path, {"1.png": b""}).read_bytes()
    start, end = content.index(b"PK\1\2"), content.index(b"PK\5\6")
    directory, closing = content[start:end] * 500_000, bytearray(content[end:])
    struct.pack_into("<I", closing, 12, len(directory))
    path.write_bytes(content[:start] + directory + closing)
    assert capped_outcome(path).startswith("too_large: The ZIP has 500,000 members")


def test_a_tiff_of_endless_pages_is_refused(path):
    pages = (struct.pack("<HI", 0, 8 + 6 * page) for page in range(1, 200_000))
    path.write_bytes(b"II*\0" + struct.pack("<I", 8) + b"".join(pages))
    assert capped_outcome(path).startswith("too_large: The TIFF has at least 100,001 pages")
