import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.jupyterlab_tab import DEADLINE, JupyterLabTab, serve
from tests.grading.samples import ROOT

# The browser reaches our server and nothing else, although Formgrader's pages name a CDN.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Not for the whole session: Playwright keeps an event loop running, and other tests need their own.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        stop = pytest.fail if os.environ.get("COURSE_REQUIRE_BROWSER") else pytest.skip
        stop("The browser tests need `chromium` on the PATH. On Debian: apt install chromium")
    expect.set_options(timeout=DEADLINE * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=OFFLINE, timeout=DEADLINE * 1000) as opened,
    ):
        yield opened


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for part in ("notebooks", "release", "source"):
        shutil.copytree(ROOT / part, folder / part)
    for file in ("course.toml", "nbgrader_config.py"):
        shutil.copy(ROOT / file, folder)
    return folder


@pytest.fixture(scope="module")
def server(course, tmp_path_factory):
    with serve(course, tmp_path_factory.mktemp("jupyter")) as address_and_token:
        yield address_and_token


@pytest.fixture
def tab(browser, course, server, tmp_path):
    address, token = server
    with browser.new_context(base_url=address, viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(DEADLINE * 1000)
        page = context.new_page()
        yield JupyterLabTab(page, course, token)
        print("The page as the test left it:", picture := tmp_path / "page.png")
        page.screenshot(path=picture)
