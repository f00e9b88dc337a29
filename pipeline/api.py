"""The Python front end. docs/python.md describes it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import user_files
from .render.documents import document
from .render.html.report import report_page
from .service.browse import conversations, find_in, outline, reading, redacting, search
from .service.browse.files import history as file_service
from .service.browse.reading import Transcript
from .service.cleanup import changes, doctor, orphans, plugin, policies, retention, secrets_in_history, trash
from .service.cleanup.changes import Interrupted, Plan, Result, requests
from .service.context import Context, PathName, typed_errors
from .service.homes import connecting, exporting, forgetting, outputs, sources, syncing, vouching
from .service.measure import budgets, overview, prices, report, usage, why
from .service.measure.report import Report
from .service.sql import statements

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Client(Context):
    """What the command line can do with one home, apart from serving it. Any number of threads can share it."""

    overview = overview.overview
    workspaces = conversations.workspaces
    conversations = conversations.conversations
    read = reading.read
    outline = outline.outline
    find_in = find_in.find_in
    attachment = reading.attachment
    files = file_service.files
    file_history = file_service.file_history
    file_change = file_service.file_change
    redact = redacting.redact
    search = search.search
    schema = statements.schema
    sql = statements.sql
    sync = syncing.sync
    status = syncing.status
    disk_usage = usage.disk_usage
    usage = usage.usage
    why = why.why
    prices = prices.prices
    budget = budgets.budget
    forget = forgetting.forget
    retention = retention.retention
    orphan_attachments = orphans.orphan_attachments
    orphan_subagents = orphans.orphan_subagents
    residue = orphans.residue
    doctor = doctor.doctor
    secrets = secrets_in_history.secrets
    trash = trash.trash
    policy = policies.policy
    policy_verdicts = policies.policy_verdicts
    write_starter_policy = policies.write_starter_policy
    plugin_request = plugin.plugin_request
    plugin_status = plugin.plugin_status
    plan = changes.plan
    preview = changes.preview
    apply = changes.apply
    recover = changes.recover
    history = changes.history
    export = exporting.export
    parquet = exporting.parquet
    add_source = sources.add_source
    remove_source = sources.remove_source
    sources = sources.sources
    vouched = vouching.vouched
    vouch = vouching.vouch
    unvouch = vouching.unvouch

    def share(self, key: str, output: PathName, *, expand: bool = False, **options: Any) -> Transcript:
        """Write a conversation with its pictures, as a page if `output` ends in .html, and otherwise as Markdown.

        The options are those of `read`. Without `blocks` or `around`, the whole conversation is written.
        """
        is_page = Path(output).suffix.lower().startswith(".htm")
        outputs.check_output(self, Path(output), kind=outputs.PAGE if is_page else outputs.TEXT)
        whole = {"blocks": None} if options.get("around") is None else {}
        page = reading.read(self, key, **{"pictures": True, **whole, **options})
        with typed_errors(), user_files.replacing(output) as file:
            file.write(document(page, Path(output), expand).encode())
        return page

    def report(self, output: PathName, **options: Any) -> Report:
        """Write the page, and return its figures."""
        outputs.check_output(self, Path(output), [options["prices"]] if options.get("prices") else [], outputs.PAGE)
        figures = report.report(self, **options)
        with typed_errors(), user_files.replacing(output) as file:
            file.write(report_page(figures).encode())
        return figures


def connect(home: PathName | None = None, db: PathName | None = None) -> "DuckDBPyConnection":
    """Sync the catalog and return a read-only DuckDB connection to it."""
    return connecting.connect(Client(home, db))


def plan(request: requests.AnyRequest, home: PathName | None = None, db: PathName | None = None) -> Plan:
    """What `request` would do. Nothing changes."""
    return Client(home, db).plan(request).plan


def apply(plan: Plan, db: PathName | None = None) -> list[Result]:
    """Carry out a plan in the home it was made for, checking each item again."""
    with changes.cancelling_on_ctrl_c() as cancel:
        results = Client(plan.home, db).watched(cancel=cancel).apply(plan).results
    if cancel.is_set():
        raise Interrupted(results)
    return results


def recover(home: PathName | None = None, db: PathName | None = None) -> list[Result]:
    """Finish or undo whatever an interrupted change left open."""
    return Client(home, db).recover().results
