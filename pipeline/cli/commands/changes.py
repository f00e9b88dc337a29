"""The steps that every change shares (plan, show, ask, apply), and apply, undo, recover and history."""

import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import click

from ...errors import DshdbError
from ...notices import Notice, notice
from ...render.terminal import plans
from ...render.text import inert
from ...render.words import _, sentences
from ...service.cleanup import changes
from ...service.cleanup.changes import Applied, Plan, Result, requests
from ...service.homes import outputs
from .. import options
from ..app import App, say
from ..host_url import host_url
from ..options import command
from ..streams import is_terminal

_YES = ("y", "yes", "是", "是的", "好", "好的", "对", "确定", "确认")
_NO = ("", "n", "no", "否", "不", "不是", "不要", "不用", "不好", "取消")
_NO_TERMINAL = notice("option.no_terminal")
_ABOUT_SPACE = (
    requests.Delete
    | requests.Prune
    | requests.Purge
    | requests.EmptyTrash
    | requests.Compress
    | requests.Clean
    | requests.CollectAttachments
    | requests.CollectSubagents
    | requests.CollectResidue
)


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


def _answer(typed: str) -> bool:
    """A Chinese keyboard may type wide letters, and a full stop after them."""
    answer = unicodedata.normalize("NFKC", typed).lower().strip().rstrip("。.!")
    if answer not in (*_YES, *_NO):
        raise click.UsageError(_("answer y or n."))
    return answer in _YES


def ask(question: str, without_terminal: Notice = _NO_TERMINAL) -> bool:
    """Standard input may have carried the keys, so the answer then comes from the terminal itself."""
    prompt = f"{question} [y/N]"
    if is_terminal(sys.stdin):
        return bool(click.prompt(prompt, default="n", show_default=False, value_proc=_answer, err=True))
    try:
        if is_terminal(sys.stderr):
            with open("CONIN$" if sys.platform == "win32" else "/dev/tty", errors="replace") as terminal:
                click.echo(f"{prompt}: ", err=True, nl=False)
                return _answer(terminal.readline())
    except click.UsageError:
        return False
    except OSError:
        pass
    raise DshdbError(without_terminal)


def change(app: App, request: requests.AnyRequest, consent: Consent, without_terminal: Notice = _NO_TERMINAL) -> int:
    if app.no_sync:
        raise click.UsageError(_("A change is never planned from stale data: leave out --no-sync."))
    app.check_output(consent.save_plan, outputs.PLAN)
    will_ask = not consent.yes and not consent.only_looks
    planned = changes.plan(app.context, request, recover_first=not consent.only_looks, offer_release=will_ask)
    return _carry_out(app, planned.plan, consent, without_terminal)


def _carry_out(app: App, plan: Plan, consent: Consent, without_terminal: Notice = _NO_TERMINAL) -> int:
    if app.format == "ids" and any(item.step == "compress" for item in plan.items):
        raise click.UsageError(
            _("--format ids would mix the conversations that go with those that are only compressed.")
        )
    is_settled = consent.yes and not consent.only_looks and all(item.effect for item in plan.items)
    shown = plan if is_settled else changes.preview(app.context, plan).plan
    is_doable = any(not item.outcome for item in shown.items)
    if consent.only_looks:
        if app.format == "table":
            app.write(plans.plan_lines(shown, app.tz, app.is_on_terminal))
        else:
            app.show(plans.plan_table(shown.items, app.tz))
        if consent.save_plan:  # its items stay open, since what blocks one now may be gone when it is applied
            plan.save(consent.save_plan)
        how_to_run = _("`dshdb apply {path}` runs the plan.", path=consent.save_plan) if consent.save_plan else ""
        app.note(sentences(_("{plan}: nothing was changed.", plan=plans.question(shown)), how_to_run))
        return 1 if any(item.outcome == "failed" for item in shown.items) and not is_doable else 0
    if is_doable:
        say("".join(plans.plan_lines(shown, app.tz, sys.stderr.isatty())))
        if not consent.yes and not ask(_("{plan}?", plan=inert(plans.question(shown))), without_terminal):
            raise DshdbError(notice("option.declined"))
    with changes.cancelling_on_ctrl_c() as cancel:
        applied = changes.apply(app.context.watched(app.on_progress, cancel), shown)
    _report_run(app, shown, applied)
    return 130 if cancel.is_set() else _status(applied.results)


def _report_run(app: App, plan: Plan, applied: Applied) -> None:
    is_clean_up, is_for_people = isinstance(plan.request, requests.Clean), app.format == "table"
    if is_clean_up and is_for_people and applied.results:
        app.write(plans.clean_result_lines(plan, applied, app.is_on_terminal))
    elif is_clean_up and not is_for_people:
        app.show(plans.clean_results_table(plan, applied.results))
    else:
        _show_results(app, applied.results)
    if is_for_people and applied.can_be_undone:
        app.note(
            _("`dshdb undo {run}` reverses what can be reversed.", run=applied.run)
            if is_clean_up
            else _("`dshdb undo {run}` reverses this.", run=applied.run)
        )
    if is_for_people and isinstance(plan.request, requests.Delete):
        _say_how_to_delete_what_is_held(app, plan.request, applied.results)
    if isinstance(plan.request, requests.Undo) and applied.run is None:
        app.note(
            _("Nothing of the run {run} was undone. For an earlier one, see `dshdb history`.", run=plan.request.run)
        )
    if is_clean_up or (is_for_people and applied.run and isinstance(plan.request, _ABOUT_SPACE)):
        app.note(plans.space_line(applied))


def _say_how_to_delete_what_is_held(app: App, request: requests.Delete, results: list[Result]) -> None:
    refusals = {result.notice.code for result in results if result.outcome == "blocked" and result.notice}
    if changes.IN_USE in refusals and not request.release:
        app.note(_("With --release, a DSH that has dshdb's plugin closes it first."))
    if changes.IN_USE in refusals:
        app.note(_("With --when-closed, it goes to the trash once the host lets go of it."))
    if changes.STILL_WORKING in refusals:
        app.note(_("With --release --when-closed, it goes to the trash once that work has ended."))


def _show_results(app: App, results: list[Result]) -> None:
    if results or app.format != "table":
        app.show(plans.results_table(results))
    else:
        app.note(_("Nothing to do."))


def _status(results: list[Result]) -> int:
    successes = sum(result.outcome in ("done", "already_done", "pending") for result in results)
    return 0 if successes == len(results) else 3 if successes else 1


@command()
@click.argument("path", metavar="PLAN.json", type=options.FILE)
@_yes
@_dry_run
@host_url
def apply(app: App, path: Path, yes: bool, dry_run: bool) -> int:
    """Run a saved plan. Whatever changed since is blocked."""
    plan = Plan.load(path)
    return _carry_out(app, plan, Consent(yes, dry_run))


@command()
@click.argument("run", required=False)
@host_url
@consent
def undo(app: App, run: str | None, consent: Consent) -> int:
    """Reverse the last change, or a RUN from `history`.

    Each undo goes one command further back. Whatever can no longer come back is named.
    """
    return change(app, requests.Undo(run), consent)


@command()
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="Accepted for scripts; recover never asks.")
def recover(app: App) -> int:
    """Finish or undo an interrupted change.

    It also writes index edits that were waiting for the host to stop.
    """
    results = changes.recover(app.context).results
    _show_results(app, results)
    return _status(results)


@command()
@click.option("--limit", type=options.POSITIVE, metavar="N", help="Only the last N operations.")
@options.any_source
def history(app: App, limit: int | None, source: str | None) -> None:
    """Show the journal of changes."""
    app.show_rows(
        changes.history(app.context, limit=limit, source=source), ("run", "time", "action", "key", "outcome", "bytes")
    )
