"""Repeat what Binder does, and read a chapter in the JupyterLab that results."""

import re
import shutil
import sys

import pytest
from fresh import environment, run
from lab import jupyterlab
from playwright.sync_api import expect
from project import ROOT

CHAPTER = "01-a-line-and-its-residuals.ipynb"


def test_repo2docker_installs_the_pins_and_the_project(tmp_path, repository):
    python = environment(tmp_path, "jupyter-repo2docker")
    dockerfile = run(python, "-m", "repo2docker", "--no-build", repository)
    assert "environment-2epy-2d3-2e11" in dockerfile  # its lock file for Python 3.11
    pins = dockerfile.index('pip install --no-cache-dir -r "requirements.txt"')
    assert dockerfile.index("pip install --no-cache-dir .") > pins


@pytest.fixture
def lab(tmp_path, repository):
    python = environment(tmp_path, "--requirement", repository / "requirements.txt")
    run(sys.executable, "-m", "uv", "pip", "install", "--python", python, repository)
    shutil.copy(ROOT / "book" / "siegel" / CHAPTER, tmp_path)
    with jupyterlab(python, tmp_path / CHAPTER) as address:
        yield address


def test_a_chapter_runs_and_reads_well(visit, lab):
    page = visit(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
    page.set_viewport_size({"width": 1100, "height": 16_000})  # so every cell is drawn
    notebook = page.locator(".jp-Notebook")
    expect(notebook.locator(".lsq-frame")).to_have_count(3, timeout=120_000)

    readout = notebook.locator(".lsq-readout").nth(1)
    expect(readout).to_contain_text("−435.7")
    picture = notebook.locator(".lsq-picture").nth(1)
    before = picture.inner_html()
    notebook.locator(".noUi-handle").first.press("ArrowLeft")
    expect(readout).to_contain_text("−217.8", timeout=30_000)
    assert picture.inner_html() != before

    expect(notebook.locator(".jp-MarkdownCell .cm-editor:visible")).to_have_count(0)
    prose = "\n".join(notebook.locator(".jp-MarkdownCell .myst").all_inner_texts())
    assert "The normal identities" in prose
    assert re.search(r"We follow\s+Siegel\s+along", prose)
    assert not [raw for raw in (":::", "{prf:", "{cite", "{eq}") if raw in prose]
    expect(notebook.locator("[data-mime-type$='stderr']")).to_have_count(0)
