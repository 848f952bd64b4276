"""An explorer in JupyterLab itself."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def lab(browser, tmp_path):
    """The address and token of a JupyterLab that serves `tmp_path`, with settings of its own."""
    folders = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", *OFFLINE]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(folders, str(tmp_path / "settings")),
    ) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(tmp_path.glob("settings/jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield json.loads(next(tmp_path.glob("settings/jpserver-*.json")).read_text())
        finally:
            server.terminate()


def test_an_explorer_answers_the_keyboard_in_a_notebook(browser, lab, tmp_path):
    cell = nbformat.v4.new_code_cell("from ranking_lib import explorers\nexplorers.reshuffle()")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "a.ipynb")
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(f"{lab['url']}lab/tree/a.ipynb?token={lab['token']}")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").press("Control+Enter")
        explorer = page.locator("ranking-explorer")
        explorer.get_by_role("slider").first.press("Home")
        expect(explorer.locator("dd").first).to_have_text("1.00")
        page.keyboard.press("ArrowUp")  # JupyterLab would take this one to change cells.
        expect(explorer.locator("output").first).to_have_text("0.02")
