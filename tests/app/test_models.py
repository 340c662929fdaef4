"""Model cards and further features, over HTTP."""

import json
from pathlib import Path

import microexpr
from microexpr.app.cli import main
from microexpr.models.store import ModelStore
from tests.app.serving import post_clip, problem

FORMAT_1 = Path(__file__).parents[1] / "models" / "fixtures" / "format-1.safetensors"


def test_cards_are_listed_and_shown_as_the_command_line_has_them(server, capsys):
    assert main(["models", "--json"]) == 0
    cards = json.loads(capsys.readouterr().out)

    assert server.client.get("/v1/models").json() == cards
    assert server.client.get("/v1/models/starter").json() == cards[0]
    assert "starter" in problem(server.client.get("/v1/models/absent"), 404, "not_found")["detail"]


def test_all_three_interfaces_give_the_same_features(server, clips, capsys):
    clip, names = clips / "smile.mp4", ["hoof_whole:bins=5", "flow_grid"]
    over_http = post_clip(server.client, clip, features=",".join(names)).json()
    assert main(["analyze", str(clip), "--json", "--features", ",".join(names)]) == 0
    printed = json.loads(capsys.readouterr().out)
    in_python = json.loads(microexpr.analyze(clip, features=names).model_dump_json())

    assert over_http["features"] == printed["features"] == in_python["features"]
    assert over_http["event"] == printed["event"] == in_python["event"]
    assert [len(over_http["event"]["features"][name]) for name in names] == [5, 128]


def import_model(server, contents, **fields):
    return server.client.post("/v1/models", files={"file": ("any", contents)}, data=fields)


def test_a_model_is_exported_imported_replaced_and_deleted(server, clips):
    client = server.client
    starter = client.get("/v1/models/starter/export")
    assert starter.headers["content-disposition"] == 'attachment; filename="starter.safetensors"'

    imported = import_model(server, starter.content, name="copy")
    assert (imported.status_code, imported.headers["location"]) == (201, "/v1/models/copy")
    emotion = post_clip(client, clips / "smile.mp4", model="copy").json()["emotion"]
    assert (emotion["model"], emotion["label"]) == ("copy", "positive")
    other = FORMAT_1.read_bytes()
    assert problem(import_model(server, other, name="copy"), 422, "bad_option")["field"] == "name"
    replaced = import_model(server, other, name="copy", overwrite="true").json()
    assert client.get("/v1/models/copy").json() == replaced != imported.json()

    assert client.delete("/v1/models/copy").status_code == 204
    problem(client.delete("/v1/models/copy"), 404, "not_found")
    problem(client.get("/v1/models/copy/export"), 404, "not_found")
    problem(client.delete("/v1/models/starter"), 422, "bad_option")


def test_a_file_that_is_no_model_is_refused(server):
    detail = problem(import_model(server, b"These are notes."), 422, "bad_model")["detail"]

    assert detail.startswith("The upload can't be used as a model")
    assert server.uploads() == []


def test_a_model_is_read_once_until_another_process_replaces_it(tmp_path):
    ours, theirs = ModelStore(tmp_path), ModelStore(tmp_path)
    theirs.save(theirs.get("starter").renamed("lab"))
    first = ours.get("lab")
    assert ours.get("lab").classifier is first.classifier

    card = theirs.import_file(FORMAT_1, name="lab", overwrite=True)
    assert ours.get("lab").card == card != first.card
