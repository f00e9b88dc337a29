"""The commands that work from a policy: clean and policy."""

from pathlib import Path

import click
import msgspec

from ...errors import Refused
from ...notices import notice
from ...render.terminal.labels import label
from ...render.terminal.summaries import kept_line
from ...render.words import _, counted, language, sentences
from ...service.cleanup import policies
from ...service.cleanup.changes import requests
from ...service.results import total_bytes
from ...units import format_size
from .. import options
from ..app import App, say
from ..options import command
from .changes import Consent, change, consent

_policy = options.once("--policy", "path", type=options.FILE, help="Default: dshdb/policy.toml in the home.")


@command()
@_policy
@options.vouch
@consent
def clean(app: App, path: Path | None, vouch: tuple[str, ...], consent: Consent) -> int:
    """Take every step of the policy, in one plan.

    Without a policy it offers a starter, which takes only steps that `undo` reverses, and it must then be asked at
    a terminal.

    \b
    dshdb clean --dry-run
    dshdb policy --init
    dshdb clean --yes
    """
    in_force = policies.policy(app.context, path)
    request = requests.Clean(in_force.policy, vouch)
    if not in_force.is_starter:
        return change(app, request, consent)
    if consent.yes and not consent.only_looks:
        raise Refused(notice("option.starter_must_ask", path=in_force.path))
    say(_("There is no policy at {path}, so the starter applies. `dshdb policy` shows it.", path=in_force.path))
    return change(app, request, consent, notice("option.no_terminal_for_starter"))


@command()
@_policy
@click.option("--init", is_flag=True, help="Write a commented starter to dshdb/policy.toml in the home.")
@click.option("--explain", is_flag=True, help="List every conversation, with why it would be taken or kept.")
def policy(app: App, path: Path | None, init: bool, explain: bool) -> None:
    """Show the policy that `clean` follows, or start one."""
    if init and (path or explain):
        raise click.UsageError(_("--init goes with neither --policy nor --explain."))
    if app.format == "ids":
        raise click.UsageError(_("--format ids would hand the kept sessions to whatever reads the list."))
    spoken = language() if app.format == "table" else "en"  # of the starter's remarks
    if init:
        in_force = policies.write_starter_policy(app.context, language=spoken)
    else:
        in_force = policies.policy(app.context, path, language=spoken)
    if explain:
        _explain(app, policies.policy_verdicts(app.context, in_force.policy))
    else:
        as_object = {"path": in_force.path, "is_starter": in_force.is_starter, "policy": in_force.policy}
        app.show_object(msgspec.to_builtins(as_object), [in_force.text.rstrip(), "\n"])
    if in_force.is_starter:
        app.note(
            _(
                "There is no policy at {path}. This is the starter, which `dshdb policy --init` puts there.",
                path=in_force.path,
            )
        )
    else:
        place = _("Wrote {path}.", path=in_force.path) if init else _("This is {path}.", path=in_force.path)
        app.note(sentences(place, _("`dshdb clean --dry-run` shows what it would do.")))


def _explain(app: App, verdicts: policies.PolicyVerdicts) -> None:
    if app.format == "table":  # one column leaves room for the workspace
        verdicts.columns.append("verdict")
        for row in verdicts.rows:
            reason = label("keep_reason", row["take_reason"] or row["keep_reason"] or "")
            row["verdict"] = _("goes: {reason}", reason=reason) if row["take_reason"] else reason
    app.show_rows(verdicts, ("session_key", "title", "workspace", "last_active_at", "bytes", "verdict"))
    taken = [row for row in verdicts.rows if row["take_reason"]]
    going = counted(
        "{count} conversation ({size}) would go.",
        "{count} conversations ({size}) would go.",
        len(taken),
        size=format_size(total_bytes(taken)),
    )
    app.note(sentences(going, kept_line(verdicts.rows)))
