"""A server that another program started ends with that program."""

import subprocess
import urllib.request


def test_it_serves_until_standard_input_closes(dsh):
    with dsh.spawn("serve", "--port", 0, "--no-browser", "--until-stdin-closes", stdin=subprocess.PIPE) as server:
        try:
            address, _, token = server.stdout.readline().split()[-1].partition("/?token=")
            request = urllib.request.Request(f"{address}/api/v1/status", headers={"authorization": f"Bearer {token}"})
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                assert response.status == 200
            server.stdin.close()
            assert server.wait(timeout=60) == 0
        finally:
            server.kill()
