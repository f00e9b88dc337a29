"""The two pages that are written from the product: the command reference and the schema."""

import click
from dshdb.cli.main import cli

_NOTICE = "<!-- Written by `python -m tests.manual`. -->"


def _helps(command, parent=None):
    context = click.Context(command, parent, command.name, terminal_width=100, **command.context_settings)
    yield f"{'###' if parent and parent.parent else '##'} `{context.command_path}`"
    yield f"```text\n{command.get_help(context)}\n```"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _helps(command.get_command(context, name), context)


def commands():
    intro = "Each command's `--help`. [Using dshdb](usage.md) has the conventions that they share."
    return "\n\n".join(["# Commands", _NOTICE, intro, *_helps(cli)]) + "\n"


def schema(client):
    """`client` has a catalog with no tables of the user's."""
    objects = client.json("schema")
    parts = [
        "# Schema",
        _NOTICE,
        "What `dshdb schema` prints. Any DuckDB client can query the tables and views and call the macros. "
        "Names that start with `_` are private.",
    ]
    with client.connect() as connection:
        for kind in ("table", "view", "macro"):
            parts.append(f"## {kind.capitalize()}s")
            for item in (item for item in objects if item["kind"] == kind):
                parts += [f"### `{item['name']}`", item["comment"]]
                parts.append(_macro(connection, item["signature"]) if kind == "macro" else _columns(item["columns"]))
    return "\n\n".join(parts) + "\n"


def _columns(columns):
    rows = (f"| `{column['name']}` | {column['type']} | {column['comment']} |" for column in columns)
    return "\n".join(["| Column | Type | Meaning |", "|---|---|---|", *rows])


def _macro(connection, signature):
    name, _, parameters = signature.removesuffix(")").partition("(")
    # Any text will do for a required argument: only the column names are wanted.
    required = ["'day'" for parameter in parameters.split(",") if parameter.strip().isidentifier()]
    columns = connection.execute(f"describe from {name}({', '.join(required)})").fetchall()
    return f"Call: `{signature}`\n\nColumns: {', '.join(f'`{column[0]}`' for column in columns)}"
