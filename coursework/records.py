"""What is kept of each submission between runs, so that only new work is run again."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode

FORMAT = 1


@dataclass
class Record:
    """A submission as it was run. If it could not be, `failure` says why."""

    id: str
    student: str
    file: str
    content: str = ""  # a digest of the file
    conditions: str = ""  # a digest of the set, the grader and the limits
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    changed_since_marking: bool = False
    notebook: NotebookNode | None = None


class Records:
    """A folder with a JSON file for each record."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Record | None:
        path = self.folder / f"{key}.json"
        if not path.exists():
            return None
        fields = json.loads(path.read_bytes())
        if fields.pop("format") != FORMAT:
            raise ValueError(f"{path} was written by a newer edition of the book.")
        return Record(**{**fields, "notebook": nbformat.from_dict(fields["notebook"])})

    def put(self, record: Record) -> None:
        text = json.dumps({"format": FORMAT, **vars(record)})
        replace(self.folder / f"{record.id}.json", text)


def replace(path: Path, text: str) -> None:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(text.encode(errors="replace"))
    draft.replace(path)
