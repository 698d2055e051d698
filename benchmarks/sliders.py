"""Time a slider's move until the new picture is on screen, beside stock ipywidgets.

Usage: python benchmarks/sliders.py [WORD], to run only the figures whose name has WORD.
It needs Chromium: on the path, or named by CHROMIUM. The stock figure is `interact`
and `plt.show`, with the same drawing function, style and size. Both ends of each time
are the browser's own: the key's event, and the presentation of the painted picture.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from unittest.mock import patch

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
from lab import jupyterlab
from matplotlib.axes import Axes
from playwright.sync_api import Locator, Page, sync_playwright

import lsqlib as lsq
from lsqlib import style
from lsqlib.widgets import Figure, Slider, figure, frames
from lsqlib.widgets.controls import Control
from lsqlib.widgets.figures import BUILDING

ROOT = Path(__file__).resolve().parent.parent
FIGURES = {
    "shift_and_tilt": "one panel",
    "falling_lake": "two panels",
    "co2_four_plots": "most to draw",
    "plug_in_coverage": "most to compute",
    "crowd": "1,000 points",
}
#: A round starts with nothing cached, and with the slider at its left end.
MOVES = [
    ("first step", "ArrowRight"),
    ("first step", "ArrowRight"),
    ("revisit", "ArrowLeft"),
    ("first jump", "End"),  # the kernel has had no lull in which to draw this ahead
]
ROUNDS = 3
PAUSE = 0.4  # seconds that the reader looks at one of our pictures before moving on
TARGETS = {"kernel": 1 / 2, "page": 1 / 5}
VARIABLES = {
    "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'benchmarks'}",  # kernels import this file
    "OMP_NUM_THREADS": "1",  # or idle BLAS threads spin on the browser's core
}

# What the notebooks call.


def crowd(left: Axes, right: Axes, degree: int) -> dict[str, float]:
    """Ten times the points of the Lake Huron figures."""
    x = np.linspace(0, 10, 1000)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, x.size)
    residuals = lsq.polyfit(x, y, degree).resid
    left.plot(x, y, **style.DATA, markersize=2)
    left.plot(x, y - residuals, **style.OLS)
    right.plot(x, residuals, **style.as_points(style.OLS), markersize=2)
    for ax, label in (left, "y"), (right, "residual"):
        ax.set(xlim=(0, 10), ylim=(-2.5, 2.5), xlabel="x", ylabel=label)
    return {"Sum of squares": float(residuals @ residuals)}


@cache
def original(name: str) -> Figure:
    """Run the chapter that defines a figure, as far as the definition."""
    if name == "crowd":
        return Figure(crowd, {"degree": Slider("degree", range(1, 9))}, 2, name, name)
    texts = (path.read_text("utf-8") for path in ROOT.glob("book/*/*.ipynb"))
    chapter = json.loads(next(text for text in texts if f"def {name}(" in text))
    variables: dict[str, Any] = {"display": print}
    with patch.dict(os.environ), redirect_stdout(StringIO()):
        os.environ.pop(BUILDING, None)  # or the earlier figures would draw every state
        for cell in chapter["cells"][1:]:  # the first only installs lsqlib
            if cell["cell_type"] == "code" and name not in variables:
                exec("".join(cell["source"]), variables)
    found: Figure = variables[name]
    return found


def ours(name: str) -> Figure:
    """A new copy of a figure, with its first control at the left end."""
    old = original(name)
    key, first = next(iter(old.controls.items()))
    controls = old.controls | {key: Control(first.label, first.values, first.texts, 0)}
    return figure(caption=name, alt=name, panels=old.panels, **controls)(old.draw)


def stock(name: str) -> None:
    """The same figure, shown as the ipywidgets manual would show it."""
    same = ours(name)
    columns, rows = min(same.panels, 2), (same.panels + 1) // 2
    size = columns * frames.WIDTH / 72, rows * frames.HEIGHT / 72

    def show(**values: Any) -> None:
        with plt.rc_context(style.RC):
            _, axes = plt.subplots(rows, columns, figsize=size, squeeze=False)
            readout = same.draw(*axes.flat, **values)
            plt.show()
        print(readout)

    sliders = {
        key: ipywidgets.SelectionSlider(
            options=list(zip(c.texts, c.values, strict=True)), index=c.start
        )
        for key, c in same.controls.items()
    }
    ipywidgets.interact(show, **sliders)


# The two servers.


def write_notebook(path: Path, sources: list[str]) -> None:
    cells: list[dict[str, Any]] = [{"cell_type": "markdown", "source": "# Sliders"}]
    cells += (
        {"cell_type": "code", "source": source, "outputs": [], "execution_count": None}
        for source in sources
    )
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [cell | {"metadata": {}} for cell in cells],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    path.write_text(json.dumps(notebook))


class Uncached(SimpleHTTPRequestHandler):
    """Keeps frames out of the browser's cache, so that each round fetches them."""

    def end_headers(self) -> None:
        if "_frames" in self.path:
            self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


@contextmanager
def book(folder: Path, names: list[str]) -> Iterator[str]:
    """Build a page of the figures with the real configuration, and serve it."""
    chapters = shutil.ignore_patterns("*.ipynb", "*.md")
    shutil.copytree(ROOT / "book", folder / "book", ignore=chapters)
    shutil.copy(ROOT / "_config.yml", folder)
    (folder / "_toc.yml").write_text("format: jb-book\nroot: page\n")
    sources = [f"import sliders; sliders.ours({name!r})" for name in names]
    write_notebook(folder / "page.ipynb", sources)
    main = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", main, "build", "-qW", str(folder)]
    subprocess.run(
        command, env=os.environ | VARIABLES, stdout=subprocess.PIPE, check=True
    )
    handler = partial(Uncached, directory=str(folder / "_build" / "html"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/page.html"
        server.shutdown()


@contextmanager
def live(folder: Path) -> Iterator[str]:
    """Serve a notebook with one empty code cell for stock, and one for us."""
    write_notebook(folder / "live.ipynb", ["", ""])
    with jupyterlab(sys.executable, folder / "live.ipynb", **VARIABLES) as address:
        yield address


# The race.

RUN_CELL = """async ([index, source]) => {
  const notebook = jupyterapp.shell.currentWidget.content;
  notebook.activeCellIndex = index;
  notebook.activeCell.model.sharedModel.setSource(source);
  await jupyterapp.commands.execute("notebook:run-cell");
}"""
# Element Timing reports when an element reached the screen, decoded and rasterised.
# It does not know SVG, so there the readout stands in: the two are painted together.
START_CLOCK = """box => {
  let start;
  addEventListener("keydown", (e) => (start = e.timeStamp), {once: true, capture: true});
  const find = () => box.querySelector("img, .lsq-readout dd"), old = find();
  const changes = new MutationObserver(() => {
    if (find() !== old) find()?.setAttribute("elementtiming", "new");
  });
  changes.observe(box, {childList: true, subtree: true});
  window.elapsed = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("No new picture was painted.")), 20000);
    new PerformanceObserver((paints, observer) => {
      resolve(paints.getEntries()[0].renderTime - start);
      observer.disconnect();
      changes.disconnect();
    }).observe({type: "element"});
  });
}"""


def in_lab(lab: Page, index: int, call: str) -> Locator:
    lab.evaluate(RUN_CELL, [index, f"import sliders; sliders.{call}"])
    return lab.locator(".jp-Cell").nth(index).locator(".jp-Cell-outputArea")


def on_page(page: Page, name: str) -> Locator:
    page.reload()
    page.evaluate("window.MathJax?.startup?.promise")
    return page.locator(f"#{original(name).name}")


def play(box: Locator, pause: float) -> Iterator[tuple[str, float]]:
    """Make the moves on one figure, and yield the milliseconds that each took."""
    box.locator("img, .lsq-frame").wait_for()
    box.evaluate("box => box.scrollIntoView({block: 'center', behavior: 'instant'})")
    box.locator(".noUi-handle, [type=range]").first.focus()
    time.sleep(PAUSE - pause)  # everyone has as long to settle before the first move
    for move, key in MOVES:
        box.evaluate(START_CLOCK)
        time.sleep(pause)
        box.page.keyboard.press(key)
        yield move, box.page.evaluate("window.elapsed")


def race(name: str, lab: Page, page: Page) -> None:
    # Stock does nothing between moves, so it needs only a short pause.
    contestants: dict[str, tuple[Callable[[], Locator], float]] = {
        "stock": (partial(in_lab, lab, 1, f"stock({name!r})"), 0.1),
        "kernel": (partial(in_lab, lab, 2, f"ours({name!r})"), PAUSE),
        "page": (partial(on_page, page, name), PAUSE),
    }
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for who, (show, pause) in contestants.items():
            for move, elapsed in play(show(), pause):
                # Stock caches nothing, so all its moves are alike.
                times[who, "any" if who == "stock" else move].append(elapsed)
            if who == "kernel":  # so that no drawing ahead falls in another's time
                in_lab(lab, 2, "ipywidgets.Widget.close_all()")
    peer = median(times["stock", "any"])
    row = [f"`{name}`, {FIGURES[name]}", f"{peer:.0f}"]
    for who, target in TARGETS.items():
        for move in dict(MOVES):
            ratio = median(times[who, move]) / peer
            row += [f"{ratio * peer:.0f} ({ratio:.2f}{' MISSED' * (ratio > target)})"]
    print("|", " | ".join(row), "|", flush=True)


def main(names: list[str]) -> None:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        sys.exit("Install Chromium, or set CHROMIUM to the path of a Chrome.")
    with (
        TemporaryDirectory() as folder,
        book(Path(folder), names) as site,
        live(Path(folder)) as notebook,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=program)
        lab, page = (
            browser.new_page(viewport={"width": 1400, "height": 1100}) for _ in range(2)
        )
        page.goto(site)
        lab.goto(notebook)
        lab.get_by_text("| Idle").wait_for(timeout=120_000)
        moves = [f"{who}, {move}" for who in TARGETS for move in dict(MOVES)]
        print("Median milliseconds, and in brackets the ratio to stock.\n")
        print("| figure | stock |", " | ".join(moves), "|")
        print("| --- " * (2 + len(moves)) + "|")
        for name in names:
            race(name, lab, page)


if __name__ == "__main__":
    main([name for name in FIGURES if "".join(sys.argv[1:2]) in name])
