"""The problem sets: their sources, and the students' copies that nbgrader makes of them."""

from __future__ import annotations

import logging
import re
import shutil
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import numpy as np
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade, is_solution
from traitlets.config import Config

import lsqlib

from .hidden import Hidden

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "coursework" / "source"
BEGIN_HIDDEN = "### BEGIN HIDDEN TESTS"


def names() -> list[str]:
    return sorted(path.parent.name for path in SOURCE.glob("*/*.ipynb"))


def grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def is_check(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell)


def is_written(cell: NotebookNode) -> bool:
    return is_grade(cell) and is_solution(cell)


class ProblemSet:
    """One source notebook, `source/NAME/NAME.ipynb`."""

    def __init__(self, name: str) -> None:
        if name not in names():
            raise ValueError(
                f"There is no set {name!r}. Choose from {', '.join(names())}."
            )
        self.name = name
        self.path = SOURCE / name / f"{name}.ipynb"
        self.source = nbformat.read(self.path, 4)
        self.questions = {grade_id(c): c for c in self.source.cells if is_grade(c)}

    def column(self, question: str) -> str:
        """Return a question's name as people see it: its id, less the set's name."""
        return question.removeprefix(f"{self.name}-")

    @cached_property
    def hidden(self) -> dict[str, Hidden]:
        """The hidden checks by their cells' ids, evaluated here and not in a kernel."""
        checks = {}
        for question, cell in self.questions.items():
            if is_check(cell):
                namespace: dict[str, Any] = {"np": np, "lsq": lsqlib}
                exec(cell.source.partition(BEGIN_HIDDEN)[2], namespace)
                checks[question] = namespace["cases"]
        return checks

    def release(self, gradebook: str | None = None) -> NotebookNode:
        """Return the students' copy, and enter the set in the gradebook at a given URL."""
        with TemporaryDirectory() as folder:
            shutil.copytree(self.path.parent, Path(folder, "source", self.name))
            course = CourseDirectory(root=folder, assignment_id=self.name)
            if gradebook:
                course.db_url = gradebook
            config = Config(
                GenerateAssignment={"no_database": not gradebook},
                SaveCells={"enabled": bool(gradebook)},
                InstantiateTests={"enabled": False},
            )
            log = logging.getLogger("nbgrader.release")
            try:
                GenerateAssignment(course, config=config, log=log).start()
            except NbGraderException as error:
                raise ValueError(
                    f"nbgrader refused {self.path}, for the reason above. If cells were "
                    "added or removed since it was last graded, give a new --out folder."
                ) from error
            return nbformat.read(Path(folder, "release", self.name, self.path.name), 4)

    def solved(self, upto: int | None = None) -> NotebookNode:
        """Return the students' copy with the model answers, or the first few, filled in."""
        notebook = self.release()
        pairs = zip(notebook.cells, self.source.cells, strict=True)
        for cell, source in [pair for pair in pairs if is_solution(pair[0])][:upto]:
            answer = source.source.partition("**Rubric.**")[0]
            cell.source = re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", answer).strip()
        return notebook


def write_samples(name: str, folder: Path) -> None:
    """Write a few submissions on which to try the grader."""
    problems = ProblemSet(name)
    folder.mkdir(parents=True, exist_ok=True)
    for student, upto in ("model", None), ("half-done", 3), ("blank", 0):
        nbformat.write(problems.solved(upto), folder / f"sample-{student}.ipynb")
    (folder / "sample-corrupt.ipynb").write_text('{"cells": [', encoding="utf-8")


def write_assignments(folder: Path) -> list[Path]:
    """Write every set's student notebook, in nbgrader's layout."""
    paths = [folder / name / f"{name}.ipynb" for name in names()]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(ProblemSet(path.stem).release(), path)
    return paths
