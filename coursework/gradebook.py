"""The marks of one set, held in an nbgrader gradebook."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import SaveAutoGrades
from sqlalchemy import URL

from .records import Record
from .sets import ProblemSet


@dataclass(frozen=True)
class Mark:
    """One question's mark, which is None while it waits to be given by hand."""

    value: float | None
    out_of: float
    by_hand: bool
    comment: str


class Gradebook:
    """Each file handed in is one of nbgrader's students, under the submission's id."""

    def __init__(self, path: Path, problems: ProblemSet) -> None:
        self.problems, self.name = problems, problems.name
        url = URL.create("sqlite", database=str(path)).render_as_string()
        # nbgrader would run alembic for this, which takes seconds and needs it on the path.
        version = ScriptDirectory(ALEMBIC_DIR).get_current_head
        with patch.object(api, "get_alembic_version", version):
            self.db = api.Gradebook(url)
        if others := {a.name for a in self.db.assignments} - {self.name}:
            self.close()
            raise ValueError(f"{path.parent} holds the marks of {min(others)}.")
        self.release = problems.release(url)

    def close(self) -> None:
        self.db.close()

    def enter(self, record: Record) -> None:
        """Have nbgrader read the marks off a notebook. Those given by hand stay."""
        self.db.update_or_create_student(record.id, last_name=record.student[:128])
        with self.db.db.no_autoflush:  # or SQLAlchemy warns of nbgrader's order of work
            self.db.update_or_create_submission(self.name, record.id)
        if record.notebook is None:
            for grade in self._notebook(record.id).grades:
                grade.auto_score = None
            self.db.db.commit()
            return
        # Its preprocess() would open the gradebook again for each student.
        saver = SaveAutoGrades(log=logging.getLogger("nbgrader"))
        saver.gradebook, saver.student_id = self.db, record.id
        saver.notebook_id = saver.assignment_id = self.name
        for index, cell in enumerate(record.notebook.cells):
            if cell.metadata.get("nbgrader", {}).get("grade"):
                saver.preprocess_cell(cell, {}, index)

    def marks(self, key: str) -> dict[str, Mark]:
        """Return a submission's marks, by question, in the order of the set."""
        notebook = self._notebook(key)
        grades = {grade.name: grade for grade in notebook.grades}
        comments = {
            comment.name: comment.manual_comment for comment in notebook.comments
        }
        marks = {}
        for question, cell in self.problems.questions.items():
            auto, manual = grades[question].auto_score, grades[question].manual_score
            marks[question] = Mark(
                auto if manual is None else manual,
                cell.metadata.nbgrader.points,
                manual is not None,
                comments.get(question) or "",
            )
        return marks

    def give(self, key: str, question: str, mark: float | None) -> None:
        """Give a mark by hand, or with None take one back."""
        grade = self.db.find_grade(question, self.name, self.name, key)
        grade.manual_score, grade.needs_manual_grade = mark, mark is None
        self.db.db.commit()

    def comment(self, key: str, question: str, text: str) -> None:
        self.db.find_comment(question, self.name, self.name, key).manual_comment = text
        self.db.db.commit()

    def _notebook(self, key: str) -> Any:
        return self.db.find_submission_notebook(self.name, self.name, key)


def total(marks: dict[str, Mark]) -> float | None:
    """Return the sum of the marks given so far, or None if there are none."""
    given = [mark.value for mark in marks.values() if mark.value is not None]
    return round(sum(given), 2) if given else None
