"""A real server on loopback for each test, in a thread of the test's own process."""

import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn
from dshdb.service.context import Context
from dshdb.web.app import application
from dshdb.web.authenticators import OneUser


class Api(httpx.Client):
    def __init__(self, origin, secret):
        headers = {"authorization": f"Bearer {secret}"}
        super().__init__(base_url=f"{origin}/api/v1", headers=headers, timeout=120, trust_env=False)
        self.origin, self.secret = origin, secret

    def ask(self, path, status=200, **parameters):
        return answer_of(self.get(path, params=parameters), status)

    def tell(self, path, status=200, **body):
        return answer_of(self.post(path, json=body), status)

    def listed(self, **filters):
        return [item["session_key"] for item in self.ask("conversations", **filters)["items"]]

    def finish(self, run):
        return eventually(lambda: (now := self.ask(f"runs/{run['id']}"))["state"] not in ("waiting", "running") and now)

    def do(self, action, **fields):
        plan = self.tell("plans", action=action, **fields)
        return outcomes(self.finish(self.tell(f"plans/{plan['id']}/apply")))


def answer_of(response, status):
    assert response.status_code == status, response.text
    return response.json() if status == 200 else response.json()["error"]


def outcomes(run):
    return {item["key"]: item["outcome"] for item in run["items"]}


def eventually(look):
    """The test's own timeout ends a wait that is in vain."""
    while not (found := look()):
        time.sleep(0.05)
    return found


@contextmanager
def serving(authenticator):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        config = uvicorn.Config(application(authenticator), lifespan="off", log_config=None, ws="none", loop="asyncio")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.should_exit = True
            for user in authenticator.user_states():
                user.close()
            thread.join()


@pytest.fixture
def serve(dsh):
    """Starts a server on the test's home, once that has been filled."""
    with ExitStack() as running:

        def start(is_read_only=False):
            authenticator = OneUser(Context(dsh.home, dsh.db), is_read_only)
            api = running.enter_context(Api(running.enter_context(serving(authenticator)), authenticator.token))
            api.get("conversations", params={"q": "any"})  # waits for the text, so that no test races with its loading
            return api

        yield start
