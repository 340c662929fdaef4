"""Model cards and further features, over HTTP."""

import json

import microexpr
from microexpr.app.cli import main
from tests.app.serving import post_clip, problem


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
