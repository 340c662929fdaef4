"""The routes, their schema and their problem documents."""

import re
import shutil

import pytest

import microexpr
from microexpr.app.analyzer import Analyzer
from microexpr.app.http import service
from microexpr.app.settings import Settings
from microexpr.core.face.weights import ensure_weights
from microexpr.core.options import Options
from tests.app.serving import eventually, in_process, post_clip, problem


@pytest.fixture(scope="module")
def form(server):
    operation = server.client.get("/openapi.json").json()["paths"]["/v1/analyze"]["post"]
    return operation["requestBody"]["content"]["multipart/form-data"]["schema"]


def test_it_is_alive_and_ready(server):
    assert server.client.get("/healthz").json()["version"] == microexpr.__version__
    assert server.client.get("/readyz").json()["status"] == "ready"


def test_the_regions_come_in_order_with_their_actions(server):
    regions = server.client.get("/v1/regions").json()
    assert [region["number"] for region in regions] == list(range(1, 37))
    assert "AU12" in regions[25]["action_units"]


def test_swagger_ui_is_served_from_here(server):
    page = server.client.get("/docs")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(assets) == 3
    for asset in assets:
        assert re.match(r"/\w", asset)
        assert server.client.get(asset).status_code == 200


def test_the_form_has_a_file_and_every_option_described(form):
    assert list(form["properties"]) == ["file", *Options.model_fields]
    assert form["properties"]["file"]["format"] == "binary"
    assert form["required"] == ["file"]
    assert all(field["description"] for field in form["properties"].values())


def test_the_form_as_swagger_ui_prefills_it_gives_the_default_analysis(server, clips, form):
    prefilled = {
        name: field["default"] if "default" in field else field["examples"][0]
        for name, field in form["properties"].items()
        if name != "file"
    }
    untouched = post_clip(server.client, clips / "still.mp4", **prefilled).json()
    plain = post_clip(server.client, clips / "still.mp4").json()
    assert untouched["provenance"]["settings"] == plain["provenance"]["settings"]


def test_an_unknown_route_or_method_is_a_problem(server):
    assert "/v1/analyse" in problem(server.client.get("/v1/analyse"), 404, "not_found")["detail"]
    response = server.client.get("/v1/analyze")
    problem(response, 405, "method_not_allowed")
    assert response.headers["allow"] == "POST"


@pytest.mark.parametrize(("field", "text"), [("fps", "fast"), ("preset", "best"), ("cls", "1")])
def test_a_mistyped_field_is_named(server, clips, field, text):
    response = post_clip(server.client, clips / "smile.mp4", **{field: text})
    assert problem(response, 422, "bad_option")["field"] == field


def test_missing_weights_are_explained_and_mended_without_a_restart(clips, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "RETRY_SECONDS", 0.05)
    (tmp_path / "mediapipe-0.10.21-py3-none-any.whl").write_bytes(b"an interrupted download")
    settings = Settings(weights_dir=tmp_path, limits={"frames": 12})

    with in_process(settings) as client:
        eventually(lambda: "failed" in client.get("/readyz").json()["detail"])
        detail = problem(client.get("/readyz"), 503, "unavailable")["detail"]
        assert "unreadable" in detail
        assert str(tmp_path) not in detail
        problem(post_clip(client, clips / "still.mp4"), 503, "unavailable")
        assert client.get("/healthz").status_code == 200

        shutil.copytree(ensure_weights(Settings().weights_dir), tmp_path, dirs_exist_ok=True)
        eventually(lambda: client.get("/readyz").status_code == 200)
        assert post_clip(client, clips / "still.mp4").status_code == 200
        problem(post_clip(client, clips / "smile.mp4"), 413, "too_large")


def test_an_internal_fault_is_a_500_that_leaves_no_upload(clips, monkeypatch, caplog):
    monkeypatch.setattr(Analyzer, "analyze", lambda *_: 1 / 0)
    with in_process(Settings()) as client:
        document = problem(post_clip(client, clips / "smile.mp4"), 500, "internal")
    assert "division" not in document["detail"]
    assert "ZeroDivisionError" in caplog.text
    assert list(Settings().uploads_dir.iterdir()) == []


def test_only_the_log_says_where_the_data_folder_is(clips, caplog):
    settings = Settings()
    settings.data_dir.mkdir()
    settings.uploads_dir.touch()
    with caplog.at_level("INFO"), in_process(settings) as client:
        detail = problem(post_clip(client, clips / "still.mp4"), 503, "unavailable")["detail"]
    assert detail.startswith("Nothing more can be stored in $MICROEXPR_DATA_DIR/uploads (")
    assert str(settings.uploads_dir) in caplog.text
