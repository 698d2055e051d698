"""gradebook.csv, which shows the marks and also takes those that are given by hand.

A hidden copy of the file as it was last written tells the instructor's edits from ours.
"""

from __future__ import annotations

import csv
import io
from collections import Counter
from pathlib import Path

from .gradebook import Gradebook, Mark, total
from .records import Record, replace
from .sets import is_written

Rows = dict[str, dict[str, str]]
FORMULA = ("=", "+", "-", "@", "\t", "\r")


class Spreadsheet:
    def __init__(self, path: Path, gradebook: Gradebook) -> None:
        self.path, self.copy = path, path.parent / ".records" / path.name
        self.gradebook, problems = gradebook, gradebook.problems
        self.marks = {problems.column(q): q for q in problems.questions}
        self.comments = {
            f"{column} remarks": q
            for column, q in self.marks.items()
            if is_written(problems.questions[q])
        }
        self.columns = ["student", "total", "out of", "status", "notes"]
        self.columns += [*self.marks, *self.comments, "file", "id"]
        self.rows: Rows = {}
        self.delimiter = ","

    def take_edits(self) -> None:
        """Move the instructor's marks and remarks into the gradebook, or refuse them all."""
        if not self.copy.exists():
            if self.path.exists():
                raise ValueError(
                    f"{self.path} was not written here. Move it away first."
                )
            return
        before = self._read(self.copy)
        self.rows = self._read(self.path) if self.path.exists() else before
        marks, comments = [], []
        for key, row in self.rows.items():
            if key not in before:
                raise ValueError(
                    f"{self.path} has a row for {row['student']!r} with the unknown id "
                    f"{key!r}. Rows come only from submissions: keep it in another file."
                )
            edited = [c for c in self.columns if row[c] != before[key][c]]
            for column in set(edited) & set(self.marks):
                mark = self._mark(row, column)
                if mark != self._mark(before[key], column):
                    marks.append((key, self.marks[column], mark))
            for column in set(edited) & set(self.comments):
                comments.append((key, self.comments[column], _unquote(row[column])))
            if "total" in edited:
                self._check_total(row, before[key])
        for mark_given in marks:
            self.gradebook.give(*mark_given)
        for comment in comments:
            self.gradebook.comment(*comment)

    def write(self, entries: list[tuple[Record, dict[str, Mark]]]) -> None:
        """Write a row for each record. Columns that the instructor added are kept."""
        files = Counter(record.student.casefold() for record, _ in entries)
        rows = [
            self._row(record, marks, files[record.student.casefold()])
            for record, marks in entries
        ]
        columns = dict.fromkeys([*next(iter(self.rows.values()), {}), *self.columns])
        text = io.StringIO()
        writer = csv.DictWriter(text, list(columns), delimiter=self.delimiter)
        writer.writeheader()
        writer.writerows(rows)
        for path in self.path, self.copy:
            replace(
                path, "\ufeff" + text.getvalue()
            )  # Excel needs the mark to read UTF-8

    def _row(
        self, record: Record, marks: dict[str, Mark], files: int
    ) -> dict[str, str]:
        notes = list(record.notes)
        if files > 1:
            notes.insert(
                0, f"This student has {files} files, each with a row: choose one."
            )
        if record.changed_since_marking:
            notes.insert(0, "The file has changed since marks were given by hand.")
        waiting = [
            c for c, question in self.marks.items() if marks[question].value is None
        ]
        status = f"to mark: {', '.join(waiting)}" if waiting else "marked"
        if record.failure:
            status = f"not run: {record.failure}"
        earlier = self.rows.get(record.id, {})
        texts = {column: marks[q].comment for column, q in self.comments.items()}
        texts |= {"status": status, "notes": " ".join(notes), "file": record.file}
        numbers = {column: marks[q].value for column, q in self.marks.items()}
        numbers |= {
            "total": total(marks),
            "out of": sum(m.out_of for m in marks.values()),
        }
        return {
            **earlier,
            "student": _quote(earlier.get("student") or record.student),
            **{column: _quote(text) for column, text in texts.items()},
            **{column: self._number(value) for column, value in numbers.items()},
            "id": record.id,
        }

    def _number(self, value: float | None) -> str:
        text = "" if value is None else f"{value:g}"
        return text.replace(".", ",") if self.delimiter == ";" else text

    def _read(self, path: Path) -> Rows:
        remedy = "Nothing was changed."
        try:
            text = path.read_bytes().decode("utf-8-sig")
            # Where the comma is the decimal mark, spreadsheets save with semicolons.
            self.delimiter = max(",;\t", key=text.partition("\n")[0].count)
            table = csv.DictReader(
                io.StringIO(text, newline=""), delimiter=self.delimiter, restval=""
            )
            rows = [row for row in table if any(row.values())]
        except (UnicodeError, csv.Error):
            raise ValueError(f"Save {path} again, as CSV in UTF-8. {remedy}") from None
        headings = list(table.fieldnames or [])
        if lost := [column for column in self.columns if column not in headings]:
            raise ValueError(
                f"The first line of {path} has no column {lost[0]!r}. {remedy}"
            )
        if len(set(headings)) < len(headings) or any(None in row for row in rows):
            raise ValueError(
                f"Each column of {path} needs a heading of its own. {remedy}"
            )
        [(key, count)] = Counter(row["id"] for row in rows).most_common(1) or [("", 0)]
        if count > 1:
            raise ValueError(f"{path} has {count} rows with the id {key!r}. {remedy}")
        return {row["id"]: row for row in rows}

    def _mark(self, row: dict[str, str], column: str) -> float | None:
        cell = self.gradebook.problems.questions[self.marks[column]]
        most, mark = cell.metadata.nbgrader.points, _value(row[column])
        if row[column].strip() and (mark is None or not 0 <= mark <= most):
            raise ValueError(
                f"In {self.path}, {row['student']} has {row[column]!r} for {column}. "
                f"Give a number from 0 to {most:g}, or leave it empty."
            )
        return mark

    def _check_total(self, row: dict[str, str], before: dict[str, str]) -> None:
        added = round(sum(self._mark(row, column) or 0 for column in self.marks), 2)
        if _value(row["total"]) not in (None, added, _value(before["total"])):
            raise ValueError(
                f"In {self.path}, the total of {row['student']} was changed, but it is "
                "always the sum of the marks. Empty it, and put a penalty or a bonus in "
                "a new column, which will be kept."
            )


def _value(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _quote(text: str) -> str:
    """Keep a spreadsheet from reading text as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA) else text


def _unquote(text: str) -> str:
    return text[1:] if _quote(text[1:]) == text else text
