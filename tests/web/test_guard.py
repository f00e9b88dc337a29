"""Nothing is answered without the secret, to another host's name, or to another site."""

import http.client
import re

import httpx
from dshdb.web.app import ENDPOINTS
from dshdb.web.routing import MOST_JSON_BYTES

from ..builder import Log, digest_of, png
from ..executor.scenes import family

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
HOSTILE = "<img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](https://example.invalid/b.png)"


def every_route():
    return [(endpoint.method, re.sub(r"{.*?}", "x", endpoint.path).lstrip("/")) for endpoint in ENDPOINTS]


def test_who_gets_in(serve, home):
    family(home)
    api = serve()
    with httpx.Client(base_url=api.origin, trust_env=False) as browser:
        routes = [(method, f"/api/v1/{path}") for method, path in every_route()]
        for method, path in [*routes, ("GET", "/api/v1/openapi.json"), ("POST", "/sign-in")]:
            for headers in ({}, {"authorization": "Bearer"}, {"authorization": f"Bearer {api.secret[:-1]}"}):
                assert browser.request(method, path, headers=headers).status_code == 401, path
        assert browser.get("/", params={"token": "错"}).status_code == 401
        assert browser.get("/api/v1/status", params={"token": api.secret}).status_code == 401

        signed_in = browser.get(f"{api.origin}//example.invalid/", params={"token": api.secret, "lang": "zh"})
        address, ticket = signed_in.headers["location"].split("&ticket=")
        assert address == "/example.invalid/?lang=zh"
        assert not browser.cookies
        with_ticket = {"authorization": f"Bearer {ticket}"}
        assert "is wrong" in browser.get("/api/v1/status", headers=with_ticket).json()["error"]["message"]
        assert browser.post("/sign-in", headers=with_ticket).json() == {"secret": api.secret}
        browser.delete("/sign-in", headers=with_ticket)
        assert browser.post("/sign-in", headers=with_ticket).status_code == 401

        browser.headers["authorization"] = f"Bearer {api.secret}"
        policy = browser.get("/").headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self'" in policy
        assert policy.endswith("frame-ancestors 'none'")
        assert browser.get("/api/v1/status", headers={"origin": api.origin}).status_code == 200
        for headers in (
            {"host": "rebound.example"},
            {"host": "127.0.0.1.example:80"},
            {"origin": "http://127.0.0.1:1"},
            {"origin": "null"},
            {"sec-fetch-site": "same-site"},
        ):
            assert browser.get("/api/v1/conversations", headers=headers).status_code == 403, headers
        as_a_form = browser.post("/api/v1/sql", content='{"sql": "select 1"}', headers={"content-type": "text/plain"})
        assert as_a_form.status_code == 415


def test_a_read_only_server_and_every_get_leave_the_home_alone(serve, home, dsh):
    picture = home.image(png("red"))
    home.add(Log("session-a").start_turn().say("Look", picture).answer("A picture").end_turn())
    written = '{"file_path": "/srv/notes.md", "content": "a"}'
    home.add(Log("session-b").start_turn().say("Take notes").tool("Created file", "write", written).end_turn())
    dsh.change("pin", "session-b")
    before, api = home.files(), serve(is_read_only=True)
    assert api.tell("plans", 403, action="delete", keys=["session-a"])["type"] == "forbidden"
    api.tell("plans/x/apply", 403)
    api.tell("queries", 403, name="mine", sql="select 1")
    names = {"runs": api.ask("runs")["items"][0]["run"], "attachments": picture["attachment"]["attachmentId"]}
    required = {"files/history": {"path": "notes.md"}, "files/change": {"path": "notes.md", "number": 1}}
    for method, path in every_route():
        if method == "GET":
            name = names.get(path.partition("/")[0], "session-a")
            assert api.get(path.replace("/x", f"/{name}"), params=required.get(path)).status_code == 200, path
    assert home.files() == before


def test_a_read_only_server_makes_no_folder_of_its_own_in_the_home(serve, home):
    family(home)
    api = serve(is_read_only=True)
    for path in ("overview", "policy", "runs", "trash", "orphans"):
        api.ask(path)
    assert not (home / "dshdb").exists()


def test_limits_and_bad_requests_get_typed_errors(serve):
    api = serve()
    assert api.ask("conversations", 400, limit=1001)["type"] == "bad_input"
    assert "workspce" in api.ask("conversations", 400, workspce="app")["message"]
    assert "not a date" in api.ask("conversations", 400, since="31/12/2026")["message"]
    assert api.ask("nowhere", 404)["type"] == api.ask("transcripts/nobody", 404)["type"] == "not_found"
    assert api.tell("conversations", 405)["type"] == "wrong_method"
    for path_in_a_request in ({"action": "import", "files": ["/etc/hosts"]}, {"action": "clean", "vouch": ["x"]}):
        assert "unknown field" in api.tell("plans", 400, **path_in_a_request)["message"]
    as_json = {"content-type": "application/json"}
    for body in (b"{", b"\xff", b"[" * 100_000, b'{"sql": "\\ud800"}'):
        assert api.post("sql", content=body, headers=as_json).status_code == 400
    too_long = b" " * (MOST_JSON_BYTES + 1)
    assert api.post("sql", content=iter([too_long]), headers=as_json).status_code == 413


def test_a_body_that_is_declared_too_large_is_refused_unread(serve):
    api = serve()
    connection = http.client.HTTPConnection(api.origin.removeprefix("http://"))
    connection.request("POST", "/api/v1/uploads", headers={**api.headers, "content-length": str(1 << 40)})
    assert connection.getresponse().status == 413
    connection.close()


def test_text_and_attachments_stay_inert(serve, home):
    parts = [home.image(png("red")), home.image(SVG, mediaType="image/svg+xml"), home.upload(b"<script>", "a.html")]
    home.add(Log("s").turn(HOSTILE, *parts, reply=HOSTILE).title('"><script>\r\nX-Evil: 1'))
    api = serve()
    rendered = "".join(block["html"] or "" for block in api.ask("transcripts/s", html=True)["blocks"])
    assert "&lt;img src=x" in rendered
    assert not re.search(r'<img|href="javascript', rendered)
    for data, media_type in (
        (png("red"), "image/png"),
        (SVG, "application/octet-stream"),
        (b"<script>", "application/octet-stream"),
    ):
        response = api.get(f"attachments/sha256:{digest_of(data)}")
        assert (response.content, response.headers["content-type"]) == (data, media_type)
        assert "sandbox" in response.headers["content-security-policy"]
        assert response.headers["x-content-type-options"] == "nosniff"
        assert ("content-disposition" in response.headers) == (media_type != "image/png")
    assert api.get("pages/s").headers["content-disposition"] == "attachment; filename*=UTF-8''script-X-Evil-1.html"
