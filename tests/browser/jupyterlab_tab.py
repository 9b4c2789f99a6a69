"""Start `course lab` on a copy of the course, and use its pages as a person would."""

import json
import os
import re
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.grading.samples import BIN, ROOT

DEADLINE = 300  # In seconds, for any one wait. Only a page or a server that hangs takes this long.

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},  # light or dark, as the browser prefers
}


@contextmanager
def serve(course, home):
    """Start the server, and yield its address and token. Jupyter keeps its state and its log in `home`."""
    for plugin, values in SETTINGS.items():
        file = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    folders = {
        "JUPYTER_CONFIG_DIR": home / "config",
        "JUPYTER_DATA_DIR": home / "data",
        "JUPYTER_RUNTIME_DIR": home / "runtime",
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
        "IPYTHONDIR": home / "ipython",
        "PYTHONPATH": ROOT,
    }
    token, log = secrets.token_hex(), home / "server.log"
    environment = os.environ | {name: str(path) for name, path in folders.items()} | {"JUPYTER_TOKEN": token}
    command = [
        *(BIN / "course", "lab", "--no-browser", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.extension_manager=readonly",  # the default one asks PyPI for a list
    ]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=course, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + DEADLINE
            while (address := _listening_address(log.read_text())) is None:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield address, token
        finally:
            server.terminate()
            try:
                server.wait(DEADLINE)
            finally:
                server.kill()


def _listening_address(log):
    """Return the server's address, or None until it listens. It prints the address a little earlier."""
    printed = re.search(r"http://(127\.0\.0\.1):([1-9]\d*)/", log)
    with socket.socket() as probe:
        return printed[0] if printed and probe.connect_ex((printed[1], int(printed[2]))) == 0 else None


class JupyterLabTab:
    """One browser tab on JupyterLab."""

    def __init__(self, page, course, token):
        self.page, self.course, self.token = page, course, token
        self.sources = []

    def visit(self, page="/lab"):
        # `reset` forgets the tabs that an earlier test left open.
        self.page.goto(f"{page}?reset&token={self.token}")
        expect(self.page.locator("#jp-MainMenu")).to_be_visible()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def open(self, path):
        """Open a notebook, and wait for its kernel."""
        cells = json.loads((self.course / path).read_bytes())["cells"]
        self.sources = ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in cells]
        self.visit(f"/lab/tree/{path}")
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text(re.compile(r"Python 3.*\| Idle"))

    def menu(self, name, item):
        self.page.locator("#jp-MainMenu").get_by_text(name, exact=True).click()
        self.page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    def cell(self, start):
        """Find the one code cell in which a line starts with `start`."""
        # An editor that is out of sight holds no text, so the file is searched and not the page.
        found = [n for n, source in enumerate(self.sources) if f"\n{start}" in f"\n{source}"]
        assert len(found) == 1, f"{len(found)} cells have a line that starts with {start!r}"
        return self.page.locator(f'.jp-Notebook .jp-Cell[data-windowed-list-index="{found[0]}"]')

    def select(self, cell):
        cell.scroll_into_view_if_needed()
        cell.locator(".jp-InputPrompt").click()
        expect(cell).to_contain_class("jp-mod-active")

    def run(self, cell):
        """Run a cell to its end, and return its output area."""
        self.select(cell)
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.text_content()
        self.page.keyboard.press("Control+Enter")
        expect(prompt).to_have_text(re.compile(rf"^(?!{re.escape(before)})\[\d+\]:"))
        return cell.locator(".jp-OutputArea")

    def run_down_to(self, cell):
        """Run every cell down to this one, check that none fails, and return its output area."""
        self.menu("Edit", "Clear Outputs of All Cells")
        expect(self.page.locator(".jp-Notebook .jp-OutputArea-child")).to_have_count(0)
        self.select(cell)
        self.menu("Run", "Run All Above Selected Cell")
        prompts = self.page.locator(".jp-Notebook .jp-InputPrompt")
        expect(prompts.filter(has_text=re.compile(r"\d")).first).to_be_attached()
        expect(prompts.filter(has_text="*")).to_have_count(0)
        errors = self.page.locator('.jp-Notebook [data-mime-type="application/vnd.jupyter.error"]')
        assert errors.all_text_contents() == []
        return self.run(cell)

    def rewrite(self, cell, *lines):
        """Type over a cell's code. The editor indents, as it does for a student."""
        self.select(cell)
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type("\n".join(lines))
        expect(cell.locator(".cm-line")).to_have_text(lines)
