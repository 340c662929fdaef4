"""The dataset commands and `models`, as a user runs them."""

import csv
import json
import re
import shutil

import numpy as np
import pytest

from microexpr.models import options

QUICK = "--search=linear"


@pytest.fixture
def answer(run):
    def parsed(*arguments):
        status, out, err = run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return parsed


@pytest.mark.parametrize(
    ("command", "model"),
    [
        ("evaluate", options.EvaluateOptions),
        ("compare", options.CompareOptions),
        ("agreement", options.DatasetOptions),
        ("train", options.TrainOptions),
        ("features", options.FeatureOptions),
    ],
)
def test_every_field_is_an_option(run, command, model):
    _, out, _ = run(command, "--help")
    assert {"--" + name.replace("_", "-") for name in model.model_fields} <= set(out.split())


def test_evaluate_is_nested_by_default_and_accounts_for_every_row(answer, dataset):
    result = answer("evaluate", dataset)

    assert (result["accuracy"], result["uar"], result["uf1"]) == (1, 1, 1)
    assert (result["split"], result["folds"], result["optimistic"]) == ("subject", 3, None)
    assert result["settings_searched"] >= 200
    assert [len(result["data"][key]) for key in ("skipped", "failed")] == [1, 1]
    assert len(result["predictions"]) == 6


def test_the_summary_labels_the_optimistic_score_and_lists_lost_rows(run, dataset):
    status, out, err = run("evaluate", dataset, QUICK, "--optimistic", "--split=video")

    assert status == 0
    for words in ("held-out videos (6 folds)", "Nested", "Optimistic", "Always", "[no_face]"):
        assert words in out
    assert "8: 6 used, 1 bad, 0 left out, 1 failed" in out
    assert "Measuring clips: 0 of 7" in err


def test_a_second_database_may_share_no_clip_with_the_first(run, dataset):
    status, _, err = run("evaluate", dataset, QUICK, "--test-dataset", dataset)
    assert (status, "are also training clips" in err) == (1, True)


def test_a_second_database_is_scored_but_not_learned_from(answer, dataset, sheet):
    swapped = sheet("9,positive1,surprise,3,9,15", "9,surprise1,positive,3,9,15")
    result = answer("evaluate", dataset, QUICK, "--test-dataset", dataset, "--test-labels", swapped)
    assert (result["split"], result["accuracy"], result["test_data"]["clips"]) == ("database", 0, 2)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["evaluate", "--classes=positive=a,surprise=a"], "At least 2 classes"),
        (["evaluate", "--split=database"], "needs a second one"),
        (["evaluate", "--folds=2"], "give 3 or more"),
        (["evaluate", "--features=mdmo,lbp_top"], "evaluate it alone"),
        (["evaluate", "--test-fps=60"], "test_dataset, which was not given"),
        (["evaluate", "--test-dataset=other", "--optimistic"], "held out whole"),
        (["compare", "--report=absent/out.html"], "no folder absent"),
        (["train", "--name=starter"], "can't be replaced"),
        (["train", "--name=a", "--features=bi_woof,flow_grid"], "a model reads one"),
        (["features", "out.xlsx"], "must end in .csv or .npz"),
    ],
)
def test_what_cannot_work_is_refused_before_any_clip_is_measured(run, dataset, arguments, reason):
    status, out, err = run(arguments[0], dataset, *arguments[1:])
    (line,) = err.splitlines()
    assert (bool(status), out) == (True, "")
    assert reason in line


def test_a_class_made_scarce_by_a_failed_clip_names_that_clip(run, dataset, sheet):
    rows = (dataset / "sheet.csv").read_text().splitlines()[2:8]
    status, _, err = run("evaluate", dataset, "--labels", sheet(*rows))
    assert status == 1
    assert re.search("'positive' has 2 subjects.*1/wall: No face", err)


def test_compare_gives_the_papers_tables_and_figure(run, answer, dataset, tmp_path):
    arguments = "compare", dataset, QUICK, "--frames=8"
    status, out, _ = run(*arguments, "--report", tmp_path / "report.html")
    result = answer(*arguments, "--no-sweeps")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")

    assert status == 0
    assert len(re.findall(r"\d / \d", out)) == 64 + 2 * 7
    assert [len(each["variants"]) for each in result["features"].values()] == [1] * 7
    assert result["data"]["cached"] == 6
    assert [len(curve["accuracy"]) for curve in result["weight_curves"]] == [101, 101]
    assert "plotly.js v" in page
    assert "Figure 6" in page
    assert not re.search(r"<script[^>]* src=", page)


def test_agreement_measures_whole_clips_in_the_sheets_numbering(answer, dataset):
    result = answer("agreement", dataset)
    assert (result["apex"]["flow"]["measured"], result["trimmed_clips"]) == (6, 0)
    assert abs(result["apex"]["flow"]["mean_frames"]) < 0.6
    assert set(result["by_area"]) == {"eyebrow", "mouth"}
    assert result["paper_anova"]["degrees_of_freedom"] == [2, 10]


def test_a_report_shows_a_users_text_as_text(run, dataset, sheet, tmp_path):
    labels = sheet("</script><b>x,positive1,<b>y,4,9,14")
    assert run("agreement", dataset, "--labels", labels, "--report", tmp_path / "a.html")[0] == 0
    assert not re.search("<b>[xy]", (tmp_path / "a.html").read_text("utf-8").split("<body>")[-1])


def test_an_apex_outside_its_clip_is_a_failed_row(answer, dataset, sheet):
    labels = sheet("1,positive1,positive,,9,", "2,positive2,positive,,900,")
    (failure,) = answer("agreement", dataset, "--labels", labels)["data"]["failed"]
    assert "900" in failure["reason"]


def test_agreement_needs_coded_frames(run, dataset, sheet):
    status, _, err = run("agreement", dataset, "--labels", sheet("1,positive1,positive"))
    assert status == 1
    assert "Add a column headed apex" in err


def test_both_exports_hold_the_same_table(answer, dataset, sheet, tmp_path):
    labels = sheet("1,positive1,=1+1,4,9,14", "2,surprise2,,4,9,14")
    for name in ("t.csv", "t.npz"):
        result = answer("features", dataset, tmp_path / name, "--labels", labels)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)

    assert result["sizes"] == {"mdmo": 72}
    assert header[:5] == ["clip", "subject", "label", "event_found", "mdmo[0]"]
    assert rows[0][:4] == ["1/positive1", "1", "'=1+1", "true"]
    with np.load(tmp_path / "t.npz") as table:
        assert table["label"].tolist() == ["=1+1", ""]
        np.testing.assert_array_equal(table["mdmo"], np.array(rows)[:, 4:].astype(float))


def test_an_export_never_replaces_the_sheet(run, dataset, tmp_path):
    labels = shutil.copy(dataset / "sheet.csv", tmp_path)
    status, _, err = run("features", dataset, labels, "--labels", labels)
    assert status == 2
    assert "is the coding sheet" in err


def test_a_model_is_trained_used_moved_and_deleted(run, answer, dataset, tmp_path):
    file, clip = tmp_path / "lab.safetensors", dataset / "surprise2.mp4"
    arguments = "train", dataset, QUICK, "--name=lab", "--features=flow_grid:blocks=4"
    card = answer(*arguments, "--simulated")["card"]
    assert (card["validated"], card["trained_on"]) == (False, "simulated clips")
    assert card["feature"]["settings"] == {"blocks": 4}
    assert answer("models", "show", "lab") == card

    assert run("models", "export", "lab", file)[0] == 0
    assert answer("models", "import", file, "--name=copy") == card | {"name": "copy"}
    own, copied = (answer("analyze", clip, "--model", name)["emotion"] for name in ("lab", "copy"))
    assert own == copied | {"model": "lab", "label": "surprise"}

    assert "exists" in run(*arguments)[2]
    assert answer(*arguments, "--overwrite")["card"]["validated"]
    assert run("models", "delete", "copy")[0] == 0
    assert [each["name"] for each in answer("models")] == ["starter", "lab"]
    assert re.search(rf"lab +flow_grid +{dataset.name} +yes", run("models", "list")[1])
