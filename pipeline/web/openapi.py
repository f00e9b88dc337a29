"""Describes the routes as OpenAPI 3.1, from their types."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from .problems import STATUSES, Failure
from .routing import MOST_JSON_BYTES, MOST_UPLOAD_BYTES, PREFIX, Endpoint, File

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_ABOUT = (
    "Every request needs the secret. GET changes nothing, and a home changes only when a plan is applied. "
    f"A JSON body holds at most {MOST_JSON_BYTES >> 20} MiB, and an upload {MOST_UPLOAD_BYTES >> 20} MiB. "
    "Fields are only ever added. An unknown figure is null."
)


def document(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    used = (endpoint.types.get(part) for endpoint in endpoints for part in ("body", "return"))
    shapes = list(dict.fromkeys([Failure, *(shape for shape in used if shape not in (None, bytes, File))]))
    schemas, components = msgspec.json.schema_components(
        shapes, ref_template="#/components/schemas/{name}", schema_hook=lambda _: {}
    )
    as_json = {shape: {"application/json": {"schema": schema}} for shape, schema in zip(shapes, schemas, strict=True)}
    content = as_json | {bytes: {"application/octet-stream": _BINARY}, File: {"*/*": _BINARY}}
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        path = PREFIX + re.sub(r":\w+}", "}", endpoint.path)
        paths.setdefault(path, {})[endpoint.method.lower()] = _operation(endpoint, content)
    return {
        "openapi": "3.1.0",
        "info": {"title": "dshdb", "version": "1", "description": _ABOUT},
        "security": [{"secret": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"secret": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(endpoint: Endpoint, content: dict[Any, Any]) -> dict[str, Any]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
        for name in endpoint.path_names
    ]
    if query := endpoint.types.get("query"):
        fields = msgspec.json.schema_components([query])[1][query.__name__]["properties"]
        parameters += [{"name": name, "in": "query", "schema": _without_null(field)} for name, field in fields.items()]
    responses = {"200": {"description": "Done", "content": content[endpoint.types["return"]]}}
    for status in sorted(set(STATUSES.values())):
        kinds = " or ".join(kind for kind in STATUSES if STATUSES[kind] == status)
        responses[str(status)] = {"description": kinds, "content": content[Failure]}
    summary, _, description = (inspect.getdoc(endpoint.function) or "").partition("\n\n")
    operation = {"operationId": endpoint.function.__name__, "summary": summary, "description": description}
    if body := endpoint.types.get("body"):
        return operation | {"parameters": parameters, "requestBody": {"content": content[body]}, "responses": responses}
    return operation | {"parameters": parameters, "responses": responses}


def _without_null(field: dict[str, Any]) -> dict[str, Any]:
    """A query string has no null: a parameter is just left out."""
    return next((choice for choice in field.get("anyOf", ()) if choice != {"type": "null"}), field)
