"""tokscale, the tool that people compare dshdb with. It reads token totals and nothing else."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from .meters import output_of, seconds

_NO_NETWORK = ["unshare", "-rn"]


def obstacle(program):
    """Why tokscale cannot be measured here, if it cannot."""
    if not program:
        return "tokscale is not installed"
    if not shutil.which("unshare") or subprocess.run([*_NO_NETWORK, "true"], capture_output=True).returncode:
        return "tokscale is only run offline, and `unshare -rn` does not work here"
    return None


@contextmanager
def _first_run(program, home):
    """tokscale caches under HOME, so each run gets a new one. PATH is kept because npm's launcher needs node."""
    with tempfile.TemporaryDirectory(prefix="dshdb-bench-") as user:
        Path(user, ".dsh").symlink_to(Path(home).resolve())
        variables = [f"HOME={user}", f"PATH={os.environ['PATH']}", "DO_NOT_TRACK=1", "TOKSCALE_PRICING_CACHE_ONLY=1"]
        arguments = ["models", "-c", "dsh", "--json", "--no-spinner"]
        yield [*_NO_NETWORK, "env", "-i", *variables, os.path.abspath(program), *arguments]


def first_seconds(program, home):
    with _first_run(program, home) as command:
        return seconds(command)


def tokens(program, home):
    with _first_run(program, home) as command:
        models = json.loads(output_of(command))["entries"]
    return {
        "input": sum(model["input"] for model in models),
        # dshdb counts reasoning as part of the output, as the logs do. tokscale takes it out.
        "output": sum(model["output"] + model["reasoning"] for model in models),
        "cache read": sum(model["cacheRead"] for model in models),
        "cache write": sum(model["cacheWrite"] for model in models),
    }
