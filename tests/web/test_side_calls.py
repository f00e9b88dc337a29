"""A running server and the record of side chats."""

from dshdb.journal.places import SIDE_CALLS

from ..builder import Log
from ..sync.test_side_calls import append, finished
from .conftest import eventually


def test_a_running_server_notices_the_first_record_and_an_append(home, serve):
    home.add(Log("s").turn())
    api = serve()

    def tokens():
        return api.ask("/usage")["total"]["total_tokens"]

    assert tokens() == 120
    home.write(SIDE_CALLS, finished("a"))
    eventually(lambda: tokens() == 162)
    append(home, finished("b"))
    eventually(lambda: tokens() == 204)
