"""Run pytest in a copy of the project, and say how its first failure came about."""

import multiprocessing
import os
import re
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from doctest import DocTestFailure
from typing import NamedTuple

import pytest
from project import ROOT

# Importing these takes longer than most trials, so each trial forks with them loaded.
PRELOADED = [
    "pytest",
    "nbval.plugin",
    "hypothesis.strategies",
    "pandas",
    "scipy.stats",
    "matplotlib.pyplot",
    "ipywidgets",
    "mpmath",
]
PASSED, CAUGHT, CRASHED = "passed", "failed an assertion", "failed in some other way"


class Outcome(NamedTuple):
    verdict: str
    detail: str = ""


class Witness:
    """A pytest plugin that keeps the first failure."""

    outcome = None

    def pytest_exception_interact(self, call, report):
        caught = call.when == "call" and is_assertion(call.excinfo.value)
        detail = f"{report.nodeid}\n{report.longreprtext}"
        self.outcome = self.outcome or Outcome(CAUGHT if caught else CRASHED, detail)


def is_assertion(error):
    if hasattr(error, "inner_traceback"):  # nbval has only the kernel's text
        text = re.sub(r"\x1b\[[\d;]*m", "", error.inner_traceback or "")
        return bool(re.search(r"^AssertionError\b", text, re.MULTILINE))
    return isinstance(error, AssertionError | DocTestFailure | pytest.fail.Exception)


def copy_project(folder):
    for name in "book", "lsqlib", "tests":
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / name, ignore=ignore)
    shutil.copy(ROOT / "pyproject.toml", folder)


def run(folder, *targets):
    """Run the targets on the lsqlib in `folder`, in a process of their own."""
    if "forkserver" in multiprocessing.get_all_start_methods():
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
    else:
        context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_run_here, folder, targets).result()


def _run_here(folder, targets):
    from hypothesis import Phase, settings

    os.chdir(folder)
    sys.path.insert(0, str(folder))
    os.environ["PYTHONPATH"] = str(folder)  # for the notebook's kernel
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # Any counterexample will do, and shrinking one is slow.
    settings.register_profile("any", phases=[Phase.generate])
    settings.load_profile("any")
    import lsqlib

    assert lsqlib.__file__.startswith(str(folder))
    witness = Witness()
    options = ["-p", "nbval.plugin", "-xq", "--tb=short", "--disable-warnings"]
    status = pytest.main([*options, *targets], [witness])
    return witness.outcome or Outcome(CRASHED if status else PASSED, repr(status))
