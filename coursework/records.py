"""What is kept of each submission between runs, so that only new work is run again."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

import nbformat
from nbformat import NotebookNode

from .submissions import Submission

FORMAT = 1


@dataclass
class Record:
    """A submission as it was run. If it could not be, `failure` says why."""

    id: str
    student: str
    file: str
    origin: str
    content: str = ""  # a digest of the file
    conditions: str = ""  # a digest of the set and the limits
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    changed_since_marking: bool = False
    notebook: NotebookNode | None = None


class Records:
    """A folder with a JSON file for each record."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.by_id = folder, dict[str, Record]()
        folder.mkdir(parents=True, exist_ok=True)
        for fields in map(load, folder.glob("*-*.json")):
            fields["notebook"] = nbformat.from_dict(fields["notebook"])
            self.by_id[fields["id"]] = Record(**fields)

    def ids(self, found: list[Submission]) -> list[str]:
        """Return the id under which each submission is, or will be, recorded.

        Marks go with an id. So a file inherits one only if it is in the same place as
        before, or has moved with its student and its content unchanged.
        """
        origins = {submission.origin for submission in found}
        placed = {record.origin: key for key, record in self.by_id.items()}
        moved = {
            (record.student.casefold(), record.content): key
            for key, record in self.by_id.items()
            if record.origin not in origins
        }
        return [
            placed.get(s.origin)
            or moved.pop((s.student.casefold(), s.digest), "")
            or f"{_slug(s.student)}-{token_hex(4)}"
            for s in found
        ]

    def put(self, record: Record) -> None:
        self.by_id[record.id] = record
        save(self.folder / f"{record.id}.json", vars(record))


def _slug(student: str) -> str:
    return re.sub(r"\W+", "-", student.casefold()).strip("-")[:40] or "student"


def load(path: Path) -> dict[str, Any]:
    fields = json.loads(path.read_bytes())
    if fields.pop("format") != FORMAT:
        raise ValueError(f"{path} was written by a newer edition of the book.")
    return fields


def save(path: Path, fields: dict[str, Any]) -> None:
    replace(path, json.dumps({"format": FORMAT, **fields}))


def replace(path: Path, text: str) -> None:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(text.encode(errors="replace"))
    draft.replace(path)
