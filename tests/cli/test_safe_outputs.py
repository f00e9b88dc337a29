"""An output replaces only an earlier output, and only once it is whole."""

import os
import stat

import dshdb
import pytest
from dshdb import user_files

from ..builder import Home, Log

ONLY_POSIX = pytest.mark.skipif(os.name == "nt", reason="needs links, modes and devices")


def written(path, content=b"mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_no_output_lands_on_a_file_of_a_home_a_catalog_or_dshdb(dsh, home, new_client, tmp_path):
    home.add(Log("s").turn())
    other, elsewhere = new_client(), Home(tmp_path / "elsewhere")
    dsh.run("users", "add", "ann", home.path, "--users", tmp_path / "people.json")
    kept = [
        elsewhere.add(Log("theirs").turn(), plain=True),
        written(elsewhere / "settings.yaml"),
        written(home / "dshdb/plugin/index.js"),
        other.db,
        *(written(tmp_path / f"{db.name}{ending}") for db in (dsh.db, other.db) for ending in (".queries", ".homes")),
        written(tmp_path / "prices.toml"),
        written(tmp_path / "backup.dsh.gz"),
        tmp_path / "people.json",
    ]
    client = dshdb.Client(home, dsh.db)
    for file in kept:
        before = file.read_bytes()
        for command in (["list", "-o"], ["delete", "s", "--save-plan"], ["report"]):
            assert "Choose another" in dsh.error(*command, file)
        with pytest.raises(dshdb.Refused):
            client.share("s", file)
        assert file.read_bytes() == before


def test_no_output_lands_on_what_the_same_command_reads_or_writes(dsh, home, tmp_path):
    home.add(Log("s").turn())
    file = written(tmp_path / "file", b"select 1")
    os.link(file, twin := tmp_path / "twin")
    for command in (["sql", "-f"], ["import", "--dry-run"], ["apply", "--dry-run"], ["delete", "s", "--save-plan"]):
        assert "another purpose" in dsh.error(*command, file, "-o", twin)
    with open(file, "rb") as listed:
        process = dsh.spawn("delete", "-", "--dry-run", "-o", file, stdin=listed)
        assert "standard input" in process.communicate()[1]
    assert file.read_bytes() == b"select 1"


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    earlier = written(tmp_path / "out" / "a.csv")
    with pytest.raises(OSError, match=r"a\.csv'$"), user_files.replacing(earlier) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [path.read_bytes() for path in earlier.parent.iterdir()] == [b"mine"]


@ONLY_POSIX
def test_a_link_a_mode_and_an_open_stream_stay_what_they_are(dsh, home, tmp_path):
    home.add(Log("s").turn())
    (earlier := written(tmp_path / "earlier")).chmod(0o640)
    (link := tmp_path / "link").symlink_to(earlier)
    dsh.run("list", "--format", "ids", "-o", link)
    assert (link.is_symlink(), stat.S_IMODE(earlier.stat().st_mode)) == (True, 0o640)
    with open(earlier, "ab") as stream:
        dsh.run("list", "--format", "ids", "-o", f"/dev/fd/{stream.fileno()}")
    dsh.run("list", "-o", os.devnull)
    assert earlier.read_text() == "s\ns\n"


def test_an_export_of_all_names_what_it_cannot_read_and_takes_the_rest(dsh, home, new_client, tmp_path):
    home.add(Log("good").turn("Look", home.image(b"picture")))
    home.add(Log("headless"), data=b"")
    (picture,) = home.files("attachments")
    next(home.path.rglob(os.path.basename(picture))).write_bytes(b"rotten")
    said = dsh.run("export", "--all", "-o", tmp_path / "all.dsh.gz", status=3).stderr
    assert "headless is left out" in said and "fails its hash" in said
    assert new_client().change("import", tmp_path / "all.dsh.gz") == {"good": "done"}
    assert "cannot export headless" in dsh.error("export", "headless", "-o", tmp_path / "one.dsh.gz")
