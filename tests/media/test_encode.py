"""Writing video."""

import av
import numpy as np
import pytest

from microexpr.core.media.encode import write_video
from tests.media.reading import read

RAMP = np.tile(np.arange(256, dtype=np.uint8), (16, 1))


@pytest.mark.parametrize("pixels", [RAMP, np.dstack([RAMP] * 3)], ids=["grey", "rgb"])
@pytest.mark.parametrize("fps", [200, 29.97])
def test_written_video_reads_back_with_its_levels_and_rate(tmp_path, pixels, fps):
    path = tmp_path / "take 1:2.mp4"
    write_video(path, (pixels for _ in range(5)), fps=fps)
    clip = read(path)
    assert clip.numbers == list(range(5))
    assert clip.fps == pytest.approx(fps)
    np.testing.assert_allclose(clip.pixels, [RAMP] * 5, atol=3)
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")


@pytest.mark.parametrize(("frames", "reason"), [([], "no frames"), ([RAMP[1:]], "256×15")])
def test_frames_that_cannot_be_encoded_are_refused(tmp_path, frames, reason):
    with pytest.raises(ValueError, match=reason):
        write_video(tmp_path / "clip.mp4", frames, fps=25)
