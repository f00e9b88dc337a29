"""Calls the tools through the official SDK's client, with the server in this process."""

import json

import anyio
from dshdb.mcp.server import make_server
from dshdb.service.context import Context, Opened
from mcp import Client


class Answer:
    def __init__(self, result):
        (content,) = result.content
        self.text, self.is_error = content.text, result.is_error
        lines = self.text.split("\n")
        end = lines.index(lines[1].replace("<", "</")) if len(lines) > 1 and lines[1].startswith("<") else None
        self.quoted = [json.loads(line) for line in lines[2:end]] if end else []
        self.notes = "\n".join(lines[end + 1 :] if end else lines)


def tools_of(dsh, *workspaces, redact=True, **opened):
    server = make_server(Context(dsh.home, dsh.db), Opened(workspaces, **opened), redact)

    async def ask(name, arguments):
        async with Client(server) as client:
            return await client.call_tool(name, arguments)

    def call(tool, fails=False, **arguments):
        answer = Answer(anyio.run(ask, tool, arguments))
        assert answer.is_error == fails, answer.text
        return answer

    return call
