"""Whatever the API says in English, it also gives as a code with a text for each language."""

from dshdb.service.context import Context
from dshdb.web.authenticators import OneUser

from ..builder import Home, Log
from .conftest import Api, answer_of, serving


def test_errors_warnings_and_reasons_carry_their_notices(serve, home):
    home.add(Log("session-a", model="no-such-model").turn().title("Fix the cart"))
    api = serve()
    error = api.tell("plans/old/apply", 404)
    assert (error["notice"]["code"], error["notice"]["params"]) == ("run.no_plan", {"plan": "old"})
    assert error["notice"]["text"] == {"en": error["message"], "zh": "这个计划已经失效（old）。请重新操作一次。"}

    usage = api.ask("usage")
    assert [each["code"] for each in usage["notices"]] == ["usage.unpriced"]
    assert "no-such-model" in usage["warnings"][0]

    api.do("pin", keys=["session-a"])
    (item,) = api.tell("plans", action="delete", keys=["session-a"])["items"]
    assert "session-a" in item["reason"]
    assert all("Fix the cart" in text and "session-a" not in text for text in item["notice"]["text"].values())


def test_an_import_names_the_file_as_the_user_knows_it(serve):
    api = serve()
    sent = api.post(
        "uploads?name=照片.zip", content=b"no package", headers={"content-type": "application/octet-stream"}
    )
    upload = answer_of(sent, 200)["id"]
    answer = api.post("plans", json={"action": "import", "uploads": [upload]}).text
    assert "照片.zip" in answer
    assert upload not in answer


def test_the_history_names_what_has_no_title(serve, home):
    home.add(Log("session-a").turn().title("Fix the cart"), days_old=5)
    api = serve()
    api.do("save-policy", policy="keep = 3\n")
    api.do("delete", keys=["session-a"])
    assert [run["first"]["title"] for run in api.ask("runs")["items"]] == ["Fix the cart", None]
    api.do("empty-trash")
    names = [run["first"]["title_notice"]["text"]["zh"] for run in api.ask("runs")["items"]]
    assert names == ["已彻底删除的会话", "已彻底删除的会话", "清理策略"]


def test_no_answer_names_another_home_on_the_machine(tmp_path, monkeypatch):
    other = Home(tmp_path / "somebody" / ".dsh")
    other.add(Log("session-a").turn())
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "somebody"))
    authenticator = OneUser(Context(tmp_path / "mistyped", tmp_path / "catalog.duckdb"), is_read_only=True)
    with serving(authenticator) as origin, Api(origin, authenticator.token) as api:
        for path in ("overview", "conversations", "status"):
            answer = api.get(path).text
            assert "mistyped" in answer, path
            assert "somebody" not in answer, path
