"""A database comes from a ZIP or the datasets folder, and nothing leads out of either."""

import io
import stat
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microexpr.app.jobs.inputs import Inputs
from microexpr.app.jobs.unpacking import unpack
from microexpr.app.settings import Settings
from microexpr.core.errors import InputError, SetupError
from microexpr.core.limits import Limits
from microexpr.models.options import EvaluateOptions
from tests.jobs.running import files_in, zipped


@pytest.fixture
def inputs(tmp_path):
    for name in ("datasets/lab/a.mp4", "datasets/other/b.mp4", "datasets-private/sheet.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    (tmp_path / "datasets" / "out").symlink_to("../datasets-private")
    return Inputs(tmp_path / "datasets", "the datasets folder")


def unpacked(contents, folder, **settings):
    (folder / "upload").write_bytes(contents)
    settings = Settings(data_dir=folder, **{"min_free_bytes": 0} | settings)
    unpack(folder / "upload", folder / "unpacked" / "lab", settings)
    return folder / "unpacked" / "lab"


def packed(member, data, method):
    contents = io.BytesIO()
    with ZipFile(contents, "w", method) as archive:
        archive.writestr(member, data)
    return contents.getvalue()


@pytest.mark.parametrize(
    "path",
    ["..", "../datasets-private", "lab/../..", "out", "out/sheet.csv", "absent", "a\0", "a" * 999],
    ids=lambda path: ascii(path[:20]),
)
def test_what_lies_outside_is_refused_like_what_is_absent(inputs, path):
    with pytest.raises(InputError) as refusal:
        inputs.tree(path, "dataset")
    assert refusal.value.detail.startswith(f"dataset: the datasets folder holds no {path!r}.")


def test_an_absolute_path_is_refused_even_if_it_lies_inside(inputs):
    with pytest.raises(InputError):
        inputs.path(str(inputs.root / "lab"), "dataset")


@pytest.mark.parametrize("field", ["labels", "test_dataset"])
def test_every_path_among_the_options_is_led_inside(inputs, field):
    assert getattr(inputs.placed(EvaluateOptions(**{field: "lab"})), field) == inputs.root / "lab"
    with pytest.raises(InputError, match=f"^{field}"):
        inputs.placed(EvaluateOptions(**{field: "out/sheet.csv"}))


def test_links_are_followed_only_while_they_stay_inside(inputs):
    lab, other = inputs.root / "lab", inputs.root / "other"
    (lab / "more").symlink_to(other)
    (other / "back").symlink_to(lab)
    assert inputs.tree("lab", "dataset") == lab

    (other / "img1.jpg").symlink_to(inputs.root.parent / "datasets-private" / "sheet.csv")
    with pytest.raises(InputError, match=r"lab/more/img1\.jpg is a link out"):
        inputs.tree("lab", "dataset")


def test_a_zip_becomes_plain_files_and_a_link_in_it_is_only_text(tmp_path):
    link = ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    folder = unpacked(zipped({"a/": "", "a\\b.mp4": "clip", link: str(tmp_path)})[1], tmp_path)

    assert files_in(folder) == ["a/b.mp4", "link"]
    assert (folder / "link").read_text() == str(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_name_that_the_zip_does_not_mark_as_unicode_is_kept(tmp_path, encoding):
    name = "José.mp4".encode(encoding)
    stand_in = "x" * len(name)
    contents = zipped({stand_in: "clip", "笑顔.mp4": "clip"})[1].replace(stand_in.encode(), name)

    assert files_in(unpacked(contents, tmp_path)) == ["José.mp4", "笑顔.mp4"]


@pytest.mark.parametrize(
    "names",
    [["../out"], ["a/../../out"], ["..\\out"], ["a/" * 40 + "b"], ["a" * 300], ["a", "a/b"], ["."]],
    ids=lambda names: names[-1][:20],
)
def test_a_zip_with_a_bad_name_leaves_nothing(tmp_path, names):
    with pytest.raises(InputError, match="The ZIP's"):
        unpacked(zipped(dict.fromkeys(["good", *names], "text"))[1], tmp_path)
    assert files_in(tmp_path) == ["upload"]


def test_an_absolute_name_in_a_zip_is_not_written(tmp_path):
    with pytest.raises(InputError, match="lies outside"):
        unpacked(zipped({str(tmp_path / "out"): "text"})[1], tmp_path)
    assert files_in(tmp_path) == ["upload"]


def test_unpacking_is_bounded(tmp_path):
    bomb = packed("zeros", bytes(10**6), ZIP_DEFLATED)
    with pytest.raises(InputError, match="unpacked_bytes"):
        unpacked(bomb, tmp_path, limits=Limits(unpacked_bytes=10**5))
    with pytest.raises(InputError, match="archive_members"):
        unpacked(zipped({"a/b/c/d/e": ""})[1], tmp_path, limits=Limits(archive_members=3))
    with pytest.raises(SetupError, match="bytes free"):
        unpacked(bomb, tmp_path, min_free_bytes=2**60)
    with pytest.raises(InputError, match="other than deflate"):
        unpacked(packed("zeros", bytes(10**6), ZIP_BZIP2), tmp_path)
    understated = bomb.replace((10**6).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    with pytest.raises(InputError, match="damaged"):
        unpacked(understated, tmp_path)
    assert files_in(tmp_path) == ["upload"]


@given(changes=st.dictionaries(st.integers(0, 129), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_zip_is_unpacked_whole_or_refused(tmp_path_factory, changes):
    contents = bytearray(packed(ZipInfo("lab/sheet.csv"), "subject,file", ZIP_DEFLATED))
    for place, value in changes.items():
        contents[place] = value
    folder = Path(mkdtemp(dir=tmp_path_factory.getbasetemp()))
    try:
        root = unpacked(contents, folder)
    except InputError:
        assert files_in(folder) == ["upload"]
    else:
        assert all((root / name).read_text() == "subject,file" for name in files_in(root))
