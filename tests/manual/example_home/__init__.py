"""The example home in fixtures/: three months of invented work, written by a language model.

Each file in projects/ is one workspace's conversations. A conversation has a `title`, a `model` and the `steps` that
playback.py describes. It may be `pinned`, `archived`, `deleted` at some time, or a `fork_of` an earlier title, and
it has a fixed `id` if the manual names it. Of one that another tool has `removed`, only the subagents are left. After a
change, run `python -m tests.manual`.
"""

from pathlib import Path

import yaml
from dshdb.dsh import layout

from ...builder import Home
from . import pictures
from .playback import ExampleLog, Player, id_for, milliseconds

PROJECTS = ("shop", "notes", "weather", "blog", "homelab")
NEVER_SENT = (pictures.error_page, pictures.sale_banner, pictures.temperature_chart)


def conversations_in(project):
    return yaml.safe_load((Path(__file__).parent / "projects" / f"{project}.yaml").read_text("utf-8"))


def _play(home, project, conversation, earlier_logs):
    title, steps = conversation["title"], conversation["steps"]
    session_id, start = conversation.get("id", f"session-{id_for(title)}"), milliseconds(steps[0]["at"])
    if "fork_of" in conversation:
        log = earlier_logs[conversation["fork_of"]].fork(session_id)
        log.header["createdAt"] = log.time = start
        log.title(title, "user")
    else:
        log = ExampleLog(session_id, f"/srv/{project}", at=start, model=conversation["model"])
    return Player(home, log, title).play(steps)


def _put_in_trash(home, project, log, conversation):
    """As the plugin dsh-session-delete does it. dshdb shares that trash."""
    deleted_at = conversation["deleted"]
    entry = f"{deleted_at:%Y%m%dT%H%M%SZ}-{log.id}"
    home.write(f"{layout.TRASH}/{entry}/{log.name()}", log.data())
    record = {
        "id": entry,
        "sessionId": log.id,
        "projectDir": layout.project_key(log.cwd),
        "workspaceId": f"w-{project}",
        "wasArchived": False,
        "deletedAt": milliseconds(deleted_at),
        "title": conversation["title"],
        "sizeBytes": len(log.data()),
    }
    home.write(f"{layout.TRASH_MANIFEST}/{entry}.json", {"version": 1, "record": record})


def write(path):
    home, logs = Home(path), {}
    listed, pinned, archived = {project: [] for project in PROJECTS}, [], []
    for project in PROJECTS:
        for conversation in conversations_in(project):
            log = logs[conversation["title"]] = _play(home, project, conversation, logs)
            if conversation.get("removed"):
                continue
            if "deleted" in conversation:
                _put_in_trash(home, project, log, conversation)
                continue
            home.add(log)
            listed[project].insert(0, log.id)  # newest first
            if conversation.get("pinned"):
                pinned.append(log.id)
            if conversation.get("archived"):
                archived.append(log.id)
    for draw in NEVER_SENT:
        home.image(draw())
    home.index(pinned, archived, **listed)
    return home
