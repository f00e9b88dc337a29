"""The steps that every change shares (plan, show, ask, apply), and the commands apply, recover and history."""

import sys
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec

from ..errors import DshdbError
from ..render.formats import Table, render
from ..service import changes
from ..service.changes import Plan, Result, requests
from ..units import format_size, plural
from . import options
from .app import App, say
from .options import command
from .streams import is_terminal

_PLAN_COLUMNS = ("key", "title", "subagents", "bytes", "outcome", "reason")


@dataclass(frozen=True)
class Consent:
    yes: bool
    dry_run: bool
    save_plan: Path | None = None

    @property
    def only_looks(self) -> bool:
        return self.dry_run or self.save_plan is not None


_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask. Required without a terminal.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the plan and stop.")
_save_plan = click.option("--save-plan", type=options.FILE, help="Write the plan to a file, for `apply`.")
consent = options.bundle("consent", Consent, yes=_yes, dry_run=_dry_run, save_plan=_save_plan)


def _question(plan: Plan) -> str:
    match request := plan.request:
        case requests.Delete() | requests.Prune() | requests.CollectSubagents():
            question = "Delete {} PERMANENTLY" if request.disposal.permanent else "Move {} to the trash"
            return question + (", after a backup" if request.disposal.backup else "")
        case requests.CollectAttachments() | requests.CollectResidue():
            return "Delete {} PERMANENTLY" if request.permanent else "Set {} aside until `trash empty`"
        case requests.Purge() | requests.EmptyTrash():
            return "Delete {} PERMANENTLY"
        case requests.Flag():
            return f"{request.verb.capitalize()} {{}}"
        case requests.Tag():
            name = request.tag.replace("{", "{{").replace("}", "}}")
            return f"Tag {{}} as {name}" if request.verb == "tag" else f"Take the tag {name} off {{}}"
        case _:
            return f"{type(request).__name__} {{}}"


def _plan_table(plan: Plan) -> Table:
    items = [msgspec.structs.asdict(item) for item in plan.items]
    return Table.of(
        items, _PLAN_COLUMNS, _PLAN_COLUMNS if any(item.outcome for item in plan.items) else _PLAN_COLUMNS[:4]
    )


def ask(question: str) -> bool:
    """Standard input may have carried the keys, so the answer then comes from the terminal itself."""
    if is_terminal(sys.stdin):
        return click.confirm(question, err=True)
    try:
        if is_terminal(sys.stderr):
            with open("CONIN$" if sys.platform == "win32" else "/dev/tty") as terminal:
                click.echo(f"{question} [y/N]: ", err=True, nl=False)
                return terminal.readline().strip().lower() in ("y", "yes")
    except OSError:
        pass
    raise DshdbError(
        "nothing was changed: there is no terminal to ask on. Add --yes to go ahead, or --dry-run to look."
    )


def change(app: App, request: requests.AnyRequest, consent: Consent) -> int:
    if app.no_sync:
        raise click.UsageError("A change is never planned from stale data: leave out --no-sync.")
    app.check_output(consent.save_plan)
    return _carry_out(app, changes.plan(app.context, request, recover_first=not consent.only_looks).plan, consent)


def _carry_out(app: App, plan: Plan, consent: Consent) -> int:
    shown = plan if consent.yes and not consent.only_looks else changes.preview(app.context, plan).plan
    doable = [item for item in shown.items if not item.outcome]
    what = _question(plan).format(f"{plural(len(doable), 'item')} ({format_size(sum(item.bytes for item in doable))})")
    if consent.only_looks:
        app.show(_plan_table(shown))
        if consent.save_plan:  # its items stay open, since what blocks one now may be gone when it is applied
            plan.save(consent.save_plan)
        how_to_run = f" `dshdb apply {consent.save_plan}` runs the plan." if consent.save_plan else ""
        app.note(f"{what}: nothing was changed.{how_to_run}")
        return 1 if any(item.outcome == "failed" for item in shown.items) and not doable else 0
    if doable:
        say("".join(render(_plan_table(shown), "table", sys.stderr.isatty())))
        if not consent.yes and not ask(f"{what}?"):
            raise DshdbError("nothing was changed.")
    with changes.cancelling_on_ctrl_c() as cancel:
        applied = changes.apply(app.context.watched(app.on_progress, cancel), shown)
    status = _report(app, applied.results)
    return 130 if cancel.is_set() else status


def _report(app: App, results: list[Result]) -> int:
    if results or app.format != "table":
        app.show(Table.of([msgspec.structs.asdict(result) for result in results], Result.__struct_fields__))
    else:
        app.note("Nothing to do.")
    successes = sum(result.outcome in ("done", "already_done") for result in results)
    return 0 if successes == len(results) else 3 if successes else 1


@command()
@click.argument("path", metavar="PLAN.json", type=options.FILE)
@_yes
@_dry_run
def apply(app: App, path: Path, yes: bool, dry_run: bool) -> int:
    """Run a saved plan. Whatever changed since is blocked."""
    plan = Plan.load(path)
    return _carry_out(app, plan, Consent(yes, dry_run))


@command()
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="Accepted for scripts; recover never asks.")
def recover(app: App) -> int:
    """Finish or undo an interrupted change.

    It also writes index edits that were waiting for the host to stop.
    """
    return _report(app, changes.recover(app.context).results)


@command()
@click.option("--limit", type=options.POSITIVE, metavar="N", help="Only the last N operations.")
@options.any_source
def history(app: App, limit: int | None, source: str | None) -> None:
    """Show the journal of changes."""
    app.show_rows(
        changes.history(app.context, limit=limit, source=source), ("run", "time", "action", "key", "outcome", "bytes")
    )
