"""Run a private JupyterLab for a browser to drive. The install tests use this too."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HOMES = "JUPYTER_RUNTIME_DIR JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR IPYTHONDIR"
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@contextmanager
def jupyterlab(python: str | Path, notebook: Path, **variables: str) -> Iterator[str]:
    """Yield the address at which a notebook opens. The user's settings are not read."""
    home = notebook.parent / ".home"
    env = os.environ | variables | dict.fromkeys(HOMES.split(), str(home))
    command = [str(python), "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(
        command, cwd=notebook.parent, env=env, stderr=subprocess.DEVNULL
    ) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(home.glob("jpserver-*-open.html")):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("JupyterLab did not start.")
                time.sleep(0.2)
            info = json.loads(next(home.glob("jpserver-*.json")).read_text())
            yield f"{info['url']}lab/tree/{notebook.name}?token={info['token']}"
        finally:
            server.terminate()
