"""The description of the routes tells a change that breaks a program from one that does not."""

import json

import pytest
from dshdb.web import openapi
from dshdb.web.app import ENDPOINTS

from . import routes
from .surface import lost


@pytest.fixture
def document():
    return openapi.document(ENDPOINTS)


def lost_in(document):
    recorded = json.loads(json.dumps(routes.installed()))
    return lost(recorded, routes.describe(document))


def test_new_routes_and_fields_are_no_loss(document):
    schemas = document["components"]["schemas"]
    document["paths"]["/api/v1/new"] = document["paths"]["/api/v1/conversations"]
    schemas["Delete"]["properties"]["reason"] = {"type": "string"}
    schemas["Status"]["properties"]["uptime"] = {"type": "integer"}
    schemas["Status"]["required"].append("uptime")
    assert lost_in(document) == []


def test_a_renamed_class_is_no_loss(document):
    assert lost_in(json.loads(json.dumps(document).replace('Status"', 'State"'))) == []


def test_a_route_that_goes_is_a_loss(document):
    del document["paths"]["/api/v1/sql"]
    assert lost_in(document) == ["/POST /api/v1/sql is gone"]


def test_a_filter_that_goes_is_a_loss(document):
    route = document["paths"]["/api/v1/conversations"]["get"]
    route["parameters"] = [parameter for parameter in route["parameters"] if parameter["name"] != "tag"]
    assert lost_in(document) == ["/GET /api/v1/conversations/query/tag is gone"]


def test_a_field_of_an_answer_that_changes_its_type_is_a_loss(document):
    document["components"]["schemas"]["Status"]["properties"]["total"] = {"type": "string"}
    assert "/GET /api/v1/status/gives/application/json/object/fields/total/integer is gone" in lost_in(document)


def test_a_field_that_must_now_be_given_is_a_loss(document):
    document["components"]["schemas"]["Delete"]["required"].append("reason")
    assert lost_in(document) == [
        "/POST /api/v1/plans/takes/application/json/delete/object/must be given: 'reason' is new"
    ]
