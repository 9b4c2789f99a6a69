import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import requests
from requests.adapters import HTTPAdapter, Retry
from typer.testing import CliRunner

from course_utils.cli import app

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def test_lab_serves_the_course_and_opens_on_the_welcome(tmp_path):
    command = [Path(sysconfig.get_path("scripts")) / "course", "lab", "--no-browser", "--ip=127.0.0.1"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path), "JUPYTER_CONFIG_DIR": str(tmp_path)}
    for part in ("notebooks", "release"):
        shutil.copytree(ROOT / part, tmp_path / part)
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            pattern = re.compile(r"(http://127\.0\.0\.1:\d+)(\S*)\?token=(\w+)")
            address, page, token = next(filter(None, map(pattern.search, server.stderr))).groups()
            assert page == "/lab/tree/notebooks/00_welcome.ipynb"
            # The address is printed just before the server listens, so try again for about five minutes.
            retries = Retry(total=300, backoff_factor=0.2, backoff_max=1)
            with requests.Session() as session:
                session.trust_env = False
                session.mount("http://", HTTPAdapter(max_retries=retries))
                folder = session.get(f"{address}/api/contents/work", params={"token": token}).json()
            assert "04_softmax" in [entry["name"] for entry in folder["content"]]
        finally:
            server.terminate()
            server.communicate()


def test_lab_outside_a_course_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["lab"])
    assert result.exit_code == 2
    assert "Run this in the course folder" in result.output
