"""Starts the real web host once, inside the network namespace that `real_host.py` starts this script in.

    pwd_driver.py HOME SESSION...

The model runs `pwd` in each session. This prints the host's workspaces, the sessions that it lists, and each output.
"""

import json
import sys
import time
import uuid

import driver

WORKSPACES_PLUGIN = """
export const inject = ['workspaceRegistry']
export function apply({ workspaceRegistry: registry }) {
  const workspaces = registry.list().map(({ id, path, sessionIds }) => ({ id, path, sessionIds }))
  console.log('flags ' + JSON.stringify({ workspaces, pinned: registry.pinnedSessionIds }))
}
"""
ARGUMENTS = json.dumps({"command": "pwd", "description": "Print the directory"})
CALL = [
    driver.ANSWER[0],
    {
        "type": "content_block_start",
        "index": 0,
        "content_block": {"type": "tool_use", "id": "call_pwd", "name": "bash", "input": {}},
    },
    {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": ARGUMENTS}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 20}},
    {"type": "message_stop"},
]


def tool_results(request):
    contents = (message["content"] for message in request["messages"] if isinstance(message["content"], list))
    return [block["content"] for content in contents for block in content if block["type"] == "tool_result"]


class Model(driver.Model):
    def answer(self, request):
        return CALL if request.get("tools") and not tool_results(request) else driver.ANSWER


def run_pwd(app, session_id):
    Model.asked.clear()
    session = {"sessionId": session_id}
    app.ask("session/selectModel", request={**session, "provider": "deepseek-official", "model": "deepseek-flash"})
    prompt = {"requestId": str(uuid.uuid4()), "mode": "queue", "content": [{"type": "text", "text": "Where are you?"}]}
    app.ask("session/prompt", request=session | prompt)
    deadline = time.monotonic() + 120
    while not (results := [result for request in Model.asked for result in tool_results(request)]):
        assert time.monotonic() < deadline, f"{session_id} did not run its tool"
        time.sleep(0.05)
    return results[0] if isinstance(results[0], str) else results[0][0]["text"]


if __name__ == "__main__":
    driver.start_model(Model)
    driver.FLAGS_PLUGIN = WORKSPACES_PLUGIN
    with driver.web_app(sys.argv[1]) as web:
        listed = sorted(session["sessionId"] for session in web.sessions())
        outputs = {session_id: run_pwd(web, session_id).strip() for session_id in sys.argv[2:]}
    print(json.dumps({**web.flags, "listed": listed, "pwd": outputs}))
