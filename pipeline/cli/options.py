"""Options and argument types that several commands share."""

import functools
import re
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from .. import units, user_files
from ..notices import Notice, notice
from ..render.terminal.formats import FORMATS
from ..render.words import _, counted, told
from ..service.browse.conversations import Filters, Status
from ..service.cleanup.retention import AgeBy
from ..service.homes import outputs
from .app import App, say
from .help import Translated
from .language import language_named
from .swallowing import refuse_swallowed_options

F = TypeVar("F", bound=Callable[..., Any])


class Typed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except units.BadValue as error:
            self.fail(told(error.notice), param, ctx)


class Place(click.Path):
    """A file or a directory. An empty value, as from a script's variable that was never set, would name `.`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and not value.strip():
            self.fail(_("it is empty."), param, ctx)
        return super().convert(value, param, ctx)


def _moment(text: str) -> datetime:
    """One clock serves the whole command, so that `30d` typed twice is the same moment."""
    context = click.get_current_context()
    now = context.meta.setdefault("now", datetime.now(context.ensure_object(App).tz))
    return units.parse_moment(text, now)


SIZE = Typed("size", units.parse_size)
AGE = Typed("age", units.parse_age)
TIME = Typed("date", _moment)
COUNT = Typed("count", functools.partial(units.parse_count, least=0, most=2**53))
POSITIVE = Typed("count", functools.partial(units.parse_count, least=1, most=2**31))
FILE = Place(dir_okay=False, path_type=Path)


def _language(text: str) -> None:
    """This only checks it, since the language is chosen before the command line is parsed."""
    if language_named(text) is None:
        raise units.BadValue(notice("value.not_a_language", text=repr(text)))


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def shared_options(hidden: bool) -> list[click.Parameter]:
    """Accepted before or after any command."""

    def store(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if isinstance(value, str) and not value.strip():  # as when a script's variable was never set
            raise click.BadParameter(_("it is empty. Leave the option out to use the default."))
        if value and parameter.name and str(value) != "-":
            setattr(context.ensure_object(App), parameter.name, value)

    option = functools.partial(click.Option, callback=store, expose_value=False, hidden=hidden)
    return [
        option(["--home"], metavar="DIR", type=click.Path(), help="The DSH home. Default: $DSH_HOME, else ~/.dsh."),
        option(
            ["--db"],
            metavar="FILE",
            type=click.Path(),
            help="The catalog. Default: $DSHDB_DB, else one per home in your data directory.",
        ),
        option(["--no-sync"], is_flag=True, help="Read the catalog as it is."),
        option(
            ["--tz"],
            type=Typed("zone", units.parse_zone),
            is_eager=True,  # `--since today` needs it, wherever it stands
            help="Time zone for days and times. Default: the system's.",
        ),
        option(
            ["--format", "chosen_format"], type=choice(*FORMATS), help="Default: by the ending of --output, else table."
        ),
        option(["--output", "-o"], type=FILE, help="Write the result to a file."),
        option(
            ["--lang"],
            type=Typed("language", _language),
            metavar="[zh|en]",
            help="中文 or English. Default: $DSHDB_LANG, else the system's.",
        ),
    ]


class Command(Translated):
    def __init__(self, *args: Any, output_kind: str | None = outputs.TEXT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._output_kind = output_kind
        self.params += shared_options(hidden=True)
        self.epilog = (
            self.epilog
            or "Also takes --home, --db, --no-sync, --tz, --format, --output and --lang: see `dshdb --help`."
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """SQL that opens with a comment is no option."""
        is_sql = self.name == "sql"
        refuse_swallowed_options(ctx, args)
        return super().parse_args(ctx, [f" {arg}" if is_sql and re.match(r"--+\s", arg) else arg for arg in args])

    def invoke(self, ctx: click.Context) -> None:
        app = ctx.ensure_object(App)
        app.check_output(app.output, self._output_kind)
        status = super().invoke(ctx)
        app.flush()
        ctx.exit(status or 0)


class Group(click.Group, Translated):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options(hidden=self.name != "dshdb")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        refuse_swallowed_options(ctx, args)
        return super().parse_args(ctx, args)


def command(name: str | None = None, output_kind: str | None = outputs.TEXT) -> Callable[[Callable[..., Any]], Command]:
    """A command whose first argument is the App, and whose return value is the exit status.

    One that may write something other than text to --output gives None as `output_kind`, and checks the kind itself.
    """
    return lambda function: click.command(name, cls=Command, output_kind=output_kind)(click.pass_obj(function))


def stack(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    return lambda function: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


def bundle(
    name: str, build: Callable[..., object], **options: Callable[[Any], Any]
) -> Callable[[Callable[..., Any]], Any]:
    """Several options that reach a command as one argument, `name`. Each keyword is one of `build`'s parameters."""

    def decorate(function: Callable[..., Any]) -> Any:
        @functools.wraps(function)
        def bundled(app: App, **values: Any) -> Any:
            bundled_values = {field: values.pop(field) for field in options}
            return function(app, **{name: build(**bundled_values)}, **values)

        return stack(*options.values())(bundled)

    return decorate


def once(*names: str, default: object = None, **settings: Any) -> Callable[[Any], Any]:
    """An option that selects things. Click would keep the last of two values, and so select what was not meant."""

    def only(context: click.Context, parameter: click.Parameter, values: tuple[object, ...]) -> object:
        if len(set(values)) > 1:
            raise click.BadParameter(_("it is given more than once, with different values. Give it once."))
        return values[0] if values else None

    defaults: dict[str, Any] = {} if default is None else {"default": [default], "show_default": True}
    return click.option(*names, multiple=True, callback=only, **defaults, **settings)


def _any_of(*names: str, **settings: Any) -> Callable[[Any], Any]:
    """A filter that may be repeated."""
    return click.option(*names, multiple=True, callback=lambda context, parameter, values: values or None, **settings)


since = once("--since", "--from", "since", type=TIME, help="From then on: 2026-10-31, 2026-10, 30d or yesterday.")
until = once("--until", "--to", "until", type=TIME, help="Before then.")
keys = click.argument("names", nargs=-1, required=True, metavar="KEY...")
any_source = once("--source", metavar="NAME", help="Only this home.")
one_source = once("--source", metavar="NAME", default="local", help="Which home.")
filters = bundle(
    "filters",
    Filters,
    matching=once(
        "--match",
        "-q",
        "matching",
        metavar="TEXT",
        help="Text in the title, workspace or source, or the start of the id.",
    ),
    in_source=_any_of("--source", "in_source", metavar="NAME", help="Only this home. Repeat it for any of several."),
    in_workspace=_any_of(
        "--workspace",
        "in_workspace",
        metavar="NAME",
        help="A workspace's title, key or directory, such as `.`. Repeat it for any of several.",
    ),
    tagged=_any_of("--tag", "tagged", metavar="NAME", help="With this tag. Repeat it for any of several."),
    status=_any_of(
        "--status",
        type=choice(*get_args(Status)),
        help="Active means neither archived nor missing. Repeat it for any of several.",
    ),
    min_bytes=once(
        "--min-size",
        "min_bytes",
        type=Typed("size", units.parse_size_with_unit),
        help="At least this large, such as 5MiB, subagents included.",
    ),
    since=once(
        "--since", "--from", "since", type=TIME, help="Last used from then on: 2026-10-31, 2026-10, 30d or yesterday."
    ),
    until=once("--until", "--to", "until", type=TIME, help="Last used before then."),
)
retention_rule = stack(
    once("--keep", type=COUNT, default=10, metavar="N", help="In each workspace, keep this many that were used last."),
    once("--older-than", type=AGE, default="30d", help="Keep anything newer."),
    once(
        "--age-by",
        type=choice(*get_args(AgeBy)),
        default="both",
        help="Whether files must be old too, or only the last turn or message.",
    ),
)
grace = once("--grace", type=AGE, default="24h", help="Keep what changed more recently.")
files = click.option("--files", is_flag=True, help="Uploaded files too, not only images.")
ignore_mentions = click.option(
    "--ignore-mentions", metavar="KEY", multiple=True, help="Discount digests in the text of this session, or file."
)
vouch = click.option(
    "--vouch", metavar="PATH", multiple=True, help="Take this path, which cannot be searched, to hold no conversation."
)
prices = click.option("--prices", type=FILE, help="Default: $DSHDB_PRICES, else prices.toml in your config directory.")


def read_text(path: Path, what: Notice, limit: int = user_files.TYPED_LIMIT) -> str:
    """A file that a person wrote, or standard input."""
    return user_files.read_text(sys.stdin.buffer if str(path) == "-" else path, what, limit)


def read_keys(names: tuple[str, ...], with_kept: bool = False) -> tuple[tuple[str, ...], bool]:
    """The keys, and whether they must be whole. Standard input is read to its end before the catalog is opened.

    Rows that have a `keep_reason` are left out. A command that only protects or copies asks for them with `with_kept`.
    """
    if "-" not in names:
        return names, False
    if len(names) > 1:
        raise click.UsageError(_("Give either keys or -, not both."))
    from .key_lists import parse_key_list

    listed = parse_key_list(read_text(Path("-"), notice("option.key_list"), user_files.LIST_LIMIT))
    if with_kept or not listed.kept:
        return listed.keys, True
    say(
        counted(
            "Leaving out {count} row that the list gives a keep_reason for.",
            "Leaving out {count} rows that the list gives a keep_reason for.",
            len(listed.kept),
        )
    )
    return tuple(key for key in listed.keys if key not in listed.kept), True
