"""Notebooks such as students hand in."""

import tomllib
from copy import deepcopy
from functools import cache
from pathlib import Path

from coursework.sets import ProblemSet, is_check, names

SETS = [name for name in names() if name != "project"]
problem_set = cache(ProblemSet)


@cache
def _release(name):
    return problem_set(name).release()


def blank(name):
    return deepcopy(_release(name))


def model(name):
    """Return the students' copy with the model answers filled in."""
    notebook = blank(name)
    for cell, source in zip(
        notebook.cells, problem_set(name).source.cells, strict=True
    ):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = source.source
    return notebook


def mistakes(name):
    path = Path(__file__).parent / "mistakes" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))["mistake"]


def mistaken(name, mistake):
    notebook = model(name)
    answers = [c for c in notebook.cells if c.id.endswith("-answer")]
    [cell] = [c for c in answers if mistake["old"] in c.source]
    cell.source = cell.source.replace(mistake["old"], mistake["new"])
    return notebook


def full_marks(name):
    """Return the automatic marks on offer, by the gradebook's column."""
    problems = problem_set(name)
    return {
        problems.column(question): cell.metadata.nbgrader.points
        for question, cell in problems.questions.items()
        if is_check(cell)
    }
