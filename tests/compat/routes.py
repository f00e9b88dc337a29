"""Describes the HTTP API as plain data that `surface.lost` can compare, without the names and words that may change."""

import re

from dshdb.web import openapi
from dshdb.web.app import ENDPOINTS


def installed():
    return describe(openapi.document(ENDPOINTS))


def describe(document):
    schemas = document["components"]["schemas"]
    return {
        f"{method.upper()} {re.sub('{.*?}', '{}', path)}": _route(operation, schemas)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }


def _route(operation, schemas):
    def bodies(part, is_input):
        return {media: _shape(body["schema"], schemas, is_input) for media, body in part.get("content", {}).items()}

    query = [parameter for parameter in operation["parameters"] if parameter["in"] == "query"]
    return {
        "query": {parameter["name"]: _shape(parameter["schema"], schemas, is_input=True) for parameter in query},
        "takes": bodies(operation.get("requestBody", {}), is_input=True),
        "gives": bodies(operation["responses"]["200"], is_input=False),
        "fails with": bodies(operation["responses"]["400"], is_input=False),
    }


def _shape(schema, schemas, is_input):
    """One entry for each kind of value that the schema allows."""
    if schema.get("$ref", "").endswith("/Notice"):  # it can hold other notices, to any depth
        return {"object": {"fields": {name: {} for name in schemas["Notice"]["properties"]}}}
    if "$ref" in schema:
        return _shape(schemas[schema["$ref"].rpartition("/")[2]], schemas, is_input)
    if "discriminator" in schema:
        actions = schema["discriminator"]["mapping"]
        return {name: _shape({"$ref": reference}, schemas, is_input) for name, reference in actions.items()}
    if "anyOf" in schema:
        choices = [_shape(choice, schemas, is_input) for choice in schema["anyOf"]]
        return {kind: facts for choice in choices for kind, facts in choice.items()}
    facts = {name: schema[name] for name in ("enum", "default") if name in schema}
    for part in ("items", "additionalProperties"):
        if isinstance(schema.get(part), dict):
            facts[part] = _shape(schema[part], schemas, is_input)
    if "properties" in schema:
        facts["fields"] = {name: _shape(field, schemas, is_input) for name, field in schema["properties"].items()}
        if is_input:
            facts["must be given"] = schema.get("required", [])
    return {schema.get("type", "any"): facts}
