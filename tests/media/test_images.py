"""Folders, ZIPs and multi-page TIFFs."""

import io
import zipfile

import av
import numpy as np
import pytest
from PIL import Image
from skimage import data

from microexpr.core.limits import Limits
from tests.media import files
from tests.media.files import image_bytes, image_files, write_tiff, write_zip
from tests.media.reading import read, refusal

FRAMES = files.numbered_frames(4)
ORIENTATION = 0x0112
STORED_AS = {
    1: FRAMES,
    2: FRAMES[..., ::-1],
    3: np.rot90(FRAMES, 2, (1, 2)),
    6: np.rot90(FRAMES, 1, (1, 2)),
    8: np.rot90(FRAMES, -1, (1, 2)),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upload"


@pytest.fixture(params=[files.write_folder, write_zip], ids=["folder", "zip"])
def store(request, path):
    return lambda contents: request.param(path, contents)


@pytest.mark.parametrize("suffix", [".jpg", ".JPEG", ".png", ".bmp", ".tif"])
def test_images_come_in_numeric_order_with_their_own_numbers(store, suffix):
    clip = read(store(image_files(FRAMES, "EP01_5-{}" + suffix, [8, 9, 10, 11])), fps=200)
    assert (clip.numbers, clip.indices, clip.warnings) == ([8, 9, 10, 11], [0, 1, 2, 3], {})


def test_gaps_are_reported_and_advance_the_time(store):
    source = store(image_files(FRAMES, numbers=[46, 47, 49, 53]))
    clip = read(source, fps=100)
    assert clip.times == [0, 0.01, 0.03, 0.07]
    assert "48, 50–52" in clip.warnings["frame_gaps"]
    assert read(source, fps=100, start_frame=48).numbers == [49, 53]
    assert read(source, fps=100, end_frame=47).warnings == {}
    assert refusal(source, fps=100, start_frame=0).field == "start_frame"


def test_system_files_are_passed_over_and_unnumbered_images_named(store):
    junk = ["__MACOSX/img1.png", "._img1.png", "Thumbs.db", ".DS_Store", "notes1.txt", "cover.jpg"]
    clip = read(store(image_files(FRAMES) | dict.fromkeys(junk, b"junk")), fps=25)
    assert clip.indices == [0, 1, 2, 3]
    assert list(clip.warnings) == ["unnumbered_images"]
    assert "cover.jpg" in clip.warnings["unnumbered_images"]


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_an_exif_turn_is_applied_once(store, suffix, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    quality = {"quality": 100} if suffix == ".jpg" else {}
    contents = image_files(STORED_AS[orientation], "{}" + suffix, exif=exif, **quality)
    np.testing.assert_allclose(read(store(contents), fps=25).pixels, FRAMES, atol=2)


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_every_page_of_a_tiff_is_turned_once(path, orientation, compression):
    tags = {ORIENTATION: orientation}
    write_tiff(path, STORED_AS[orientation], tiffinfo=tags, compression=compression)
    np.testing.assert_array_equal(read(path, fps=25).pixels, FRAMES)


def test_a_colour_jpeg_gives_the_grey_of_its_lossless_copy(path):
    photograph = image_bytes(data.astronaut(), ".jpg", quality=90)
    copy = image_bytes(np.array(Image.open(io.BytesIO(photograph))), ".png")
    own, copied = read(write_zip(path, {"1.jpg": photograph, "2.png": copy}), fps=25).pixels
    assert np.abs(own.astype(int) - copied).mean() < 0.1


@pytest.mark.parametrize("mode", ["P", "LA", "RGBA", "CMYK"])
def test_other_colour_modes_give_the_same_grey(store, mode):
    contents = {}
    for number, pixels in enumerate(FRAMES):
        Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), "TIFF")
        contents[f"{number}.tif"] = file.getvalue()
    np.testing.assert_array_equal(read(store(contents), fps=25).pixels, FRAMES)


@pytest.mark.parametrize(("dtype", "big_tiff"), [(">u2", False), ("<u2", True)])
def test_big_endian_and_big_tiffs_are_read(path, dtype, big_tiff):
    deep = FRAMES * np.uint16(201)
    clip = read(write_tiff(path, deep.astype(dtype), big_tiff=big_tiff), fps=25)
    np.testing.assert_array_equal(clip.pixels, deep, strict=True)


def test_sixteen_bit_colour_is_read_as_eight_and_says_so(store):
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 96, 64, "rgb48be"
    colour = np.dstack([FRAMES[0] * np.uint16(257)] * 3)
    packet, *_ = *encoder.encode(av.VideoFrame.from_ndarray(colour, "rgb48be")), *encoder.encode()
    clip = read(store(dict.fromkeys(["1.png", "2.png"], bytes(packet))), fps=25)
    np.testing.assert_array_equal(clip.pixels[0], FRAMES[0])
    assert list(clip.warnings) == ["depth_reduced"]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif"])
@pytest.mark.parametrize("kept", [0, 0.7])
def test_a_damaged_image_is_named_and_the_rest_keep_their_numbers(store, suffix, kept):
    contents = image_files(FRAMES, "img{}" + suffix)
    name = f"img1{suffix}"
    contents[name] = contents[name][: int(kept * len(contents[name]))]
    source = store(contents)
    clip = read(source, fps=25)
    assert (clip.numbers, clip.indices[2:]) == ([0, 1, 2, 3], [2, 3])
    assert clip.pixels.any((1, 2)).tolist() == [True, False, True, True]
    assert name in clip.warnings["truncated"]
    assert refusal(source, fps=25, end_frame=1).code == "truncated"


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        ({"img9.png": image_bytes(FRAMES[0, :50])}, "img9.png is 96×50"),
        ({"img9.png": image_bytes(FRAMES[0].astype(np.uint16))}, "96×64 at 16 bits"),
        ({"img9.tif": image_bytes(FRAMES[0].astype(np.float32), ".tif")}, "floating-point"),
        ({"img001.jpg": b""}, "img001.jpg and img1.png are both frame 1"),
    ],
    ids=["size", "depth", "floats", "number"],
)
def test_frames_that_do_not_make_one_clip_are_refused(store, extra, named):
    error = refusal(store(image_files(FRAMES) | extra), fps=25)
    assert error.code == "undecodable"
    assert named in error.detail


def test_holding_no_images_is_empty(store):
    assert refusal(store({"notes.txt": b"none"}), fps=25).code == "empty"


def test_images_without_numbers_are_not_given_an_order(store):
    error = refusal(store(image_files(FRAMES, "{}.png", "abcd")), fps=25)
    assert "no image with a frame number" in error.detail


@pytest.mark.parametrize("folder", ["sub01/EP02/", "sub01\\EP02\\", "../"])
def test_a_zips_frames_may_lie_in_one_folder_and_are_never_extracted(path, tmp_path, folder):
    write_zip(path, image_files(FRAMES, folder + "img{}.png"), zipfile.ZIP_STORED)
    assert read(path, fps=25).numbers == [0, 1, 2, 3]
    assert list(tmp_path.parent.glob("img*")) + list(tmp_path.iterdir()) == [path]


def test_a_zip_of_several_clips_names_their_folders(path):
    write_zip(path, image_files(FRAMES, "a/{}.png") | image_files(FRAMES, "b/1{}.png"))
    assert "several folders: a/, b/" in refusal(path, fps=25).detail


def test_a_zip64_archive_is_read(path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    assert b"PK\6\6" in write_zip(path, image_files(FRAMES)).read_bytes()
    assert read(path, fps=25).indices == [0, 1, 2, 3]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_only_stored_and_deflated_members_are_read(path, method):
    error = refusal(write_zip(path, image_files(FRAMES), method), fps=25)
    assert error.code == "undecodable"
    assert "img0.png" in error.detail


def test_an_encrypted_zip_is_refused(path):
    content = bytearray(write_zip(path, image_files(FRAMES)).read_bytes())
    content[content.index(b"PK\1\2") + 8] |= 1
    path.write_bytes(content)
    assert "password" in refusal(path, fps=25).detail


def test_a_member_that_fails_its_checksum_is_black(path):
    write_zip(path, image_files(FRAMES, "{}.bmp"), zipfile.ZIP_STORED)
    content = bytearray(path.read_bytes())
    content[3000] ^= 1
    path.write_bytes(content)
    clip = read(path, fps=25)
    assert (clip.numbers, list(clip.warnings)) == ([0, 1, 2, 3], ["truncated"])
    assert not clip.pixels[0].any()


def test_a_cut_zip_is_truncated(path):
    assert refusal(files.cut_short(write_zip(path, image_files(FRAMES)), 0.9)).code == "truncated"


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize("kept", [0.6, 0.75, 0.9])
def test_a_cut_tiff_gives_its_first_pages_and_a_warning(path, compression, kept):
    clip = read(files.cut_short(write_tiff(path, FRAMES, compression=compression), kept), fps=25)
    shown = [index for index, page in zip(clip.indices, clip.pixels, strict=True) if page.any()]
    assert shown == clip.numbers[: len(shown)]
    assert shown in ([0, 1], [0, 1, 2])
    assert list(clip.warnings) == ["truncated"]


@pytest.mark.parametrize(
    ("limit", "amount"),
    [("archive_members", 4), ("unpacked_bytes", 4 * len(image_bytes(FRAMES[0], ".bmp")))],
)
def test_the_archive_limits_are_exact_and_give_both_values(path, limit, amount):
    write_zip(path, image_files(FRAMES, "{}.bmp"))
    error = refusal(path, Limits(**{limit: amount - 1}), fps=25)
    assert error.code == "too_large"
    assert f"{amount:,} " in error.detail
    assert f"`{limit}` is {amount - 1:,}" in error.detail
    assert len(read(path, Limits(**{limit: amount}), fps=25).numbers) == 4
