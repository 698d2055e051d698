"""Notebooks such as students hand in."""

import tomllib
from copy import deepcopy
from functools import cache
from pathlib import Path

from nbformat.v4 import new_code_cell

from coursework.sets import ProblemSet, is_check, names

SETS = [name for name in names() if name != "project"]
problem_set = cache(ProblemSet)


@cache
def _solved(name, upto):
    return problem_set(name).solved(upto)


def blank(name):
    return deepcopy(_solved(name, 0))


def model(name):
    return deepcopy(_solved(name, None))


def mistakes(name):
    path = Path(__file__).parent / "mistakes" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))["mistake"]


def mistaken(name, mistake):
    notebook = model(name)
    answers = [c for c in notebook.cells if c.id.endswith("-answer")]
    [answer] = [c for c in answers if mistake["old"] in c.source]
    answer.source = answer.source.replace(mistake["old"], mistake["new"])
    return notebook


def full_marks(name):
    """Return the automatic marks on offer, by the gradebook's column."""
    problems = problem_set(name)
    return {
        problems.column(question): check.metadata.nbgrader.points
        for question, check in problems.questions.items()
        if is_check(check)
    }


def cell(notebook, name):
    return next(c for c in notebook.cells if c.id == f"set1-{name}")


def starting_with(code, notebook=None):
    """Return a notebook for set 1, by default the model, with a cell added at the top."""
    notebook = notebook or model("set1")
    notebook.cells.insert(
        notebook.cells.index(cell(notebook, "setup")) + 1, new_code_cell(code)
    )
    return notebook


def answering(code, notebook=None):
    """Return a notebook for set 1 in which `code` opens the function largest_sum."""
    notebook = notebook or model("set1")
    answer = cell(notebook, "largest_sum-answer")
    answer.source = answer.source.replace("z):\n", f"z):\n    {code}\n", 1)
    return notebook
