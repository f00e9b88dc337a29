"""The `dshdb` command: finds the subcommand, and turns failures into one message and an exit status."""

import gc
import importlib
import logging
import os
import sys
from typing import Any

import click

from ..errors import DshdbError, describe
from .app import say
from .options import Group
from .streams import prepared

# Only the module of the command that runs is loaded.
_SECTIONS = {
    "Query": {"catalog": "sql schema sync status", "browse": "list show search attachment", "report": "report"},
    "Measure": {"measure": "usage du retention orphans doctor"},
    "Clean up": {
        "cleanup": "delete prune trash gc",
        "lifecycle": "compress decompress",
        "changes": "apply recover history",
        "vouch": "vouch",
    },
    "Organise": {"lifecycle": "pin unpin archive unarchive export import", "homes": "sources parquet"},
}
_MODULES = {
    name: module for section in _SECTIONS.values() for module, names in section.items() for name in names.split()
}


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class _Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f".{_MODULES[cmd_name]}", __package__)
        return next(
            value for value in vars(module).values() if isinstance(value, click.Command) and value.name == cmd_name
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            commands = (self.get_command(ctx, name) for names in modules.values() for name in names.split())
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{c.name:<10}", c.get_short_help_str(formatter.width - 16)) for c in commands if c]
                )

    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("dshdb"), _Remarks()
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:  # as when piped into `head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt | click.Abort) or "Query interrupted" in str(error):
                say("Interrupted.")
                ctx.exit(130)
            say(f"Error: {_explain(error)}")
            ctx.exit(1)
        finally:
            logger.removeHandler(handler)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError):
        return describe(error)
    if isinstance(error, UnicodeError):
        return f"an argument or file name is not valid UTF-8 ({error})"
    if isinstance(error, RecursionError):
        return "a file, directory or argument is nested too deeply for dshdb to read."
    duckdb = sys.modules.get("duckdb")
    if duckdb and isinstance(error, duckdb.Error):
        is_corrupt = "corrupt" in str(error).lower() or isinstance(error, duckdb.SerializationException)
        return (
            f"{error}\nIf the catalog is corrupt, `dshdb sync --rebuild` builds it again." if is_corrupt else str(error)
        )
    if isinstance(error, DshdbError):
        return str(error)
    raise error


@click.group("dshdb", cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dshdb")
def cli() -> None:
    """SQL on your DeepSeek Harness history, and cleanup that loses nothing.

    \b
    dshdb sql "select model, sum(total_tokens) from model_calls group by 1"
    dshdb orphans attachments
    dshdb retention --keep 10 --older-than 30d --format ids | dshdb delete - --yes
    """


def main() -> None:
    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    gc.set_threshold(50_000)  # a command makes many objects and few cycles
    try:
        cli(prog_name="dshdb", windows_expand_args=False)  # a * in SQL is no file pattern
    finally:
        gc.freeze()  # spares the interpreter a last collection
