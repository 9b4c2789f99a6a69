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
from course_utils.commands.lab import keeping_on_path

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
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


@pytest.mark.skipif(os.name != "posix", reason="Windows has no login shells")
@pytest.mark.parametrize("login", ["-l", "--login"])
def test_a_login_shell_reads_its_profile_and_still_finds_the_course(tmp_path, login):
    (folder := tmp_path / "Ada's $HOME course").mkdir()
    (folder / "course").touch(0o755)
    (tmp_path / ".profile").write_text("export PATH=/usr/bin:/bin PROFILE=read")
    variables = {"HOME": str(tmp_path), "PATH": f"{folder}:/usr/bin:/bin"}
    command = keeping_on_path(["bash", login], str(folder))
    said = subprocess.check_output(
        command, input="echo $PROFILE; command -v course", env=variables, text=True
    )
    assert said.splitlines()[-2:] == ["read", str(folder / "course")]


@pytest.mark.parametrize("command", [["bash"], ["/bin/tcsh", "-l"], ["bash", "-l", "-c", "tmux"]])
def test_any_other_shell_command_stays(command):
    assert keeping_on_path(command, "/scripts") == command
