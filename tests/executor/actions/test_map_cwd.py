"""`import --map-cwd` reads a path by its own style, whichever system dshdb runs on."""

import dshdb
import pytest
from dshdb.executor.steps.cwd_map import mapped_cwd

from ...builder import Log

APP = r"C:\Users\me\app"


@pytest.mark.parametrize(
    ("cwd", "old", "new", "expected"),
    [
        (APP, r"c:\users\me", r"D:\work", r"D:\work\app"),
        (APP, "C:/Users/me", "D:/work/", r"D:\work\app"),
        (APP, "C:\\Users\\me\\", "/srv", "/srv/app"),
        (APP, r"C:\Users\me", "D:\\", r"D:\app"),
        (APP, APP, "D:\\", "D:\\"),
        (APP, "c:\\", "D:\\", r"D:\Users\me\app"),
        (APP, r"C:\Users\m", "D:\\", APP),
        (r"\\NAS\share\App", "//nas/share", r"\\other\share", r"\\other\share\App"),
        ("/srv/app/web", "/srv/app", r"D:\app", r"D:\app\web"),
        ("/srv/app", "/srv/app/", "/", "/"),
        ("/srv/app", "/", "/mnt", "/mnt/srv/app"),
        ("/srv/app", "/SRV", "/mnt", "/srv/app"),
        (r"/srv/a\b", "/srv", "/mnt", r"/mnt/a\b"),
        (None, "/", "/mnt", None),
    ],
)
def test_one_mapping(cwd, old, new, expected):
    assert mapped_cwd(cwd, [(old, new)]) == expected


def test_the_longest_match_wins():
    assert mapped_cwd(APP, [("C:/Users", "/short"), (r"c:\users\me", "/long")]) == "/long/app"


def test_imported_sessions_move_to_the_root_of_a_drive(dsh, home, new_client, tmp_path):
    home.add(Log("below", APP).turn())
    home.add(Log("at", r"C:\Users\me").turn())
    dsh.run("export", "--all", "--output", tmp_path / "package.gz")
    target = new_client()
    target.change("import", tmp_path / "package.gz", "--map-cwd", "c:/users/me=D:\\")
    assert target.sql("select session_key, cwd from sessions order by 1") == [("at", "D:\\"), ("below", r"D:\app")]
    assert target.home.folder(Log("below", r"D:\app")).is_dir()


@pytest.mark.parametrize("event", ["working-directory/change", "workspace-root/change"])
def test_a_mapping_that_will_not_do_what_was_meant_gets_a_warning(dsh, home, new_client, tmp_path, event):
    home.add(Log("stays", "/srv/app").turn("What is working-directory/change?"))
    home.add(Log("left", "/srv/site").turn().emit(event, {"cwd": "/srv/site/docs"}).turn())
    dsh.run("export", "--all", "--output", path := tmp_path / "package.gz")
    client = dshdb.Client((target := new_client()).home, target.db)

    def warnings(old, new):
        return client.plan(dshdb.requests.Import((str(path),), ((old, str(new)),))).warnings

    assert warnings("/srv/app", tmp_path) == []
    (unused,) = warnings("/srv/ap", tmp_path)
    assert unused.endswith("moves no session. The packages' directories are: /srv/app, /srv/site.")
    (absent,) = warnings("/srv/app", tmp_path / "absent")
    assert absent.endswith(f"no directory: {tmp_path / 'absent'}.")
    (overridden,) = warnings("/srv/site", tmp_path)
    assert overridden.endswith("despite the mapping: left in /srv/site/docs.")
