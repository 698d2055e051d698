"""The HTML pages: feedback for each student, and what the marker reads.

Feedback holds nothing that a kernel printed, because a function could print the
arguments of a hidden check.
"""

from __future__ import annotations

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader

from .gradebook import Mark, total
from .markup import markdown, table
from .records import Record, replace
from .repair import answer_cells
from .sets import ProblemSet, grade_id, is_written


def write_pages(
    out: Path,
    problems: ProblemSet,
    entries: list[tuple[Record, dict[str, Mark]]],
    dropped: set[str],
) -> None:
    entries = [entry for entry in entries if entry[0].id not in dropped]
    pages = Environment(
        loader=PackageLoader("coursework"), autoescape=True, trim_blocks=True
    )
    pages.filters |= {"markdown": markdown, "table": table, "number": "{:g}".format}
    pages.globals |= {
        "title": problems.source.cells[0].source.partition("\n")[0].lstrip("# "),
        "questions": _questions(problems),
        "answer_cells": answer_cells,
        "total": total,
        "grade_id": grade_id,
    }
    replace(
        out / "marking.html", pages.get_template("marking.html").render(entries=entries)
    )
    for folder, template in (
        ("feedback", "feedback.html"),
        ("notebooks", "notebook.html"),
    ):
        (out / folder).mkdir(exist_ok=True)
        for key in dropped:
            (out / folder / f"{key}.html").unlink(missing_ok=True)
        for record, marks in entries:
            page = pages.get_template(template).render(record=record, marks=marks)
            replace(out / folder / f"{record.id}.html", page)


def _questions(problems: ProblemSet) -> list[dict[str, object]]:
    """Return each marked cell with the heading and the words that led up to it."""
    questions: list[dict[str, object]] = []
    heading, prompt = "", ""
    for cell in problems.source.cells:
        key = grade_id(cell)
        if key in problems.questions:
            written = is_written(cell)
            questions.append(
                {
                    "id": key,
                    "column": problems.column(key),
                    "heading": heading,
                    "prompt": prompt,
                    "written": written,
                    "rubric": cell.source if written else "",
                }
            )
        elif match := re.match(r"## (.*) \(\d+ marks\)\n(?s:(.*))", cell.source):
            heading, prompt = match.groups()
    return questions
