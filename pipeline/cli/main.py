"""The `dshdb` command: finds the subcommand, and turns failures into one message and an exit status."""

import gc
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from ..errors import Cancelled, DshdbError
from ..notices import Notice
from ..render.words import N_, _, language, speaking, told
from ..service.context import typed_errors
from ..service.homes.missing import with_other_homes
from .app import App, say
from .help import translate_click
from .language import chosen_language
from .options import Group
from .streams import prepared

# Only the module of the command that runs is loaded.
_SECTIONS = {
    N_("Window"): {"serve": "serve users", "plugin": "plugin"},
    N_("Query"): {
        "catalog": "sql schema sync status",
        "browse": "list search",
        "show": "show attachment",
        "files": "files",
        "report": "report",
        "mcp": "mcp",
    },
    N_("Measure"): {
        "billing": "usage prices forget",
        "why": "why",
        "budget": "budget",
        "measure": "du retention",
        "orphans": "orphans doctor",
        "secrets": "secrets",
    },
    N_("Clean up"): {
        "clean": "clean policy",
        "cleanup": "delete prune trash gc",
        "lifecycle": "compress decompress",
        "repair": "repair",
        "changes": "undo history apply recover",
        "vouch": "vouch",
    },
    N_("Organise"): {
        "tags": "tag untag",
        "lifecycle": "pin unpin archive unarchive rename move export import",
        "homes": "sources parquet",
    },
}
_MODULES = {
    name: module for section in _SECTIONS.values() for module, names in section.items() for name in names.split()
}


class _Remarks(logging.Handler):
    """Prints each warning as it happens, and only once, although a command may call several services."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        self._language = language()  # a warning may come from another thread

    def emit(self, record: logging.LogRecord) -> None:
        values = record.args if isinstance(record.args, tuple) else ()
        with speaking(self._language):
            message = told(values[0]) if values and isinstance(values[0], Notice) else record.getMessage()
            if message not in self._said:
                self._said.add(message)
                say(_("Warning: {message}", message=message) if record.levelno >= logging.WARNING else message)


class _Root(Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        translate_click()
        with speaking(chosen_language(sys.argv[1:] if args is None else args)):
            return super().main(args, *more, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        with speaking("en"):  # click words some things as they are defined, and a module is loaded only once
            module = importlib.import_module(f".commands.{_MODULES[cmd_name]}", __package__)
        return next(
            value for value in vars(module).values() if isinstance(value, click.Command) and value.name == cmd_name
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            commands = (self.get_command(ctx, name) for names in modules.values() for name in names.split())
            with formatter.section(_(title)):
                formatter.write_dl(
                    [(f"{c.name:<10}", c.get_short_help_str(formatter.width - 16)) for c in commands if c]
                )

    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("dshdb"), _Remarks()
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            with typed_errors():
                try:
                    return super().invoke(ctx)
                except BrokenPipeError:  # as when piped into `head`
                    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                    ctx.exit(0)
        except (KeyboardInterrupt, click.Abort, Cancelled):
            say(_("Interrupted."))
            ctx.exit(130)
        except DshdbError as error:
            say(_("Error: {message}", message=told(with_other_homes(error))))
            ctx.exit(1)
        finally:
            logger.removeHandler(handler)


@click.group("dshdb", cls=_Root, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dshdb")
@click.pass_context
def cli(context: click.Context) -> None:
    """SQL on your DeepSeek Harness history, and cleanup that loses nothing.

    Without a command, it shows your home at a glance.

    \b
    dshdb clean
    dshdb sql "select model, sum(total_tokens), sum(cost) from calls group by 1"
    dshdb orphans attachments
    dshdb retention --keep 10 --older-than 30d --format ids | dshdb delete - --yes
    """
    if context.invoked_subcommand is None:
        from .commands.overview import show_overview

        show_overview(context.ensure_object(App))


def main() -> None:
    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    gc.set_threshold(50_000)  # a command makes many objects and few cycles
    try:
        cli(prog_name="dshdb", windows_expand_args=False)  # a * in SQL is no file pattern
    finally:
        gc.freeze()  # spares the interpreter a last collection
