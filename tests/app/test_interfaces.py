"""HTTP, the command line and Python give the same answers, and refuse the same input."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image

import microexpr
from microexpr.app.cli import main
from tests.app.serving import post_clip, problem


def flags(options):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]


def without_timings(analysis):
    del analysis["provenance"]["timings_ms"]
    return analysis


@pytest.mark.parametrize(
    "options", [{}, {"fps": 100.0, "start_frame": 1, "alignment": "flow_domain", "clm_xy": True}]
)
def test_all_three_give_the_same_object(server, clips, capsys, options):
    clip = clips / "smile.mp4"

    over_http = post_clip(server.client, clip, **options).json()
    assert main(["analyze", str(clip), "--json", *flags(options)]) == 0
    printed = json.loads(capsys.readouterr().out)
    in_python = json.loads(microexpr.analyze(clip, **options).model_dump_json())

    assert without_timings(over_http) == without_timings(printed) == without_timings(in_python)
    assert over_http["emotion"]["model"] == "starter"
    assert over_http["provenance"]["settings"].items() >= options.items()
    assert server.uploads() == []


def test_a_zip_over_http_a_folder_and_an_array_agree(server, smile_frames, tmp_path, capsys):
    folder, archive = tmp_path / "frames", tmp_path / "frames.zip"
    folder.mkdir()
    with zipfile.ZipFile(archive, "w") as zipped:
        for number, frame in enumerate(smile_frames):
            Image.fromarray(frame).save(folder / f"img{number}.png", compress_level=1)
            zipped.write(folder / f"img{number}.png", f"img{number}.png")

    problem(post_clip(server.client, archive), 422, "fps_required")
    over_http = post_clip(server.client, archive, fps=200).json()
    assert main(["analyze", str(folder), "--fps=200", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    in_python = microexpr.analyze(smile_frames, fps=200)

    assert over_http["event"] == printed["event"]
    np.testing.assert_allclose(printed["mdmo"]["vector"], in_python.mdmo.vector, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "options", "code", "field"),
    [
        ("empty.mp4", {}, "empty", None),
        ("text.mp4", {}, "undecodable", None),
        ("one-frame.mp4", {}, "too_few_frames", None),
        ("no-face.mp4", {}, "no_face", None),
        ("smile.mp4", {"fps": 0}, "bad_option", "fps"),
        ("smile.mp4", {"fps": float("nan")}, "bad_option", "fps"),
        ("smile.mp4", {"start_frame": 9, "end_frame": 3}, "bad_option", "end_frame"),
        ("smile.mp4", {"model": "absent"}, "bad_option", "model"),
        ("smile.mp4", {"landmarks": "[[1, 2]]"}, "bad_option", "landmarks"),
        ("smile.mp4", {"landmarks": "[[1, 2"}, "bad_option", "landmarks"),
    ],
)
def test_all_three_name_what_is_wrong(server, clips, capsys, name, options, code, field):
    with pytest.raises(microexpr.InputError) as raised:
        microexpr.analyze(clips / name, **options)
    assert (raised.value.code, raised.value.field) == (code, field)

    document = problem(post_clip(server.client, clips / name, **options), 422, code)
    assert (document["detail"], document["field"]) == (raised.value.detail, field)
    assert server.uploads() == []

    assert main(["analyze", str(clips / name), *flags(options)]) != 0
    output = capsys.readouterr()
    (line,) = output.err.splitlines()
    assert line.endswith(f"{raised.value.detail} [{code}]")
    assert output.out == ""
