"""Requests generated from the OpenAPI page get no server error, and answers of the shape that it gives."""

import subprocess
import sys

import pytest

from ..executor.scenes import family

pytest.importorskip("schemathesis")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.slow
def test_generated_requests(serve, home, tmp_path, monkeypatch):
    monkeypatch.setattr("dshdb.web.routes.home._LONGEST_WAIT", 0)
    family(home)
    api = serve()
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.origin}/api/v1/openapi.json", "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {api.secret}", "--seed", "1", "--max-examples", "20"]
    command += [
        "--phases",
        "coverage,fuzzing",
        "--request-timeout",
        "120",
        "--suppress-health-check",
        "all",
        "--no-color",
    ]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert finished.returncode == 0, finished.stdout[-6_000:] + finished.stderr[-2_000:]
    assert " generated, " in finished.stdout
