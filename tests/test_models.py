import os
import subprocess
import sys

from typer.testing import CliRunner

from course_utils import models
from course_utils.cli import app
from course_utils.data import download


def test_offline_a_missing_model_says_how_to_get_it(tmp_path):
    code = """
from course_utils import errors, models
for load in (models.load_tokenizer, models.load_language_model):
    try:
        load()
    except errors.CourseError as error:
        print(error._render_traceback_()[0])
"""
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=offline, capture_output=True, text=True, check=True
    )
    lines = done.stdout.splitlines()
    assert len(lines) == 2
    assert all("distilgpt2 is not on this machine" in line and "`course fetch`" in line for line in lines)


def test_fetch_asks_for_every_model_and_set(monkeypatch):
    asked = []
    monkeypatch.setattr(models, "download", asked.append)
    monkeypatch.setattr(download, "fetch", asked.append)
    assert CliRunner().invoke(app, ["fetch", "--no-data"]).exit_code == 0
    assert asked == list(models.MODELS)
    assert CliRunner().invoke(app, ["fetch"]).exit_code == 0
    assert "craft" in asked[2 * len(models.MODELS) :]
