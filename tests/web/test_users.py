"""On a shared server, one user reaches nothing of another's."""

import json
import re

import pytest
from click.testing import CliRunner
from dshdb import BadInput
from dshdb.cli.main import cli
from dshdb.service.homes.accounts import read_accounts
from dshdb.web.app import ENDPOINTS
from dshdb.web.authenticators import SeveralUsers

from ..builder import Home, Log, digest_of, png
from ..platforms import needs_links
from .conftest import Api, eventually, serving


def users(path, *arguments):
    result = CliRunner().invoke(cli, ["users", *map(str, arguments), "--users", str(path)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout.strip()


@pytest.fixture
def shared(tmp_path):
    path, secrets = tmp_path / "users.json", []
    for name, colour in (("one", "red"), ("two", "blue")):
        home = Home(tmp_path / f"home-of-{name}")
        log = Log(f"session-of-{name}").turn(f"words-of-{name}", home.image(png(colour))).title(f"title-of-{name}")
        written = f'{{"file_path": "/srv/file-of-{name}", "content": "a"}}'
        home.add(log.start_turn().say("Go on").tool("Created file", "write", written).end_turn())
        further = Home(tmp_path / f"laptop-of-{name}")
        secrets.append(users(path, "add", name, home.path, further.path))
    with serving(SeveralUsers(path, False)) as origin, Api(origin, secrets[0]) as one, Api(origin, secrets[1]) as two:
        yield path, one, two


@pytest.mark.thorough
def test_no_route_shows_or_changes_what_is_another_users(shared, tmp_path):
    path, one, two = shared
    assert one.secret not in path.read_text()
    assert (one.listed(), two.listed(q="words")) == (["session-of-one"], ["session-of-two"])
    assert [choice["value"] for choice in one.ask("choices")["sources"]] == ["local", "home2"]
    two.tell("queries", name="query-of-two", sql="select 1")
    upload = two.post("uploads", content=b"x", headers={"content-type": "application/octet-stream"}).json()["id"]
    waiting = two.tell("plans", action="delete", keys=["session-of-two"])["id"]
    two.do("tag", tag="tag-of-two", keys=["session-of-two"])
    run = two.ask("runs")["items"][0]["run"]
    theirs = {"attachments": digest_of(png("blue")), "plans": waiting, "runs": run}
    for endpoint in ENDPOINTS:
        route = re.sub(r"{.*?}", theirs.get(endpoint.path.split("/")[1], "session-of-two"), endpoint.path)[1:]
        if route.startswith("costs/"):  # a conversation that has no log yet has cost nothing, so no key is unknown
            assert one.ask(route) == one.ask("costs/session-of-nobody")
        elif route.startswith("files/"):
            query = {"path": "file-of-two"} | ({"number": 1} if route == "files/change" else {})
            assert (one.get(route, params=query).status_code, two.get(route, params=query).status_code) == (404, 200)
        elif endpoint.path_names:
            response = one.request(endpoint.method, route, json={} if endpoint.method == "POST" else None)
            assert response.status_code == 404, route
        elif endpoint.method == "GET":
            assert "of-two" not in one.get(route).raise_for_status().text, route
    assert one.listed(q="words-of-two") == []
    assert one.do("delete", keys=["session-of-two"]) == {"session-of-two": "failed"}
    one.tell("plans", 404, action="undo", run=run)
    one.tell("plans", 404, action="import", uploads=[upload])
    one.tell("exports", 404, keys=["session-of-two"])
    assert "of-two" not in one.post("policy/preview", json={"policy": "max_size = '1B'"}).raise_for_status().text
    assert one.tell("sql", sql="select distinct session_key from blocks")["rows"] == [["session-of-one"]]
    (their_catalog,) = tmp_path.glob("users.json.catalogs/two-*/catalog.duckdb")
    one.tell("sql", 400, sql=f"from read_duckdb('{their_catalog}', table_name = 'blocks')")
    assert two.listed() == ["session-of-two"]

    secret = users(path, "add", "one", tmp_path / "home-of-one", tmp_path / "laptop-of-one")
    one.ask("status", 401)
    with Api(one.origin, secret) as again, Api(one.origin, "x") as nobody:
        assert again.listed() == ["session-of-one"]
        nobody.ask("status", 401)


@needs_links
@pytest.mark.thorough
def test_a_link_into_another_users_home_is_not_followed(shared, tmp_path):
    _, one, _ = shared
    one.listed()
    (log,) = tmp_path.glob("home-of-two/sessions/*/*/*.zstd")
    link = tmp_path / "home-of-one" / log.relative_to(tmp_path / "home-of-two")
    link.parent.mkdir()
    link.symlink_to(log)
    assert "another user" in one.ask("overview", 409)["message"]
    eventually(lambda: one.ask("status")["error"])
    one.ask("transcripts/session-of-two", 409)
    link.unlink()
    assert one.tell("sql", sql="select distinct session_key from blocks")["rows"] == [["session-of-one"]]


@pytest.mark.thorough
def test_a_removed_users_catalog_stays_gone_even_if_no_request_comes(tmp_path, home):
    home.add(Log("first").turn())
    secret = users(path := tmp_path / "users.json", "add", "one", home.path)
    with serving(authenticator := SeveralUsers(path, False)) as origin, Api(origin, secret) as one:
        assert one.listed() == ["first"]
        (user,) = authenticator.user_states()
        users(path, "remove", "one")
        home.add(Log("second").turn())
        user.follower.sync()
        assert "was removed" in str(user.follower.state.error)
        assert authenticator.user_states() == []
        eventually(lambda: user.is_closing and not list(tmp_path.glob("users.json.catalogs/*")))


def test_the_file_of_users(tmp_path, home):
    users(path := tmp_path / "users.json", "add", "李", home.path)
    users(path, "add", "other", home.path)
    users(path, "remove", "OTHER")
    document = json.loads(path.read_bytes())
    path.write_text(json.dumps(document, indent=1), "utf-8-sig", newline="\r\n")
    assert [account.name for account in read_accounts(path)] == ["李"]
    document["users"].append(document["users"][0] | {"name": "twin"})
    path.write_text(json.dumps(document))
    with pytest.raises(BadInput, match="the same secret"):
        read_accounts(path)
