"""The commands that work from a policy: clean and policy."""

from collections import Counter
from pathlib import Path

import click
import msgspec

from ...errors import Refused
from ...service.cleanup import policies
from ...service.cleanup.changes import requests
from ...service.results import total_bytes
from ...units import format_size, plural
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
    if in_force.is_starter:
        if consent.yes and not consent.only_looks:
            raise Refused(
                f"nothing was changed: there is no policy at {in_force.path}, and without one, clean does not take "
                "--yes. Run it at a terminal, or write a policy to edit with `dshdb policy --init`."
            )
        say(f"There is no policy at {in_force.path}, so the starter applies. `dshdb policy` shows it.")
    without_terminal = "Write a policy with `dshdb policy --init`, and add --yes." if in_force.is_starter else None
    return change(app, requests.Clean(in_force.policy, vouch), consent, without_terminal)


@command()
@_policy
@click.option("--init", is_flag=True, help="Write a commented starter to dshdb/policy.toml in the home.")
@click.option("--explain", is_flag=True, help="List every conversation, with why it would be taken or kept.")
def policy(app: App, path: Path | None, init: bool, explain: bool) -> None:
    """Show the policy that `clean` follows, or start one."""
    if init and (path or explain):
        raise click.UsageError("--init goes with neither --policy nor --explain.")
    if app.format == "ids":
        raise click.UsageError("--format ids would hand the kept sessions to whatever reads the list.")
    in_force = policies.write_starter_policy(app.context) if init else policies.policy(app.context, path)
    if explain:
        _explain(app, policies.policy_verdicts(app.context, in_force.policy))
    else:
        as_object = {"path": in_force.path, "is_starter": in_force.is_starter, "policy": in_force.policy}
        app.show_object(msgspec.to_builtins(as_object), [in_force.text.rstrip(), "\n"])
    if in_force.is_starter:
        app.note(f"There is no policy at {in_force.path}. This is the starter, which `dshdb policy --init` puts there.")
    else:
        app.note(f"{'Wrote' if init else 'This is'} {in_force.path}. `dshdb clean --dry-run` shows what it would do.")


def _explain(app: App, verdicts: policies.PolicyVerdicts) -> None:
    if app.format == "table":  # one column leaves room for the workspace
        verdicts.columns.append("verdict")
        for row in verdicts.rows:
            row["verdict"] = f"goes: {row['take_reason']}" if row["take_reason"] else row["keep_reason"]
    app.show_rows(verdicts, ("session_key", "title", "workspace", "last_active_at", "bytes", "verdict"))
    taken = [row for row in verdicts.rows if row["take_reason"]]
    reasons = Counter(row["keep_reason"] for row in verdicts.rows if row["keep_reason"])
    kept = ", ".join(f"{count} {reason}" for reason, count in reasons.items()) or "none"
    app.note(f"{plural(len(taken), 'conversation')} ({format_size(total_bytes(taken))}) would go. Kept: {kept}.")
