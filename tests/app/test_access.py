"""Other sites are refused on loopback, and anywhere else a key is needed."""

import logging
import re

import pytest

from microexpr.app.data_folder import claim
from microexpr.app.http.access import Access
from microexpr.app.http.service import Service
from microexpr.app.settings import Settings
from microexpr.core.errors import SetupError
from tests.app.serving import (
    answer_on,
    begun_request,
    in_process,
    post_clip,
    problem,
    running_server,
)


@pytest.fixture(autouse=True)
def no_self_test(monkeypatch):
    async def nothing(_):
        pass

    monkeypatch.setattr(Service, "warm_up", nothing)


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    settings = {"MICROEXPR_ALLOWED_HOSTS": "Lab.example, b", "MICROEXPR_LOCAL_WORKERS": "false"}
    with running_server(tmp_path_factory.mktemp("proxied"), settings) as running:
        yield running


def key_of(server):
    return re.search(r"not shown again: (\S+)", server.log.read_text())[1]


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"host": "localhost:9", "origin": "http://localhost:9"},
        {"host": "[::1]:9", "origin": "http://[::1]:9"},
    ],
)
def test_loopback_serves_its_own_pages_and_programs_without_a_key(server, headers):
    assert server.client.get("/v1/regions", headers=headers).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "localhost.other.example"},
        {"host": "127.0.0.1.other.example"},
        {"host": "[oops"},
        {"host": "other.example", "origin": "http://other.example"},
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"host": "localhost:9", "origin": "http://localhost:3000"},
    ],
)
def test_loopback_refuses_other_sites(server, headers):
    problem(server.client.get("/v1/regions", headers=headers), 403, "forbidden")


def test_answers_are_neither_cached_nor_open_to_other_sites(server, clips):
    for response in (post_clip(server.client, clips / "still.mp4"), server.client.get("/nothing")):
        assert response.headers["cache-control"] == "no-store"
        assert response.headers["x-content-type-options"] == "nosniff"
        assert response.headers["cross-origin-resource-policy"] == "same-origin"
        assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


def test_a_proxys_name_is_served_with_the_key_that_was_shown(proxied):
    def status(**headers):
        headers["authorization"] = f"Bearer {key_of(proxied)}"
        return proxied.client.get("/v1/regions", headers=headers).status_code

    assert status(host="lab.example", origin="https://lab.example") == 200
    assert status(origin="https://lab.example") == 200  # from a proxy that rewrites Host
    assert status(host="other.example") == 403


def test_a_missing_key_is_refused_before_the_upload_is_sent(proxied):
    with begun_request(proxied, 1_000_000) as connection:
        response = answer_on(connection)
    problem(response, 401, "unauthorized")
    assert response.headers["www-authenticate"] == "Bearer"
    assert proxied.uploads() == []


@pytest.mark.parametrize("form", ["Bearer", "Bearer {}x", "Basic {}", "{}", "Bearer é"])
def test_a_wrong_key_is_refused(proxied, form):
    headers = {"authorization": form.format(key_of(proxied)).encode()}
    problem(proxied.client.get("/v1/regions", headers=headers), 401, "unauthorized")


def test_only_the_pages_and_probes_are_open_as_the_schema_says(proxied):
    client = proxied.client
    for page in ("/", "/docs"):
        assets = re.findall(r'(?:src|href)="\.?/?(static[^"]+)"', client.get(page).text)
        assert assets
        assert {client.get(f"/{asset}").status_code for asset in assets} == {200}
    schema = client.get("/openapi.json").json()
    assert schema["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            is_open = path in ("/healthz", "/readyz")
            assert client.request(method, path).status_code == (200 if is_open else 401)
            assert bool(operation["security"]) != is_open


def test_what_the_service_stores_is_private(proxied):
    stored = [path for path in proxied.log.parent.rglob("*") if path != proxied.log]
    assert "api-key" in [path.name for path in stored]
    assert not any(path.stat().st_mode & 0o077 for path in stored)


def test_another_address_gets_one_lasting_key_and_takes_any_name(caplog):
    settings = Settings()
    settings.data_dir.mkdir()
    with caplog.at_level(logging.INFO):
        key = Access.on("0.0.0.0", settings).key.get_secret_value()
        with in_process(settings, "0.0.0.0") as client:
            problem(client.get("/v1/regions"), 401, "unauthorized")
            headers = {"authorization": f"Bearer {key}", "host": "gpu-box:8000"}
            assert client.get("/v1/regions", headers=headers).status_code == 200
    assert caplog.text.count(key) == 1


def test_a_set_key_is_needed_on_loopback_too():
    with in_process(Settings(api_key="ours")) as client:
        problem(client.get("/metrics"), 401, "unauthorized")
        assert client.get("/metrics", headers={"authorization": "Bearer ours"}).status_code == 200


def test_a_data_folder_of_another_format_or_none_at_all_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("os.umask", lambda mask: None)
    (tmp_path / "format-version").write_text("2\n")
    with pytest.raises(SetupError, match="format '2', and this microexpr reads format 1"):
        claim(tmp_path)
    with pytest.raises(SetupError, match="MICROEXPR_DATA_DIR"):
        claim(tmp_path / "format-version")
