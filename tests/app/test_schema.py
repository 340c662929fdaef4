"""Requests generated from the OpenAPI schema get the answers that it describes."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema(server):
    return schemathesis.openapi.from_url(str(server.client.base_url.join("/openapi.json")))


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_generated_forms_get_documented_answers_and_no_5xx(schema, mode, data):
    case = data.draw(schema["/v1/analyze"]["POST"].as_strategy(generation_mode=mode))
    assert case.call_and_validate(checks=CHECKS).status_code < 500


def test_every_get_route_answers_as_documented(schema):
    operations = [path["GET"] for path in schema.values() if "get" in list(path)]
    cases = [each.Case(path_parameters={"name": "starter"}) for each in operations]
    statuses = {case.call_and_validate(checks=CHECKS).status_code for case in cases}
    assert statuses == {200}


def test_a_real_analysis_fits_its_schema(schema, clips):
    form = {"file": (clips / "smile.mp4").read_bytes(), "clm_xy": True}
    case = schema["/v1/analyze"]["POST"].Case(body=form, media_type="multipart/form-data")
    assert case.call_and_validate(checks=CHECKS).status_code == 200
