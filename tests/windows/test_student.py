"""A student's main paths on Windows, in a folder that was installed from the kit."""

import json
import re
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
import pytest
import requests
from jupyter_client import BlockingKernelClient, find_connection_file

from course_utils.read_only import delete
from tests.grading.samples import NAME, NAN_AT_ZERO, RIGHT, ROOT, solved
from tests.windows.terminal import INSTRUCTOR, WINE_DIR, run

# pytest's own folders have paths that are too long for torch's files.
FOLDER = WINE_DIR / "student/Zoë Ann/tokens-to-text"
SCRIPTS = FOLDER / ".venv/Scripts"
COPY = Path("work", NAME, f"{NAME}.ipynb")
PATIENCE_SECONDS = 600


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """An instructor's course folder."""
    run(parent := tmp_path_factory.mktemp("instructor"), INSTRUCTOR / "course", "init", "course")
    return parent / "course"


def unzip_new_kit(course):
    run(course, INSTRUCTOR / "course", "kit", "--out", "kit.zip")
    with zipfile.ZipFile(course / "kit.zip") as kit:
        kit.extractall(FOLDER.parent)


def readme_commands():
    """Return the README's commands for Windows, with our Python in place of the launcher `py`."""
    [block] = re.findall(r"```bat\n(.*?)\n```", (FOLDER / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    return [
        re.sub(r"^py -3\.\d+", lambda _: f"{sys.base_prefix}\\python", line) for line in block.splitlines()
    ]


@pytest.fixture(scope="module")
def kit(course):
    delete(FOLDER)
    unzip_new_kit(course)
    *install, _ = readme_commands()
    for line in install:
        run(FOLDER, "cmd", "/c", *line.split())
    run(FOLDER, SCRIPTS / "course", "update")
    return FOLDER


def test_check_names_the_same_causes_as_on_linux():
    on_linux = json.loads((WINE_DIR / "causes-on-linux.json").read_bytes())
    done = subprocess.run([sys.executable, "-m", "tests.windows.causes"], cwd=ROOT, stdout=subprocess.PIPE)
    assert sum(cause.startswith("slip.") for cause in on_linux.values()) > 20
    assert json.loads(done.stdout) == on_linux


def test_the_kit_installs_the_students_commands_and_no_others(kit):
    commands = run(kit, SCRIPTS / "course", "--help")
    assert "Run a notebook" in commands and "Grade a class" not in commands


def test_course_check_names_a_mistake_and_passes_the_rest(kit):
    (kit / COPY).write_bytes(bytes(solved(entropy=NAN_AT_ZERO)))
    output = run(kit, SCRIPTS / "course", "check", COPY, status=1)
    assert "softmax: passes\nlog_softmax: passes\nentropy: not yet" in output and "nan" in output
    assert output.endswith("2 of 3 exercises pass.\n")


@contextmanager
def jupyterlab(kit, log):
    """Run the README's last command with a free port, and yield the address once the server answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["cmd", "/c", *readme_commands()[-1].split()]
    command += ["--no-browser", f"--port={port}", "--IdentityProvider.token=test"]
    with log.open("wb") as output:
        server = psutil.Popen(command, cwd=kit, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield f"127.0.0.1:{port}"
    finally:
        for process in (*server.children(recursive=True), server):
            with suppress(psutil.Error):
                process.kill()


def run_cell(kernel, source):
    """Run code in a kernel, and return what it prints, or its error."""
    shown = []
    kernel.execute_interactive(source, output_hook=shown.append, timeout=PATIENCE_SECONDS)
    return "".join(one["content"].get("text") or one["content"].get("evalue", "") for one in shown)


def test_jupyterlab_opens_a_copy_and_its_kernel_runs_a_check(kit, tmp_path):
    delete(kit / COPY)
    with jupyterlab(kit, tmp_path / "log.txt") as address, requests.Session() as browser:
        browser.headers["Authorization"] = "token test"
        assert "JupyterLab" in browser.get(f"http://{address}/lab").text
        notebook = browser.get(f"http://{address}/api/contents/{COPY.as_posix()}").json()["content"]
        [setup] = [cell["source"] for cell in notebook["cells"] if cell["id"] == "setup"]
        opened = {"path": COPY.as_posix(), "type": "notebook", "kernel": {"name": "python3"}}
        kernel_id = browser.post(f"http://{address}/api/sessions", json=opened).json()["kernel"]["id"]
        kernel = BlockingKernelClient()
        kernel.load_connection_file(find_connection_file(f"kernel-{kernel_id}.json"))
        kernel.start_channels(hb=False)
        kernel.wait_for_ready(PATIENCE_SECONDS)
        assert run_cell(kernel, "import sys; print(sys.prefix, '李')") == f"{SCRIPTS.parent} 李\n"
        run_cell(kernel, setup)
        assert "entropy: not yet" in run_cell(kernel, f"{NAN_AT_ZERO}\ncheck(entropy)")
        assert "entropy: all" in run_cell(kernel, f"{RIGHT['entropy']}\ncheck(entropy)")
        kernel.stop_channels()


def test_the_first_lesson_runs_and_draws_its_figures(kit, tmp_path):
    lesson = min((kit / "notebooks").glob("*.ipynb"))
    options = ["--to", "notebook", "--execute", "--output-dir", tmp_path]
    run(kit, SCRIPTS / "jupyter-nbconvert", lesson, *options, "--ExecutePreprocessor.startup_timeout=600")

    def pictures(path):
        outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
        return sum("image/png" in output.get("data", {}) for output in outputs)

    assert pictures(tmp_path / lesson.name) == pictures(lesson) > 0


def test_an_update_brings_a_correction_and_keeps_the_answers(kit, course):
    (kit / COPY).write_bytes(old := bytes(solved()).replace(b"\n", b"\r\n"))
    master = nbformat.read(path := course / "source" / NAME / f"{NAME}.ipynb", 4)
    next(cell for cell in master.cells if cell.id == "entropy-statement").source += "\n\nCorrected: 李."
    nbformat.write(master, path)
    unzip_new_kit(course)
    assert f"updated: {COPY.as_posix()}" in run(kit, SCRIPTS / "course", "update")
    cells = {cell.id: cell.source for cell in nbformat.read(kit / COPY, 4).cells}
    assert cells["entropy-statement"].endswith("Corrected: 李.") and cells["entropy"] == RIGHT["entropy"]
    assert [backup.read_bytes() for backup in (kit / "work/backups").iterdir()] == [old]
