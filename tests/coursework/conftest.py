import csv
import os
from dataclasses import replace
from importlib.util import find_spec

import nbformat
import pytest

# nbgrader is an extra, which make test installs and a bare pytest may lack.
collect_ignore_glob = [] if find_spec("nbgrader") else ["test_*.py"]


@pytest.fixture(scope="session")
def sandbox():
    """Confined where that is possible. These tests submit only their own code."""
    from coursework.sandbox import Sandbox

    try:
        Sandbox().require()
    except ValueError:
        if os.environ.get("REQUIRE_BUBBLEWRAP"):
            raise
        return Sandbox(confined=False)
    return Sandbox()


class Course:
    """A folder of submissions for one set, and the results of grading it."""

    def __init__(self, folder, sandbox, name):
        self.inbox, self.out = folder / "in box", folder / "marks?"
        self.sheet = self.out / "gradebook.csv"
        self.sandbox, self.name, self.said = sandbox, name, []
        self.inbox.mkdir()

    def submit(self, file, content):
        path = self.inbox / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = nbformat.v4.writes(content).encode()
        path.write_bytes(content)

    def grade(self, place=None, again=False, **limits):
        from coursework.grade import grade

        sandbox = replace(self.sandbox, **limits)
        place = place or self.inbox
        grade(self.name, place, self.out, sandbox, again=again, say=self.said.append)
        return {row["file"].removesuffix(".ipynb"): row for row in self.rows()}

    def rows(self, delimiter=","):
        with self.sheet.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=delimiter))

    def save(self, rows, encoding="utf-8", **dialect):
        with self.sheet.open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def page(self, folder, row):
        return (self.out / folder / f"{row['id']}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def new_course(tmp_path_factory, sandbox):
    return lambda name="set1": Course(tmp_path_factory.mktemp(name), sandbox, name)
