"""DuckDB's own reading of a query, as plain dicts and lists."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Node = dict[str, Any]


def parsed(connection: "DuckDBPyConnection", sql: str) -> Node:
    """Its `error` is true for anything but queries."""
    tree: Node = json.loads(connection.execute("select json_serialize_sql(?)", [sql]).fetchall()[0][0])
    return tree


def nodes_of(tree: Any) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes_of(child)


def names_in_with(nodes: list[Node]) -> set[str]:
    return {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", [])}
