"""Runs the real web host, and dshdb's commands with its URL, inside a network namespace that has only loopback.

    url_driver.py HOME COMMANDS

COMMANDS is a JSON list of command lines. For each, it prints the exit status, the output, and the index's flags.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner
from deepseek_harness_runtime import bundled_runtime_path
from dshdb.cli.main import cli

# The host's wheel has this package only below another one, and without it there is no workspace API.
FINDING_THE_PICKER = """
const wanted = '@deepseek-ai/dsh-host-directory-picker'
const folder = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${wanted}-browse/node_modules/${wanted}`
require('node:module').registerHooks({
  resolve(specifier, context, nextResolve) {
    if (specifier !== wanted) return nextResolve(specifier, context)
    return { shortCircuit: true, format: 'module', url: `${folder}/lib/index.js` }
  },
})
"""


def run(home, commands):
    (hook := Path.home() / "picker.cjs").write_text(FINDING_THE_PICKER)
    environment = os.environ | {"DSH_HOME": home, "NODE_OPTIONS": f"--require {hook}"}
    start = [bundled_runtime_path(), "--profile", "web", "--no-open", "--port", "0"]
    with subprocess.Popen(start, env=environment, stdout=subprocess.PIPE, text=True) as host:
        try:
            printed = next(line for line in host.stdout if line.startswith("dsh web: "))
            for arguments in commands:
                result = CliRunner().invoke(cli, [*arguments, "--yes", "--host-url", printed], catch_exceptions=False)
                flags = json.loads(Path(home, "storages/workspace.json").read_bytes())["global"]
                print(json.dumps([result.exit_code, result.output, flags]))
        finally:
            host.terminate()


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the host must not reach a network"
    run(sys.argv[1], json.loads(sys.argv[2]))
