"""Requests generated from the OpenAPI schema get the answers that it describes."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.app.serving import eventually

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema(server):
    return schemathesis.openapi.from_url(str(server.client.base_url.join("/openapi.json")))


@pytest.fixture(scope="module")
def real(server, clips):
    """Values of path parameters that name something. Generated ones hardly ever do."""
    files = {"file": (clips / "smile.mp4").read_bytes()}
    job = server.client.post("/v1/jobs/spot", files=files, data={"keep": "true"}).json()
    eventually(lambda: server.client.get(f"/v1/jobs/{job['id']}").json()["ended_at"])
    return {"id": job["id"], "name": "starter", "index": 0}


def operations(schema):
    return [result.ok() for result in schema.get_all_operations()]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_generated_requests_get_documented_answers_and_no_5xx(schema, real, mode):
    @settings(max_examples=15, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(data=st.data())
    def check(operation, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        # The real job is for the routes that take more than its id, and must outlast them.
        if (operation.query or operation.body) and "{id}" in operation.path:
            case.path_parameters["id"] = real["id"]
        assert case.call_and_validate(checks=CHECKS).status_code < 500

    for operation in operations(schema):
        # No text is wrong for an id or a name, and a sample takes seconds to render.
        by_path = mode.is_positive and "{" in operation.path and "sample" not in operation.path
        if by_path or operation.query or operation.body:
            check(operation)


def test_every_get_route_answers_as_documented_of_what_exists(schema, real):
    statuses = {
        each.path: each.Case(path_parameters=real | {"sample": "none"})
        .call_and_validate(checks=CHECKS)
        .status_code
        for each in operations(schema)
        if each.method == "get"
    }
    assert {path: status for path, status in statuses.items() if status != 200} == {
        "/v1/jobs/{id}/view": 404,  # of a clip
        "/v1/jobs/{id}/report": 404,  # of an evaluation
        "/v1/samples/{sample}": 422,
    }


def test_a_real_analysis_fits_its_schema(schema, clips):
    form = {"file": (clips / "smile.mp4").read_bytes(), "clm_xy": True}
    case = schema["/v1/analyze"]["POST"].Case(body=form, media_type="multipart/form-data")
    assert case.call_and_validate(checks=CHECKS).status_code == 200
