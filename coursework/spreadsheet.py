"""gradebook.csv, which shows the marks and also takes those that are given by hand.

Each row says which run wrote it, and is compared with what that run wrote. So a copy
that was left open, filtered or sorted changes only the cells that someone typed in.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from pathlib import Path

from .gradebook import Gradebook, Mark, total
from .records import Record, load, replace, save
from .sets import is_written

Rows = dict[str, dict[str, str]]
FORMULA = ("=", "+", "-", "@", "\t", "\r")


class Spreadsheet:
    def __init__(self, path: Path, gradebook: Gradebook) -> None:
        self.path, self.memory = path, path.parent / ".records" / "spreadsheet.json"
        self.gradebook, problems = gradebook, gradebook.problems
        self.marks = {problems.column(q): q for q in problems.questions}
        self.comments = {
            f"{column} remarks": q
            for column, q in self.marks.items()
            if is_written(problems.questions[q])
        }
        self.columns = ["student", "total", "out of", "status", "notes"]
        self.columns += [*self.marks, *self.comments, "file", "id", "run"]
        self.headings, self.delimiter = self.columns, ","
        self.seen: Rows = {}  # each row as it last stood, by its run and id
        self.own: Rows = {}  # the instructor's cells that are not marks or remarks, by id
        self.runs = 0
        if self.memory.exists():
            vars(self).update(load(self.memory))
        elif path.exists():
            raise ValueError(f"{path} was not written here. Move it away first.")

    def dropped(self, key: str) -> bool:
        return _drops(self.own.get(key, {}).get("status", ""))

    def take_edits(self) -> None:
        """Take in all that the instructor has typed, or refuse it all."""
        rows = self._read() if self.path.exists() else []
        edits = [(row, column) for row in rows for column in self._edited(row)]
        for row, column in edits:
            key, text = row["id"], row[column]
            if column in self.marks:
                self.gradebook.give(key, self.marks[column], self._mark(row, column))
            elif column in self.comments:
                self.gradebook.comment(key, self.comments[column], _unquote(text))
            elif column in ("student", "status") or column not in self.columns:
                self.own.setdefault(key, {})[column] = text
        self.seen |= {_version(row): row for row in rows}
        self._remember()

    def write(self, entries: list[tuple[Record, dict[str, Mark]]]) -> None:
        self.runs += 1
        files = Counter(
            r.student.casefold() for r, _ in entries if not self.dropped(r.id)
        )
        rows = [
            self._row(r, marks, files[r.student.casefold()]) for r, marks in entries
        ]
        self.seen |= {_version(row): row for row in rows}
        self._remember()
        # Excel needs the first character in order to read UTF-8.
        text = io.StringIO("\ufeff")
        text.seek(1)
        table = csv.DictWriter(
            text, self.headings, "", "ignore", delimiter=self.delimiter
        )
        table.writeheader()
        table.writerows(rows)
        replace(self.path, text.getvalue())

    def _remember(self) -> None:
        kept = "headings", "delimiter", "seen", "own", "runs"
        save(self.memory, {name: getattr(self, name) for name in kept})

    def _edited(self, row: dict[str, str]) -> list[str]:
        """Return the columns that were changed, and not just written in another way."""
        before = self.seen.get(_version(row))
        if before is None:
            raise ValueError(
                f"The row of {row['student']!r} in {self.path} has an unknown id or run. "
                "Rows come only from submissions: keep any others in another file."
            )
        edited = [c for c in row if _unquote(row[c]) != _unquote(before.get(c, ""))]
        if before["student"].isdecimal() and _value(row["student"]) is not None:
            # A spreadsheet drops a number's leading zeros, or rounds it.
            edited = [c for c in edited if c != "student"]
        for column in {"notes", "status"}.intersection(edited):
            if row[column].strip() and not (column == "status" and _drops(row[column])):
                raise ValueError(
                    f"In {self.path}, {row['student']} has your text under {column!r}, "
                    "which is rewritten. Move it to a new column, which will be kept."
                )
        if "total" in edited:
            self._check_total(row, before)
        return [
            c
            for c in edited
            if c not in self.marks or self._mark(row, c) != self._mark(before, c)
        ]

    def _row(
        self, record: Record, marks: dict[str, Mark], files: int
    ) -> dict[str, str]:
        given = {column: marks[question] for column, question in self.marks.items()}
        numbers = {column: mark.value for column, mark in given.items()}
        waiting = ", ".join(
            column for column, value in numbers.items() if value is None
        )
        numbers |= {
            "total": total(marks),
            "out of": sum(m.out_of for m in marks.values()),
        }
        status = f"to mark: {waiting}" if waiting else "marked"
        notes = list(record.notes)
        if record.failure:
            status = f"not run: {record.failure}"
        if self.dropped(record.id):
            status, numbers["total"] = "dropped", None
        elif files > 1:
            notes.append(
                f"This student has {files} files, each with a row. "
                "Type drop in the status of any that should not count."
            )
        if record.changed_since_marking:
            notes.append("The file has changed since marks were given by hand.")
        notes += [
            f"The mark for {column} was overruled by hand."
            for column, mark in given.items()
            if mark.by_hand and self.marks[column] not in self.comments.values()
        ]
        own = self.own.get(record.id, {})
        texts = {"status": status, "notes": " ".join(notes), "file": record.file}
        texts["student"] = own.get("student") or record.student
        # A spreadsheet that expects the other separator would start a cell after it.
        texts = {c: re.sub(r'([,;]"?)(?=[=+@-])', r"\1'", t) for c, t in texts.items()}
        texts |= {column: marks[q].comment for column, q in self.comments.items()}
        return {
            **own,
            **{column: _quote(text) for column, text in texts.items()},
            **{column: self._number(value) for column, value in numbers.items()},
            "id": record.id,
            "run": str(self.runs),
        }

    def _number(self, value: float | None) -> str:
        text = "" if value is None else f"{value:g}"
        return text.replace(".", ",") if self.delimiter == ";" else text

    def _read(self) -> list[dict[str, str]]:
        path, remedy = self.path, "Nothing was changed."
        try:
            text = path.read_bytes().decode("utf-8-sig")
            # Where the comma is the decimal mark, spreadsheets save with semicolons.
            self.delimiter = max(",;\t", key=text.partition("\n")[0].count)
            lines = io.StringIO(text, newline="")
            table = csv.DictReader(lines, delimiter=self.delimiter, restval="")
            rows = [row for row in table if any(row.values())]
        except (UnicodeError, csv.Error):
            raise ValueError(f"Save {path} again, as CSV in UTF-8. {remedy}") from None
        self.headings = headings = list(table.fieldnames or [])
        if lost := [column for column in self.columns if column not in headings]:
            raise ValueError(
                f"The first line of {path} has no column {lost[0]!r}. {remedy}"
            )
        if len(set(headings)) < len(headings) or any(None in row for row in rows):
            raise ValueError(
                f"Each column of {path} needs a heading of its own. {remedy}"
            )
        for key, count in Counter(row["id"] for row in rows).items():
            if key and count > 1:
                raise ValueError(
                    f"{path} has {count} rows with the id {key!r}. {remedy}"
                )
        return rows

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


def _drops(status: str) -> bool:
    return status.strip().lower() in ("drop", "dropped")


def _version(row: dict[str, str]) -> str:
    return f"{_value(row['run'])} {row['id']}"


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
