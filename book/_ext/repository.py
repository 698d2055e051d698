"""Use the repository's address, where one is known, and invent none.

It turns on the Binder and Colab buttons, and goes into the notebooks that the site
offers for download, whose first cell installs lsqlib from there when it is missing.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

_LINE = re.compile(r'REPOSITORY = \\"[^"]*\\"')  # as it stands in a notebook's JSON
_REMOTE = re.compile(
    r"(?:https://(?:[^/]*@)?|ssh://git@|git@)([\w.-]+(?::\d+(?=/))?)[:/]([\w./~-]+?)(?:\.git)?/?"
)


def address(checkout: Path) -> str:
    """Return the repository's public address, without credentials, or "" if unknown."""
    if given := os.environ.get("BOOK_REPOSITORY"):
        if not (public := _public(given)):
            raise ValueError("BOOK_REPOSITORY must look like https://host/owner/name.")
        return public
    if "GITHUB_REPOSITORY" in os.environ:
        return _public("{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}".format(**os.environ))
    if not (shutil.which("git") and (checkout / ".git").exists()):
        return ""
    command = ["git", "config", "--get", "remote.origin.url"]
    remote = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    return _public(remote.stdout.strip())


def stamp(source: Path, copy: Path, url: str) -> None:
    """Copy a notebook, with the address, if there is one, written into its first cell."""
    text = source.read_text(encoding="utf-8")
    filled = _LINE.sub(
        lambda line: rf"REPOSITORY = \"{url}\"" if url else line[0], text
    )
    copy.write_text(filled, encoding="utf-8")


def _public(remote: str) -> str:
    match = _REMOTE.fullmatch(remote)
    return f"https://{match[1]}/{match[2]}" if match else ""


def _add_buttons(app: Sphinx, config: Config) -> None:
    url, options = address(Path(app.srcdir)), config.html_theme_options
    known = url.startswith(("https://github.com/", "https://gitlab.com/"))
    options["repository_url"] = url if known else ""  # the theme fails on other hosts
    # The buttons must not open the solutions: "launch" holds the reader's tree.
    solutions = Path(app.srcdir, "coursework").exists()
    own = "launch" if solutions and not os.environ.get("BOOK_REPOSITORY") else "main"
    options["repository_branch"] = os.environ.get("BOOK_BRANCH", own)
    if known:
        options["launch_buttons"]["binderhub_url"] = "https://mybinder.org"
    if url.startswith("https://github.com/"):  # Colab opens notebooks from nowhere else
        options["launch_buttons"]["colab_url"] = "https://colab.research.google.com"


def _stamp_downloads(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    url = address(Path(app.srcdir))
    copies = {f"{name}.ipynb": f"_sources/{name}.ipynb" for name in app.env.found_docs}
    copies |= {file: f"_downloads/{to}" for file, (_, to) in app.env.dlfiles.items()}
    for file, to in copies.items():
        source, copy = Path(app.srcdir, file), Path(app.outdir, to)
        if source.suffix == ".ipynb" and copy.exists():
            stamp(source, copy, url)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", _add_buttons)
    app.connect("build-finished", _stamp_downloads)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
