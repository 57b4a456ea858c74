"""A real JupyterLab on loopback, open in a Chromium that can reach nothing else."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect, sync_playwright

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
QUIET_LAB = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
PATIENCE = 120_000  # ms for any one thing to happen, on a busy machine
#: Scrolls to a node until it stays put: JupyterLab learns a cell's height only when it is in view.
CENTRE = """async (node) => {
    for (let still = 0, last; still < 4; ) {
        node.scrollIntoView({ block: "center" });
        await new Promise(requestAnimationFrame);
        const { top } = node.getBoundingClientRect();
        [still, last] = [top === last ? still + 1 : 0, top];
    }
}"""


class Lab:
    def __init__(self, page, folder, address):
        self.page, self.folder, self.address = page, folder, address
        self.errors, self.blocked = [], []
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.route("**/*", self._route)
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def _route(self, route):
        if urlsplit(route.request.url).netloc == urlsplit(self.address).netloc:
            route.continue_()
        else:
            self.blocked.append(route.request.url)
            route.abort()

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

    def open(self, name, cells=()):
        """Open a notebook, which is first written if there are ``cells``."""
        if cells:
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, self.folder / name)
        self.page.goto(self.address.replace("?", f"/tree/{name}?reset&"))
        # Until it has found its kernel, JupyterLab answers Run All with a dialog.
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def run_all(self):
        """Run every cell, however long the first fits take to compile."""
        self.command("notebook:run-all-cells")
        errors = self.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        assert not [text for text in errors.all_inner_texts() if "Traceback" in text]

    def panel(self, title):
        """The panel of this title, scrolled into view and drawn."""
        heading = self.page.locator(".cssnb-title", has_text=title)
        panel = self.page.locator(".cssnb-panel", has=heading)
        panel.wait_for(state="attached")
        panel.evaluate(CENTRE)
        settled = '.cssnb-stage:not([data-state="quick"], [data-state="working"])'
        panel.locator(f'{settled} .cssnb-figures[aria-busy="false"]').wait_for()
        panel.evaluate(CENTRE)
        return panel


@contextmanager
def jupyter_lab(folder, chromium):
    """Serve ``folder``, with settings of its own, to a window of 1366 × 768."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home, token = folder / ".jupyter", secrets.token_hex(16)
    for plugin, values in SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | dict.fromkeys(folders, str(home))
    env |= {"JUPYTERLAB_SETTINGS_DIR": str(home / "settings"), "JUPYTER_TOKEN": token}
    env |= {"JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"), "CSSNB_STILLS": "0"}
    command = [sys.executable, "-m", "jupyterlab", f"--port={port}", *QUIET_LAB]
    with open(home / "server.log", "w") as log:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        while "is running at" not in (home / "server.log").read_text():
            assert server.poll() is None, (home / "server.log").read_text()
            time.sleep(0.1)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=chromium,
                args=QUIET_CHROMIUM,
                ignore_default_args=["--hide-scrollbars"],  # they take room on a student's screen
            )
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            yield Lab(page, folder, f"http://127.0.0.1:{port}/lab?token={token}")
            browser.close()
    finally:
        server.terminate()
        server.wait()
