"""Sound video in the forms that cameras and converters write."""

from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microexpr.core.limits import Limits
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from tests.media.files import LOSSLESS, VIDEO_FORMS, numbered_frames, write_video
from tests.media.reading import read, refusal

FRAMES = numbered_frames(40)
ALL = list(range(40))
X264 = "keyint=8:scenecut=0:b-adapt=0"
GROUPS = {
    "closed": {"options": {"x264-params": X264}},
    "open": {"container": "mpegts", "options": {"x264-params": f"{X264}:open-gop=1"}},
    "gradual refresh": {"options": {"x264-params": f"{X264}:intra-refresh=1"}},
    "hevc": {"codec": "libx265", "options": {"x265-params": f"{X264}:log-level=none:pools=none"}},
    "avi": {"container": "avi", "options": {"x264-params": X264}},
    "mpeg2": {"container": "vob", "codec": "mpeg2video", "options": {"g": "8", "bf": "2"}},
    "vp9": {"container": "webm", "codec": "libvpx-vp9", "options": {"g": "8", "cpu-used": "5"}},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upload"


@pytest.fixture(params=GROUPS, scope="module")
def grouped(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "upload"
    return write_video(path, FRAMES, **GROUPS[request.param]), read(path)


@pytest.mark.parametrize("form", VIDEO_FORMS)
def test_each_form_gives_every_frame_at_its_time_and_level(path, form):
    clip = read(write_video(path, FRAMES[:12], **VIDEO_FORMS[form]))
    assert clip.numbers == clip.indices == ALL[:12]
    assert clip.times == pytest.approx(np.arange(12) / 25)
    assert (clip.fps, clip.warnings) == (25, {})
    assert clip.pixels.dtype == (np.uint16 if "10" in VIDEO_FORMS[form]["pixel_format"] else "u1")
    levels = clip.pixels * (255 / np.iinfo(clip.pixels.dtype).max)
    assert abs(levels - FRAMES[:12])[:, :28].mean() < 4


@settings(max_examples=25)
@given(start=st.integers(0, 38), length=st.integers(2, 12))
def test_a_range_is_frame_exact_wherever_the_keyframes_lie(grouped, start, length):
    path, whole = grouped
    span = slice(start, min(start + length, 40))
    clip = read(path, start_frame=start, end_frame=span.stop - 1)
    assert clip.numbers == clip.indices == ALL[span]
    assert (clip.times, clip.warnings) == (whole.times[span], {})
    np.testing.assert_array_equal(clip.pixels, whole.pixels[span])


@settings(max_examples=30)
@given(
    form=st.sampled_from(["h264.mp4", "h264.mkv", "h264.avi", "h264.mts", "mjpeg.avi"]),
    fps=st.sampled_from([Fraction(30000, 1001), Fraction(24000, 1001)]) | st.integers(5, 500),
    count=st.integers(4, 24),
)
def test_a_steady_rate_is_read_exactly(tmp_path_factory, form, fps, count):
    path = tmp_path_factory.mktemp("video") / "upload"
    clip = read(write_video(path, FRAMES[:count], fps=fps, **VIDEO_FORMS[form]))
    assert (clip.indices, clip.warnings) == (ALL[:count], {})
    assert clip.fps == pytest.approx(float(fps), rel=1e-3)
    assert clip.times == pytest.approx(np.arange(count) / float(fps), rel=1e-3)


@pytest.mark.parametrize("container", ["mp4", "matroska"])
def test_a_variable_rate_keeps_its_times_and_warns_once(path, container):
    times_ms = [500, 520, 540, 560, 630, 663, 696]
    write_video(path, FRAMES[:7], container=container, times_ms=times_ms)
    clip = open_clip(path, Options(), Limits())
    for _ in range(2):
        times = [frame.time_seconds for frame in clip.frames()]
        assert times == pytest.approx((np.array(times_ms) - 500) / 1000)
    assert clip.fps == pytest.approx(6 / 0.196)
    assert [notice.code for notice in clip.warnings] == ["variable_frame_rate"]
    assert "after frame 3" in clip.warnings[0].message


def test_fps_overrides_the_files_times(path):
    clip = read(write_video(path, FRAMES[:4], times_ms=[0, 33, 100, 133]), fps=240)
    assert (clip.fps, clip.times, clip.warnings) == (240, [0, 1 / 240, 2 / 240, 3 / 240], {})


def test_a_stream_without_times_uses_its_stated_rate_and_says_so(path):
    clip = read(write_video(path, FRAMES, fps=200, container="h264"))
    assert (clip.indices, clip.fps, list(clip.warnings)) == (ALL, 200, ["no_frame_times"])


def test_a_stream_with_neither_times_nor_a_rate_needs_fps(path):
    options = {"x265-params": "log-level=none:vui-timing-info=0"}
    write_video(path, FRAMES[:5], container="hevc", codec="libx265", options=options)
    assert refusal(path).code == "fps_required"
    assert read(path, fps=100).indices == ALL[:5]


def test_joined_recordings_whose_clock_restarts_keep_their_order(path):
    form = VIDEO_FORMS["mpeg1.mpg"]
    halves = [write_video(path, half, **form).read_bytes() for half in (FRAMES[:20], FRAMES[20:])]
    path.write_bytes(b"".join(halves))
    clip = read(path)
    assert (clip.indices, list(clip.warnings)) == (ALL, ["no_frame_times"])
    assert clip.times == pytest.approx(np.arange(40) / 25)


@pytest.mark.parametrize("group", ["closed", "open", "hevc", "mpeg2"])
def test_a_stream_that_starts_between_keyframes_says_what_it_skipped(path, tmp_path, group):
    whole = write_video(tmp_path / "whole", FRAMES, **GROUPS[group] | {"container": "mpegts"})
    with av.open(whole) as source, av.open(path, "w", "mpegts") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in [packet for packet in source.demux() if packet.size][3:]:
            packet.stream = stream
            output.mux(packet)
    clip = read(path)
    assert clip.indices == ALL[clip.indices[0] :]
    assert (clip.numbers[0], clip.times[0]) == (0, 0)
    assert list(clip.warnings) == ["leading_frames_skipped"]
    assert read(path, start_frame=20).indices == clip.indices[20:]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_turned_or_mirrored_video_is_made_upright_once(path, turns, mirrored):
    upright = FRAMES[:2]
    stored = np.rot90(upright[..., ::-1] if mirrored else upright, -turns, (1, 2))
    form = LOSSLESS | {"container": "mp4"}
    write_video(path, stored, rotation=90 * turns, mirrored=mirrored, **form)
    np.testing.assert_array_equal(read(path).pixels, upright)


@pytest.mark.parametrize("turns", [0, 1])
def test_pixels_are_made_square_before_the_turn(path, turns):
    stored = np.rot90(FRAMES[:6], -turns, (1, 2))[..., ::2]
    clip = read(write_video(path, stored, pixel_aspect=Fraction(2), rotation=90 * turns))
    assert (clip.pixels.shape, clip.indices) == ((6, 64, 96), ALL[:6])


def test_an_odd_size_is_kept(path):
    frames = numbered_frames(4, width=97, height=65)
    clip = read(write_video(path, frames, **VIDEO_FORMS["vp9.webm"]))
    assert (clip.pixels.shape, clip.indices) == ((4, 65, 97), ALL[:4])


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p10le", "yuv444p16le"])
def test_limited_range_is_stretched_to_full(path, layout):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (2, 16, 1))
    pixels = read(write_video(path, ramp, **LOSSLESS | {"pixel_format": layout})).pixels
    np.testing.assert_allclose(pixels * (255 / np.iinfo(pixels.dtype).max), ramp, atol=1.01)


def test_interlaced_video_keeps_whole_frames_and_warns(path):
    write_video(path, FRAMES, container="mpegts", options={"flags": "+ildct+ilme"})
    clip = read(path, start_frame=5)
    assert (clip.indices, clip.fps, list(clip.warnings)) == (ALL[5:], 25, ["interlaced"])


@pytest.mark.parametrize("form", ["h264.mp4", "h264.mkv", "h264.avi", "h264.mts", "wmv2.wmv"])
def test_a_longer_sound_track_changes_nothing(path, form):
    clip = read(write_video(path, FRAMES, sound_seconds=3, **VIDEO_FORMS[form]))
    assert (clip.indices, clip.fps, clip.warnings) == (ALL, 25, {})


def test_sound_alone_is_refused(path):
    with av.open(path, "w", "matroska") as output:
        stream = output.add_stream("pcm_s16le", 8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        sound.sample_rate = 8000
        output.mux(stream.encode(sound))
    assert "no video track" in refusal(path).detail


def test_a_change_of_size_is_refused_with_both_sizes(path):
    parts = [FRAMES[:4], numbered_frames(4, 48, 32)]
    path.write_bytes(b"".join(write_video(path, x, container="h264").read_bytes() for x in parts))
    assert "from 96×64 to 48×32" in refusal(path).detail
    assert read(path, start_frame=4).pixels.shape == (4, 32, 48)


@pytest.mark.parametrize("name", ["clip.zip", "a.jpg", "concat:a|b", "img%03d.png", "顔 1.m3u8"])
def test_the_name_means_nothing(tmp_path, monkeypatch, name):
    write_video(tmp_path / name, FRAMES[:3])
    monkeypatch.chdir(tmp_path)
    assert read(name).indices == ALL[:3]


@pytest.mark.parametrize("name", ["upload.mp4", "upload.m3u8", "upload.ffconcat"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}/other.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
def test_a_playlist_cannot_open_another_file(tmp_path, monkeypatch, playlist, name):
    write_video(tmp_path / "other.ts", FRAMES, container="mpegts")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.m3u8").write_text(playlist.format(tmp_path))
    with av.open("plain.m3u8") as unguarded:
        assert len(list(unguarded.decode(video=0))) == 40
    assert refusal((tmp_path / "plain.m3u8").rename(tmp_path / name)).code == "undecodable"


@pytest.mark.parametrize("form", VIDEO_FORMS)
def test_frames_far_over_the_pixel_limit_are_refused_by_name(path, form):
    # From only two frames, x265 may give decoding times that the muxer refuses.
    write_video(path, numbered_frames(4, 384, 256), **VIDEO_FORMS[form])
    assert "384×256 has 98,304 pixels" in refusal(path, Limits(pixels=1000)).detail


def test_packets_that_show_nothing_are_not_counted_as_frames(path, tmp_path):
    whole = write_video(tmp_path / "whole", FRAMES[:6], **VIDEO_FORMS["vp8.webm"])
    with av.open(whole) as source, av.open(path, "w", "webm") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for index, original in zip(range(6), source.demux(), strict=False):
            content = bytearray(original)
            if index == 2:
                content[0] &= ~0x10  # VP8's show_frame bit, clear in an alternate reference.
            packet = av.Packet(bytes(content))
            packet.stream, packet.time_base = stream, original.time_base
            packet.pts, packet.is_keyframe = original.pts, original.is_keyframe
            output.mux(packet)
    clip = read(path)
    assert (clip.numbers, clip.indices) == (ALL[:5], [0, 1, 3, 4, 5])
    assert clip.times == pytest.approx([0, 0.04, 0.12, 0.16, 0.2])
    assert "truncated" not in clip.warnings
    assert refusal(path, end_frame=5).field == "end_frame"


@pytest.mark.parametrize("container", ["matroska", "mpegts", "avi"])
@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_of_two_tracks_one_is_read_whole(tmp_path, container, codec):
    lengths = {96: 40, 192: 60}  # by width
    with av.open(tmp_path / "two", "w", container) as output:
        streams = [output.add_stream(each, rate=30) for each in (codec, "libx264")]
        for stream, width in zip(streams, lengths, strict=True):
            stream.width, stream.height = width, 64
        for index in range(60):
            for stream in (each for each in streams if index < lengths[each.width]):
                pixels = numbered_frames(index + 1, stream.width)[index]
                output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        for stream in streams:
            output.mux(stream.encode())
    clip = read(tmp_path / "two")
    assert (clip.indices, clip.warnings) == (list(range(lengths[clip.pixels.shape[2]])), {})
