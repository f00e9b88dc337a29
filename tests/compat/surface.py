"""Describes the public surface of the installed dshdb as plain data, and compares two such descriptions."""

import inspect
import json
import re
import shlex
import types
import typing
from contextlib import chdir

import click
import dshdb

from ..client import Client, cli


def lost(old, new, where=""):
    """What `old` promises and `new` does not keep. Dictionaries and lists may grow; other values may not change."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [fault for name in old for fault in _lost_entry(name, old, new, f"{where}/{name}")]
    if isinstance(old, list) and isinstance(new, list):
        return [f"{where}: {value!r} is gone" for value in old if value not in new]
    # Two changes that no program can be worse off for: an option that may now be repeated keeps its default,
    # and a sum that polars took for a decimal, and so divided wrongly, is an ordinary integer.
    if (where.endswith("/default") and new == [old]) or (old, new) == ("HUGEINT", "BIGINT"):
        return []
    return [] if old == new else [f"{where}: was {old!r}, is {new!r}"]


def _lost_entry(name, old, new, where):
    if name not in new:
        return [f"{where} is gone"]
    if name == "must be given":  # the one list that may only shrink
        return [f"{where}: {value!r} is new" for value in new[name] if value not in old[name]]
    return lost(old[name], new[name], where)


def commands(command=cli, parent=None, name="dshdb"):
    context = click.Context(command, parent, name, **command.context_settings)
    options, arguments, required = {}, {}, []
    for parameter in command.get_params(context):
        info = parameter.to_info_dict()
        facts = {"values": 0 if info.get("is_flag") else info["nargs"], "default": info["default"]}
        if info["multiple"]:
            facts["repeats"] = True
        if "choices" in info["type"]:
            facts["choices"] = list(info["type"]["choices"])
        if isinstance(parameter, click.Argument):  # users see its place, not its name
            spellings = [str(len(arguments) + 1)]
            arguments[spellings[0]] = facts
        else:
            spellings = sorted(parameter.opts + parameter.secondary_opts)
            options |= dict.fromkeys(spellings, facts)
        if parameter.required:
            required += spellings[:1]
    found = {context.command_path: {"arguments": arguments, "options": options, "must be given": required}}
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            found |= commands(command.get_command(context, child), context, child)
    return found


def json_output(release, statuses):
    """Runs command lines in order, each of which must exit with its status, and gives the keys that each printed."""
    found = {}
    with chdir(release.path):
        for line, status in statuses.items():
            keys = {}
            _add_keys(keys, json.loads(release.dsh.run(*shlex.split(line), "--format=json", status=status).stdout), "$")
            found[line] = {"status": status, "keys": keys}
    return found


def _add_keys(keys, value, path):
    """Notes the JSON types met at each path. A null says only that the key is there."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
    seen = keys.setdefault(path, [])
    if value is not None and names[type(value)] not in seen:
        seen.append(names[type(value)])
    if isinstance(value, dict):
        for key, item in value.items():
            _add_keys(keys, item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            _add_keys(keys, item, f"{path}[]")


def sql(release):
    """From a new catalog, since a stored one might still hold what this version no longer makes."""
    dsh, found = Client(release.home, release.path / "new.duckdb"), {}
    objects = dsh.json("schema")
    with dsh.connect() as connection:
        for item in objects:
            name = relation = item["name"]
            found[name] = facts = {"kind": item["kind"]}
            if item["kind"] == "macro":
                facts |= _macro_parameters(connection, name, item["signature"])
                relation += "(" + ", ".join("'text'" for _ in facts["must be given"]) + ")"
            result = connection.sql(f"from {relation}")
            facts["columns"] = dict(zip(result.columns, map(_sql_type, result.types), strict=True))
    return found


def _macro_parameters(connection, name, signature):
    """DuckDB lists a macro's parameters, but not their defaults."""
    query = "select parameters from duckdb_functions() where function_name = ? and function_type = 'table_macro'"
    ((names,),) = connection.execute(query, [name]).fetchall()
    defaults = dict(re.findall(r"(\w+) := (\[.*?\]|'.*?'|[^,)]+)", signature))
    parameters = {
        name: {"position": position} | ({"default": defaults[name]} if name in defaults else {})
        for position, name in enumerate(names)
    }
    return {"parameters": parameters, "must be given": [name for name in names if name not in defaults]}


def _sql_type(kind):
    """Taken apart, so that a struct may gain fields."""
    if kind.id in ("struct", "list"):
        return {kind.id: {name: _sql_type(child) for name, child in kind.children}}
    return str(kind)


def python(release):
    found = {f"dshdb.{name}": getattr(dshdb, name) for name in dshdb.__all__}
    for name, value in vars(dshdb.requests).items():
        is_own = inspect.isclass(value) and value.__module__.startswith("dshdb") and name not in dshdb.__all__
        if is_own and not name.startswith("_") and name not in ("Request", "Keyed"):  # the manual shows no base class
            found[f"dshdb.requests.{name}"] = value
    found |= {"dshdb.Plan.save": dshdb.Plan.save, "dshdb.Plan.load": dshdb.Plan.load}
    described = {name: _python_object(value) for name, value in found.items()}
    described["dshdb.Client"]["methods"] = [name for name in dir(dshdb.Client) if not name.startswith("_")]
    # Programs read plans but never construct them, so only the attributes are promised.
    plan = dshdb.Plan.load(release.path / "plans" / "delete.json")
    described["dshdb.Plan"] = {"attributes": _attributes(plan)}
    described["dshdb.Plan.items[]"] = {"attributes": _attributes(plan.items[0])}
    return described


def _attributes(value):
    """Revisions are left out: they are undocumented, and only dshdb reads them."""
    return [name for name in inspect.signature(type(value)).parameters if name != "revisions"]


def _python_object(value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return {"is exception": True}
    if not (inspect.isclass(value) or inspect.isroutine(value)):
        return {}
    hints = typing.get_type_hints(value) if inspect.isclass(value) else {}
    parameters, required = {}, []
    for position, (name, parameter) in enumerate(inspect.signature(value).parameters.items()):
        parameters[name] = facts = {}
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts["position"] = position
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts["by name"] = True
        if name in hints:
            facts["types"] = _python_types(hints[name])
        if parameter.default is parameter.empty:
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                required.append(name)
        elif repr(parameter.default) != "<factory>":
            facts["default"] = plain(parameter.default)
    return {"parameters": parameters, "must be given": required}


def _python_types(hint):
    """Each alternative, without the module that defines it."""
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return [name for part in parts for name in _python_types(part)]
    if origin is typing.Literal:
        return list(map(repr, parts))
    if origin:
        return [f"{origin.__name__}[{', '.join(' | '.join(_python_types(part)) for part in parts)}]"]
    return [getattr(hint, "__name__", "...")]


def plain(value):
    """A request, or any other value, as data that JSON can hold and that `lost` compares field by field."""
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value).__module__.startswith("dshdb"):
        return {name: plain(getattr(value, name)) for name in inspect.signature(type(value)).parameters}
    return str(value)
