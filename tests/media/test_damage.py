"""Damaged video is never taken for whole, and sound video is never called damaged."""

import av
import numpy as np
import pytest

from microexpr.core.errors import InputError
from tests.media import files
from tests.media.files import VIDEO_FORMS, cut_short, write_video
from tests.media.reading import read, refusal

FRAMES = files.numbered_frames(40)
ALL = list(range(40))
FORMS = {
    name: form for name, form in VIDEO_FORMS.items() if form["container"] not in ("mp4", "mov")
}
FORMS |= {
    "fragmented.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "live.webm": VIDEO_FORMS["vp8.webm"] | {"container_options": {"live": "1"}},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upload"


def offset_of(path, packet_index):
    with av.open(path) as container:
        return [packet.pos for packet in container.demux(video=0)][packet_index]


def overwrite(path, offset, replacement):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(replacement)


def assert_read_up_to_the_damage(clip):
    assert clip.numbers == clip.indices == ALL[: len(clip.numbers)] != ALL
    assert f"Frames 0 to {clip.numbers[-1]} were read" in clip.warnings["truncated"]


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_file_gives_its_first_frames_and_a_warning(path, form):
    write_video(path, FRAMES, **FORMS[form])
    assert_read_up_to_the_damage(read(cut_short(path, 0.87)))


@pytest.mark.parametrize("form", ["h264.mkv", "h264.avi", "mjpeg.avi", "vp9.webm", "mpeg2.mxf"])
def test_a_cut_between_frames_is_noticed(path, form):
    write_video(path, FRAMES, **FORMS[form])
    header_bytes = 8 if form.endswith("avi") else 0
    path.write_bytes(path.read_bytes()[: offset_of(path, 30) - header_bytes])
    assert_read_up_to_the_damage(read(path))


@pytest.mark.parametrize(
    "form",
    [
        *("h264.mp4", "h264.mkv", "h264.avi", "h264.mts", "h264.flv", "hevc.mov", "prores.mov"),
        *("mjpeg.avi", "raw.avi", "vp8.webm", "live.webm", "ffv1-grey.mkv", "mpeg2.mxf"),
    ],
)
def test_a_hole_in_mid_file_shifts_no_frame_number(path, form):
    write_video(path, FRAMES, **(VIDEO_FORMS | FORMS)[form])
    start, end = offset_of(path, 20) - 10, offset_of(path, 23) + 10
    overwrite(path, start, bytes(end - start))
    assert_read_up_to_the_damage(read(path))


def test_a_range_past_the_damage_is_refused_and_one_across_it_is_cut(path):
    cut_short(write_video(path, FRAMES, **FORMS["mjpeg.avi"]), 0.5)
    assert refusal(path, start_frame=30).code == "truncated"
    assert_read_up_to_the_damage(read(path, end_frame=39))


def test_a_late_range_does_not_decode_what_lies_before_its_keyframe(path):
    write_video(path, FRAMES, options={"g": "10"})
    overwrite(path, offset_of(path, 6), b"\xff" * 8)
    assert "truncated" in read(path).warnings
    clip = read(path, start_frame=25)
    assert (clip.indices, clip.warnings) == (ALL[25:], {})


def test_an_mp4_that_lost_its_index_is_called_truncated(path):
    assert refusal(cut_short(write_video(path, FRAMES), 0.5)).code == "truncated"


@pytest.mark.parametrize("form", ["h264.mp4", "h264.mkv", "mjpeg.avi", "wmv2.wmv"])
@pytest.mark.parametrize("trailer", [bytes(999), b"camera settings " * 9], ids=["zeros", "text"])
def test_bytes_after_a_sound_file_are_no_damage(path, form, trailer):
    path.write_bytes(write_video(path, FRAMES, **VIDEO_FORMS[form]).read_bytes() + trailer)
    clip = read(path)
    assert (clip.indices, clip.warnings) == (ALL, {})


@pytest.mark.parametrize("claimed", [0, 10, 120])
def test_a_header_that_miscounts_is_no_damage(path, claimed):
    content = write_video(path, FRAMES, **FORMS["mjpeg.avi"]).read_bytes()
    for field in (content.index(b"avih") + 24, content.index(b"strh") + 40):
        overwrite(path, field, claimed.to_bytes(4, "little"))
    clip = read(path)
    assert (clip.indices, clip.warnings) == (ALL, {})


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("form", [*VIDEO_FORMS, "zip", "tiff"])
def test_scrambled_bytes_give_frames_or_an_input_error(path, form):
    if form == "zip":
        files.write_zip(path, files.image_files(FRAMES[:6, :8, :8]))
    elif form == "tiff":
        files.write_tiff(path, FRAMES[:6, :8, :8])
    else:
        write_video(path, FRAMES[:6], **VIDEO_FORMS[form])
    sound = np.fromfile(path, np.uint8)
    random = np.random.default_rng(0)
    for _ in range(12):
        scrambled = sound.copy()
        scrambled[random.integers(0, min(len(sound), 4000), 6)] = random.integers(0, 256, 6)
        scrambled.tofile(path)
        try:
            clip = read(path, fps=25 if form in ("zip", "tiff") else None)
        except InputError:
            continue
        assert (np.diff([clip.numbers, clip.times]) > 0).all()


@pytest.mark.parametrize("form", ["ffv1-grey.mkv", "prores.mov"])
def test_threads_change_neither_the_frames_nor_where_damage_is_found(path, form, monkeypatch):
    write_video(path, FRAMES[:8], **VIDEO_FORMS[form])
    start, end = offset_of(path, 3), offset_of(path, 7)
    sound, random, damaged = np.fromfile(path, np.uint8), np.random.default_rng(0), 0
    whole = read(path).pixels
    for _ in range(20):
        scrambled, offset = sound.copy(), random.integers(start, end)
        scrambled[offset : offset + 16] = random.integers(0, 256, 16)
        scrambled.tofile(path)
        readings = []
        for threads in (1, 4):
            monkeypatch.setattr("microexpr.core.media.container.SLICE_THREADS", threads)
            readings.append(vars(read(path)))
        np.testing.assert_equal(*readings)
        damaged += not np.array_equal(readings[0]["pixels"], whole)
    assert damaged
