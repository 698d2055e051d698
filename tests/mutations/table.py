"""The breakages, read from the files in breakages/. A row there looks like this:

[["Fit.s2"]]                    the public name that it breaks
mistake = 'n for n − p'
file = 'fit.py'                 in lsqlib/
right = '...'                   text that occurs there exactly once
wrong = '...'                   what replaces it
test = 'tests/library/...'      a test, or a module's doctests, that must then fail
chapter = 'book/...'            a notebook that must too, if any relies on the text
"""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Breakage(NamedTuple):
    name: str
    mistake: str
    file: str
    right: str
    wrong: str
    test: str
    chapter: str | None = None

    def __str__(self):
        return f"{self.name}: {self.mistake}"

    def broken_source(self, root):
        source = (root / "lsqlib" / self.file).read_text(encoding="utf-8")
        count = source.count(self.right)
        assert count == 1, f"{self.file} has {self.right!r} {count} times, for {self}"
        return source.replace(self.right, self.wrong)

    def apply(self, root):
        path = root / "lsqlib" / self.file
        path.write_text(self.broken_source(root), encoding="utf-8")


BREAKAGES = [
    Breakage(name, **row)
    for path in sorted((Path(__file__).parent / "breakages").glob("*.toml"))
    for name, rows in tomllib.loads(path.read_text(encoding="utf-8")).items()
    for row in rows
]
